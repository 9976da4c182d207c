"""Turns a difference into the `Change` that callers see."""

from __future__ import annotations

from docfidelity.core.assess.secrets import HIDDEN, hide_secrets, secrets_in
from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.sequences import common_ends
from docfidelity.core.limits import check_time
from docfidelity.core.model.tree import INVALID, VALUE, File, Node
from docfidelity.core.model.values import Tokens, show, squeeze
from docfidelity.core.results import Cause, Change, ChangeKind, Span

_WIDTH = 70
_EXPLANATIONS = {
    Cause.FENCE: "the wrapping of a reply was left in the file",
    Cause.PLACEHOLDER: "a placeholder stands in for content",
    Cause.TRUNCATION: "the file is cut short",
    Cause.REDACTION: "a mask took the place of the value",
    Cause.MISENCODING: "text went through a wrong encoding",
}


def to_change(difference: Difference) -> Change:
    check_time()
    before, after = texts(difference)
    if secrets := secrets_in(difference):
        before, after = (text and hide_secrets(text, secrets) for text in (before, after))
        # The domain's own wording may quote a part of the secret.
        message = hide_secrets(describe(difference, before, after), secrets)
    else:
        message = difference.message or describe(difference, before, after)
    if difference.where:
        message = f"{difference.where}: {message}"
    if difference.cause in _EXPLANATIONS:
        message += f" ({_EXPLANATIONS[difference.cause]})"
    spans = _span(difference.old, before), _span(difference.new, after)
    return Change(
        difference.kind, difference.severity, difference.path, before, after, *spans, difference.cause, message
    )


def texts(difference: Difference) -> tuple[str | None, str | None]:
    """Return what stood there and what stands there now: a field's value, or a node's source text."""
    if difference.field is None and not difference.renamed:
        if difference.kind is ChangeKind.INVALID and (
            difference.place.parent is None or isinstance(difference.node, File)
        ):
            return None, difference.new.text
        return _node_text(difference.old), _node_text(difference.new)
    if (
        difference.pinned
        and difference.old.node
        and isinstance(difference.old.node.fields.get(difference.field or ""), Tokens)
    ):
        old, new = difference.old.text, difference.new.text
        if old and new and squeeze(old) != squeeze(new):
            return old, new
    before = None if difference.before is None else show(difference.before)
    after = None if difference.after is None else show(difference.after)
    if before == after and difference.old.text != difference.new.text:
        # The string "206" and the number 206 show alike.
        return difference.old.text, difference.new.text
    return before, after


def describe(difference: Difference, before: str | None, after: str | None) -> str:
    """Word a difference in the usual way."""
    label = difference.node.label if difference.field in (None, VALUE) else difference.field
    if difference.kind is ChangeKind.INVALID:
        assert difference.new.node is not None and difference.new.node.kind == INVALID
        return f"unreadable: {printable(difference.new.node.fields['reason'])}"
    label = clip(label or "")
    if difference.kind is ChangeKind.MOVED:
        goal = difference.destination.parent if difference.destination else None
        return f"{label} moved{f' to {goal.path}' if goal else ''}: {quoted(before or '')}"
    if before is None or after is None:
        return f"{label} {difference.kind}: {quoted(before or after or '')}"
    if before == after and HIDDEN in before:
        return f"{label} changed"
    if difference.renamed:
        return f"{quoted(before)} renamed to {quoted(after)}"
    if squeeze(before) == squeeze(after) and before != after:
        return f"{label} changed in its white space, from {clip(repr(before))} to {clip(repr(after))}"
    is_long = len(before) > _WIDTH or len(after) > _WIDTH
    if is_long and (head := common_ends(before, after)[0]) > _WIDTH // 2:
        before, after = "…" + before[head - _WIDTH // 3 :], "…" + after[head - _WIDTH // 3 :]
    return f"{label} changed from {quoted(before)} to {quoted(after)}"


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that a document's text cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def clip(text: str, width: int = _WIDTH) -> str:
    """Return a text on one line, of at most about `width` characters."""
    if len(text) <= width and text.isprintable():
        return text
    short = squeeze(text[: 4 * width]) if "\n" in text or len(text) > width else text
    return printable(short if len(short) <= width and len(text) <= 4 * width else short[: width - 1] + "…")


def quoted(text: str) -> str:
    return f"'{clip(text)}'"


def _span(side: Side, text: str | None) -> Span | None:
    return side.source.locate(side.span) if side.span or text is not None else None


def _node_text(side: Side) -> str | None:
    return None if side.node is None else side.text or _summary(side.node)


def _summary(node: Node) -> str:
    fields = [show(v) if name == VALUE else f"{name}={show(v)}" for name, v in node.fields.items() if v is not None]
    return ", ".join(fields) or node.label
