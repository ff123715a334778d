"""Sockets, waiting and child processes, all on this machine."""
import asyncio
import select
import socket

first, second = socket.socketpair()
with first, second:
    print(select.select([first], [first], [], 0) == ([], [first], []))
    first.settimeout(0.01)
    try:
        first.recv(1)
    except TimeoutError as error:
        print(error)
    second.sendall(b"abc")
    room = bytearray(4)
    print(first.recv_into(room), room, repr(first.getsockname()))

with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
    datagrams.bind(("127.0.0.1", 0))
    datagrams.sendto(b"to myself", datagrams.getsockname())
    print(datagrams.recvfrom(100) == (b"to myself", datagrams.getsockname()))

with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname(), 30) as client:
    connection, peer = server.accept()
    with connection, client.makefile() as lines:
        connection.sendall(b"a line\n")
        print(peer == client.getsockname(), repr(lines.readline()))

print(socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "0:0::1")), socket.ntohs(socket.htons(80)))


async def shout(reader, writer):
    writer.write((await reader.read()).upper())
    writer.close()


async def main():
    async with await asyncio.start_server(shout, "127.0.0.1", 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b"echo" * 100_000)
        writer.write_eof()
        print(await reader.read() == b"ECHO" * 100_000)
        writer.close()
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_shell("cat; exit 3", stdin=pipe, stdout=pipe)
    print(await child.communicate(b"through"), child.returncode)


asyncio.run(main())
