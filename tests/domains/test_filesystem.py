import jc
import pytest
from kit import Kit

from docfidelity import detect, parse

kit = Kit("filesystem")
test_contract = kit.contract()
GIT, TREE, LS = "listing.txt", "tree.txt", "ls.txt"
FLAT = "a\na/b\na/b/c.txt\na/d.txt\ne.txt\n"


@pytest.mark.parametrize(
    "text",
    [
        ".\n./e.txt\n./a/\n./a/b/\n./a/d.txt\n./a/b/c.txt\n",
        ".\n├── a\n│\xa0\xa0 ├── b\n│\xa0\xa0 │\xa0\xa0 └── c.txt\n│\xa0\xa0 └── d.txt\n└── e.txt\n",
        "|-- a/\n|   |-- b/\n|   |   `-- c.txt\n|   `-- d.txt\n|\n`-- e.txt\n",
        "a/\n├─ b/\n│  └─ c.txt\n└─ d.txt\ne.txt\n",
        "|   e.txt\n|\n\\---a\n    |   d.txt\n    |\n    \\---b\n            c.txt\n",
        "│   e.txt\n└───a\n    │   d.txt\n    └───b\n            c.txt\n",
        "a/\n  b/\n    c.txt\n  d.txt\ne.txt\n",
    ],
)
def test_every_drawing_is_the_flat_list(text):
    assert kit.compare(FLAT, text).changes == ()


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("-rw-r--r-- 1 0 0 12 5 Aug 2029 a b", {"owner": "0", "group": "0", "size": 12, "path": "a b"}),
        ("-rw-r--r--@ 1 ana 4.0K 2029-08-05 10:00 7 up", {"owner": "ana", "size": "4.0K", "path": "7 up"}),
        ("-rw-r--r-- ana/staff 12 2029-08-05 10:00 a -> b", {"group": "staff", "path": "a -> b"}),
        ("81 4 -rw-r--r-- 1 ana domain users 12 Aug  5 10:00 ./a", {"group": "domain users", "path": "a"}),
        (f"100644 blob {'ab' * 20}     12\t2029 a", {"size": 12, "path": "2029 a"}),
        (f"100644 blob {'ab' * 20}\t2029 a", {"size": None, "path": "2029 a"}),
        (f"100644 {'ab' * 20} 0\ta", {"stage": "0", "size": None}),
        ("4.0K\t./a/b", {"size": "4.0K", "path": "a/b"}),
        ("08/05/2029  10:00 AM    <DIR>          My Files", {"type": "directory", "path": "My Files"}),
        ("└── [-rw-r--r--  812]  a", {"mode": "-rw-r--r--", "size": 812, "path": "a"}),
    ],
)
def test_columns(line, fields):
    (node,) = parse(line, domain="filesystem").root.children
    assert {name: node.fields.get(name) for name in fields} == fields


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (GIT, "040000         - docs\n", "40000\t-\t./docs/\n"),
        (LS, "staff  812 Nov 21  2029", "staff 812 Nov 21 2029"),
        (TREE, "main.css  #", "main.css      #"),
        (TREE, "site/", "site"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (GIT, "120000", "100644", "critical", 'entry[path="docs/README.md"]/mode'),
        (GIT, "box labels", "box  labels", "major", None),
        (GIT, "deploy/nginx.conf", "docs/nginx.conf", "major", 'entry[path="deploy/nginx.conf"]/path'),
        (GIT, "oral history", "music", "minor", None),
        (LS, "-> backup", "-> restore", "critical", 'entry[path="bin/save"]/target'),
        (LS, "5120", "5.0K", "major", None),
        (LS, "09:16", "09:17", "minor", None),
        (LS, "total 8", "total 9", "minor", "total[path=bin]/value"),
        (LS, "./bin:", "./sbin:", "major", None),
        (TREE, "img", "images", "major", 'entry[path="site/img"]/path'),
        (TREE, "│   └── logo", "├── logo", "major", None),
        (TREE, "├── index.html", "├── index.html/", "critical", None),
        (TREE, "│   └── main.css  # all styles\n", "", "critical", None),
        (TREE, "├── css\n│   └── main.css  # all styles\n", "", "critical", None),
        (TREE, "all styles", "no styles", "minor", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_renamed_directory_costs_one_entry_and_a_lost_one_all():
    assert kit.compare(FLAT, FLAT.replace("a", "z")).score == pytest.approx(0.9)
    assert kit.compare(FLAT, "e.txt\n").score == pytest.approx(0.2)


def test_a_number_that_starts_a_name_keeps_its_zeros():
    assert kit.compare("01 Intro.mp3\n", "1 Intro.mp3\n").score < 1


def test_invariants():
    assert kit.rules(kit.text(TREE)) == kit.rules(kit.text(LS)) == kit.rules(kit.text(GIT)) == set()
    assert kit.breaks(TREE, "menu.svg", "home.svg") == {"unique-paths"}
    assert kit.breaks(TREE, "6 files", "9 files") == {"count-matches"}
    assert kit.breaks(GIT, "040000         - docs\n", "100644 1 docs\n") == {"parent-is-directory"}


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("./a\n./a/b.txt\n./c\n", True),
        (".:\na\nb\n\n./a:\nc\n", True),
        ("8\t./a/b\n12\t./a\n16\t.\n", True),
        ("C:.\n|   a.txt\n|   b.txt\n\\---c\n        d.txt\n", True),
        ("+---+---+\n| a | b |\n+---+---+\n| 1 | 2 |\n+---+---+\n", False),
        ("01/02/2029\n03/02/2029\n04/02/2029\n", False),
        ("2 cups and/or mugs\n3 eggs, whites/yolks apart\n", False),
        ("https://example.org/a.html\nhttps://example.org/b.html\nhttps://example.org/c.html\n", False),
    ],
)
def test_detection(text, claimed):
    assert (detect(text, name="a.txt") == "filesystem") == claimed


