"""The lower half of the parser: the text that has come in, positions in it, errors, and the handlers."""

import codecs
import io

from . import _grammar as grammar
from . import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HANDLERS = """StartElement EndElement CharacterData ProcessingInstruction Comment StartCdataSection EndCdataSection
    StartNamespaceDecl EndNamespaceDecl XmlDecl StartDoctypeDecl EndDoctypeDecl ElementDecl AttlistDecl EntityDecl
    UnparsedEntityDecl NotationDecl NotStandalone ExternalEntityRef SkippedEntity Default""".split()


class ExpatError(Exception):
    __module__ = "xml.parsers.expat"
    code: int
    lineno: int
    offset: int


class Reader:
    StartElementHandler: Any
    EndElementHandler: Any
    CharacterDataHandler: Any
    DefaultHandler: Any
    ExternalEntityRefHandler: Any

    def __init__(self, encoding: str | None) -> None:
        for name in HANDLERS:
            setattr(self, name + "Handler", None)
        self.DefaultHandlerExpand: Any = None
        self.ErrorCode = 0
        self._encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._undecoded = b""
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        # What has not been parsed, the place in it of the current token, and how much came before it.
        self._text = ""
        self._at = 0
        self._dropped = 0
        # A place in the text, with its line and column.
        self._known = 0, 1, 0

    def _decode(self, data: str | bytes, is_final: bool) -> str:
        if not isinstance(data, str):
            data, self._undecoded = self._undecoded + data, b""
            if self._decoder is None:
                if b">" not in data and len(data) < 1024 and not is_final:
                    self._undecoded = data
                    return ""
                encoding = self._encoding or _encoding_of(data)
                b"x".decode(encoding, "ignore")  # Refuses what is no encoding of text.
                # Bytes that cannot be decoded become surrogates, which XML forbids.
                self._decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
            try:
                data = self._decoder.decode(data, is_final)
            except UnicodeError:
                raise self._error("INVALID_TOKEN") from None
        return self._newlines.decode(data, is_final)

    def _position(self) -> tuple[int, int]:
        start, line, column = self._known
        if newlines := self._text.count("\n", start, self._at):
            line, column = line + newlines, self._at - self._text.rindex("\n", start, self._at) - 1
        else:
            column += self._at - start
        self._known = self._at, line, column
        return line, column

    def _drop(self, count: int) -> None:
        self._at = count
        self._known = 0, *self._position()
        self._text, self._at = self._text[count:], 0
        self._dropped += count

    @property
    def CurrentLineNumber(self) -> int:
        return self._position()[0]

    @property
    def CurrentColumnNumber(self) -> int:
        return self._position()[1]

    @property
    def CurrentByteIndex(self) -> int:
        """It counts characters."""
        return self._dropped + self._at

    ErrorLineNumber, ErrorColumnNumber, ErrorByteIndex = CurrentLineNumber, CurrentColumnNumber, CurrentByteIndex

    def _error(self, name: str) -> ExpatError:
        self.ErrorCode = code = errors._codes_by_name[name]
        line, column = self._position()
        error = ExpatError(f"{errors.messages[code]}: line {line}, column {column}")
        error.code, error.lineno, error.offset = code, line, column
        return error

    def _report(self, event: str, markup: str, *arguments: object) -> bool:
        """Calls the handler of the event and returns true, or else passes the markup to the default one."""
        if handler := getattr(self, event + "Handler"):
            handler(*arguments)
        else:
            self._pass_on(markup)
        return handler is not None

    def _pass_on(self, markup: str) -> None:
        if markup and (default := self.DefaultHandlerExpand or self.DefaultHandler):
            default(markup)


def _encoding_of(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in start[:2]:
        return "utf-16-le" if start[0] else "utf-16-be"
    declared = grammar.DECLARED_ENCODING.match(start.removeprefix(codecs.BOM_UTF8))
    return declared[1].decode() if declared else "utf-8"
