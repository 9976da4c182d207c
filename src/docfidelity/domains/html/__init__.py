"""HTML pages, fragments, e-mails and templates, as the tree that a browser builds.

The case of names, the order and quotes of attributes, implied tags, the spelling of characters and white space that
does not render under the page's own styles carry no meaning. Scripts and styles are compared as code.
No text is invalid.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from docfidelity.core import Breach, Excerpt, Format, Node, Seams, Source, near_changes, walk_content
from docfidelity.domains.html import telling, templates
from docfidelity.domains.html.tree import SEAM, Findings, read_page
from docfidelity.readers import code
from docfidelity.readers.prose import SENTENCE, reflow

_CHARSET = re.compile(rb"""<meta[^>]*?charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_OPENING = re.compile(r"(?>\s|<!--(?s:.*?)-->)*+<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_REFERENCES = ("@for", "@aria-describedby", "@aria-labelledby")


def _encoding(data: bytes) -> str | None:
    declared = _CHARSET.search(data, 0, 1024)  # as far as a browser looks
    return declared[1].decode() if declared else None


def _sniff(source: Source) -> float:
    return 0.6 if _OPENING.match(source.head) else 0.0


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    before, after = old.note(Findings), new.note(Findings)
    near = near_changes(old, new, before.text, after.text) if before.is_sound and after.is_sound else None
    return reflow.align(old, new, near)


def _has_seams(node: Node) -> bool:
    if findings := node.find_note(Findings):
        return findings.is_sound and not findings.is_template
    # A selector may name a `tbody`, which is a sibling of its rows.
    return node.kind != "table" or not any(part.fields for part in node.of_kind("tbody"))


def _in_one_context(root: Node, original: Node, excerpt: Excerpt) -> bool:
    findings = root.note(Findings)
    root.meta = findings._replace(text=excerpt.whole.text)
    return findings.context == original.note(Findings).context


def _validate(root: Node) -> Iterator[Breach]:
    findings = root.note(Findings)
    for flaw in findings.flaws:
        yield Breach(flaw.rule, flaw.message, root, span=flaw.span, about="" if flaw.rule == "syntax" else None)
    if findings.is_template:
        for message, span in templates.unpaired_blocks(findings.text):
            yield Breach("template-block", message, root, span=span)
    if any(_broken_links(walk_content(root), findings)):  # that walk is quick, but its places may be the original's
        yield from _broken_links(root.walk(), findings)


def _broken_links(all_nodes: Iterator[Node], findings: Findings) -> Iterator[Breach]:
    nodes = [node for node in all_nodes if node.fields and node.kind != SENTENCE]
    ids: Counter[str] = Counter()
    for node in nodes:
        if name := node.fields.get("@id"):
            ids[name] += 1
            if ids[name] > 1:
                # A template's branches may each have it.
                yield Breach("unique-id", f"the id {name!r} is used twice", node, warning=findings.is_template)
    anchors = {"", "top", *ids, *(node.fields.get("@name") for node in nodes if node.kind == "a")}
    for node in nodes:
        for name in _targets(node):
            if name not in anchors and unquote(name) not in anchors:
                yield Breach("id-exists", f"nothing has the id {name!r}", node, warning=True)


def _targets(node: Node) -> list[str]:
    values = [value for name in _REFERENCES if (value := node.fields.get(name))]
    if (link := node.fields.get("@href", "")).startswith("#") and not link.startswith(("#/", "#!")):
        values.append(link[1:])
    return [name for value in values if not templates.TAG.search(value) for name in value.split()]


DOMAIN = Format(
    "html",
    read_page,
    like=read_page,
    critical={"form.@action"},
    grade=telling.grade,
    review=(reflow.review, code.review, telling.review),
    align=_align,
    seams=Seams(within=_has_seams, at=lambda node, text: node.meta == SEAM, complete=_in_one_context),
    sniff=_sniff,
    validate=_validate,
    encoding=_encoding,
    layout_characters=None,  # every character but HTML's own white space is a token
)
