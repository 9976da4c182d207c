"""An edit that is read in part gives just what a full read gives."""

import random
import re

import attrs
import pytest

from docfidelity import Allow, Guard, Limits, UnreadableDocument, compare, parse
from docfidelity.core import Format, Node, Seams, Source, Tokens, as_original
from docfidelity.core.diff.stretches import Overlap, equal_stretches
from docfidelity.core.load import partial
from docfidelity.core.load.read import read_edited
from docfidelity.core.model.encoding import decode
from docfidelity.core.plugin.registry import resolve
from docfidelity.domains import spreadsheet
from docfidelity.domains.spreadsheet import following, stretches
from docfidelity.domains.subtitles import blocks
from docfidelity.readers.tables import read_table

WORDS = ["mill", "river", "stone", "oak", "fox", "salt", "wind", "north", "ash", "größe", "gate", "yard"]
EVERYWHERE = ['"', "'", "\n", "\n\n", " ", "  ", "\t", "7", "x", "\\", "\r", "\u00a0", "...", "***", "```\n", "Ã©", ","]


def words(rng, count=3):
    return " ".join(rng.choices(WORDS, k=count))


def transaction(rng, n):
    amount = f"${rng.randint(1, 99)}.50"
    return rng.choice(
        [
            f"2031/01/{n % 28 + 1:02} * {words(rng)}\n    Food  {amount}\n    Cash\n\n",
            f"2031/02/{n % 28 + 1:02} {words(rng)}  ; note\n    Rent  {amount}\n    ; why\n    Bank  -{amount}\n",
            f"; {words(rng)}\nP 2031/03/{n % 28 + 1:02} EUR {amount}\n",
            "2031/04/01 same\n    Food  $1\n    Cash  $-2\n\n"
            if n % 9 == 0
            else "2031/04/01 same\n    A  $1\n    B\n\n",
        ]
    )


def json_value(rng, n):
    return rng.choice(
        [
            f'{{"id": {n}, "name": "{words(rng)}", "tags": [1, 2.50, null]}}',
            f'{{\n    "name": "{words(rng)}",\n    "more": {{"size": {n}}}\n  }}',
            f'"{words(rng, 5)}"',
            '{"same": true}',
            '{"$ref": "#/top/k3"}' if n % 7 == 0 else str(n),
        ]
    )


def yaml_value(rng, n):
    return rng.choice(
        [
            f"id: {n}\n    name: {words(rng)}  # {words(rng, 1)}\n",
            f"run: |\n      {words(rng)}\n      # no comment\n    version: 3.10\n",
            f"tags: [{words(rng, 1)}, 'b']\n    empty:\n  # {words(rng)}\n",
            f"text: {words(rng)}\n      {words(rng)}\n",
            "same: yes\n",
        ]
    )


def section(rng, n):
    return rng.choice(
        [
            f"## Part {n}\n\n{words(rng)} has {n} crates. It is *{words(rng)}*.\n\n",
            f"### {words(rng)}\n\n- {words(rng)}\n- [back](#part-{n // 2})\n\n",
            f"{words(rng, 6)}.\n{words(rng)} `code`.\n\n",
            f"## Part {n}\n\n```sh\n{words(rng)}\n\n```\n\n| a | b |\n|---|---|\n| {n} | 2 |\n\n",
            f"Title {n}\n---\n\n1. {words(rng)}\n\n> {words(rng)}\n\n",
            "The same again.\n\n",
        ]
    )


def statement(rng, n):
    return rng.choice(
        [
            f'def f{n}(x):\n    """{words(rng)}."""\n    return os.sep * {n}  # {words(rng, 1)}\n\n\n',
            f"# {words(rng)}\n@cache\nclass C{n}:\n    size = LIMIT\n    # last\n\n",
            f"LIMIT = {n}; v{n} = [\n    '{words(rng)}',\n]\n",
            f"if LIMIT:\n    f{n // 2}(1)\nelse:\n    pass\n",
            "print(LIMIT)\n",
        ]
    )


