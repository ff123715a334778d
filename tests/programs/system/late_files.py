"""A file that is never closed loses nothing."""
import gc
import os
import subprocess
import sys
import tempfile
import warnings

warnings.simplefilter("ignore", ResourceWarning)


def child(source):
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def read(name):
    with open(name) as file:
        return file.read()


class Log:
    def __init__(self, file):
        self.file = file

    def __del__(self):
        self.file.write("last words")


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    open("read", "w").write("héllo")
    print(read("read"))
    open("stat", "wb").write(b"12345")
    print(os.stat("stat").st_size)
    open("moved", "w").write("moved")
    os.rename("moved", "there")
    print(read("there"))
    open("shared", "w").write("for the child")
    print(subprocess.check_output(["cat", "shared"]))

    Log(open("finalizer", "w"))
    gc.collect()
    print(read("finalizer"))

    print(child("open('exit', 'w').write('at exit')"), read("exit"))
    print(child("kept = open('kept', 'wb'); kept.write(b'still open')"), read("kept"))

    many = f"{sys.executable} -c \"print(sum(len(open('there').read()) for _ in range(500)))\""
    print(subprocess.check_output(f"ulimit -n 32; {many}", shell=True))

    print(child("""
import os, threading, time
stream = open(os.pipe()[0])
threading.Thread(target=stream.readline, daemon=True).start()
time.sleep(0.05)
print("a blocked reader does not hold up the exit")
"""))
    os.chdir("/")
