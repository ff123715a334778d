"""CSV and JSON as spreadsheets and editors save them are read, or refused with the cause."""

import csv
import io
import json


def show(label, read, data, encoding):
    try:
        print(label, ascii(read(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""))))
    except (ValueError, csv.Error) as error:
        print(label, type(error).__name__, error)


def rows(file):
    return list(csv.reader(file, strict=True))


def sniffed(file):
    dialect = csv.Sniffer().sniff(file.readline())
    file.seek(0)
    return list(csv.DictReader(file, dialect=dialect))


for read, text in (rows, 'name,note\nZoë,"a ""b""\nc"\n'), (json.load, '{"name": "Zoë",\n "price": 1.5}\n'):
    show("crlf", read, text.replace("\n", "\r\n").encode(), "utf-8")
    show("cr", read, text.replace("\n", "\r").encode(), "utf-8")
    show("no last newline", read, text.rstrip().encode(), "utf-8")
    show("blank lines", read, f"\n{text}\n\n".encode(), "utf-8")
    show("cut short", read, text[:-4].encode(), "utf-8")
    show("empty", read, b"", "utf-8")
    for saved in "utf-8-sig", "utf-16", "cp1252":
        show(saved, read, text.encode(saved), saved)
        show(f"{saved} as utf-8", read, text.encode(saved), "utf-8")

for delimiter in ";\t|":
    show("sniffed", sniffed, "name,price\r\nZoë,2\r\n".replace(",", delimiter).encode(), "utf-8")
for saved in "utf-8-sig", "utf-16", "utf-16-be", "utf-32":
    print(ascii(json.loads('["Zoë"]'.encode(saved))))
for typed in "[1, 2,]", "{'a': 1}", '{"a": 1} // note', "[1,5.]", "[“a”]":
    show("typed", json.load, typed.encode(), "utf-8")
