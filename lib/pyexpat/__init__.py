"""A parser of XML with the interface of Expat, on which the xml package and plistlib rest."""

import re

from . import _grammar as grammar
from . import errors, model  # noqa: F401
from ._doctype import DoctypeReader, unquoted
from ._reader import ExpatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

error = ExpatError
# The release whose interface this has.
version_info = 2, 6, 0
EXPAT_VERSION = "expat_2.6.0"
native_encoding = "UTF-8"
features: list[tuple[str, int]] = []
XML_PARAM_ENTITY_PARSING_NEVER, XML_PARAM_ENTITY_PARSING_UNLESS_STANDALONE, XML_PARAM_ENTITY_PARSING_ALWAYS = range(3)

# Where in the document the parser is.
_PROLOG, _AFTER_DOCTYPE, _DOCTYPE, _CONTENT, _EPILOG, _FINISHED = range(6)


class XMLParserType(DoctypeReader):
    def __init__(self, encoding: str | None, separator: str | None, intern: dict[str, str] | None) -> None:
        super().__init__(encoding)
        self.intern = intern
        self.ordered_attributes = self.specified_attributes = self.namespace_prefixes = self.buffer_text = False
        self.buffer_size, self.buffer_used = 8192, 0
        self._separator = separator
        self._stage = _PROLOG
        self._waiting: list[str] = []
        self._waiting_length = 0
        self._defers = True
        # For each open element: its name as written and as reported, and what its prefixes stood for outside it.
        self._open: list[tuple[str, str, dict[str, str | None] | None]] = []
        # How many of those were opened outside the current entity.
        self._floor = 0
        self._namespaces: dict[str, str | None] = {"xml": "http://www.w3.org/XML/1998/namespace"}
        self._reported_names: dict[str, str] = {}
        self._buffered: list[str] = []

    def Parse(self, data: str | bytes, isfinal: bool = False, /) -> int:
        """Parse the next piece of the document."""
        if self._stage == _FINISHED:
            raise self._error("FINISHED")
        piece = self._decode(data, isfinal)
        self._waiting.append(piece)
        self._waiting_length += len(piece)
        # A long token that is cut short is read again only when its text has doubled.
        if self._defers and not isfinal and self._waiting_length < len(self._text) > self.buffer_size:
            return 1
        text = "".join([self._text, *self._waiting])
        self._text = text = text if self._dropped else text.removeprefix("\ufeff")
        self._waiting, self._waiting_length = [], 0
        illegal = grammar.ILLEGAL.search(text)
        self._drop(self._scan(text[: illegal.start()] if illegal else text, isfinal and not illegal))
        if illegal:
            self._at = len(self._text) - len(text) + illegal.start()
            raise self._error("INVALID_TOKEN")
        self._flush()
        if isfinal:
            if self._stage != _EPILOG:
                raise self._error("NO_ELEMENTS")
            self._stage = _FINISHED
        return 1

    def ParseFile(self, file: BinaryIO, /) -> int:
        """Parse the whole of a binary file."""
        while data := file.read(64 << 10):
            self.Parse(data)
        return self.Parse(b"", True)

    def SetBase(self, base: str, /) -> None:
        self._base = base

    def GetBase(self) -> str | None:
        return self._base

    def SetParamEntityParsing(self, flag: int, /) -> int:
        """Tell whether the choice is possible. Parameter entities are never read."""
        return int(flag == XML_PARAM_ENTITY_PARSING_NEVER)

    def SetReparseDeferralEnabled(self, flag: bool, /) -> None:
        self._defers = bool(flag)

    def GetReparseDeferralEnabled(self) -> bool:
        return self._defers

    def _scan(self, text: str, is_final: bool) -> int:
        """Reports the whole tokens of the text, and returns where they end."""
        at, is_document = 0, not self._open_entities
        while at < len(text):
            if is_document:
                self._at = at
            end = self._content(text, at, is_final) if self._stage == _CONTENT else at
            if end == at:
                end = self._markup(text, at)
            if end == at:
                self._check_cut_short(text, at, is_final)
                break
            at = end
        return at

    def _check_cut_short(self, text: str, at: int, is_final: bool) -> None:
        beginning = grammar.BEGINNING.match(text, at)
        end = beginning.end() if beginning else at
        if end == len(text) or text[at:] == "]]":
            if is_final:
                raise self._error("UNCLOSED_CDATA_SECTION" if text.startswith("<![CDATA[", at) else "UNCLOSED_TOKEN")
        elif self._stage == _EPILOG and text[at].isalnum():
            raise self._error("JUNK_AFTER_DOC_ELEMENT")
        elif self._stage != _CONTENT and (text[at].isalnum() or text.startswith("<!", at) and text[at + 2] != "-"):
            raise self._error("SYNTAX")
        else:
            self._at += 0 if self._open_entities else end - at
            raise self._error("INVALID_TOKEN")

    def _content(self, text: str, at: int, is_final: bool) -> int:
        """Reports text, references and tags, up to anything else or to the end of the root."""
        match, is_document = grammar.CONTENT.match, not self._open_entities
        while token := match(text, at):
            data, name, attributes, slash, closed = token.groups()
            if data:
                if is_document:
                    self._at = at
                if "]" in data:
                    data = self._without_cdata_end(data, is_whole=is_final or at + len(data) < len(text))
                self._characters(data)
                at += len(data)
            if is_document:
                self._at = at
            if name:
                self._start(name, attributes, token)
                if slash:
                    self._end(name, "")
            elif closed:
                self._end(closed, text[at : token.end()])
            elif reference := grammar.REFERENCE.match(text, at):
                self._reference(reference[1])
                token = reference
            else:
                break
            at = token.end()
            if not self._open:
                break
        return at

    def _without_cdata_end(self, data: str, is_whole: bool) -> str:
        """Holds back the brackets that the next piece might make a "]]>" of."""
        if "]]>" in data:
            self._at += 0 if self._open_entities else data.index("]]>") + 2
            raise self._error("INVALID_TOKEN")
        return data if is_whole else data.removesuffix("]").removesuffix("]")

    def _characters(self, data: str) -> None:
        if not data:
            return
        if (handler := self.CharacterDataHandler) is None:
            self._pass_on(data)
        elif self.buffer_text:
            self._buffered.append(data)
        else:
            handler(data)

    def _flush(self) -> None:
        if self._buffered:
            data = "".join(self._buffered)
            self._buffered.clear()
            self._report("CharacterData", "", data)

    def _markup(self, text: str, at: int) -> int:
        """Reports any one token but the text, references and tags inside the root. Returns its end, or at if there is none."""
        stage = self._stage
        self._flush()
        if stage == _CONTENT and text.startswith("<![CDATA[", at) and (end := text.find("]]>", at)) >= 0:
            self._report("StartCdataSection", "<![CDATA[")
            self._characters(text[at + len("<![CDATA[") : end])
            self._flush()
            self._report("EndCdataSection", "]]>")
            return end + len("]]>")
        if token := grammar.COMMENT.match(text, at):
            self._report("Comment", token[0], token[1])
        elif token := grammar.INSTRUCTION.match(text, at):
            self._instruction(token)
        elif stage == _CONTENT:
            return at
        elif token := grammar.SPACE.match(text, at):
            self._pass_on(token[0])
        elif stage == _DOCTYPE:
            if token := grammar.DECLARATION.match(text, at):
                self._declare(token[0])
            elif token := grammar.DOCTYPE_END.match(text, at):
                self._end_doctype()
        elif stage == _PROLOG and (token := grammar.DOCTYPE.match(text, at)):
            self._start_doctype(token)
            self._stage = _DOCTYPE
            if token[0].endswith(">"):
                self._end_doctype()
        elif (tag := grammar.CONTENT.match(text, at)) and tag[2] and not tag[1]:
            if stage == _EPILOG:
                raise self._error("JUNK_AFTER_DOC_ELEMENT")
            self._stage = _CONTENT
            return self._content(text, at, False)
        return token.end() if token else at

    def _end_doctype(self) -> None:
        self._stage = _AFTER_DOCTYPE
        self._report("EndDoctypeDecl", ">")

    def _instruction(self, token: re.Match[str]) -> None:
        target, data = token.groups("")
        if target.lower() != "xml":
            self._report("ProcessingInstruction", token[0], target, data)
        elif self.CurrentByteIndex:
            raise self._error("JUNK_AFTER_DOC_ELEMENT" if self._stage == _EPILOG else "MISPLACED_XML_PI")
        elif declaration := grammar.XML_DECLARATION.fullmatch(data):
            version, encoding, standalone = map(unquoted, declaration.groups())
            self._is_standalone = standalone == "yes"
            self._report("XmlDecl", token[0], version, encoding, int(self._is_standalone) if standalone else -1)
        else:
            raise self._error("XML_DECL")

    def _reference(self, name: str) -> None:
        if character := self._character(name):
            return self._characters(character) if self.CharacterDataHandler else self._pass_on(f"&{name};")
        entity = self._look_up(name)
        if isinstance(entity, str) and not self.DefaultHandler:
            return self._expand(name, entity)
        self._flush()
        if not isinstance(entity, tuple):
            self._report("SkippedEntity", f"&{name};", name, 0)
        elif (load := self.ExternalEntityRefHandler) is None:
            self._pass_on(f"&{name};")
        elif not load(name, self._base, *entity[:2]):
            raise self._error("EXTERNAL_ENTITY_HANDLING")

    def _expand(self, name: str, text: str) -> None:
        self._open_entity(name, text)
        outer_floor, self._floor = self._floor, len(self._open)
        self._scan(text, True)
        if len(self._open) != self._floor:
            raise self._error("ASYNC_ENTITY")
        self._floor = outer_floor
        self._open_entities.pop()

    def _start(self, name: str, written: str, token: re.Match[str]) -> None:
        if self._buffered:
            self._flush()
        attributes = {}
        if written:
            for key, value in grammar.ATTRIBUTE.findall(written):
                if key in attributes:
                    raise self._error("DUPLICATE_ATTRIBUTE")
                attributes[key] = self._attribute_value(value[1:-1])
        if name in self._attribute_rules:
            self._apply_rules(name, attributes)
        reported, shadowed = name, None
        if self._separator is not None:
            if attributes and (":" in written or "xmlns" in written or self._attribute_rules):
                shadowed = self._bind_prefixes(attributes)
                attributes = self._qualified_attributes(attributes)
            reported = self._reported_names.get(name) or self._reported_names.setdefault(name, self._qualified(name))
        self._open.append((name, reported, shadowed))
        if (handler := self.StartElementHandler) is None:
            self._pass_on(token[0][len(token[1]) :])
        elif self.ordered_attributes:
            handler(reported, [part for pair in attributes.items() for part in pair])
        else:
            handler(reported, attributes)

    def _end(self, name: str, markup: str) -> None:
        if self._buffered:
            self._flush()
        if len(self._open) == self._floor:
            raise self._error("ASYNC_ENTITY")
        written, reported, shadowed = self._open.pop()
        if name != written:
            self._at += 0 if self._open_entities else len("</")
            raise self._error("TAG_MISMATCH")
        if (handler := self.EndElementHandler) is None:
            self._pass_on(markup)
        else:
            handler(reported)
        if shadowed:
            self._namespaces |= shadowed
            self._reported_names.clear()
            for prefix in reversed(shadowed):
                self._report("EndNamespaceDecl", "", prefix or None)
        if not self._open:
            self._stage = _EPILOG

    def _apply_rules(self, element: str, attributes: dict[str, str]) -> None:
        for key, (is_tokens, default) in self._attribute_rules[element].items():
            value = attributes.get(key, None if self.specified_attributes else default)
            if value is not None:
                attributes[key] = " ".join(filter(None, value.split(" "))) if is_tokens else value

    def _bind_prefixes(self, attributes: dict[str, str]) -> dict[str, str | None]:
        """Takes the declarations of namespaces out of the attributes, and returns what they hide."""
        shadowed = {}
        for key in [key for key in attributes if key == "xmlns" or key.startswith("xmlns:")]:
            prefix, uri = key[len("xmlns:") :], attributes.pop(key) or None
            if prefix and not uri:
                raise self._error("UNDECLARING_PREFIX")
            shadowed[prefix], self._namespaces[prefix] = self._namespaces.get(prefix), uri
            self._reported_names.clear()
            self._report("StartNamespaceDecl", "", prefix or None, uri)
        return shadowed

    def _qualified_attributes(self, attributes: dict[str, str]) -> dict[str, str]:
        qualified = {self._qualified(key) if ":" in key else key: value for key, value in attributes.items()}
        if len(qualified) < len(attributes):
            raise self._error("DUPLICATE_ATTRIBUTE")
        return qualified

    def _qualified(self, name: str) -> str:
        prefix, _, local = name.rpartition(":")
        uri = self._namespaces.get(prefix)
        if uri is None and prefix:
            raise self._error("UNBOUND_PREFIX")
        parts = uri, local, prefix if self.namespace_prefixes else None
        return (self._separator or "").join(filter(None, parts))


def ParserCreate(
    encoding: str | None = None, namespace_separator: str | None = None, intern: dict[str, str] | None = None
) -> XMLParserType:
    """Return a new parser. With a separator, it reports each name after the URI of its namespace."""
    if namespace_separator is not None and len(namespace_separator) > 1:
        raise ValueError("namespace_separator must be at most one character, omitted, or None")
    return XMLParserType(encoding, namespace_separator, {} if intern is None else intern)


def ErrorString(code: int, /) -> str | None:
    return errors.messages.get(code)
