import configparser
import io
import random
import shutil
import subprocess

import javaproperties
import pytest
from dotenv import dotenv_values
from kit import Kit

from docfidelity import Guard, compare, detect, parse

kit = Kit("config")
test_contract = kit.contract()


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        ("ferry.ini", "port = 8310", "port:8310"),
        ("ferry.ini", "    Old Quay", "  Old Quay"),
        ("ferry.ini", "adult = 6.50\nchild = 3.10", "child = 3.10\n\nadult = 6.50"),
        ("ferry.ini", "the boats call", "the\n# boats call"),
        ("ferry.env", '"Gull Ferry"', "'Gull Ferry'"),
        ("ferry.env", "${DATA_DIR}/ferry.log", '"${DATA_DIR}/ferry.log"'),
        ("ferry.env", "REPLY_TO=", "REPLY_TO=''"),
        ("ferry.properties", "fare.child 3.10", "fare.child=3.\\\n  10"),
        ("ferry.properties", "\\u00e9", "é"),
        ("ferry.gitconfig", "[core]\n\tautocrlf = input", '[CORE]\nautoCRLF="input"'),
        ("ferry.service", "serve \\\n    --port", "serve --port"),
        (".editorconfig", "charset = utf-8", "Charset=utf-8"),
    ],
)
def test_layout(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        ("ferry.ini", "3.10", "3.1", "critical", "section[name=fares]/key[name=child]/value"),
        ("ferry.ini", "    Gull Island\n", "", "critical", "section[name=routes]/key[name=stops]/value"),
        ("ferry.ini", "port = 8310", "# port = 8310", "critical", "section[name=server]/key[name=port]"),
        ("ferry.ini", "adult", "Adult", "minor", "section[name=fares]/key[name=adult]/name"),
        ("ferry.ini", "adult", "grown", "major", "section[name=fares]/key[name=adult]/name"),
        ("ferry.ini", "boats", "ships", "minor", "section[name=routes]/comment"),
        ("ferry.env", "APP_PORT", "app_port", "major", "key[name=APP_PORT]/name"),
        ("ferry.env", "export TZ", "TZ", "major", "key[name=TZ]/export"),
        ("ferry.env", "APP_PORT=", "APP_PORT = ", "major", None),
        ("ferry.env", '"Gull Ferry"', "Gull Ferry", "critical", "key[name=APP_NAME]/value"),
        ("ferry.env", "'Ticket ${NUMBER}'", '"Ticket ${NUMBER}"', "critical", "key[name=SUBJECT]/value"),
        ("ferry.properties", "Gull Ferry", "Gull Ferry ", "critical", "key[name=title]/value"),
        ("ferry.gitconfig", '"Harbour"', '"harbour"', "major", "section[name=remote.Harbour]/name"),
        ("ferry.service", "CapabilityBoundingSet=\n", "", "critical", None),
    ],
)
def test_changes(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "first", "second", "counts"),
    [
        ("a.ini", "[a]\nx = 1\n", "# About b.\n[b]\nx = 2\n", False),
        ("a.ini", "x = 1\n", "x = 2\n", True),
        ("a.ini", "x = 1\n!include b\n", "y = 2\n", True),
        (".editorconfig", "[*]\nx = 1\n", "[*.c]\nx = 2\n", True),
        (".gitconfig", "[a]\nx = 1\n", "[include]\npath = b\n", True),
        (".env", "A=1\n", "B=2\n", False),
        (".env", "A=1\n", "B=$A\n", True),
    ],
)
def test_where_order_counts(name, first, second, counts):
    changes = compare(f"\n{first}{second}", f"\n{second}{first}", name=name).changes
    assert [(change.kind, change.severity) for change in changes] == [("moved", "major")] * counts


@pytest.mark.parametrize(
    ("name", "find", "replace", "rules"),
    [
        ("ferry.env", "DATA_DIR=/srv/ferry\n", "", {"defined-before-use"}),
        ("ferry.env", "REPLY_TO=", "REPLY_TO=${USER}", set()),
        ("ferry.env", "REPLY_TO=", "APP_PORT=1", {"no-new-duplicate"}),
        ("ferry.env", "REPLY_TO=", 'REPLY_TO="a', {"syntax"}),
        ("ferry.ini", "    Old Quay", "Quay", {"syntax"}),
        ("ferry.ini", "[fares]", "[fares", {"syntax"}),
        ("ferry.properties", "\\u00e9", "\\u0e", {"syntax"}),
        ("ferry.gitconfig", 'rebase"', "rebase", {"syntax"}),
        ("ferry.service", "After=network.target", "After=a\nAfter=b", set()),
    ],
)
def test_invariants(name, find, replace, rules):
    assert kit.breaks(name, find, replace) == rules


