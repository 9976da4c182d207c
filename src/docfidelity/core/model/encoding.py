"""Bytes to text and back, without loss.

chardet chooses the encoding. `bs4.UnicodeDammit` read fewer short files rightly, and it replaces the bytes that it
cannot read, so that two different files could give one text.
"""

from __future__ import annotations

import codecs
import string
from typing import NamedTuple

# A file shows these by its byte order mark or its NULs, whatever it is said to be.
_EVIDENT = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# With rarer encodings on offer, chardet often takes the few accents of a table or a ledger for one of them.
_LEGACY = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r"),
    *("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
# Most legacy files are Windows-1252. Doubling its confidence read the most short samples rightly.
_ODDS: dict[str | None, int] = {"cp1252": 2}
# These bytes read alike in every encoding on offer.
_PLAIN = string.printable.encode()
# Codecs that Python knows but that are no character sets.
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined", "utf-7", "charmap")


class Decoded(NamedTuple):
    """A file's text with its own line ends, its encoding, and whether it had a byte order mark."""

    text: str
    encoding: str
    bom: bool = False

    @property
    def legacy(self) -> bool:
        """Whether the encoding is none of Unicode's own."""
        return not self.encoding.startswith("utf")


def line_end_counts(text: str) -> dict[str, int]:
    """Return how many lines end in each of the three ways."""
    pairs = text.count("\r\n")
    return {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}


def decode(data: bytes, known: str | None = None, like: str | None = None) -> Decoded:
    """Decode any bytes. `known` is the encoding that they are said to have, and `like` their original's legacy one."""
    import chardet

    # An edit has kept its original's encoding or become Unicode. Another guess would change every line.
    legacy = [one for one in _LEGACY if like in (None, one)]
    guesses = chardet.detect_all(
        data,
        include_encodings=_EVIDENT if known else (*_EVIDENT, "ascii", "utf-8", *legacy),
        # A long plain tail only dilutes the evidence, and chardet would spend 0.3 ms on naming its language.
        max_bytes=2 * len(data.rstrip(_PLAIN)) + 1,
        ignore_threshold=True,
        compat_names=False,
        no_match_encoding=None,
        empty_input_encoding=None,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"], 1))
    # What starts like a PDF or an image is not examined further, so nothing says that it has not become UTF-8.
    assumed = known or (like if best["mime_type"] == "application/octet-stream" else None) or "utf-8"
    # An edit may add any character to a file of ASCII.
    encoding = "utf-8" if best["encoding"] == "ascii" else _unmarked(best["encoding"] or assumed, data)
    try:
        text = data.decode(encoding, "strict" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape")
    except UnicodeDecodeError:
        # Broken UTF-16 has no way to keep a stray byte in the text, so it stays bytes.
        return Decoded(data.decode("latin-1"), "iso8859-1")
    return Decoded(text.removeprefix("\ufeff"), encoding, text.startswith("\ufeff"))


def encode(text: str, encoding: str, bom: bool = False) -> bytes:
    """Encode a text. Raises `UnicodeEncodeError` where the encoding lacks a character."""
    return ("\ufeff" * bom + text).encode(encoding, "surrogateescape")


def charset(name: str | None) -> str | None:
    """Return Python's name for a character set, or None if it knows none by that name."""
    try:
        b" ".decode(name or "", "ignore")  # refuses codecs such as zlib, which give no text
        known = codecs.lookup(name or "").name
    except (LookupError, ValueError):
        return None
    return None if known in _NOT_CHARSETS else _unmarked(known)


def _unmarked(encoding: str, data: bytes = b"") -> str:
    """Return the codec that leaves the byte order mark in the text. Without one, the order is that of Windows."""
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    return encoding.removesuffix("-sig")
