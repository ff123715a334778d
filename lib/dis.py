"""Shows ophion's register bytecode.

dis(function, adaptive=True) shows each instruction in the form that it has specialized to.
"""

import _opcode  # type: ignore[import-not-found]
import sys
from collections import namedtuple
from collections.abc import Iterator
from opcode import hasarg, hasconst, hasexc, hasjabs, hasjrel, hasjump, hasname, opmap, opname
from types import CodeType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

__all__ = ["Instruction", "Positions", "dis", "disassemble", "distb", "findlinestarts", "get_instructions"]
__all__ += ["hasarg", "hasconst", "hasexc", "hasjabs", "hasjrel", "hasjump", "hasname", "opmap", "opname"]

COMPILER_FLAG_NAMES = {
    0x1: "OPTIMIZED",
    0x2: "NEWLOCALS",
    0x4: "VARARGS",
    0x8: "VARKEYWORDS",
    0x10: "NESTED",
    0x20: "GENERATOR",
    0x40: "NOFREE",
    0x80: "COROUTINE",
    0x100: "ITERABLE_COROUTINE",
    0x200: "ASYNC_GENERATOR",
    0x400_0000: "HAS_DOCSTRING",
    0x800_0000: "METHOD",
}

Positions = namedtuple("Positions", "lineno end_lineno col_offset end_col_offset", defaults=[None, None, None, None])
# An offset is twice the instruction's index, as f_lasti is. argval is the attribute or global that it names.
Instruction = namedtuple("Instruction", ["opname", "opcode", "argval", "argrepr", "offset", "line_number", "positions"])


def _find_code(subject: object) -> CodeType | None:
    for attribute in "__func__", "__code__", "gi_code", "cr_code", "ag_code":
        subject = getattr(subject, attribute, subject)
    return subject if isinstance(subject, CodeType) else None


def _require_code(subject: object) -> CodeType:
    if isinstance(subject, str):
        try:
            return compile(subject, "<dis>", "eval")
        except SyntaxError:
            return compile(subject, "<dis>", "exec")
    if code := _find_code(subject):
        return code
    raise TypeError(f"don't know how to disassemble {type(subject).__name__} objects")


def dis(x: object = None, *, file: TextIO | None = None, depth: int | None = None, adaptive: bool = False) -> None:
    """Print a function, generator, code object, string of source, class or module, and the code nested in it."""
    if x is None:
        distb(file=file, adaptive=adaptive)
    elif isinstance(x, (type, type(sys))):
        for name, member in sorted(vars(x).items()):
            if _find_code(member) or (isinstance(member, type) and member.__qualname__.endswith("." + name)):
                print(f"Disassembly of {name}:", file=file)
                dis(member, file=file, depth=depth, adaptive=adaptive)
                print(file=file)
    else:
        code = _require_code(x)
        disassemble(code, file=file, adaptive=adaptive)
        for inner in code.co_consts:
            if isinstance(inner, CodeType) and depth != 0:
                print(f"\nDisassembly of {inner!r}:", file=file)
                dis(inner, file=file, depth=depth and depth - 1, adaptive=adaptive)


def disassemble(co: CodeType, lasti: int = -1, *, file: TextIO | None = None, adaptive: bool = False) -> None:
    """Print the line, index, name and operands of each instruction, and mark the one at the offset lasti."""
    for index, line in enumerate(_listing(co, adaptive)):
        print(line + "  <--" * (index * 2 == lasti), file=file)


def _listing(code: CodeType, adaptive: bool) -> list[str]:
    return _opcode.listing(code, adaptive).split("\n")[:-1]


def distb(tb: TracebackType | None = None, *, file: TextIO | None = None, adaptive: bool = False) -> None:
    """Print the code of a traceback, by default that in which the last uncaught exception was raised."""
    if tb is None:
        tb = getattr(sys, "last_traceback", None)
        if tb is None:
            raise RuntimeError("no last traceback to disassemble")
        while tb.tb_next:
            tb = tb.tb_next
    disassemble(tb.tb_frame.f_code, tb.tb_lasti, file=file, adaptive=adaptive)


def get_instructions(x: object, *, adaptive: bool = False) -> Iterator[Instruction]:
    """The instructions of a function, generator, code object or string of source."""
    code = _require_code(x)
    rows = zip(_opcode.opcodes(code, adaptive), _opcode.named(code), _listing(code, adaptive), code.co_positions())
    for index, (number, name, text, position) in enumerate(rows):
        operands = "".join(text.split(None, 3)[3:])
        yield Instruction(opname[number], number, name, operands, index * 2, position[0], Positions(*position))


def findlinestarts(code: CodeType) -> Iterator[tuple[int, int | None]]:
    """The offset and the line of each instruction that is on another line than the one before."""
    last: int | None = -1
    for start, _, line in code.co_lines():
        if line != last:
            yield start, line
        last = line


if __name__ == "__main__":
    for path in sys.argv[1:]:
        with open(path, "rb") as source:
            dis(compile(source.read(), path, "exec"))