def cue(rng, n):
    return f"{n + 1}\n00:{n // 30:02}:{n * 2 % 60:02},000 --> 00:{n // 30:02}:{n * 2 % 60:02},900\n{words(rng)}\n\n"


def element(rng, n):
    return rng.choice(
        [
            f'  <item id="{n}" xml:id="i{n}"><title>{words(rng)}</title><v>{n}</v></item>\n',
            f'  <!-- {words(rng)} -->\n  <q:item type="q:kind">\n    <p>{words(rng)} <b>x</b></p>\n  </q:item>\n',
            f"  <note><![CDATA[{words(rng)}]]> &amp; </note>\n",
            "  <same/>\n",
        ]
    )


def shape(rng, n):
    return rng.choice(
        [
            f'  <path id="s{n}" d="M{n} 1l2 3z" class="a" fill="red"/>\n',
            f'  <g><use id="s{n}" href="#s{n // 9}"/><title>{words(rng)}</title></g>\n',
            f'  <text id="s{n}">{words(rng)} <tspan>oak</tspan></text>\n',
            f'  <rect id="s{n}" width="1" style="fill: #f00"/>\n',
        ]
    )


def function(rng, n):
    return rng.choice(
        [
            f"// {words(rng)}\nfunction f{n}(a) {{\n  return a * {n}; // why\n}}\n\n",
            f"class C{n} {{\n  size() {{ return `{words(rng)}` }}\n}}\n",
            f"function g{n}() {{}}\nconst v{n} = [{n}]\n",
        ]
    )


def c_function(rng, n):
    return f"int f{n}(int a) {{\n  CHECK(a);\n#ifdef A\n  mill({n});\n#endif\n  return oak;\n}}\n\n"


def method(rng, n):
    return f'    /** {words(rng)} */\n    @Override\n    int m{n}() {{ return size("{words(rng)}"); }}\n\n'


def block(rng, n):
    return rng.choice(
        [
            f'<h2 id="b{n}">{words(rng)}</h2>\n<p>{words(rng)}. <a href="#b{n // 2}">Oak</a> <b>{n}</b>.\n',
            f"<ul class=row><li>{words(rng)}</li><li>{n}</ul><!-- {words(rng)} -->",
            f"<table><tr><td>{n}<td class=kept>mill\n  oak</table>\n<hr>",
            f"<div hidden>{n}</div>{words(rng)} <img src=a>\n<script>go({n})</script>",
        ]
    )


def row(rng, n):
    return f"<tr><td>{n}<td>mill  {words(rng)}\n" + rng.choice(["", "</tr>", "</tr>", "</tbody><tbody>"])


def cell(rng, n):
    common = f'"id": "c{n}", "metadata": {{}}'
    code = f'{{"cell_type": "code", {common}, "execution_count": {n}, "outputs": [], "source": '
    return rng.choice(
        [
            f'{code}["v{n} = v{n // 2} + 1\\n", "%time print(v{n})"]}}',
            f"{code}\"v{n} = '{words(rng)}';\"}}",
            f'{{"cell_type": "markdown", {common},\n "source": ["# Part {n}\\n\\n", "{words(rng)}."]}}',
        ]
    )


def setting(rng, n):
    return rng.choice([f"k{n}={n}\n", f'# {words(rng)}\nk{n}="oak $k{n // 2}"\n', f"k{n}='mill \\\n  oak'\n\n"])


def settings(rng, n):
    return rng.choice(["", "# why\n"]) + f"[s{n}]\n" + "".join(setting(rng, k) for k in range(rng.choice([1, 2, 12])))


