"""Makes the text of one of Renode's platform files fit to be loaded offline, from another folder.

It runs in Renode's IronPython 2.7, and in Python 3 for the fuzzer.
"""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

# One that is never closed takes the rest, for Renode to refuse.
STRING = r'''"(?:\\.?|[^"\\])*"?|''' + r"""'''(?:\\.?|(?!''')[^\\])*(?:''')?"""
COMMENT = r"/\*.*?(?:\*/(?://[^\n]*)?|\Z)|(?<![^ \t\n])//[^\n]*"
SCHEME = r"(?:[Hh][Tt][Tt][Pp][Ss]?|[Ff][Tt][Pp])://"
USING = r'(?P<using>\busing[ \t\n]*)"(?P<file>(?:\\[^\n]|[^"\\\n])*)"'
SVD = r"""(?P<svd>\bApplySVD[ \t]+(?:@%s[^\s;}"']+|"%s[^\s"\\]+"))""" % (SCHEME, SCHEME)


class Download(Exception):
    """Renode would still download the address that this holds."""


def without_comments(text):
    # type: (str) -> str
    """All else keeps its line and its column, which Renode's errors name."""
    def blank(match):
        # type: (re.Match[str]) -> str
        return match.group(1) or re.sub(r"[^\n]", " ", match.group(0))

    return re.sub("(?s)(%s)|%s" % (STRING, COMMENT), blank, text.replace("\r", ""))


def offline(text, folder, copy):
    # type: (str, str, Callable[[str], str]) -> str
    """`folder` is the file's own, and `copy` says what to use in place of a file that it uses."""
    def replace(match):
        # type: (re.Match[str]) -> str
        if match.group("using"):
            name = re.sub(r'\\([\\"])', r"\1", match.group("file"))
            return '%s"%s"' % (match.group("using"), copy(name))
        if match.group("svd"):
            # Renode takes no empty `init`, so the command becomes one that only reads a property.
            return "UnhandledAccessBehaviour"
        if match.group(0) == "$ORIGIN":
            return "@" + folder.replace("\\", "/").replace(" ", "\\ ")
        return match.group(0)

    text = without_comments(text)
    text = re.sub(r"(?s)%s|%s|\$ORIGIN\b|%s" % (USING, SVD, STRING), replace, text)
    address = re.search(r"""[@"'](%s[^\s"']*)""" % SCHEME, text)
    if address:
        raise Download(address.group(1))
    return text
