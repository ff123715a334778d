"""Prints the stacks of the running threads: on request, after a time, or on a signal.

There is no C code that could fault, so enable() installs no handler.
"""

import os
import signal
import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_MAX_FRAMES = 100

_is_enabled = False
_cancelled = threading.Event()
# The handlers that register() has replaced.
_replaced: dict[int, Any] = {}


def _descriptor(file: Any) -> int:
    if isinstance(file, int):
        return file
    if (file := sys.stderr if file is None else file) is None:
        raise RuntimeError("sys.stderr is None")
    file.flush()
    return file.fileno()


def _describe(title: str, frame: FrameType | None) -> str:
    lines = [f"{title} (most recent call first):\n"]
    while frame and len(lines) <= _MAX_FRAMES:
        lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}\n')
        frame = frame.f_back
    return "".join(lines) + "  ...\n" * (frame is not None)


def _dump(fd: int, own_frame: FrameType | None, all_threads: bool) -> None:
    others = sys._current_frames() if all_threads else {}
    others.pop(own := threading.get_ident(), None)
    stacks = [_describe(f"Thread {ident:#018x}", frame) for ident, frame in others.items()]
    if own_frame:
        stacks.append(_describe(f"Current thread {own:#018x}" if all_threads else "Stack", own_frame))
    os.write(fd, "\n".join(stacks).encode("ascii", "backslashreplace"))


def dump_traceback(file: Any = None, all_threads: bool = True) -> None:
    """Print the stack of this thread, or of all, to sys.stderr or another file."""
    _dump(_descriptor(file), sys._getframe(1), all_threads)


def dump_traceback_later(timeout: float, repeat: bool = False, file: Any = None, exit: bool = False) -> None:
    """Print all the stacks after so many seconds, then perhaps repeat or exit. It replaces any earlier request."""
    global _cancelled
    if timeout <= 0:
        raise ValueError("timeout must be greater than 0")
    cancel_dump_traceback_later()
    fd, cancelled = _descriptor(file), threading.Event()
    _cancelled = cancelled

    def watch() -> None:
        from datetime import timedelta

        while not cancelled.wait(timeout):
            os.write(fd, f"Timeout ({timedelta(seconds=timeout)})!\n".encode())
            _dump(fd, None, True)
            if exit:
                os._exit(1)
            if not repeat:
                break

    threading.Thread(target=watch, daemon=True).start()


def cancel_dump_traceback_later() -> None:
    _cancelled.set()


def register(signum: int, file: Any = None, all_threads: bool = True, chain: bool = False) -> None:
    """Print the stacks whenever the signal comes. With chain, the earlier handler runs too."""
    fd = _descriptor(file)

    def handle(signum: int, frame: FrameType | None) -> None:
        _dump(fd, frame, all_threads)
        if chain and callable(_replaced[signum]):
            _replaced[signum](signum, frame)

    _replaced.setdefault(signum, signal.signal(signum, handle))


def unregister(signum: int, /) -> bool:
    """Undo register(), and tell whether there was anything to undo."""
    if was_registered := signum in _replaced:
        signal.signal(signum, _replaced.pop(signum))
    return was_registered


def enable(file: Any = None, all_threads: bool = True, c_stack: bool = True) -> None:
    global _is_enabled
    _descriptor(file)
    _is_enabled = True


def disable() -> bool:
    global _is_enabled
    was_enabled, _is_enabled = _is_enabled, False
    return was_enabled


def is_enabled() -> bool:
    return _is_enabled