def test_markdown_is_a_listing_only_if_it_holds_nothing_else():
    fenced = f"```\n{kit.text(TREE)}```\n"
    assert detect(fenced, name="a.md") == "filesystem"
    assert detect(f"# Site\n\nOur pages.\n\n{fenced}\nBuild them.\nThen upload them.\n", name="a.md") != "filesystem"


def test_agrees_with_jc():
    text = "".join(line for line in kit.text(LS).splitlines(keepends=True) if "serial" not in line)
    theirs = [(row["filename"], row["flags"], row["owner"], row["size"]) for row in jc.parse("ls", text, quiet=True)]
    ours = [node.fields for node in parse(text, domain="filesystem").root.walk("entry")]
    assert [(row["path"].rpartition("/")[2], row["mode"], row["owner"], row["size"]) for row in ours] == theirs


@pytest.mark.parametrize(
    ("original", "edited", "path"),
    [
        ("a:\nc\nx\n\nb:\ny\n", "a:\nc\n\nb:\nx\ny\n", 'entry[path="a/x"]/path'),
        ("a/\n  x\n  ...\nb/\n  y\n", "a/\n  x\nb/\n  y\n  ...\n", 'entry[path="a/..."]/path'),
        (f"MD5 (a b) = {'a' * 32}\n", f"MD5 (a b) = {'b' * 32}\n", 'entry[path="a b"]/hash'),
    ],
)
def test_less_common_layouts(original, edited, path):
    assert [change.path for change in kit.compare(original, edited).changes] == [path]


@pytest.mark.parametrize("text", ["/usr:\nbin\nlib\n\n/usr/bin:\nawk\n", f"{'a' * 32}  notes\n{'b' * 32}  plan\n"])
def test_bare_names_are_detected_by_what_stands_beside_them(text):
    assert detect(text) == "filesystem"