NOTEBOOK_TAIL = '], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}\n'
NOTEBOOK_SPLINTERS = ["3", "(", "%%bash", "\\n", '"id": "c3",', '"tags": [],', "{}, ", '], "x": [', "](attachment:a)"]
CONFIG_SPLINTERS = ["k3=1\n", "[s3]\n", "[", "# ", " \\", 'k="', "!include a\n", "export ", "  more\n", "bare\n"]
HTML_HEAD = "<!doctype html><style>.row li { display: inline } .kept { white-space: pre }</style><main>\n"
HTML_SPLINTERS = [
    "<b>",
    "</b>",
    "<div>",
    "</div>",
    "<!--",
    "<table>",
    "</body>",
    "<p>",
    "<tbody class=kept>",
    "{{ a }}",
]
HTML_SPLINTERS += ["<style>p { white-space: pre }</style>", "<div class=kept>", '<a id="b3"></a>', "<form>", "<svg>"]
CODE_SPLINTERS = ["/*", "*/", "`", "{", "}", "(", ";", "// ", "export ", "if (a) ", "else ", "@Test\n", "x =\n"]
C_SPLINTERS = ["/*", "{", "}", "API ", "#if A\n", "#else\n", "#endif\n", "DECLARE(a)\n", "#define CHECK(a) a;\n"]
SVG_SPLINTERS = ["<style>.a{fill:blue}</style>", "<g>", "</g>", "<!--", '<a id="s4"/>', "<?xml-stylesheet href='a'?>"]
JSON_SPLINTERS = [
    "{",
    "}",
    "[",
    "]",
    "/*",
    "*/",
    "// why\n",
    '"k3": 1,',
    '"id": 1,',
    '{"a": 1, "a": 2},',
    "NaN,",
    '"$ref"',
]
YAML_SPLINTERS = [
    "&a ",
    "*a ",
    "<<: *a\n",
    "- ",
    ": ",
    " #",
    "|",
    "[",
    "{",
    "---\n",
    "...\n",
    "%YAML 1.1\n---\n",
    "{{ x }}",
]
YAML_SPLINTERS += ["  k3: 1\n", "!tag ", "? "]
LEDGER_SPLINTERS = ["comment\n", "end comment\n", "alias Food=Drink\n", "apply account X\n", "year 2020\n", " = $5"]
LEDGER_SPLINTERS += ["decimal-mark ,\n", "    Cash  $1,000\n", "    Fees  3 EUR\n", "= Food\n    (Tax)  0.1\n", "; a\n"]
MARKDOWN_SPLINTERS = [
    "# ",
    "#",
    "\n# Top\n\n",
    "- ",
    "> ",
    "    ",
    "===\n",
    "---\n",
    "<!--",
    "-->",
    "<pre>\n",
    "$$\n",
    ". ",
]
MARKDOWN_SPLINTERS += ["\n[back]: /x\n\n", "[^1]", "[a][b]", "~~~\n", "!!! note\n", "[x](#none)", '<a id="none"></a>']
PYTHON_SPLINTERS = [
    '"""',
    "(",
    ")",
    "#",
    "    ",
    "\\\n",
    "@cache\n",
    "else:\n    pass\n",
    "exec('')\n",
    "; ",
    "import os\n",
]
PYTHON_SPLINTERS += ["from x import *\n", "    return lost\n", "# more\n", "def f3(): pass\n", "global cache\n"]
XML_SPLINTERS = [
    "<!--",
    "-->",
    "<![CDATA[",
    "<a>",
    "</a>",
    "<id>3</id>",
    "<b/> <i/>",
    "&x;",
    ' xmlns:q="urn:other"',
    "<?p ?>",
]
XML_SPLINTERS += [
    ' xml:space="preserve"',
    ' xmlns="urn:d"',
    '<!DOCTYPE c SYSTEM "c.dtd">',
    '<!DOCTYPE c [<!ENTITY x "y">]>',
    '<z xml:id="i3"/>',
    "</list>",
]
SUBRIP_SPLINTERS = ["5\n", " --> ", "00:00:10,000 --> 00:00:11,000\ntie\n\n", "WEBVTT\n\n", "1", "\n\n9\n"]