def test_a_file_with_keys_that_stand_alone_may_gain_one():
    assert Guard("[db]\nquick\n", name="my.ini", allow="**").check("[db]\nquick\nsafe\n").ok


def test_a_masked_secret_is_refused_unquoted_and_restored():
    original = kit.text("ferry.env")
    verdict = Guard(original, name=".env", allow="**").check(original.replace("not-a-real-token-4417", "****"))
    assert [(change.severity, change.cause) for change in verdict.collateral] == [("critical", "redaction")]
    assert "4417" not in verdict.collateral[0].message
    assert verdict.repair().text == original


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        (".env", "PORT=8080\nDEBUG=false\n", "config"),
        (".env.local", "PORT=8080\n", "config"),
        (".env.js", "module.exports = {\n  port: 1,\n};\n", "code"),
        ("app.conf", "[main]\nport = 1\n", "config"),
        ("nginx.conf", "server {\n  listen 80;\n}\n", "text"),
        (".git/config", "[core]\n\tbare = false\n", "config"),
    ],
)
def test_detection(name, text, domain):
    assert detect(text, name=name) == domain


def by_configparser(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str
    parser.read_string(text)
    return {f"{section}.{key}": value for section in parser.sections() for key, value in parser[section].items()}


def by_git(text):
    listed = subprocess.run(["git", "config", "-zlf-"], input=text, capture_output=True, text=True, check=True).stdout
    return dict(entry.partition("\n")[::2] for entry in listed.split("\0")[:-1])


def by_dotenv(text):
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {key: value or "" for key, value in values.items()}


def settings(document):
    return {
        ".".join(filter(None, (holder.fields.get("name"), key.fields["name"]))): str(key.fields["value"] or "")
        for holder in document.root.walk("config", "section")
        for key in holder.of_kind("key")
    }


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("ferry.ini", by_configparser),
        ("ferry.env", by_dotenv),
        ("ferry.properties", javaproperties.loads),
        pytest.param("ferry.gitconfig", by_git, marks=pytest.mark.skipif(not shutil.which("git"), reason="needs git")),
    ],
)
def test_the_settings_are_those_that_the_formats_own_reader_finds(name, oracle):
    text, rng, compared = kit.text(name), random.Random(0), 0
    for _ in range(80):
        at = rng.randrange(len(text))
        edited = text[:at] + rng.choice(["", " ", "\n", "=", "#", "x"]) + text[at + rng.randrange(2) :]
        if not kit.compare(text, edited, name).problems and not kit.rules(edited, name):
            try:
                expected = oracle(edited)
            except configparser.MissingSectionHeaderError:
                continue
            assert settings(parse(edited, name=name)) == expected, edited
            compared += 1
    assert compared > 40


def test_a_comment_that_moves_to_another_key_is_a_change():
    text = "[boat]\n# in metres\nlength = 9\nmass = 4\n"
    (change,) = kit.compare(text, "[boat]\nlength = 9\n# in metres\nmass = 4\n", "a.ini").changes
    assert change.severity == "minor"
    assert kit.compare(text, "[boat]\nmass = 4\n# in metres\nlength = 9\n", "a.ini").changes == ()
    (change,) = kit.compare(text, text.replace("metres", "feet"), "a.ini").changes
    assert change.path == "section[name=boat]/comment"


@pytest.mark.parametrize("name", ["php.ini", "my.cnf", ".npmrc"])
def test_php_mysql_and_npm_read_plain_lines(name):
    original = "[a]\n@b:registry=c\nextension=d\n"
    assert compare(original, original.replace("=c", "=e"), name=name).changes[0].path.endswith("registry]/value")
    assert compare(original, original.replace("extension=", "extension:"), name=name).score < 1
    assert compare(original, original.replace("extension", "  extension"), name=name).score == 1
    assert compare(original, original + "extension=e\nskip-networking\n", name=name).problems == ()


@pytest.mark.parametrize("other", ["port=1\n", "", "host=1\nnew=5\n"])
def test_a_comment_that_loses_its_key_is_a_change_whatever_other_keys_come_or_go(other):
    original = "host=1\n# Seconds.\nwait=2\ntries=3\n"
    kept = compare(original, f"{other}# Seconds.\nwait=2\ntries=3\n", name="a.properties").changes
    moved = compare(original, f"{other}wait=2\n# Seconds.\ntries=3\n", name="a.properties").changes
    assert (len(kept), len(moved)) == (1, 2)
