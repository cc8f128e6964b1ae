"""Users' text and our numbers, made fit to show."""

import unicodedata


def printable(text: str, keep: str = "") -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal or break a file."""
    unsafe = ("Cc", "Cs", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in unsafe and c not in keep else c for c in text)
