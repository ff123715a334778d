"""The names and numbers of ophion's instructions, which are not CPython's."""

from _opcode import names as opname  # type: ignore[import-not-found]

__all__ = ["opmap", "opname"]

opmap: dict[str, int] = {name: number for number, name in enumerate(opname)}
