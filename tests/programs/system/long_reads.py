import os, tempfile

data = bytes(range(256)) * 1000
with tempfile.TemporaryDirectory() as folder:
    path = folder + "/data"
    with open(path, "wb") as file:
        file.write(data)
    with open(path, "rb") as file:
        print(file.read(40000) + file.read(3) + file.read(200000) + file.read(200000) == data, file.read(), file.tell())
    with open(path, "rb") as file, open(path, "ab", 0) as grower:
        grower.write(b"more")
        print(file.read() == data + b"more")
    with open(path, "r+b") as file:
        os.truncate(path, 50000)
        file.write(b"ab")
        room = bytearray(30000)
        print(file.readinto(room), room[0], file.tell(), len(file.read()), file.readinto(room))
        file.seek(0)
        print(len(file.read(100000)))

    with open(path, "w", encoding="utf-8") as file:
        file.write("one\nt\u00e9o\nthree\nfour\n")
    with open(path, encoding="utf-8") as file:
        print(file.read(2), repr(file.readline()), file.read(2), file.tell(), repr(next(file)))
        for _ in range(5):
            print(repr(file.read(1)))
            file.read = str
        file.buffer.close()
        try:
            file.readline()
        except ValueError as error:
            print(error)
