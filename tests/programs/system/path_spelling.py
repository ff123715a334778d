import itertools, os.path, pathlib

for root in "", "/", "//", "///":
    paths = [root + "/".join(parts) for parts in itertools.product(["a", "..", ".", ""], repeat=3)]
    print(*map(os.path.normpath, paths))
    print(os.path.splitroot(root + "é/b"), os.path.splitroot(root.encode()))
print(os.path.normpath(b"a/../.."), os.path.normpath(pathlib.PurePath("a/../b")), ascii(os.path.normpath("\udc80//\0")))
