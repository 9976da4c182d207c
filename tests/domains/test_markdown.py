import pytest
from kit import Kit

from docfidelity import LimitExceeded, detect

kit = Kit("markdown")
test_contract = kit.contract(edits=10, layout=r"^[2-9]\. ")
BOOK = "handbook.md"
TOP = 'section[heading="Boathouse handbook"]'


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("# Boathouse handbook", "Boathouse handbook\n==="),
        ("read the\n[tide", "read the [tide"),
        ("*very*", "_very_"),
        ("3. Carry", "1. Carry"),
        ("- [x] Buoyancy aid\n- [ ]", "* [X] Buoyancy aid\n\n* [ ]"),
        ("| Curlew  |     1 | 85 kg  |", "Curlew|1|85 kg"),
        ("&amp;", "&"),
        ("\n---\n\n<details>", "\n* * *\n\n<details>"),
        ("tags: [rowing, safety]", "tags:\n  - rowing\n  - 'safety'"),
    ],
)
def test_same(find, replace):
    kit.same(BOOK, find, replace)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("```\nx = 1\n```\n", "    x = 1\n"),
        ("one  \ntwo", "one\\\ntwo"),
        ("See https://a.org/x_y_z or ann@a.org.", "See <https://a.org/x_y_z> or <ann@a.org>."),
        ("[a][b]\n\n[b]: /c", "[a](/c)"),
        ("[a][1] [b][2]\n\n[1]: /a\n[2]: /b", "[a][2] [b][1]\n\n[1]: /b\n[2]: /a"),
        ("a foo_bar", "a foo\\_bar"),
        ("a frying-pan, `b`.", "a\nfrying-pan,\n`b`."),
        ("*a* `b` [c](d) **e** `f`", "_a_ `b` [c](<d>) __e__ `f`"),
        ("<https://a.org/b>", "[https://a.org/b](https://a.org/b)"),
        ('<p><img src="a.png">a &amp; b</p>', "<p>\n  <img src='a.png' />\n  a & b\n</p>"),
        ("![it's](a)", "![it’s](a)"),
        ("<!-- a <script>\nb -->", "<!-- a\n<script> b -->"),
        ("!!! note\n\n    Some\n    text.", "!!! note\n    Some text."),
        ("+++\na = 1\nb = 'x'\n+++\n", '+++\nb="x"\na=1\n+++\n'),
    ],
)
def test_equivalent_syntax(a, b):
    assert kit.compare(a, b).score == 1


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("6 am", "8 am", "critical", f"{TOP}/paragraph/sentence[#1]"),
        ("Do not row", "Do row", "critical", None),
        ("85 kg", "85 lb", "critical", f"{TOP}/section[heading=Boats]/table/row[#1]/cell[#3]"),
        ("  --member", "--member", "critical", None),
        ("```\n\nSee", "\nSee", "critical", None),
        ("| Dunlin  |     2 | 170 kg |\n", "", "major", None),
        ("example.org/tides", "example.org/tide", "major", None),
        ("## Boats", "### Boats", "major", f"{TOP}/section[heading=Boats]/heading/level"),
        ("## Boats\n", "", "major", None),
        ("[ ] Whistle", "[x] Whistle", "major", None),
        ("1. Sign the log.\n", "", "major", None),
        ("~~waived~~", "waived", "major", None),
        ("WARNING", "NOTE", "major", None),
        ("`locker.txt`", "`locker.md`", "major", None),
        ("Ask the captain", "Ask the coach", "major", "footnote[label=key]/sentence"),
        ("rowing, safety", "rowing", "major", "front_matter/tags/item[#2]"),
        ("**two**", "two", "minor", None),
        ("------:", "-------", "minor", None),
        ("in spring", "in autumn", "minor", None),
        ("first. The", "first.\n\nThe", "minor", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one(BOOK, find, replace, severity, path)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("|a|\n|-|\n|1|2|\n", "|a|\n|-|\n|1|3|\n"),
        ("[x]: /a\n", "[x]: /b\n"),
        ("[^n]: unused\n", "[^n]: changed\n"),
        ("Version 1.10", "Version 1.1"),
        ("`it's`", "`it’s`"),
        ("> " * 30 + "deep", "> " * 30 + "down"),
    ],
)
def test_what_a_renderer_drops_still_counts(a, b):
    assert kit.compare(a, b).score < 1


