"""What a domain that reads Markdown gives to its `Format`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from urllib.parse import unquote

import attrs

from docfidelity.core import (
    VALUE,
    Breach,
    Difference,
    Node,
    Range,
    Severity,
    near_changes,
    show,
    squeeze,
    standing,
    walk_content,
)
from docfidelity.readers.data.yaml import fold_aliases
from docfidelity.readers.markdown.blocks import Findings, State
from docfidelity.readers.markdown.inline import Link, address
from docfidelity.readers.markdown.outline import renest
from docfidelity.readers.prose import reflow
from docfidelity.readers.prose.tokens import Atom, Styled, bare
from docfidelity.readers.prose.words import Words

MAJOR = frozenset({"sentence", "item", "row", "header", "heading", "html", "footnote", "list", "quote", "admonition"})
"""The rules for `major` in a Markdown tree."""
MINOR = frozenset({"table.align", "item.restart", "rule", "definition", "definition.*"})
"""The rules for `minor` in a Markdown tree."""

_LONG = 20_000  # characters, from which on it pays to align only what is near a change
_ANCHOR = re.compile(r"""\b(?:id|name)\s*=\s*["']?([^\s"'>]+)|\{\s*:?\s*#([^\s}]+)""")


def align(old: Node, new: Node) -> tuple[Node, Node]:
    """The `align` of a Markdown tree: the edit gets the original's outline, paragraphs and footnote labels."""
    before, after = old.find_note(Findings), new.find_note(Findings)
    old, new = _shared_definitions(old, _with_old_labels(old, new))
    if not (before and after and len(before.text) > _LONG):
        return reflow.align(*renest(old, new))
    near = near_changes(old, new, before.text, after.text)
    if renest(*near) != near:
        old, new = renest(old, new)
        near = near_changes(old, new, before.text, after.text)
    return reflow.align(old, new, near)


def _with_old_labels(old: Node, new: Node) -> Node:
    """Undo a relabelling of footnotes, if each mark still leads to the same words."""
    if not (old.find_note(Findings) and new.find_note(Findings)):
        return new
    before, after = ([label for label, _ in root.note(Findings).footnotes] for root in (old, new))
    if before == after or len(before) != len(after):
        return new
    pairs = set(zip(after, before, strict=True))
    labels, old_notes, new_notes = dict(pairs), _footnotes(old), _footnotes(new)
    one_to_one = len(pairs) == len(set(before)) == len(set(after))
    if one_to_one and all(a == b or new_notes.get(a, ()) == old_notes.get(b) for a, b in pairs):
        return new.restated(children=_relabelled(new, labels).children)
    return new


def _footnotes(root: Node) -> dict[str, list[object]]:
    notes = (node for node in root.children if node.kind == "footnote")
    return {note.fields["label"]: [one.fields for child in note.children for one in child.walk()] for note in notes}


def _relabelled(node: Node, labels: dict[str, str]) -> Node:
    def token(item: object) -> object:
        if not isinstance(mark := bare(item), Atom) or mark.kind != "footnote":
            return item
        mark = mark._replace(text=f"[^{labels.get(mark.text[2:-1], mark.text[2:-1])}]")
        return item._replace(item=mark) if isinstance(item, Styled) else mark

    fields = dict(node.fields)
    for name, value in fields.items():
        if isinstance(value, Words):
            fields[name] = Words(map(token, value.items), value.edges, value.prose, value.located)
    if node.kind == "footnote":
        fields["label"] = labels.get(fields["label"], fields["label"])
    return node.replace(fields=fields, children=[_relabelled(child, labels) for child in node.children])


def _shared_definitions(*roots: Node) -> list[Node]:
    """Drop the used definitions that one side lacks or gives another label. Their links hold their targets anyway."""
    old, new = ({node.get("label"): node for node in root.of_kind("definition")} for root in roots)
    lone = old.keys() ^ new.keys()
    if changed := [label for label in old.keys() & new.keys() if old[label].fields != new[label].fields]:
        fields = (value for node in roots[1].walk() for value in node.fields.values() if isinstance(value, Words))
        links = {item.text for words in fields for item in map(bare, words.items) if isinstance(item, Link)}
        links |= {text[text.find("](") + 1 :] for text in links}  # without an image's own text
        lone.update(label for label in changed if address(old[label].get("target"), old[label].get("title")) in links)
    if not lone:
        return list(roots)
    return [
        root.restated(
            children=[
                node
                for node in root.children
                if node.find_note(State) is not State.USED or node.fields["label"] not in lone
            ]
        )
        for root in roots
    ]


def review(differences: list[Difference]) -> list[Difference]:
    """The `review` of a Markdown tree."""
    return _fold_open_fence(reflow.review(_at_definitions(fold_aliases(differences))))


def _at_definitions(differences: list[Difference]) -> list[Difference]:
    """Tell the change of a reference's target once, where the target is written."""
    groups: dict[Hashable, list[Difference]] = {}
    differences = [part for difference in differences for part in _link_by_link(difference)]
    for difference in sorted(differences, key=lambda difference: difference.node.find_note(State) is not State.USED):
        key: Hashable = difference
        if difference.node.find_note(State) is State.USED and difference.field:
            difference.severity, key = Severity.MAJOR, (difference.old.source, difference.node.span)
        elif (written := _definition(difference.before)) and _same_text(difference):
            now = _definition(difference.after) or _where_it_stood(difference, written)
            difference.point_at(written, now)
            difference.severity, key = Severity.MAJOR, (difference.old.source, written)
        groups.setdefault(key, []).append(difference)
    return [first.absorb(rest, counted=False) for first, *rest in groups.values()]


def _link_by_link(difference: Difference) -> list[Difference]:
    """Cut up a run of words in which only references differ, since each may follow another definition."""
    before, after = difference.before, difference.after
    if not (type(before) is type(after) is tuple and len(before) == len(after) > 1 and _same_text(difference)):
        return [difference]
    links = [((old,), (new,)) for old, new in zip(before, after, strict=True) if old != new]
    if difference.parts or not (links and all(_definition(old) for old, _ in links)):
        return [difference]
    difference.before, difference.after = links[0]
    return [difference, *(attrs.evolve(difference, before=old, after=new) for old, new in links[1:])]


def _definition(items: object) -> Range | None:
    """Return where the target of the links in a run is written, if that is one place."""
    links = [bare(item) for item in items if isinstance(bare(item), Link)] if type(items) is tuple else []
    definitions = {link.definition for link in links}
    return definitions.pop() if len(definitions) == 1 else None


def _same_text(difference: Difference) -> bool:
    return squeeze(difference.old.text or "") == squeeze(difference.new.text or "")


def _where_it_stood(difference: Difference, written: Range) -> Range:
    """Return the start of the edited line that follows a lost definition."""
    old, new = difference.old.source.text, difference.new.source.text
    following = old[written[1] :][:200].strip().partition("\n")[0]
    at = new.rfind(following) if following else -1
    return (len(new), len(new)) if at < 0 else (at, at)


def _fold_open_fence(differences: list[Difference]) -> list[Difference]:
    """A fence that is no longer closed swallows the rest of its file: that is one fault, where it opens."""
    for difference in differences:
        code, span = difference.new.node, difference.new.node and difference.new.node.span
        if not (code and span and code.kind == "code" and difference.old.node and difference.old.node.span):
            continue
        source, start = difference.new.source, difference.old.node.span[0]
        if (
            code.find_note(State) is State.OPEN
            and difference.old.node.find_note(State) is not State.OPEN
            and span[1] >= len(source.text.rstrip())
        ):
            inside = {one for one in differences if one.new.source is source and one.old.position >= start}
            if len(inside) > 1:
                message = f"the code fence on line {source.line_at(span[0])} is never closed"
                difference.absorb((one for one in differences if one in inside), message)
                return standing(differences)
    return differences


def validate(root: Node) -> Iterator[Breach]:
    """Yield the broken invariants of a tree from `Page.root`."""
    findings = root.find_note(Findings)
    if findings is None:
        return
    for node in findings.open_fences:
        opening = node.span and (node.span[0], node.span[0] + 3)
        yield Breach("fence-closed", "a code fence is never closed", node, span=opening)
    for node in findings.long_rows:
        yield Breach("row-width", "a row has more cells than its table has columns", node, warning=True)
    for label, span in findings.dangling:
        yield Breach("reference-defined", f"the link reference [{label}] is not defined", root, warning=True, span=span)
    labels = {node.fields["label"] for node in root.children if node.kind == "footnote"}
    for label, span in findings.footnotes:
        if label not in labels:
            yield Breach("footnote-defined", f"the footnote [^{label}] is not defined", root, warning=True, span=span)
    anchors = _anchors(root, findings.text) if findings.fragments else set()
    for fragment, span in findings.fragments:
        if unquote(fragment).lower() not in anchors:
            yield Breach("fragment-exists", f"no heading is named #{fragment}", root, warning=True, span=span)


def _anchors(root: Node, text: str) -> set[str]:
    """Return the names that GitHub gives the headings, and those that the author gave to any place."""
    anchors = {"", "top", *((anchor[1] or anchor[2]).lower() for anchor in _ANCHOR.finditer(text))}
    seen: Counter[str] = Counter()
    for heading in (node for node in walk_content(root) if node.kind == "heading"):
        slug = re.sub(r"[^\w -]", "", _title(heading.fields[VALUE]).lower()).replace(" ", "-")
        anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return anchors


def _title(words: Words) -> str:
    parts = []
    for n, item in enumerate(map(bare, words.items)):
        parts.append(" " * (n > 0 and words.edges[2 * n] != words.edges[2 * n - 1]))
        parts.append("" if isinstance(item, Atom) and item.kind not in ("code", "url") else show(item))
    return "".join(parts).strip()
