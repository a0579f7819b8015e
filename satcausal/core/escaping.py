"""Users' text, made safe to print."""

import re

# Control characters, line and paragraph separators, marks that reorder text, and what XML or UTF-8 cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain_text(name: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer a terminal or forge a line."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), name)