@pytest.mark.parametrize(
    ("a", "b", "severity"),
    [
        ("A well-known fact.", "A well - known fact.", "minor"),
        ("Open a.b now.", "Open a. b now.", "minor"),
        ("Open `a`, then b.", "Open `a` , then b.", "minor"),
        ("**Un**usual", "**Unusual**", "minor"),
        ("It is -5 now.", "It is - 5 now.", "critical"),
        ("Use 3.10 now.", "Use 3.1 now.", "critical"),
        ('<div class="a--b">', '<div class="a---b">', "major"),
        ('<p><a href="A.html">b</a>', '<p><a href="a.html">b</a>', "major"),
        ("import A from './a'", "import A from ‘./a'", "major"),
        ("$$\na\n+ b\n$$", "$$\na\n- b\n$$", "major"),
        ("So $x^2 - y$ holds.", "So $x^2 y$ holds.", "major"),
        ("!!! note\n\n    Some long text.", "!!! note\n\n    Some short text.", "major"),
        ('=== "A"\n    ```\n    a\n      b\n    ```', '=== "A"\n    ```\n    a\n    b\n    ```', "critical"),
    ],
)
def test_small_edits(a, b, severity):
    assert [change.severity for change in kit.compare(a, b).changes] == [severity]


def test_a_target_changes_at_its_definition():
    text = "One [a]. Two [b][a].\n\n[a]: /x\n"
    assert [change.path for change in kit.compare(text, text.replace("/x", "/y")).changes] == [
        "definition[label=a]/target"
    ]


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("## Before you launch", "## Checks", "fragment-exists"),
        ("[^key]: Ask", "Ask", "footnote-defined"),
        ("[tides]: ", "", "reference-defined"),
        ("```\n\nSee", "\nSee", "fence-closed"),
        ("85 kg  |", "85 kg  | new |", "row-width"),
    ],
)
def test_invariants(find, replace, rule):
    assert rule in kit.breaks(BOOK, find, replace)


def test_a_long_file_is_read_in_pieces_without_seams():
    items = [f"- item {n} of a list that is longer than the parser's window" for n in range(500)]
    assert kit.compare("\n".join(items), "\n\n".join(items)).score == 1


def test_nesting_is_limited():
    with pytest.raises(LimitExceeded):
        kit.compare("> " * 300 + "deep", "")


def test_detection_by_content():
    assert detect(kit.text(BOOK)) == "markdown"
    assert detect(kit.text(BOOK), name="handbook.txt") != "markdown"


@pytest.mark.parametrize(
    ("original", "edited", "gravest"),
    [
        ("::: tip\nRow on.\n:::\n", "::: tip\n\nRow on.\n\n:::\n", None),
        ("::: tip\nRow on.\n:::\n", "::: tip\nRow on. :::\n", "major"),
        ("Keep it at 5 °C.", "Keep it at 5 °F.", "critical"),
        ("Set x=1 now.", "Set x = 1 now.", "minor"),
        ("A[^a] b[^b].\n\n[^a]: Up\n[^b]: Down\n", "A[^b] b[^1].\n\n[^b]: Up\n[^1]: Down\n", None),
        ("A[^a] b[^b].\n\n[^a]: Up\n[^b]: Down\n", "A[^b] b[^a].\n\n[^a]: Up\n[^b]: Down\n", "major"),
    ],
)
def test_gravest_change_in_a_small_document(original, edited, gravest):
    found = {change.severity for change in kit.compare(original, edited, "a.md").changes}
    assert next((severity for severity in ("critical", "major", "minor") if severity in found), None) == gravest


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("Run it with --force now.", "Run it with —force now."),
        ('Pass "--force" now.', 'Pass "—force" now.'),
        ("<p>\nPass `--force` now.\n</p>", "<p>\nPass `—force` now.\n</p>"),
        ("Delete ~/tmp now.", "Delete ~ /tmp now."),
        ("It is model-labelled.", "It is model-\nlabelled."),
        ("Its settings (by key), too.", "Its settings (by key) , too."),
        ('He said "no" twice.', 'He said" no" twice.'),
        ("Use `a`s here.", "Use `a` s here."),
        ("Use a ` here.", "Use a ' here."),
        ('Run <code>echo "a  b"</code>.', 'Run <code>echo "a b"</code>.'),
        ('<p>Run <code>echo "a"</code></p>', "<p>Run <code>echo “a”</code></p>"),
        ('Dear {{ name | default: "you" }}.', "Dear {{ name | default: “you” }}."),
        ("Dear {{ a_b[0] }}.", "Dear {{ a_b\\[0\\] }}."),
        ('![a](b.png){width="50%"}', "![a](b.png){width=“50%”}"),
        ("$$\nx = 1 % base\n+ y\n$$", "$$\nx = 1 % base + y\n$$"),
        ("So $f''(x) = 1$ holds.", 'So $f"(x) = 1$ holds.'),
        ("So $x = 1\\text{ if }y$ holds.", "So $x = 1\\text{if}y$ holds."),
        ("Term\n: Its meaning", "Term : Its meaning"),
        ("A.\n\n<!--more-->\n\nB.", "A.\n\n<!-- more -->\n\nB."),
        ("<pre>\nmake\n\n</pre>", "<div>\nmake </div>"),
        ('<style>\na { content: "x" }\n</style>', "<style>\na { content: “x” }\n</style>"),
    ],
)
def test_what_a_program_reads_is_exact(original, edited):
    assert kit.compare(original, edited).changes


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        (
            "Dear {{ name | upcase }}, run <code>a && b</code>.",
            "Dear {{ name\n| upcase }},\nrun <code>a &amp;&amp;\nb</code>.",
        ),
        ("Go to C:\\Windows now.", "Go to C:\\\\Windows now."),
        ('He said, "wait -- no..."', "He said, “wait—no…”"),
        ("<div><b>a</b></div>", "<div>\n  <b>a</b>\n</div>"),
    ],
)
def test_layout_round_exact_text_is_free(original, edited):
    assert kit.compare(original, edited).changes == ()


