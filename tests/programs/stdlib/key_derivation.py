import hashlib

for name in "md5", "sha1", "SHA256", "sha512", "sha3_256", "blake2s":
    print(name, hashlib.pbkdf2_hmac(name, b"password", b"salt", 3).hex())
print(hashlib.pbkdf2_hmac("sha256", b"long" * 40, bytearray(b"salt"), 2049, 70).hex())
print(hashlib.scrypt(b"password", salt=b"NaCl", n=64, r=8, p=2, dklen=40).hex())

for arguments in ("unknown", b"", b"", 1), ("sha1", b"", b"", 0), ("sha1", b"", b"", 1, 0), ("sha1", "", b"", 1):
    try:
        hashlib.pbkdf2_hmac(*arguments)
    except (TypeError, ValueError) as error:
        print(isinstance(error, ValueError))
for n, r, p in (3, 1, 1), (2, 0, 1), (2**20, 8, 1), (2, 2**40, 2**40):
    try:
        hashlib.scrypt(b"", salt=b"", n=n, r=r, p=p)
    except ValueError:
        print("refused", n, r, p)
