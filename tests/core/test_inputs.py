import pickle
import sys

import pytest
from lxml import etree
from samples import DAMAGED, OAR, PRICES, REPRICED

from docfidelity import (
    Comparison,
    LimitExceeded,
    Limits,
    MissingExtra,
    PolicyError,
    UnknownDomain,
    UnreadableDocument,
    compare,
    detect,
    parse,
    score,
)
from docfidelity.core import require

MENU = "dish,price\ncrème brûlée,7 €\n"


def paths(*arguments, **options):
    return [change.path for change in compare(*arguments, **options).changes]


def test_text_bytes_files_mappings_and_parsed_documents_agree(tmp_path):
    (file := tmp_path / "prices.csv").write_text(PRICES)
    for original in (PRICES, PRICES.encode(), file, {"prices.csv": PRICES}, parse(file)):
        assert paths(original, REPRICED) == [OAR]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_an_encoding_is_layout(encoding):
    assert score(MENU, MENU.encode(encoding), name="menu.csv") == 1
    assert score(MENU, MENU.replace("è", "é").encode(encoding), name="menu.csv") < 1


def test_a_declared_encoding_is_followed():
    declared = '<?xml version="1.0" encoding="KOI8-R"?><a>привет</a>'.encode("koi8-r")
    assert score("<a>привет</a>", declared) == 1


def test_an_lxml_element_is_a_document():
    assert len(paths(etree.fromstring('<a n="1"/>'), etree.fromstring('<a n="2"/>'))) == 1


def test_names_count_only_among_several_files(tmp_path):
    assert score({"a.csv": PRICES}, {"b.csv": PRICES}) == 1
    (tmp_path / "a.csv").write_text(PRICES)
    (tmp_path / "b.csv").write_text(MENU, encoding="utf-8")
    assert len(paths(tmp_path, {"a.csv": PRICES, "c.csv": MENU})) == 1
    assert paths(tmp_path, {"a.csv": REPRICED, "b.csv": MENU}) == [f"file[name=a.csv]/{OAR}"]


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (tmp_path / "outside.txt").write_text("not part of it")
    (folder / "a.csv").write_text(PRICES)
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert b"not part of it" not in parse(folder).contents().values()


def test_a_string_that_names_a_file_is_refused(tmp_path):
    (file := tmp_path / "a.csv").write_text(PRICES)
    with pytest.raises(UnreadableDocument, match="pass Path"):
        score(str(file), PRICES)


def test_an_unreadable_original_raises_and_an_unreadable_edit_is_a_result():
    with pytest.raises(UnreadableDocument, match=r"^a\.json:2: "):
        compare('{\n"a": }', "{}", name="a.json")
    result = compare('{\n"a": 1}', '{\n"a": }', name="a.json")
    assert [(result.score, c.kind, c.severity, c.edited.line) for c in result.changes] == [
        (0, "invalid", "critical", 2)
    ]


def test_limits():
    with pytest.raises(LimitExceeded, match="max_bytes"):
        parse(PRICES, limits=Limits(max_bytes=10))
    deep = "[" * 300 + "]" * 300
    with pytest.raises(LimitExceeded, match="max_depth"):
        parse(deep, domain="json")
    assert compare("[]", deep, domain="json").changes[0].kind == "invalid"
    assert score(deep, deep + " ", domain="json", limits=Limits(max_depth=400)) == 1


def test_ignore_and_tolerance():
    assert paths(PRICES, DAMAGED, ignore="row/price") == ["row[id=4]"]
    assert (score(PRICES, REPRICED, tolerance=3), paths(PRICES, REPRICED, tolerance="2.9")) == (1, [OAR])
    with pytest.raises(PolicyError, match="did you mean 'price'"):
        compare(PRICES, PRICES, ignore="row/prize")


@pytest.mark.parametrize(
    ("edited", "cause"),
    [
        (f"Here it is:\n```csv\n{PRICES}```\n", "fence"),
        (PRICES.replace("3,cleat,7.25\n4,fender,18", "... rest unchanged ..."), "placeholder"),
        (PRICES[:-17], "truncation"),
        (PRICES.replace("oar", "оar"), "lookalike"),
    ],
)
def test_causes(edited, cause):
    assert cause in {change.cause for change in compare(PRICES, edited, name="a.csv").changes}


def test_errors_say_what_to_do(monkeypatch):
    with pytest.raises(UnknownDomain, match="did you mean 'subtitles'"):
        score("a", "b", domain="subtitle")
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(MissingExtra, match=r"pip install .*\[mesh\]"):
        require("trimesh", "mesh", "a mesh")


def test_detection_goes_by_name_and_then_by_content():
    assert (detect(PRICES), detect(PRICES, name="a.md"), detect("just\na\nlist\n")) == (
        "spreadsheet",
        "markdown",
        "text",
    )


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        ("table.c", "1,2,3,\n4,5,6,\n7,8,9,\n", "code"),
        ("main.js", 'import { a, b } from "c";\nmodule "x" {\n}\n', "code"),
        ("rules.lark", "# Title\n\n- one\n- two\n\n## More\n\n**bold** and `code`\n", "text"),
        ("notes.md.orig", "one\n", "markdown"),
        ("export.dat", PRICES, "spreadsheet"),
    ],
)
def test_a_name_of_no_domain_still_tells_something(name, text, domain):
    assert parse(text, name=name).domain == domain


def test_documents_results_and_errors_pickle():
    document, result = parse(PRICES, name="a.csv"), compare(PRICES, DAMAGED, name="a.csv")
    assert compare(pickle.loads(pickle.dumps(document)), DAMAGED) == pickle.loads(pickle.dumps(result))
    assert Comparison.from_dict(result.to_dict()) == result
    assert str(pickle.loads(pickle.dumps(UnreadableDocument("why", "a.csv", 3)))) == "a.csv:3: why"


@pytest.mark.parametrize(
    ("name", "domain", "text"),
    [
        ("rules.yaml", "json", "Ferry:\n\tMobile:\n\t\tSpeed: 40\n"),
        ("terraform.tfvars", "infra", 'site = {\n  state {\n    bucket = "quay"\n  }\n}\n'),
    ],
)
def test_a_relative_of_the_format_with_the_same_extension_is_text(name, domain, text):
    assert compare(text, text.replace("4", "5").replace("quay", "pier"), name=name).domain == "text"
    with pytest.raises(UnreadableDocument):
        compare(text, text, name=name, domain=domain)


def test_yaml_with_a_stray_tab_is_still_broken():
    with pytest.raises(UnreadableDocument):
        compare("a:\n  b: 1\n\tc: 2\n", "", name="a.yaml")


@pytest.mark.parametrize("name", [".gitignore", ".dockerignore", "web.dockerignore", "CODEOWNERS"])
def test_a_list_of_patterns_is_no_listing_of_files(name):
    patterns = "/build/\n/logs/\n/docs/out/\n/tmp/\n"
    assert parse(patterns, name=name).domain == "text"
