"""Mail: one MIME message, an mbox, or a thread whose messages are joined by 60 dashes.

Folding, the order of headers and addresses, encoded words, transfer encodings, character sets and boundaries carry no
meaning. In a body, everything does but the line ends and the blank space at its end.

The standard `email` package gives no positions, and drops what it cannot parse in an address, a date or base64, so it
serves only in tests.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import (
    FREE,
    VALUE,
    Breach,
    ChangeKind,
    Difference,
    Format,
    Node,
    Severity,
    Source,
    opaque,
    read_once,
)
from docfidelity.domains.emails.headers import ADDRESSES, Date, unfold
from docfidelity.domains.emails.parts import Reader

_HEADER = r"[^\s:]++[ \t]*+:[^\n]*+(?>\n[ \t][^\n]*+)*+(?:\n|\Z)"
_BLOCK = re.compile(rf"(?m)^(?>{_HEADER})++")
_OWN_NAMES = re.compile(r"(?im)^(from|to|date|subject|message-id|received|return-path|mime-version|content-type) ?:")
_ENVELOPE = re.compile(r"(?m)^From (?!:)([^\n]*+)\n")
_STAMP = re.compile(r"[0-9]:[0-9]{2}")
_RULE = re.compile(r"(-{60,}+)[ \t]*+(?:\n\s*+|\Z)")
_RULE_LENGTH = 60
_OF_BODY = re.compile(r"text|content|preamble|epilogue|type\.")
# The headers that servers and mail programs add, which no sender wrote.
_TRANSPORT = re.compile(
    r"x-(?!priority)|arc-|list-|received|(?:dkim|domainkey)-|authentication-results"
    r"|(?:envelope|return-path|delivered-to|delivery-date|errors-to|precedence|status|lines|mime-version"
    r"|content-length|user-agent|thread-index)$"
)


def _names(text: str, at: int) -> set[str]:
    """Return the well-known headers of the block that starts there."""
    block = _BLOCK.match(text, at)
    return set(map(str.lower, _OWN_NAMES.findall(block[0]))) if block else set()


def _read(source: Source) -> Iterator[Node]:
    text = source.text
    start = len(text) - len(text.lstrip())
    if not _ENVELOPE.match(text, start) and not _names(text, start):
        block = next((match for match in _BLOCK.finditer(text) if _OWN_NAMES.search(match[0])), None)
        if not block:
            raise source.error("no message: it starts with headers such as From and Subject", start)
        line = text.rfind("\n", 0, max(block.start() - 1, 0)) + 1
        first = line if _ENVELOPE.match(text, line) else block.start()
        if not _RULE.fullmatch(text, start, first):
            yield opaque(text[start:first], (start, len(text[:first].rstrip())))
        start = first
    yield from (_mbox if _ENVELOPE.match(text, start) else _thread)(source, start)


def _mbox(source: Source, start: int) -> Iterator[Node]:
    text, reader = source.text, Reader(source, mbox=True)
    # Not every writer escapes a body line that starts with "From ".
    lines = [
        opening
        for opening in _ENVELOPE.finditer(text, start)
        if opening.start() == start
        or (_STAMP.search(opening[1]) and _BLOCK.match(text, opening.end()))
        or len(_names(text, opening.end())) > 1
    ]
    for line, end in zip(lines, [*(opening.start() for opening in lines[1:]), len(text)], strict=True):
        yield read_once(_as_saved(source, line.start(), end), line.start(), _enveloped, reader, line, end)


def _enveloped(reader: Reader, line: re.Match[str], end: int) -> Node:
    message = reader.message(line.end(), end)
    envelope = Node("envelope", {VALUE: unfold(line[1])}, span=(line.start(), line.end(1)), weight=0, lane=FREE)
    message.children = [envelope, *message.children]
    message.span = line.start(), message.span[1] if message.span else end
    return message


def _as_saved(source: Source, start: int, end: int) -> tuple[str, str]:
    """Return a message with its own line ends, and the encoding, since both bear on its attachments."""
    return source.decoded.text[source.to_raw(start) : source.to_raw(end)], source.decoded.encoding


def _thread(source: Source, start: int) -> Iterator[Node]:
    text, reader, first = source.text, Reader(source, mbox=False), start
    for rule in _RULE.finditer(text, start) if "-" * _RULE_LENGTH in text else ():
        exact, names = len(rule[1]) == _RULE_LENGTH, _names(text, rule.end())
        # A longer rule is the body's own, unless the body ends in dashes and a whole message follows.
        whole = names >= {"from", "date", "message-id"} and not text.startswith("Message:", rule.end())
        if whole or (exact and (len(names) > 1 or (rule.end() == len(text) and start > first))):
            end = rule.end(1) - _RULE_LENGTH
            yield read_once(_as_saved(source, start, end), start, reader.message, start, end)
            start = rule.end()
    if start < len(text):
        yield read_once(_as_saved(source, start, len(text)), start, reader.message, start, len(text))


def _sniff(source: Source) -> float:
    head = source.head.lstrip()
    envelope = _ENVELOPE.match(head)
    names = _names(head, envelope.end() if envelope else 0)
    if "from" not in names and "received" not in names:
        return 0
    # A memo has From, To, Date and Subject too, but no addresses.
    addressed = re.search(r"(?im)^from:.*(?:@| at \S+\.)", head)
    return 0.9 if len(names) > 1 and (envelope or "message-id" in names) else 0.7 if len(names) > 2 and addressed else 0


def _grade(difference: Difference) -> Severity | None:
    kind, field = difference.node.kind, difference.field
    if field in ("preamble", "epilogue", "remark", "obscured", "weekday", "unparted") or _TRANSPORT.match(kind):
        return Severity.MINOR
    if difference.kind is ChangeKind.MOVED and not difference.destination:
        return Severity.MINOR if kind == "message" else Severity.MAJOR
    if field == "type.boundary":
        return Severity.CRITICAL  # a mail program shows none of the parts
    if kind in ADDRESSES:
        return Severity.CRITICAL if field in (None, "address") else Severity.MAJOR
    if field is None:
        return Severity.CRITICAL if any(difference.node.walk("message", "attachment")) else None
    attached = kind == "attachment" or "filename" in difference.node.fields
    return Severity.CRITICAL if field == "content" or (field == "text" and attached) else None


def _review(differences: list[Difference]) -> None:
    """Tell a body that is read otherwise as part of the type or the encoding that changed."""
    recast = {one.node: one for one in differences if _recasts(one)}
    for difference in differences:
        old, new, parent = difference.old.node, difference.new.node, difference.place.parent
        if difference.replaces and old and new and {old.kind, new.kind} <= ADDRESSES and old.fields == new.fields:
            difference.message = f"{old.fields.get('address')} moved from {old.kind.title()} to {new.kind.title()}"
        if difference.field is None:
            is_part = difference.node.kind in ("part", "attachment", "message")
            cause = recast.get(parent.node) if parent and is_part else None
        else:
            cause = recast.get(difference.node) if _OF_BODY.match(difference.field) else None
        if cause:
            cause.absorb([difference])


def _recasts(difference: Difference) -> bool:
    kinds = (
        {str(media).partition("/")[0] for media in (difference.before, difference.after)}
        if difference.field == "type"
        else ()
    )
    if len(kinds) < 2 and difference.field != "encoding":
        return False
    # A body that was edited as well is a change of its own, which allowing the header's must not let through.
    return (
        len({side.node_text.partition("\n\n")[2] for side in (difference.old, difference.new) if side.node_text}) == 1
    )


def _validate(root: Node) -> Iterator[Breach]:
    entities = list(root.walk("message", "part", "attachment"))
    for node in entities:
        if "unparted" in node.fields:
            span = node.field_spans()["unparted"]
            yield Breach("blank-after-headers", "no blank line parts the headers from the body", node, span=span)
        if node.fields.get("unclosed"):
            yield Breach(
                "multipart-closed", "a multipart lacks its closing line", node, span=node.field_spans()["unclosed"]
            )
        elif str(node.fields["type"]).startswith("multipart/") and (
            "unclosed" not in node.fields or "type.boundary" in node.fields
        ):
            yield Breach("multipart-boundary", "a multipart has no line with the boundary that it names", node)
        elif node.fields.get("encoding") == "broken base64":
            yield Breach("base64", "a part is not valid base64", node)
    messages = [node for node in entities if node.weight]
    by_id: dict[object, Node] = {}
    for message in messages:
        if (own := message.fields.get("id")) and by_id.setdefault(own, message) is not message:
            yield Breach("unique-message-id", f"two messages have the id {own}", message)
    for message in messages:
        for link in (child for child in message.children if child.kind == "in-reply-to"):
            ids = link.fields[VALUE]
            for target in filter(None, ids if isinstance(ids, tuple) else (ids,)):
                if target not in by_id:
                    yield Breach("reply-has-parent", f"a reply names {target}, which is not here", link, warning=True)
                elif _earlier(message.get("date"), by_id[target].get("date")):
                    yield Breach("reply-after-parent", f"a reply is dated before its parent {target}", message)


def _earlier(a: object, b: object) -> bool:
    first, second = (date.instant() if isinstance(date, Date) else None for date in (a, b))
    return first is not None and second is not None and first < second


def _combine(folder: Node) -> Node:
    """The files stay as they are. Having this hook is what lets `validate` follow replies from file to file."""
    return folder


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """Only an mbox has envelope lines."""

    def messages(root: Node) -> list[Node]:
        return list(root.substituted({envelope: [] for envelope in root.walk("envelope")}).children)

    return messages(old), messages(new)


DOMAIN = Format(
    "emails",
    _read,
    grade=_grade,
    review=_review,
    across=_across,
    sniff=_sniff,
    binary=True,
    validate=_validate,
    combine=_combine,
    layout_characters=None,
)