# For each form: its domain, file name, head, record, separator and tail, and what edits put in.
FORMS = {
    "ledger": ("accounting", "a.ledger", "account Food\n", transaction, "", "", LEDGER_SPLINTERS),
    "json-array": ("json", "a.json", '{"top": {"k3": 1}, "all": [\n  ', json_value, ",\n  ", "\n]}\n", JSON_SPLINTERS),
    "json-object": (
        "json",
        "a.json",
        '{"top":{"k3":1},',
        lambda r, n: f'"k{n}":{json_value(r, n)}',
        ",",
        "}",
        JSON_SPLINTERS,
    ),
    "json-comments": ("json", "a.jsonc", "[\n  ", json_value, ", // next\n  ", "\n]\n", JSON_SPLINTERS),
    "json-lines": ("json", "a.jsonl", "", lambda r, n: json_value(r, n).replace("\n", ""), "\n", "\n", JSON_SPLINTERS),
    "yaml-list": ("json", "a.yaml", "# Top\nall:\n", lambda r, n: f"  - {yaml_value(r, n)}", "", "", YAML_SPLINTERS),
    "yaml-map": ("json", "a.yaml", "top:\n", lambda r, n: f"  k{n}:\n    {yaml_value(r, n)}", "", "", YAML_SPLINTERS),
    "yaml-stream": ("json", "a.yaml", "", lambda r, n: f"k:\n    {yaml_value(r, n)}", "---\n", "", YAML_SPLINTERS),
    "markdown": ("markdown", "a.md", "---\ntitle: A\n---\n# Top\n\n", section, "", "", MARKDOWN_SPLINTERS),
    "python": ("python", "a.py", "import os\nfrom functools import cache\n", statement, "", "", PYTHON_SPLINTERS),
    "javascript": ("code", "a.js", "", function, "", "", CODE_SPLINTERS),
    "java": ("code", "A.java", "package a;\n\nclass A {\n", method, "", "}\n", CODE_SPLINTERS),
    "notebook": ("notebook", "a.ipynb", '{"cells": [\n', cell, ",\n", NOTEBOOK_TAIL, NOTEBOOK_SPLINTERS),
    "ini": ("config", "a.ini", "", settings, "", "", CONFIG_SPLINTERS),
    "systemd": ("config", "a.service", "", settings, "", "", CONFIG_SPLINTERS),
    "dotenv": ("config", "a.env", "", setting, "", "", CONFIG_SPLINTERS),
    "properties": ("config", "a.properties", "", setting, "", "", CONFIG_SPLINTERS),
    "c": ("code", "a.c", "#include <a.h>\n", c_function, "", "", C_SPLINTERS),
    "html": ("html", "a.html", HTML_HEAD, block, "", "</main>\n", HTML_SPLINTERS),
    "html-rows": ("html", "a.html", f"{HTML_HEAD}<table>", row, "", "</table></main>\n", HTML_SPLINTERS),
    "svg": ("vector", "a.svg", '<svg xmlns="http://www.w3.org/2000/svg">\n', shape, "", "</svg>\n", SVG_SPLINTERS),
    "subrip": ("subtitles", "a.srt", "", cue, "", "", SUBRIP_SPLINTERS),
    "text": (
        "text",
        "a.sh",
        "",
        lambda r, n: r.choice([words(r, 6), words(r, 6), "", " ", "same"]),
        "\n",
        "\n",
        ["#!"],
    ),
    "xml": ("xml", "a.xml", '<c xmlns:q="urn:q">\n<list>\n', element, "", "</list>\n</c>\n", XML_SPLINTERS),
}


def edited(rng, head, records, separator, tail, splinters):
    """Change whole records, and then put splinters of syntax at their edges, or anywhere."""
    records = list(records)
    for _ in range(rng.randint(0, 2)):
        at, other = rng.randrange(len(records)), rng.randrange(len(records))
        action = rng.choice(["alter", "alter", "delete", "repeat", "move"])
        if action == "alter":
            records[at] = re.sub(r"\d|mill|oak", "8", records[at], count=1)
        elif action == "delete":
            del records[at : at + rng.choice([1, 1, 4])]
        else:
            records.insert(other, records[at] if action == "repeat" else records.pop(at))
    text = head + separator.join(records) + tail
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        edge = len(head + separator.join(records[: rng.randint(0, len(records))]))
        at = rng.choice([edge, edge + len(separator), edge - 1, edge + 1, rng.randrange(len(text))])
        at = rng.randint(0, len(head)) if rng.random() < 0.1 else max(at, 0)
        splinter = rng.choice(rng.choice([splinters, splinters, EVERYWHERE, [""]]))
        text = text[:at] + splinter + text[at + (rng.choice([0, 0, 0, 1]) if splinter else rng.randint(1, 12)) :]
    return text


