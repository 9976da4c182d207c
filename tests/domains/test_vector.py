import gzip
import io

import pytest
import svgelements
from kit import Kit

from docfidelity import parse

kit = Kit("vector")
test_contract = kit.contract(layout=r"<\?xml .*")
SEED = "harbour.svg"


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("M0-24L7 8 0 2-7 8z", "m0,-24 l7,32 -7-6 L-7.0,8 Z"),
        ("M0 0h720v96", "M0 0L720 0V.96e2"),
        ("q18-30 52-18t14 42a36 22 0 0 1-66", "q18-30 52-18Q690 366 670 396a36 22 0 01-66"),
        ("translate(60 420) scale(1.5)", "matrix(1.5,0,0,1.5,60,420)"),
        ("rotate(69 420 330)", "translate(420,330)rotate(-291) translate(-420-330)"),
        ('fill="gold"', 'style="fill: RGB(255, 215, 0)" fill="red"'),
        ('style="fill:#e9e2c6;stroke:#8a7d4d;stroke-width:2"', 'stroke-width="2px" stroke="#8A7D4D" fill="#e9e2c6ff"'),
        ("'Source Sans', sans-serif; font-size: 13px", "Source Sans,sans-serif;font-size:13.0px;"),
        ('"url(#sea)"', "\"url( '#sea' )\""),
        ("92,210 118,318", "92 210,118 318"),
        ("Skerrow <tspan", "\n Skerrow\n <tspan"),
        ('id="water"', 'id="water" transform="scale(1)"'),
    ],
)
def test_same(find, replace):
    kit.same(SEED, find, replace)


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ('<circle id="light" cx="332" cy="380" r="7" fill="gold" stroke="black"/>', "", "critical", None),
        ("VHF 12", "VHF 16", "critical", None),
        ("Fuel berth", "Fuel dock", "major", None),
        ("0 0 720 480", "0 0 720 400", "major", "svg/viewBox"),
        ("240mm", "240cm", "major", "svg/width"),
        ("h720v96", "h720v97", "major", "svg/g[id=land]/path[id=shore]/d"),
        ("0 0 1-66", "0 0 0-66", "major", None),
        ("stroke:#8a7d4d", "stroke:#8a7d4e", "major", "svg/g[id=land]/stroke"),
        ("fill: burlywood", "fill: tan", "major", "svg/defs/style/rule[selector=.pontoon]/fill"),
        ("@media print", "@media screen", "major", None),
        ('style="font-size:24px"', 'font-size="24"', "major", "svg/g[id=labels]/text[id=name]/font-size"),
        ("1999/xlink", "1999/xlint", "major", None),
        ("high water", "low water", "minor", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one(SEED, find, replace, severity, path)


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ('<rect width="1"/><circle r="1"/>', '<circle r="1"/><rect width="1"/>', "major"),
        ('<g style="font:9px a;font-size:2px"/>', '<g style="font-size:2px;font:9px a"/>', "major"),
        ('<g style="fill:red!important;fill:blue"/>', '<g style="fill:blue"/>', "major"),
        ('<g style="width:5px"/>', '<g width="5"/>', "major"),
        ('<g font-family="serif"/>', "<g font-family=\"'serif'\"/>", "major"),
        ("<style>a b{fill:red}</style>", "<style>a>b{fill:red}</style>", "major"),
        ("<style>a :hover{fill:red}</style>", "<style>a:hover{fill:red}</style>", "major"),
        ("<text><tspan>a</tspan> <tspan>b</tspan></text>", "<text><tspan>a</tspan><tspan>b</tspan></text>", "minor"),
        ('<text xml:space="preserve">a  b</text>', '<text xml:space="preserve">a b</text>', "minor"),
        ('<g opacity="0.3"/>', '<g opacity="0.3px"/>', "major"),
        ('<svg viewBox="0 0 9 9"/>', '<svg viewBox="0 0 9px 9px"/>', "major"),
        ('<rect width="3"/>', '<rect width="3."/>', "major"),
        ('<path d="M0 0h1"/>', '<path d=",M0 0h1"/>', "major"),
        ('<g transform="scale(2)"/>', '<g transform=",scale(2)"/>', "major"),
        ('<g style="font-size:9px"/>', '<g style="font-size:9"/>', "major"),
        ('<g style="fill:rgb(1,2,3)"/>', '<g style="fill:rgb(1,2 3)"/>', "major"),
        ('<g style="fill:rgb(1,2,3)"/>', '<g style="fill:rgb(1,2,3"/>', "major"),
        ('<g fill="url(#a)"/>', '<g fill="url (#a)"/>', "major"),
        ('<g style="x:calc(1px + 2%)"/>', '<g style="x:calc(1px+ 2%)"/>', "major"),
        ("<g font-family=\"'Sans 3'\"/>", '<g font-family="Sans 3"/>', "major"),
        ('<g text-anchor="end"/>', '<g text-anchor="END"/>', "major"),
        ('<g style="fill:red;fill:var(--a)"/>', '<g style="fill:var(--a)"/>', "major"),
        ('<g fill="red" style="fill:var(--a)"/>', '<g fill="tan" style="fill:var(--a)"/>', "major"),
        ("<style>a:hover{fill:red}</style>", "<style>a: hover{fill:red}</style>", "major"),
        ("<style>@media a and (b){}</style>", "<style>@media a and(b){}</style>", "major"),
        ("<style>a{content:'b  c'}</style>", "<style>a{content:'b c'}</style>", "major"),
        ("<script>a = `b\n c`</script>", "<script>a = `b\nc`</script>", "major"),
        ("<metadata><a>x</a></metadata>", "<metadata><a>y</a></metadata>", "minor"),
    ],
)
def test_differs(old, new, severity):
    assert {change.severity for change in kit.compare(svg(old), svg(new)).changes} == {severity}


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ('id="islet"', 'id="shore"', "unique-id"),
        ("url(#sea)", "url(#ocean)", "reference-resolves"),
        ('"#buoy"', '"#boy"', "reference-resolves"),
        ("L7 8 0 2-7 8z", "L7 8 0 2-7z", "path-data"),
        (' xmlns:xlink="http://www.w3.org/1999/xlink"', "", "well-formed"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_gzipped():
    packed = gzip.compress(kit.text(SEED).encode())
    assert kit.compare(packed, kit.text(SEED), "harbour.svgz").score == 1
    (change,) = kit.compare(packed, gzip.compress(kit.text(SEED).replace("VHF 12", "VHF 9").encode())).changes
    assert change.edited.line == 71


def test_another_root_is_refused():
    kit.unreadable("<html/>", 1, "not <svg>")


def test_paths_agree_with_svgelements():
    for node in parse(kit.text(SEED), domain="vector").root.walk("path"):
        data = kit.text(SEED)[slice(*node.field_spans()["d"])]
        (theirs,) = svgelements.SVG.parse(io.StringIO(svg(f'<path d="{data}"/>')))
        for ours, segment in zip(node.fields["d"].items, theirs, strict=True):
            assert ours == ("Z",) or [*map(float, ours[-2:])] == pytest.approx([*segment.end])
            assert ours[0] != "C" or [*map(float, ours[1:3])] == pytest.approx([*segment.control1])


@pytest.mark.parametrize(
    ("template", "before", "after", "severities"),
    [
        ('<animate values="{}"/>', "0 1;2.0", "0,1; 2;", []),
        ("<style>{}{{fill:red}}</style>", "a > b , c[d='e']", 'a>b,c[ d = "e" ]', []),
        ("<style>@media {}{{}}</style>", "(max-width: 9.0px)", "( max-width:9px )", []),
        ('<g style="fill:{}"/>', "rgba(0,0,0,.5) !important", "rgb(0 0 0 / 50%)!important", []),
        ('<animateMotion path="{}"/>', "M1,1h1", "M 1 1 L 2 1", []),
        ('<path d="M0 0L1 1{}"/>', "", " none", ["major"]),
        ("<g{}><rect/></g>", ' fill="red"', "", ["major"]),
        ("<style>a{{{}}}</style>", "fill:red;all:unset", "all:unset;fill:red", ["major"]),
        ("<style>@font-face{{unicode-range:U+{}}}</style>", "1E02", "100", ["major"]),
        ('<use href="#DejaVuSans-{}"/>', "31", "30", ["critical"]),
        ('<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">{} km</p></foreignObject>', "5", "6", ["critical"]),
    ],
)
def test_fragments(template, before, after, severities):
    changes = kit.compare(svg(template.format(before)), svg(template.format(after))).changes
    assert [change.severity for change in changes] == severities


@pytest.mark.parametrize(("old", "new"), [("10²", "10³"), ("CO₂", "CO₃"), ("½ in", "¾ in")])
def test_raised_digits_and_fractions_are_numbers(old, new):
    label = '<svg xmlns="http://www.w3.org/2000/svg"><text>{}</text></svg>'
    assert [c.severity for c in kit.compare(label.format(old), label.format(new)).changes] == ["critical"]


@pytest.mark.parametrize("opening", ['<text style="white-space:pre">', "<style>text{white-space:pre}</style><text>"])
def test_a_style_keeps_the_spaces_of_a_text(opening):
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg">{opening}low  water</text></svg>'
    assert len(kit.compare(drawing, drawing.replace("  ", " "), "a.svg").changes) == 1
