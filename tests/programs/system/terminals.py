import array, fcntl, grp, os, struct, termios, tty

controller, device = os.openpty()
print(os.isatty(device), os.get_inheritable(device), os.ttyname(device).startswith("/dev/"))
before = termios.tcgetattr(device)
print(bool(before[3] & termios.ECHO), before[6][termios.VINTR])
tty.setraw(device)
print(bool(termios.tcgetattr(device)[3] & termios.ECHO), termios.tcgetattr(device)[6][termios.VMIN])
termios.tcsetattr(device, termios.TCSANOW, before)
print(termios.tcgetattr(device) == before)

termios.tcsetwinsize(device, (24, 100))
print(os.get_terminal_size(device), struct.unpack("4H", fcntl.ioctl(device, termios.TIOCGWINSZ, bytes(8))))
reader, writer = os.pipe()
os.write(writer, b"abc")
waiting = array.array("i", [0])
print(fcntl.ioctl(reader, termios.FIONREAD, waiting), waiting[0])
for call in lambda: termios.tcgetattr(reader), lambda: termios.tcsetattr(device, 0, []), lambda: grp.getgrnam("no such"):
    try:
        call()
    except Exception as error:
        print(type(error).__name__, error)
print(grp.getgrnam(grp.getgrgid(0).gr_name).gr_gid)