def described(node):
    places = {name: list(value.spans or ()) for name, value in node.fields.items() if isinstance(value, Tokens)}
    own = node.kind, node.name, node.fields, node.key, node.weight, node.ordered, node.lane, node.severity
    return *own, node.span, dict(node.field_spans()), places, type(node.meta)


def outcome(original, edit, domain, name):
    """Return all that a caller can learn of an edit, and whether any node was reused."""
    guard = Guard({name: original}, domain=domain, allow=Allow(lines=(1, original.count("\n") // 2 + 1)))
    verdict = guard.check(edit)
    repair = verdict.repair()
    nodes = list(read_edited(edit, guard.original, Limits()).root.walk())
    told = verdict.to_dict(), verdict.feedback(), repair.ok, repair.files, [described(node) for node in nodes]
    return told, any(as_original(node) is not node for node in nodes)


def reads_alike(form, seed):
    """Check one random edit, and return whether it was read in part."""
    rng = random.Random(f"{form}/{seed}")
    domain, name, head, record, separator, tail, splinters = FORMS[form]
    parts = head, [record(rng, n) for n in range(rng.randint(25, 50))], separator, tail, splinters
    original, edit = head + separator.join(parts[1]) + tail, edited(rng, *parts)
    if rng.random() < 0.25:  # the edit takes a directive or a fault away
        original, edit = edit, original
    if rng.random() < 0.1:
        original, edit = original.replace("\n", "\r\n"), edit.replace("\n", "\r\n")
    try:
        in_full, _ = outcome(original, edit, attrs.evolve(resolve(domain), seams=None), name)
    except UnreadableDocument:
        return False
    in_part, has_reused = outcome(original, edit, domain, name)
    assert in_part == in_full, (form, seed)
    return has_reused


@pytest.fixture(autouse=True)
def short_files_are_read_in_part(monkeypatch):
    monkeypatch.setattr(partial, "LEAST_SAVING", 100)
    monkeypatch.setattr(partial, "SHORTEST_BLANK", 10)
    monkeypatch.setattr("docfidelity.readers.data.json._BEFORE_MOULD", 1)
    monkeypatch.setattr("docfidelity.readers.markdown.hooks._LONG", 100)


@pytest.mark.parametrize("form", FORMS)
def test_a_random_edit_gives_what_a_full_read_gives(form):
    assert sum(reads_alike(form, seed) for seed in range(24)) >= 2


@pytest.mark.parametrize("seed", range(40))
def test_a_usual_cue_is_read_as_any_cue_is(seed, monkeypatch):
    rng = random.Random(f"cues/{seed}")
    text = edited(rng, "", [cue(rng, n) for n in range(8)], "", "", SUBRIP_SPLINTERS)

    def nodes():
        return [(described(node), node.meta) for node in blocks.read_subrip(Source(text))]

    quick = nodes()
    monkeypatch.setattr(blocks, "_USUAL_CUE", re.compile("(?!)"))
    assert quick == nodes()


CSV_SPLINTERS = [";", "\t", ", ", '""', '"a\nb"', "0", ".", ",5", ".000.000", ",000,000", "sep=;\n", ",,,\n", "=A2"]


def tables(seed):
    """Return a table in some dialect, and an edit of it."""
    rng = random.Random(f"csv/{seed}")
    separator = rng.choice([",", ",", ";", "\t", ", "])
    spellings = ["{}", "{}.50", "{}.500", '"{},5"', '"{},500"', "{}.000.000", '"{},000,000"', "{}."]
    amount, respelled = rng.choices(spellings, k=2)

    def rows(spelling):
        cells = ([str(n + 1), f'"{WORDS[n % 12]}, dry"' if n % 3 else "oak", spelling.format(n + 2)] for n in range(30))
        return [separator.join(row) + "\n" for row in cells]

    head = rng.choice([separator.join(["id", "name", "amount"]) + "\n", separator.join("abc") + "\n", ""])
    edit = edited(rng, head, rows(rng.choice([amount, amount, respelled])), "", "", CSV_SPLINTERS)
    return rng.sample([head + "".join(rows(amount)), edit], 2)


@pytest.mark.parametrize("seed", range(60))
def test_a_table_that_takes_cells_and_guesses_from_its_original_gives_what_a_full_read_gives(seed, monkeypatch):
    def told():
        try:
            return outcome(*tables(seed), "spreadsheet", "a.csv")
        except UnreadableDocument as error:
            return str(error)

    quick = told()
    monkeypatch.setattr(spreadsheet, "read_table", lambda source, like: read_table(source))
    monkeypatch.setattr(following, "may_show", lambda cells, mark: True)
    assert quick == told()


@pytest.mark.parametrize("seed", range(40))
def test_overwritten_rows_without_their_neighbours_give_what_a_whole_table_gives(seed, monkeypatch):
    rng = random.Random(f"text/{seed}")
    head = rng.choice(["id,name,price\n", "code,name,price\n"])
    rows = [f'{n + 7},"{words(rng)}, dry",{rng.randrange(50)}.5\n' for n in range(60)]
    others = [row.replace(".5", rng.choice([".50", "1.5"])) for row in rng.sample(rows, 2)]
    mixed = list(rows)
    for row in rng.sample([*others, '99,"new",1\n'], rng.randint(0, 2)):
        mixed.insert(rng.choice([rng.randrange(60), int(row.partition(",")[0]) - 7]), row)
    for n in rng.sample(range(60), rng.randint(0, 9)):
        mixed[n] = mixed[n].replace(*rng.choice([(".5", "1.5"), (".5", ".50"), ("dry", "wet"), (',"', '0,"')]))
    pair = head + "".join(rows), edited(rng, head, mixed, "", "", CSV_SPLINTERS)
    monkeypatch.setattr(stretches, "_MANY", 1)
    quick = outcome(*pair, "spreadsheet", "a.csv")
    monkeypatch.setattr(spreadsheet, "build_both", lambda old, new: None)
    assert quick == outcome(*pair, "spreadsheet", "a.csv")


def test_an_edit_that_pads_its_cells_leaves_those_of_its_original_alone():
    original = read_table(Source("a,b\n1,2\n3, 4\n"))
    edit = read_table(Source("a, b\n1, 2\n3, 4\n"), like=original)
    assert (original.rows[2].cells, edit.rows[2].cells) == (["3", " 4"], ["3", "4"])


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_an_edit_that_is_read_in_full_after_all_is_decoded_once(encoding, monkeypatch):
    guard, decoded = Guard({"a.py": f"# coding: {encoding}\nx = 1\n".encode()}), []
    monkeypatch.setattr("docfidelity.core.model.source.decode", lambda *given: decoded.append(given) or decode(*given))
    assert not guard.check(f"# coding: {encoding}\nx = 2  # é\n".encode()).ok
    assert len(decoded) == 1


@pytest.mark.parametrize("seed", range(40))
def test_stretches_are_equal_and_in_order_and_leave_out_no_changed_line(seed):
    rng = random.Random(seed)
    _, _, head, record, separator, tail, splinters = FORMS[rng.choice(list(FORMS))]
    records = [record(rng, n) for n in range(60)]
    old, new = head + separator.join(records) + tail, edited(rng, head, records, separator, tail, splinters)
    i = j = 0
    for start, end, shift in equal_stretches(old, new):
        assert i <= start < end and j <= start + shift
        assert old[start:end] == new[start + shift : end + shift]
        i, j = end, end + shift
    kept = []
    for text, places in zip((old, new), Overlap(old, new).changed_lines.places, strict=True):
        for start, end in reversed(places):
            assert text[start - 1 : start] in ("", "\n")
            text = text[:start] + text[end:]
        kept.append(text)
    assert kept[0] == kept[1]


def test_records_that_are_mostly_alike_do_not_mislead_the_search():
    records = [f"def f{n}():\n    # {'The same words. ' * 9}\n    return {n}\n" for n in range(200)]
    old, new = "".join(records), "".join(records[:50] + records[51:])
    assert len(equal_stretches(old, new)) == 2


def numbered(line):
    return "".join(line.format(n=n) for n in range(60))


@pytest.mark.parametrize(
    ("name", "original", "before", "after", "changes"),
    [
        ("a.yaml", "base: &b 1\n" + numbered("k{n}: v\n") + "c: *b\n" + numbered("m{n}: v\n"), "&b 1", "&b 2", 1),
        ("a.xml", '<c xmlns:q="a">\n' + numbered("<e/>\n") + "<q:e/>" + numbered("<e/>\n") + "</c>", '"a"', '"b"', 1),
        ("a.log", numbered("line {n}\n"), "line 30\n", "line 30\r", 1),
        ("a.md", "[x]: /a\n\n" + numbered("Text {n}.\n\n") + "[x]\n\n" + numbered("More {n}.\n\n"), "/a", "/b", 1),
    ],
    ids=["anchor", "namespace", "carriage return", "link definition"],
)
def test_a_change_that_shows_only_far_away_is_found(name, original, before, after, changes):
    assert len(compare(original, original.replace(before, after), name=name).changes) == changes


@pytest.mark.parametrize(
    ("name", "original", "before", "after", "rule"),
    [
        (
            "a.py",
            "import os\n" + numbered("a{n} = 1\n") + "os.sep\n" + numbered("b{n} = 1\n"),
            "os\n",
            "re\n",
            "name-is-bound",
        ),
        ("a.json", "{" + numbered('"k{n}": 1,\n') + '"z": 1}', '"z"', '"k30"', "unique-keys"),
        (
            "a.md",
            "# A\n\n" + numbered("Text {n}.\n\n") + "[x](#a)\n\n" + numbered("More {n}.\n\n"),
            "A",
            "B",
            "fragment-exists",
        ),
        ("a.xml", "<c>\n" + numbered('<e xml:id="e{n}"/>\n') + "</c>", '"e59"', '"e30"', "unique-id"),
    ],
    ids=["name", "key", "heading", "id"],
)
def test_an_invariant_between_a_change_and_an_unchanged_record_is_checked(name, original, before, after, rule):
    assert [problem.rule for problem in compare(original, original.replace(before, after), name=name).problems] == [
        rule
    ]


def test_front_matter_that_ends_in_an_unchanged_record_is_read_as_such():
    text = numbered("Text {n}.\n\n") + "---\n\n" + numbered("More {n}.\n\n")
    edit = read_edited("---\n" + text, parse(text, name="a.md"), Limits())
    assert edit.root.children[0].kind == "front_matter"


def test_an_unchanged_record_can_be_outside_the_encoding_that_an_edit_declares():
    text = (
        f'<?xml version="1.0" encoding="US-ASCII"?>\n<c>\n{numbered("<e>{n}</e>")}<e>é</e>{numbered("<f>{n}</f>")}</c>'
    )
    assert [one.rule for one in compare(text, f"{text}\n".encode(), name="a.xml").problems] == ["well-formed"]


def test_a_plug_in_reads_only_the_lines_near_a_change_until_a_note_is_asked_for():
    seen = []

    def read(source):
        for line in source.lines():
            seen.append(line.number)
            yield Node("line", {"value": line.text}, span=line.span, meta=line)

    domain = Format("lines", read, seams=Seams(within=lambda node: node.kind == "document"))
    text = numbered("line number {n}\n")
    original = parse(text, domain=domain)
    seen.clear()
    edit = read_edited(text.replace("number 30\n", "number thirty\n"), original, Limits())
    assert 31 in seen and len(seen) < 10
    assert edit.root.children[50].meta.span == edit.root.children[50].span
    assert len(seen) > 60
