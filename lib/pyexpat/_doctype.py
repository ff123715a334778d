"""The document type declaration, and the entities that it defines. Nothing outside the document is read."""

import re

from . import _grammar as grammar
from ._reader import Reader

# Entities may expand to this many characters, or to so many times the document's length if that is more.
FREE_EXPANSION = 8 << 20
MAX_AMPLIFICATION = 100
MAX_ENTITY_DEPTH = 100


def unquoted(literal: str | None) -> str | None:
    return literal and literal[1:-1]


class DoctypeReader(Reader):
    def __init__(self, encoding: str | None) -> None:
        super().__init__(encoding)
        self._base: str | None = None
        # The text of each, or else its system id, public id and notation.
        self._entities: dict[str, str | tuple[str | None, ...]] = {}
        self._open_entities: list[str] = []
        self._expanded = 0
        # For each attribute of each element: whether it is a list of tokens, and its default.
        self._attribute_rules: dict[str, dict[str, tuple[bool, str | None]]] = {}
        self._is_standalone = False
        self._has_unread_declarations = False

    def _start_doctype(self, token: re.Match[str]) -> None:
        name, public, system, last = token.groups()
        self._has_unread_declarations = system is not None
        if not self._report("StartDoctypeDecl", "", name, unquoted(system), unquoted(public), int(last == "[")):
            for word in grammar.WORD.findall(token[0].removesuffix(">")):
                self._pass_on(word)

    def _declare(self, markup: str) -> None:
        if entity := grammar.ENTITY.fullmatch(markup):
            self._declare_entity(entity)
        elif notation := grammar.NOTATION.fullmatch(markup):
            self._report("NotationDecl", markup, notation[1], self._base, unquoted(notation[3]), unquoted(notation[2]))
        elif head := grammar.ATTRIBUTE_LIST.match(markup):
            self._declare_attributes(head[1], markup, head.end())
        elif markup.startswith(("%", "<!ELEMENT")):
            self._has_unread_declarations |= markup[0] == "%"
            self._pass_on(markup)
        else:
            raise self._error("SYNTAX")

    def _declare_entity(self, token: re.Match[str]) -> None:
        percent, name, notation = token.group(1, 2, 6)
        value, public, system = map(unquoted, token.group(3, 4, 5))
        if value is not None:
            value = grammar.REFERENCE.sub(lambda it: self._character(it[1]) if it[1][0] == "#" else it[0], value)
        if not percent:
            self._entities.setdefault(name, (system, public, notation) if value is None else value)
        if not (notation and self._report("UnparsedEntityDecl", "", name, self._base, system, public, notation)):
            self._report("EntityDecl", token[0], name, int(bool(percent)), value, self._base, system, public, notation)

    def _declare_attributes(self, element: str, markup: str, at: int) -> None:
        is_reported = False
        while rule := grammar.ATTRIBUTE_RULE.match(markup, at):
            name, kind, keyword, default = rule.groups()
            kind, default, at = "".join(kind.split()), default and self._attribute_value(default[1:-1]), rule.end()
            self._attribute_rules.setdefault(element, {}).setdefault(name, (kind != "CDATA", default))
            is_required = int(keyword in ("#REQUIRED", "#FIXED"))
            is_reported = self._report("AttlistDecl", "", element, name, kind, default, is_required)
        if markup[at:].strip() != ">":
            raise self._error("SYNTAX")
        self._pass_on("" if is_reported else markup)

    def _character(self, name: str) -> str:
        """What a reference by number or to a predefined entity stands for. Empty for any other."""
        if name[0] != "#":
            return grammar.PREDEFINED.get(name, "")
        digits = name.lstrip("#x0")[:8] or "0"
        number = int(digits, 16 if name[1] == "x" else 10)
        if number > 0x10FFFF or grammar.ILLEGAL.match(chr(number)):
            raise self._error("BAD_CHAR_REF")
        return chr(number)

    def _look_up(self, name: str) -> str | tuple[str | None, ...] | None:
        """None for an entity that may be declared where the parser does not look."""
        entity = self._entities.get(name)
        if entity is None and (self._is_standalone or not self._has_unread_declarations):
            raise self._error("UNDEFINED_ENTITY")
        if isinstance(entity, tuple) and entity[2]:
            raise self._error("BINARY_ENTITY_REF")
        return entity

    def _open_entity(self, name: str, text: str) -> None:
        if name in self._open_entities:
            raise self._error("RECURSIVE_ENTITY_REF")
        self._open_entities.append(name)
        self._expanded += len(text)
        allowed = max(FREE_EXPANSION, MAX_AMPLIFICATION * self.CurrentByteIndex)
        if self._expanded > allowed or len(self._open_entities) > MAX_ENTITY_DEPTH:
            raise self._error("AMPLIFICATION_LIMIT_BREACH")

    def _attribute_value(self, text: str) -> str:
        text = text.replace("\n", " ").replace("\t", " ")
        if "&" not in text:
            return text
        parts = grammar.REFERENCE.split(text)
        if any("&" in plain or "<" in plain for plain in parts[::2]):
            raise self._error("INVALID_TOKEN")
        parts[1::2] = [self._character(name) or self._entity_in_attribute(name) for name in parts[1::2]]
        return "".join(parts)

    def _entity_in_attribute(self, name: str) -> str:
        entity = self._look_up(name) or ""
        if not isinstance(entity, str):
            raise self._error("ATTRIBUTE_EXTERNAL_ENTITY_REF")
        self._open_entity(name, entity)
        value = self._attribute_value(entity)
        self._open_entities.pop()
        return value
