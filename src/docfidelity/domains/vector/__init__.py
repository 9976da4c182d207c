"""SVG drawings, plain or gzipped.

XML layout carries no meaning, nor does the spelling of numbers, colours, paths, transforms and CSS. An inline
declaration is the same as a presentation attribute unless a style sheet competes. Sibling order is paint order.
"""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from docfidelity.core import VALUE, Breach, Difference, Format, Node, Seams, Severity, Source, show, walk_content
from docfidelity.domains.vector.elements import DRAWN, EDITORS, read_svg
from docfidelity.domains.vector.geometry import PathData
from docfidelity.readers.xml import holds_records, keeps_prolog, markup_breaches, repeated, root_name, source_text

_REFERENCE = re.compile(r"""url\(["']?#([^"')]+)""")
_NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)*|[¹²³⁰⁴-⁹⁻₀-₉¼-¾⅐-⅞]")
# matplotlib draws text as outlines, each named for its font and its code: a digit, a minus or a decimal point.
_DIGIT = re.compile(r"#[A-Z][\w-]*-(?:3[0-9]|2[de]|2212)")
_STYLE_SHEET = re.compile(r"style(?<=[<:]style)|stylesheet")
_NOTES = (*(f"{prefix}:" for prefix in EDITORS.values()), "xmlns:")

_GZIP = b"\x1f\x8b"


def _gunzip(source: Source) -> Source:
    """Return the content of a gzip file, under the same name."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(source.data)) as file:
            data = file.read(source.limits.max_bytes + 1)
    except (zlib.error, EOFError, OSError) as error:
        raise source.error(f"not a readable gzip file: {error}") from error
    source.check_size(len(data))
    return Source(data, source.name, source.limits)


def _read(source: Source) -> Node:
    if isinstance(source.content, bytes) and source.content.startswith(_GZIP):
        inner = _gunzip(source)
        return read_svg(inner).replace(source=inner)
    if source.binary:
        raise source.error("neither SVG nor gzipped SVG")
    return read_svg(source)


def _grade(difference: Difference) -> Severity | None:
    if difference.field and difference.field.startswith(_NOTES) and difference.field != "xmlns:xlink":
        return Severity.MINOR
    if difference.field in ("href", "xlink:href") and any(
        _DIGIT.fullmatch(show(v)) for v in (difference.before, difference.after)
    ):
        return Severity.CRITICAL
    if difference.node.severity or not any(map(difference.place.ancestor, ("text", "flowRoot", "foreignObject"))):
        return None
    if difference.field == VALUE:
        before, after = show(difference.before), show(difference.after)
        if difference.node.kind not in ("title", "desc") and _NUMBER.findall(before) != _NUMBER.findall(after):
            return Severity.CRITICAL
        return Severity.MINOR if before.split() == after.split() else None
    if difference.field is None and difference.node.kind == "text" and not difference.node.children:
        return (
            Severity.MINOR
            if difference.node.fields.keys() == {VALUE} and not difference.node.get(VALUE).strip()
            else None
        )
    return None


def _validate(root: Node) -> Iterator[Breach]:
    yield from markup_breaches(root)
    text = source_text(root).lower()
    may_refer = any(mark in text for mark in ("url", "href", "&", "\\"))  # an escape could spell the first two
    if any(_breaches(list(walk_content(root)), may_refer=may_refer)):
        yield from _breaches(list(root.walk()), may_refer=may_refer)


def _has_seams(node: Node) -> bool:
    if node.kind == "document":
        # A style sheet bears on every element. A gzipped drawing has its own source.
        return holds_records(node) and not (node.source or _STYLE_SHEET.search(source_text(node)))
    return node.kind in ("svg", "g", "defs") and holds_records(node)


def _breaches(nodes: list[Node], *, may_refer: bool) -> Iterator[Breach]:
    yield from repeated(nodes, "id", "unique-id")
    for node in nodes:
        for name in ("d", "path"):
            if type(value := node.fields.get(name)) is PathData and value.fault:
                message = f"the path data cannot be read from {value.fault[:30]!r} on"
                yield Breach("path-data", message, node, span=node.field_spans().get(name))
    if may_refer:
        yield from _dangling(nodes)


def _dangling(nodes: list[Node]) -> Iterator[Breach]:
    ids = {node.fields.get("id") for node in nodes}
    for node in nodes:
        for name, value in node.fields.items():
            if type(value) is str and "#" in value and ("url(" in value or "href" in name):
                if name == VALUE or value.startswith("data:"):
                    continue
                linked = value[0] == "#" and name.endswith("href") and not value.startswith(("#svgView", "#xpointer"))
                for target in [value[1:]] if linked else _REFERENCE.findall(value):
                    if target and target not in ids and unquote(target) not in ids:
                        span = node.field_spans().get(name)
                        yield Breach("reference-resolves", f"no element has the id {target}", node, span=span)


def _sniff(source: Source) -> float:
    return 0.95 if root_name(source) == "svg" else 0


DOMAIN = Format(
    "vector",
    _read,
    binary=True,
    critical={*DRAWN, "tspan", "textPath"},
    major={"rule", "at-rule", "opaque"},
    minor={"doctype", "doctype.*", "declaration", "declaration.*", "svg.version"},
    grade=_grade,
    validate=_validate,
    seams=Seams(within=_has_seams, at=lambda node, _: node.kind != "comment", complete=keeps_prolog),
    sniff=_sniff,
)
