"""Threads that append to, slice and index one long string each see their own results."""

import threading

base = "é" * 300
for _ in range(3):
    base += "日本" * 50
wrong = []


def work(letter):
    for length in range(1, 200):
        text = base + letter * length
        text += "!"
        if text[len(base) - 1 : len(base) + 1] != "本" + letter or text[5:].find("!") != len(base) + length - 5:
            wrong.append(text)


threads = [threading.Thread(target=work, args=(letter,)) for letter in "aü語😀"]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(wrong, len(base), base[299:302])
