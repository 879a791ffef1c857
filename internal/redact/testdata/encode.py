"""Prints the secret in $PW as Python's library encodes it, with a NUL between encodings."""
import base64, html, html.entities, json, os, shlex, sys
import xml.etree.ElementTree as ET
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape, quoteattr


def attribute(text):
    return ET.tostring(ET.Element("a", b=text)).decode()


def element(text):
    e = ET.Element("a")
    e.text = text
    return ET.tostring(e, encoding="unicode")


def named(text):
    return html.escape(text).translate({k: f"&{v};" for k, v in html.entities.codepoint2name.items() if k > 127})


inner = [quote, quote_plus, json.dumps, repr, ascii, attribute, element, html.escape, escape, quoteattr, named, shlex.quote,
         lambda s: quote(s, safe=""), lambda s: json.dumps(s, ensure_ascii=False), lambda s: repr(s.encode()),
         lambda s: s.encode("unicode_escape").decode()]
outer = [str, json.dumps, repr, attribute, html.escape, quote, quote_plus, shlex.quote]
secret = os.environb[b"PW"].decode()
texts = [second(first(secret)) for first in inner for second in outer]
texts.append(attribute(json.dumps(repr(secret))))
texts.append(ascii(secret.encode().decode("ascii", "surrogateescape")))
texts.append(secret.encode().hex())
texts.append("".join(f"%{b:02x}" for b in secret.encode()))
texts.append("".join(f"&#x{ord(c):X};" for c in secret))
for user in ("", "a:", "ab:", "abc:", "u" * 40, "u" * 55, "u" * 56):
    for encode in (base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes):
        encoded = encode((user + secret).encode()).decode()
        texts += [encoded, quote(encoded), json.dumps(encoded)]
sys.stdout.buffer.write("\0".join(texts).encode())
