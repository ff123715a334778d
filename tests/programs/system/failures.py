"""What the system refuses is an OSError."""
import errno
import io
import os
import subprocess


def attempt(action, *arguments):
    try:
        action(*arguments)
    except (OSError, ValueError, TypeError) as error:
        print(type(error).__name__, error)


full = open("/dev/full", "w")
full.write("text")
attempt(full.close)
print(full.closed)
attempt(full.write, "more")

reader, writer = os.pipe()
os.close(reader)
with open(writer, "wb", buffering=0) as pipe:
    attempt(pipe.write, b"bytes")
    attempt(pipe.seek, 0)
    attempt(pipe.read)

reader, writer = os.pipe()
os.set_blocking(writer, False)
pipe = open(writer, "wb", buffering=16)
try:
    pipe.write(bytes(1 << 22))
except BlockingIOError as error:
    print(error.errno == errno.EAGAIN, 0 < error.characters_written < 1 << 22)
os.close(reader)
attempt(pipe.close)

attempt(open, "/no/such/file")
attempt(open, "/")
attempt(open, "a\0b")
attempt(open, "/dev/null", "rw")
attempt(open, "/dev/null", "rb", -1, "utf-8")
attempt(os.rename, "/no/source", b"/no/target")
attempt(os.close, -1)
attempt(subprocess.run, ["/no/program"])
attempt(lambda: subprocess.run(["true"], cwd="/no/directory"))
attempt(io.BufferedReader.__new__(io.BufferedReader).read)