@pytest.mark.parametrize("body", ["## One\n\nIt rains.\n\n## Two\n\nIt pours.\n", "It rains.\n\nIt pours.\n"])
def test_a_title_and_a_byline_move_nothing(body):
    titled = "# Weather\n\nBy Ann Lee\n\n" + body
    assert [change.kind for change in kit.compare(body, titled).changes] == ["inserted"] * 2
    assert [change.kind for change in kit.compare(titled, body).changes] == ["deleted"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "\n\n---\n\n".join(f"## Part {n}\n\n- Name\n- Address" for n in range(5)),
        "---\ntitle: Posts\npaginate: 10\n---\n\nWrite `<!-- .slide: x -->` or `[@(1,2)]` in a deck.\n",
        "# Plan\n\n**Key Risk**: Revenue falls.\n\n**Next Step**: Raise the margin.\n\n**Key Risk**: A weak quarter.\n",
        "# Scheduler\n\nJob options:\n\n- title: Name\n- type: Its kind\n- rate: Runs an hour\n- url: A hook\n",
        "# Output\n\nA schema for a recipe:\n\n```yaml\ningredients:\n  - 2 cups flour\n  - 1 tsp salt\n```\n",
        "# Ann Lee\n\n## Work experience\n\nCompany: Acme\nTitle: Welder\nLocation: Leeds\nType: Full-time\n",
    ],
)
def test_ordinary_markdown_is_taken_for_nothing_else(text):
    assert detect(text, name="notes.md") == "markdown"


@pytest.mark.parametrize(
    ("text", "find", "replace"),
    [
        ("| Low water\n| at noon\n", "\n| at", " | at"),
        ("% Tides\n% The harbour office\n", "\n%", " %"),
        ("Title: Tides\nDate: today\n\nText.\n", "\nDate", " Date"),
        ("*[HW]: High water\n*[LW]: Low water\n", "\n*[L", " *[L"),
        ('--8<-- "a.md"\n--8<-- "b.md"\n', '"\n--', '" --'),
        ("berth:: four\ndraft:: deep\n", "\ndraft", " draft"),
        ("+---+---+\n| a | b |\n+===+===+\n| c | d |\n+---+---+\n", "| c | d |", "| c  | d |"),
        ("Item   Qty\n-----  ----\nrope   12\n", "rope   12", "rope 12"),
        ("Item   Qty\n-----  ----\nrope   12\n", "Item ", "Item   "),
        ("-----  ----\nrope   12\noar    2\n-----  ----\n", "12\noar", "12 oar"),
        ("a) Moor the boat\nb) Go ashore\n", "\nb)", " b)"),
        ("(i) Moor the boat\n(ii) Go ashore\n", "\n(ii)", "\n    (ii)"),
        ("See [[Tide table]] first.\n", "Tide table", "Tide  table"),
        ("See [[Tide table]] first.\n", "Tide table", "Tide\ntable"),
        ('import A from "a"\nimport B from "b"\n', "\nimport", " import"),
        ('export const gap = "a  b"\n', "a  b", "a b"),
        ('<div style="white-space: pre">\nlow\n  water\n</div>\n', "\n  water", " water"),
        ("Run:\n{% highlight python %}\nif wet:\n\n  stay()\n{% endhighlight %}\n", "  stay", "stay"),
        ("{{< highlight python >}}\nif wet:\n  stay()\n{{< /highlight >}}\n", "\n  stay", " stay"),
        ("\\begin{verbatim}\nlow\n  water\n\\end{verbatim}\n", "\n  water", " water"),
    ],
)
def test_spacing_counts_where_another_dialect_reads_it(text, find, replace):
    assert len(kit.compare(text, text.replace(find, replace), "a.md").changes) == 1
    assert kit.compare(f"{text}\nSome\nwords.\n", f"{text}\nSome words.\n", "a.md").score == 1
