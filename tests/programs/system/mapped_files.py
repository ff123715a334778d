import mmap, os, re, struct, tempfile

with tempfile.TemporaryFile(buffering=0) as file:
    file.write(b"first\n" + b"." * 5000 + b"needle\nlast")
    with mmap.mmap(file.fileno(), 0) as view:
        print(len(view), view.readline(), view.find(b"needle"), view.rfind(b"first", 0), view.find(b"none"), view[-1])
        view[:5] = b"FIRST"
        view[4::-2] = b"xyz"
        os.pwrite(file.fileno(), b"L", 5013)
        print(os.pread(file.fileno(), 5, 0), view[-4:], re.search(rb"n\w+", view)[0], struct.unpack_from("2s", view, 1))
        view.resize(3)
        print(view.size(), view.seek(-1, os.SEEK_END), view.read())
    copy = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    copy.write(b"ab")
    print(copy[:], os.pread(file.fileno(), 5, 0))
    fixed = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    for call in lambda: fixed.write(b"a"), lambda: copy.write(b"ab"), lambda: copy[3], view.read, lambda: mmap.mmap(file.fileno(), 9):
        try:
            call()
        except Exception as error:
            print(type(error).__name__, error)
zeros = mmap.mmap(-1, 4)
struct.pack_into("B", zeros, 1, 7)
print(zeros[:], list(zeros))
