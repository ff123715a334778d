"""The tokens of XML 1.0."""

import re

_LETTERS = (
    ":A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef"
    "\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_PARTS = {
    "NAME": f"[{_LETTERS}][-.0-9\xb7\u0300-\u036f\u203f\u2040{_LETTERS}]*+",
    "VALUE": """(?:"[^"<]*+"|'[^'<]*+')""",
    "QUOTED": """(?:"[^"]*+"|'[^']*+')""",
}


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.format_map(_PARTS), re.ASCII | re.DOTALL)


_EXTERNAL = r"(?:SYSTEM|PUBLIC\s+({QUOTED}))\s+({QUOTED})"

PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}

ILLEGAL = _token("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
SPACE = _token(r"\s+")
# The text up to the next markup or reference, then a start tag or an end tag if that is what comes.
CONTENT = _token(r"([^<&]*+)(?:<({NAME})((?:\s++{NAME}\s*+=\s*+{VALUE})*+)\s*+(/?)>|</({NAME})\s*+>)?")
ATTRIBUTE = _token(r"([^\s=]++)\s*+=\s*+({QUOTED})")
REFERENCE = _token("&(#[0-9]++|#x[0-9a-fA-F]++|{NAME});")
INSTRUCTION = _token(r"<\?({NAME})(?:\s+(.*?))??\?>")
COMMENT = _token("<!--((?:[^-]++|-(?!-))*+)-->")
XML_DECLARATION = _token(
    r"version\s*=\s*({VALUE})(?:\s+encoding\s*=\s*({VALUE}))?"
    r"""(?:\s+standalone\s*=\s*("yes"|'yes'|"no"|'no'))?\s*"""
)
DOCTYPE = _token(r"<!DOCTYPE\s+({NAME})(?:\s+" + _EXTERNAL + r")?\s*([\[>])")
DOCTYPE_END = _token(r"\]\s*>")
DECLARATION = _token("""<![A-Z](?:[^>"']++|{QUOTED})*+>|%{NAME};""")
ENTITY = _token(r"<!ENTITY\s+(%\s+)?({NAME})\s+(?:({QUOTED})|" + _EXTERNAL + r"(?:\s+NDATA\s+({NAME}))?)\s*>")
NOTATION = _token(r"<!NOTATION\s+({NAME})\s+(?:SYSTEM|PUBLIC\s+({QUOTED}))(?:\s+({QUOTED}))?\s*>")
ATTRIBUTE_LIST = _token(r"<!ATTLIST\s+({NAME})")
ATTRIBUTE_RULE = _token(r"\s+({NAME})\s+((?:NOTATION\s+)?\([^)]*\)|[A-Z]+)\s+(#[A-Z]+)?(?:\s*({VALUE}))?")
WORD = _token(r"{QUOTED}|[\[>]|[^\s\[>]+|\s+")

# As much as could be the start of a token. Where it stops, the token is either invalid or cut short.
BEGINNING = _token(
    r"<!--(?:[^-]++|-(?!-))*+-{{0,2}}|<!\[CDATA\[.*|<!\[[CDAT]*|<!-"
    r"""|<!(?:[^>"']++|{QUOTED})*+(?:["'].*)?"""
    r"|<\?(?:{NAME}(?:\s.*|\?)?)?|</(?:{NAME}\s*)?"
    r"""|<(?:{NAME}(?:\s++{NAME}\s*=\s*{VALUE})*+(?:\s++{NAME}\s*(?:=\s*(?:"[^"<]*|'[^'<]*)?)?|\s*/?))?"""
    r"|[&%](?:#x[0-9a-fA-F]*|#[0-9]*|{NAME})?|\]\s*|"
)
DECLARED_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([A-Za-z][-\w.]*)["']""")
