"""Threads that share a stream never cut each other's calls."""
import collections
import io
import tempfile
import threading


def together(work):
    threads = [threading.Thread(target=work, args=(letter,)) for letter in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


for stream in tempfile.TemporaryFile("w+", buffering=64), io.StringIO():
    with stream:
        together(lambda letter: [stream.write(letter * size + "\n") for size in [5, 150] * 300])
        stream.seek(0)
        lines = []
        together(lambda letter: lines.extend(list(iter(stream.readline, ""))))
        print(sorted(collections.Counter(("".join(set(line.strip())), len(line)) for line in lines).items()))
