"""The names and numbers of ophion's instructions, which are not CPython's."""

from _opcode import hasarg, hasconst, hasjump, hasname  # type: ignore[import-not-found]
from _opcode import names as opname

__all__ = ["hasarg", "hasconst", "hasexc", "hasjabs", "hasjrel", "hasjump", "hasname", "opmap", "opname"]

# Every jump names its target by index, and handlers are found from tables.
hasjabs = hasjump
hasjrel: list[int] = []
hasexc: list[int] = []

opmap: dict[str, int] = {name: number for number, name in enumerate(opname)}
