"""The tokenizer behind the tokenize module. It reads a line at a time, and no further than it is asked to."""

import re
import token
from collections.abc import Callable, Iterator

Place = tuple[int, int]
Token = tuple[int, str, Place, Place, str]

DIGITS = r"[0-9](?:_?[0-9])*"
NUMBER = (
    r"0[xX](?:_?[0-9a-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+"
    rf"|(?:{DIGITS}(?:\.(?:{DIGITS})?)?|\.{DIGITS})(?:[eE][-+]?{DIGITS})?[jJ]?"
)
OPERATOR = "|".join(map(re.escape, sorted([*token.EXACT_TOKEN_TYPES, "<>"], reverse=True)))
NEXT = re.compile(
    r"[ \t\f]*(?:(?P<newline>\r?\n|\r?\Z)|(?P<comment>#[^\r\n]*)|(?P<continuation>\\\r?\n)"
    r"""|(?P<string>(?i:[bft]r?|r[bft]?|u)?(?:'{3}|"{3}|'|"))"""
    rf"|(?P<number>{NUMBER})|(?P<name>(?:\w|[^\x00-\x7f])+)|(?P<operator>{OPERATOR}|.))"
)
MAX_BRACKETS = 200


class Tokenizer:
    def __init__(self, readline: Callable[[], str | bytes], encoding: str | None, extra_tokens: bool) -> None:
        self.readline = readline
        self.encoding = encoding
        self.extra_tokens = extra_tokens
        self.lines: list[str] = []
        self.line = ""
        self.column = 0
        self.brackets = 0
        # Each level's width with tabs of 8 columns and of 1, which must agree about the order.
        self.indents = [(0, 0)]

    @property
    def place(self) -> Place:
        return len(self.lines), self.column

    def advance(self) -> bool:
        try:
            line = self.readline()
        except StopIteration:
            line = b"" if self.encoding else ""
        if isinstance(line, bytes) and self.encoding:
            line = line.decode(self.encoding, "replace")
        elif not isinstance(line, str) or self.encoding:
            raise TypeError(f"readline() returned a non-{'bytes' if self.encoding else 'string'} object")
        self.line, self.column = line, 0
        self.lines.append(line)
        if "\0" in line:
            raise self.error("source code cannot contain null bytes", self.place)
        return bool(line)

    def error(self, message: str, place: Place, kind: type[SyntaxError] = SyntaxError) -> SyntaxError:
        return kind(message, ("<string>", place[0], place[1] + 1, self.lines[place[0] - 1].removesuffix("\n")))

    def since(self, kind: int, start: Place) -> Token:
        """The token from start to here."""
        lines = "".join(self.lines[start[0] - 1 :])
        return kind, lines[start[1] : len(lines) - len(self.line) + self.column], start, self.place, lines

    def take(self, kind: int, count: int) -> Token:
        start = self.place
        self.column += count
        return self.since(kind, start)

    def take_operator(self, text: str) -> Token:
        return self.take(token.OP if self.extra_tokens else token.EXACT_TOKEN_TYPES.get(text, token.OP), len(text))

    def run(self) -> Iterator[Token]:
        while self.advance():
            content = self.line.lstrip(" \t\f")
            is_blank = content[:1] in "#\r\n"
            if not is_blank:
                yield from self.indentation(self.line[: -len(content)])
            yield from self.code(token.NL if is_blank else token.NEWLINE)
        for kind in [token.DEDENT] * (len(self.indents) - 1) + [token.ENDMARKER]:
            yield self.take(kind, 0)

    def indentation(self, margin: str) -> Iterator[Token]:
        counted = margin.rpartition("\f")[2]
        level = len(counted.expandtabs(8)), len(counted)
        line_end = len(self.lines), len(self.line)
        if level[0] > self.indents[-1][0] and level[1] > self.indents[-1][1]:
            self.indents.append(level)
            yield self.take(token.INDENT, len(margin))
        elif level[0] < self.indents[-1][0] and all(level[0] != outer[0] for outer in self.indents):
            raise self.error("unindent does not match any outer indentation level", line_end, IndentationError)
        elif level not in self.indents:
            raise self.error("inconsistent use of tabs and spaces in indentation", line_end, TabError)
        self.column = len(margin)
        while self.indents[-1] != level:
            self.indents.pop()
            yield self.take(token.DEDENT, 0)

    def code(self, ending: int | None) -> Iterator[Token]:
        """The tokens up to the newline, which is of the kind `ending`, or with None, of a replacement field."""
        depth = self.brackets
        while found := NEXT.match(self.line, self.column):
            kind = found.lastgroup or ""
            text, self.column = found[kind], found.start(kind)
            if kind == "newline" or kind == "continuation":
                is_end = kind == "newline" and not self.brackets
                if kind == "newline" and (self.extra_tokens or (is_end and ending == token.NEWLINE)):
                    line_kind = ending if is_end and ending else token.NL
                    width = len(text) or line_kind == token.NEWLINE
                    yield line_kind, text, self.place, (len(self.lines), self.column + width), self.line
                if is_end:
                    return
                if not self.advance():
                    raise self.error("unexpected EOF in multi-line statement", (len(self.lines) - 1, -1))
            elif kind == "string":
                yield from self.string(text)
            elif kind == "operator":
                if ending is None and self.brackets == depth and text[0] in ":}":
                    return
                self.brackets = max(self.brackets + (text in "([{") - (text in ")]}"), 0)
                if self.brackets > MAX_BRACKETS:
                    raise self.error("too many nested parentheses", self.place)
                if text == "\\":
                    raise self.error("unexpected character after line continuation character", self.place)
                yield self.take_operator(text)
            elif kind == "comment" and not self.extra_tokens:
                self.column += len(text)
            else:
                yield self.take(getattr(token, kind.upper()), len(text))

    def string(self, opening: str) -> Iterator[Token]:
        start, prefix = self.place, opening.rstrip("'\"").lower()
        quote = opening[len(prefix) :]
        family = "FSTRING" if "f" in prefix else "TSTRING" if "t" in prefix else None
        if family:
            yield self.take(getattr(token, family + "_START"), len(opening))
            yield from self.template(getattr(token, family + "_MIDDLE"), start, quote, "r" in prefix, False)
            yield self.take(getattr(token, family + "_END"), len(quote))
        else:
            self.column += len(opening)
            self.skip_text(start, quote, (), False)
            self.column += len(quote)
            yield self.since(token.STRING, start)

    def skip_text(self, start: Place, quote: str, braces: tuple[str, ...], has_names: bool) -> None:
        """Moves on to the closing quote, or to one of the braces."""
        is_continued = False
        while not self.line.startswith((quote, *braces), self.column):
            ahead = self.line[self.column : self.column + 3]
            if not ahead:
                line = len(self.lines)
                if (len(quote) == 1 and not is_continued) or not self.advance():
                    kind = "triple-quoted string" if len(quote) == 3 else "string"
                    raise self.error(f"unterminated {kind} literal (detected at line {line})", start)
                is_continued = False
            elif has_names and ahead == "\\N{" and "}" in self.line[self.column :]:
                self.column = self.line.index("}", self.column) + 1
            elif ahead[0] == "\\" and ahead[1:2] not in braces:
                is_continued = ahead[1:] in ("\n", "\r\n")
                self.column += 2
            else:
                self.column += 1

    def template(self, middle: int, start: Place, quote: str, is_raw: bool, is_spec: bool) -> Iterator[Token]:
        """The text and the fields of an f-string or t-string, or of a format spec."""
        while True:
            text_start = self.place
            self.skip_text(start, quote, ("{", "}"), not is_raw)
            ahead = self.line[self.column : self.column + 2]
            if ahead in ("{{", "}}") and not is_spec:
                self.column += 1
                yield self.since(middle, text_start)
                self.column += 1
                continue
            if text_start != self.place or (is_spec and ahead[0] == "}"):
                yield self.since(middle, text_start)
            if ahead[0] != "{":
                if (ahead[0] == "}") != is_spec:
                    problem = "expecting '}'" if is_spec else "single '}' is not allowed"
                    raise self.error(f"f-string: {problem}", self.place)
                return
            yield self.take_operator("{")
            self.brackets += 1
            yield from self.code(None)
            if self.line.startswith(":", self.column):
                yield self.take_operator(":")
                yield from self.template(middle, start, quote, is_raw, True)
            self.brackets = max(self.brackets - 1, 0)
            yield self.take_operator("}")


def TokenizerIter(
    readline: Callable[[], str | bytes], /, *, extra_tokens: bool, encoding: str | None = None
) -> Iterator[Token]:
    return Tokenizer(readline, encoding, extra_tokens).run()
