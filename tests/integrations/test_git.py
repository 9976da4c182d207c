import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED

LONG = "code,name\n" + "".join(f"c{n},name number {n}\n" for n in range(20))
POLICY = "version: 1\nfiles:\n  '*.csv':\n    allow: ['**']\n    protect: ['**/price']\n"


@pytest.fixture
def repository(git):
    files = {"prices.csv": PRICES, "gone.json": "[1]", "old name.csv": LONG, "tidy.json": '{"a":1}', "logo.png": "\0a"}
    for name, text in {**files, ".docfidelity.yaml": POLICY}.items():
        Path(name).write_text(text)
    git("add", ".")
    git("commit", "-m", "first")
    return git


@pytest.fixture
def edited(repository):
    repository("mv", "old name.csv", "./-néw.csv")
    repository("rm", "gone.json")
    files = {"prices.csv": DAMAGED, "added.txt": "hello\n", "tidy.json": '{ "a": 1.0 }', "logo.png": "\0b"}
    for name, text in {**files, "-néw.csv": LONG.replace("number 7", "number 77")}.items():
        Path(name).write_text(text)
    repository("add", "added.txt")
    return repository


def summary(done):
    assert not done.err
    return {one["file"]: (one["status"], len(one["changes"])) for one in json.loads(done.out)["files"]}


def test_compare_takes_every_changed_file(edited, cli, monkeypatch):
    expected = {
        "-néw.csv": ("renamed", 1),
        "added.txt": ("added", 1),
        "gone.json": ("deleted", 1),
        "logo.png": ("modified", 1),
        "prices.csv": ("modified", 2),
        "tidy.json": ("modified", 0),
    }
    assert summary(cli("compare", "--git", "HEAD", "-f", "json")) == expected
    assert cli("compare", "--git", "HEAD", "--exit-code", "tidy.json").status == 0
    assert summary(cli("compare", "--staged", "-f", "json"))["-néw.csv"] == ("renamed", 0)
    edited("commit", "-am", "second")
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert summary(cli("compare", "--git", "HEAD~1..HEAD", "-f", "json")) == expected
    assert cli("compare", "--git", "no-such").err == "docfidelity: git: bad revision 'no-such'\n"


def test_the_diff_driver(edited):
    Path(".git/info/attributes").write_text("* diff=docfidelity\n")
    edited("config", "diff.docfidelity.command", "docfidelity git-diff --")
    shown = edited("diff", "HEAD").stdout
    assert f"prices.csv:3: critical: {OAR}: price changed from '61' to '64'" in shown
    for part in ("renamed from old name.csv", "whole file was deleted", "whole file was inserted", "json, no changes"):
        assert part in shown


def test_guard_applies_a_policy_to_the_files_that_it_governs(edited, cli):
    done = cli("guard", "--git", "HEAD", "--policy", ".docfidelity.yaml", "-f", "json")
    assert {one["file"]: one["ok"] for one in json.loads(done.out)["files"]} == {"-néw.csv": True, "prices.csv": False}
    assert "did you mean 'price'" in cli("guard", "--git", "HEAD", "--allow", "row/prize", "prices.csv").err
    assert cli("guard", "--git", "HEAD", "--allow", OAR, "--repair", "prices.csv").status == 0
    assert Path("prices.csv").read_text() == REPRICED
    assert (cli("guard", "--git", "HEAD").status, cli("guard", "--git", "HEAD", "--allow", "**").status) == (1, 0)


@pytest.mark.parametrize("command", [("rm", "prices.csv"), ("mv", "prices.csv", "prices.txt")])
def test_protected_content_cannot_leave_with_its_file(repository, cli, command):
    repository(*command)
    done = cli("pre-commit")
    assert (done.status, "the whole file was deleted" in done.out) == (1, True)


def test_a_rule_that_fits_none_of_the_changed_files_may_fit_another(repository, cli):
    Path("old name.csv").write_text(LONG.replace("number 7", "seven"))
    repository("add", ".")
    assert cli("pre-commit").status == 0
    assert "did you mean" in cli("pre-commit", "--policy", "p.yaml", p_yaml=POLICY.replace("price", "nane")).err


def test_the_hook_under_pre_commit(repository, tmp_path_factory, monkeypatch):
    # The project's own manifest, but run from this environment, so that nothing has to be downloaded.
    hooks = tmp_path_factory.mktemp("hooks")
    shutil.copy(Path(__file__).parents[2] / ".pre-commit-hooks.yaml", hooks)
    for command in (("init",), ("add", "."), ("commit", "-m", "hooks")):
        repository("-C", hooks, *command)
    revision = repository("-C", hooks, "rev-parse", "HEAD").stdout.strip()
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": [{"id": "docfidelity", "language": "system"}]}]}
    Path(".pre-commit-config.yaml").write_text(json.dumps(config))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("home")))
    pre_commit = [sys.executable, "-m", "pre_commit"]
    subprocess.run([*pre_commit, "install"], check=True, capture_output=True)

    Path("prices.csv").write_text(PRICES.replace("oar", "paddle"))
    repository("add", ".")
    assert repository("commit", "-m", "rename an item", check=False).returncode == 0
    Path("prices.csv").write_text(REPRICED)
    refused = repository("commit", "-am", "change a price", check=False)
    assert (refused.returncode, OAR in refused.stderr) == (1, True)
    repository("commit", "-am", "forced", "--no-verify")
    ranged = subprocess.run([*pre_commit, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"], capture_output=True)
    assert (ranged.returncode, OAR.encode() in ranged.stdout) == (1, True)


@pytest.mark.parametrize(
    ("attribute", "saved"),
    [
        ("eol=crlf", lambda text: text.replace("\n", "\r\n").encode()),
        ("working-tree-encoding=UTF-16LE-BOM", lambda text: ("\ufeff" + text).encode("utf-16-le")),
        ("filter=turned", str.encode),
    ],
)
def test_a_file_is_judged_and_repaired_as_git_checks_it_out(git, cli, attribute, saved):
    for way in "clean", "smudge":
        git("config", f"filter.turned.{way}", "tr a-z n-za-m")
    Path(".gitattributes").write_text(f"*.csv {attribute}\n")
    Path(".docfidelity.yaml").write_text(POLICY)
    original = "id,item,price\n1,rope,4.50\n2,oar,61\n"
    Path("prices.csv").write_bytes(saved(original))
    git("add", ".")
    git("commit", "-m", "first")
    Path("prices.csv").write_bytes(saved(original.replace("rope", "line").replace("61", "64")))
    git("add", ".")
    assert summary(cli("compare", "--staged", "-f", "json")) == {"prices.csv": ("modified", 2)}
    assert cli("guard", "--git", "HEAD", "--policy", ".docfidelity.yaml", "--repair").status == 0
    assert Path("prices.csv").read_bytes() == saved(original.replace("rope", "line"))
