"""SVG's elements and attributes as nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Range, Severity, Source, Value, show
from docfidelity.domains.vector import css
from docfidelity.domains.vector.geometry import PathData, keyframes, lengths, numbers, points, transform
from docfidelity.domains.vector.values import PRESENTATION, attribute_value, is_surely_valid
from docfidelity.readers.xml import Converter, Dialect, Element, Xml, text_of, verbatim

DRAWN = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "use", "image", "foreignObject")
EDITORS = {
    "http://www.inkscape.org/namespaces/inkscape": "inkscape",
    "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd": "sodipodi",
    "http://inkscape.sourceforge.net/DTD/sodipodi-0.dtd": "sodipodi",
    "http://www.bohemiancoding.com/sketch/ns": "sketch",
    "http://ns.adobe.com/AdobeIllustrator/10.0/": "i",
    "http://www.serif.com/": "serif",
}
_LENGTHS = """x y x1 y1 x2 y2 cx cy r rx ry fx fy fr dx dy width height textLength startOffset refX refY markerWidth
markerHeight"""
_NUMBERS = """viewBox offset rotate pathLength orient stdDeviation baseFrequency numOctaves seed scale radius k1 k2 k3
k4 order kernelMatrix divisor bias surfaceScale diffuseConstant specularConstant specularExponent azimuth elevation z
pointsAtX pointsAtY pointsAtZ limitingConeAngle tableValues slope intercept amplitude exponent feColorMatrix.values
horiz-adv-x units-per-em ascent descent svg.version dur repeatCount feOffset.dx feOffset.dy feDropShadow.dx
feDropShadow.dy fePointLight.x fePointLight.y feSpotLight.x feSpotLight.y"""
_EVENTS = "load click mousedown mouseup mouseover mousemove mouseout focusin focusout keydown keyup begin end repeat"
_LINKS = ("href", "xlink:href")
_NOTES = ("metadata", "sodipodi:namedview", "inkscape:perspective", "inkscape:path-effect", "i:pgf", "i:aipgf")
_KEPT_SPACE = re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break)")
_SIMPLE_SELECTOR = re.compile(r"(?:^|[ >+~])(?:[\w-]*+|\*)((?>[.#][\w-]++)*+)$")


class _Outranked(NamedTuple):
    """A presentation attribute that a style sheet may override, as it could not an inline declaration."""

    value: Value
    below: str = "an attribute, below the style sheet"

    def __str__(self) -> str:
        return f"{show(self.value)} (as {self.below})"


class _Drawing(Converter):
    def __init__(self, xml: Xml) -> None:
        super().__init__(xml, _SVG)
        self.sheets: dict[Element, list[Node]] = {}
        self.contested: dict[str, set[str]] = {}
        """The properties that rules set, by a class, id or element name that their subject must have, or "*"."""
        self._styled_space = _KEPT_SPACE.search(xml.text) is not None
        self._sheet_keeps_space = any(_KEPT_SPACE.search(text_of(sheet)) for sheet in xml.root.iter("{*}style"))
        self._spaced |= self._styled_space
        if "xml-stylesheet" in xml.text[: xml.span(xml.root)[0]]:
            self.contested["*"] = set(PRESENTATION)
        for element in xml.root.iter("{*}style"):
            if not any(isinstance(child.tag, str) for child in element):
                locate = partial(xml.locate, xml.content_span(element))
                self.sheets[element] = rules = css.style_sheet(text_of(element), locate, xml.source)
                for rule in (rule for top in rules for rule in top.walk("rule")):
                    self._note(rule)

    def _note(self, rule: Node) -> None:
        names = set(PRESENTATION.intersection(rule.fields))
        for shorthand in {"font", "marker"}.intersection(rule.fields):
            names.update(name for name in PRESENTATION if name.startswith(shorthand))
        for selector in show(rule.get("selector")).split(","):
            subject = _SIMPLE_SELECTOR.search(selector)
            needs = re.findall(r"[.#]?[\w-]+", subject[0]) if subject else []
            self.contested.setdefault(needs[-1] if needs else "*", set()).update(names)

    def preserves_space(self, element: Element) -> bool:
        holders = (element, *element.iterancestors())
        if not any(self.name(holder) in ("text", "flowRoot") for holder in holders):
            return False
        styled = self._styled_space and any(_KEPT_SPACE.search(holder.get("style", "")) for holder in holders)
        return styled or self._sheet_keeps_space or super().preserves_space(element)

    def locate(self, element: Element, attribute: str, pieces: Sequence[Range]) -> Sequence[Range]:
        return self.xml.locate(self.xml.attribute_spans(element)[attribute], pieces)

    def spans(self, element: Element) -> dict[str, Range]:
        spans = super().spans(element)
        if style := element.get("style"):
            declarations = css.inline_style(style)
            places = self.locate(element, "style", [one.span for one in declarations.values()])
            spans.update(zip(map(_field, declarations), places, strict=True))
        return spans


def read_svg(source: Source) -> Node:
    return _Drawing(Xml(source, roots=("svg",))).document()


def _field(name: str) -> str:
    return name if name in PRESENTATION else f"style:{name}"


def _finish(drawing: Any, element: Element, node: Node) -> Node:
    fields: Any = node.fields
    if "d" in fields and node.kind in ("path", "glyph", "missing-glyph"):
        fields["d"] = PathData(fields["d"], partial(drawing.locate, element, "d"))
    elif "points" in fields and node.kind in ("polygon", "polyline"):
        fields["points"] = points(fields["points"], partial(drawing.locate, element, "points"))
    elif "path" in fields and node.kind in ("animateMotion", "textPath"):
        fields["path"] = PathData(fields["path"], partial(drawing.locate, element, "path"))
    for name in _LINKS:
        if name in fields:
            fields[name] = _link(fields[name])
    if contested := drawing.contested:
        classes = (f".{name}" for name in show(fields.get("class")).split())
        for subject in ("*", node.kind, f"#{fields.get('id')}", *classes):
            for name in contested.get(subject, ()):
                if name in fields and type(fields[name]) is not _Outranked:
                    fields[name] = _Outranked(fields[name])
    if style := fields.pop("style", None):
        for name, declaration in css.inline_style(style).items():
            if name in PRESENTATION and name in fields and not is_surely_valid(declaration.value):
                # A renderer that refuses the declaration takes the attribute.
                fields[f"{name}:attribute"] = None if fields[name] == declaration.value else fields[name]
            fields[_field(name)] = declaration.value
    if node.kind == "style" and element in drawing.sheets:
        fields.pop(VALUE, None)
        node.children = sorted([*node.children, *drawing.sheets[element]], key=Node.extent)
        node.weight = 0
    return node


def _link(text: str) -> str:
    """Only embedded data may be wrapped. A space beside `#id` keeps some renderers from finding the element."""
    head, mark, data = text.partition(";base64,")
    return head.lstrip() + mark + "".join(data.split()) if mark else text


def _script(converter: Converter, element: Element) -> Node:
    node = converter.plain(element)
    return node.replace(fields={**node.fields, VALUE: text_of(element).strip() or None})


_TYPES: dict[str, Callable[[str], Value]] = {
    **dict.fromkeys(_LENGTHS.split(), lengths),
    **dict.fromkeys(_NUMBERS.split(), numbers),
    **{name: partial(attribute_value, name) for name in PRESENTATION},
    **{f"on{event}": verbatim for event in _EVENTS.split()},
    **dict.fromkeys(("transform", "gradientTransform", "patternTransform"), transform),
    **dict.fromkeys(_LINKS, verbatim),
    **dict.fromkeys(("keyTimes", "keySplines", "keyPoints", "values", "from", "to", "by"), keyframes),
    "preserveAspectRatio": str,
    "class": lambda text: " ".join(sorted(set(text.split(" ")))) or None,
    "html:pre": verbatim,
}
_SVG = Dialect(
    prefixes={**EDITORS, "http://www.w3.org/1999/xhtml": "html"},
    types=_TYPES,
    keys={"*": "id"},
    weights={
        **dict.fromkeys((*DRAWN, "flowRoot"), 1),
        **dict.fromkeys(("svg", "g", "defs"), 0),
        **dict.fromkeys(("title", "desc", "stop"), 0.25),
        **dict.fromkeys(_NOTES, 0.1),
    },
    leaf_weight=0.25,
    lanes=dict.fromkeys(_NOTES, FREE),
    severities=dict.fromkeys(_NOTES, Severity.MINOR),
    mixed={"text", "tspan", "textPath", "flowPara", "flowSpan", "html:p", "html:span"},
    finish={"*": _finish},
    readers={"script": _script},
)
