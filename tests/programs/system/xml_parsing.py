import io, plistlib, xml.sax
import xml.etree.ElementTree as ET
from xml.dom import minidom

DOCUMENT = """<?xml version="1.0" encoding="iso-8859-1"?>\r
<!DOCTYPE r [<!ENTITY e "<b>&#65;&amp;</b>"><!ENTITY w "word"><!ATTLIST r kind NMTOKENS " a  b ">]>
<r xmlns="urn:a" xmlns:p="urn:p" p:x='1&lt;&w;\t2'>é]]&gt;&e;<![CDATA[<&]]]><!-- c --><?pi data?><p:c/>\r\n<d xmlns=""/></r>
""".encode("latin-1")

whole = ET.tostring(ET.fromstring(DOCUMENT), "unicode")
print(whole)
for size in 1, 2, 7:
    parser = ET.XMLParser()
    for at in range(0, len(DOCUMENT), size):
        parser.feed(DOCUMENT[at : at + size])
    print(ET.tostring(parser.close(), "unicode") == whole)
print(minidom.parseString(DOCUMENT).documentElement.toxml())
print(ET.fromstring("<a>\u1234</a>".encode("utf-16")).text, [e for e, _ in ET.iterparse(io.BytesIO(DOCUMENT), ["start-ns", "end-ns"])])
print(plistlib.loads(plistlib.dumps({"a": [1, 2.5, b"x", "<"]})))


class Positions(xml.sax.ContentHandler):
    def startElement(self, name, attributes):
        print(name, dict(attributes), self._locator.getLineNumber(), self._locator.getColumnNumber())


xml.sax.parseString(b"<a>\n  <b x='1'/></a>", Positions())

bomb = "<!DOCTYPE a [<!ENTITY e0 '" + "x" * 50000 + "'>" + "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9))
for bad in [
    "", "<a>", "<a", "<a></b>", "<a/><b/>", "<a b=1/>", "<a>&</a>", "<a>\n&x;</a>", "<a>&#0;</a>", "<a>\x01</a>",
    "<a>]]></a>", "<p:a/>", "<a><![CDATA[x", "<a><!-- -- --></a>", " <?xml version='1.0'?><a/>", b"<a>\xff</a>",
    "<a x='1' x='2'/>", "<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", "<!DOCTYPE a [<!ENTITY e '<b>'>]><a>&e;</a>",
    "<!DOCTYPE a [<!ENTITY e SYSTEM 'secret.txt'>]><a>&e;</a>", bomb + "]><a>&e9;</a>", bomb + "]><a x='&e9;'/>",
]:
    try:
        print(ET.fromstring(bad))
    except ET.ParseError as error:
        print(error.code, error.position[0], str(error).partition(":")[0])
