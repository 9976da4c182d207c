"""`guard --git` and the pre-commit hook on the states that a repository can be in."""

import csv
import json
import os
from pathlib import Path

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED

from docfidelity.guard.policy import files as policy_files

POLICY = "version: 1\nfiles:\n  '*.csv':\n    allow: ['**']\n    protect: ['**/price']\n"
SETTINGS = {"name": "harbour", "berths": [1, 2, 3], "depth": 4.5, "lights": {"red": True, "green": False}}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def commit(git):
    def run(files):
        write(files)
        git("add", "-A")
        git("commit", "--no-verify", "-m", "work")

    run({"prices.csv": PRICES, "settings.json": json.dumps(SETTINGS), ".docfidelity.yaml": POLICY})
    git("branch", "-M", "main")
    return run


@pytest.fixture
def guard(cli):
    def run(*arguments):
        done = cli("guard", "--git", "HEAD", "-f", "json", *arguments)
        assert done.status != 2, done.err
        return {one["file"]: (one["status"], one["ok"]) for one in json.loads(done.out)["files"]}

    return run


def test_untracked_files_count_but_not_ignored_ones_or_the_report(commit, guard, cli):
    commit({".gitignore": "*.log\n"})
    write({"new/more.csv": "a,b\n1,2\n", "run.log": "x"})
    assert guard("--allow", OAR) == {"new/more.csv": ("added", False)}
    assert guard("--allow", "file[+]") == {"new/more.csv": ("added", True)}
    os.remove("new/more.csv")
    assert [cli("guard", "--git", "HEAD", "-o", "report.txt").status for _ in range(2)] == [0, 0]


def test_a_renamed_and_restyled_file_is_itself(commit, guard):
    os.remove("settings.json")
    write({"config/harbour.json": json.dumps(SETTINGS, indent=8, sort_keys=True)})
    assert guard() == {"config/harbour.json": ("renamed", True)}


def test_an_unmerged_file_fails(commit, git, guard, cli):
    git("checkout", "-b", "other")
    commit({"prices.csv": PRICES.replace("oar", "paddle")})
    git("checkout", "main")
    commit({"prices.csv": PRICES.replace("oar", "scull")})
    git("merge", "other", check=False)
    assert guard("--allow", "**") == {"prices.csv": ("unmerged", False)}
    assert "unmerged" in cli("pre-commit").out


def test_the_changes_inside_a_submodule_are_judged(commit, git, guard):
    write({"vendor/rates.csv": PRICES})
    for command in (("init",), ("add", "."), ("commit", "-m", "first")):
        git("-C", "vendor", *command)
    commit({})
    write({"vendor/rates.csv": REPRICED})
    assert guard("--policy", ".docfidelity.yaml") == {"vendor/rates.csv": ("modified", False)}


@pytest.mark.parametrize("root", ["", "src/"])
def test_a_rename_that_breaks_an_import(commit, guard, git, root):
    rates, user = f"{root}shop/rates.py", "from shop.rates import calc\nfrom shop import cart\n\ncalc(cart)\n"
    commit({f"{root}shop/__init__.py": "", f"{root}shop/cart.py": "", rates: "def calc(x):\n    return x\n"})
    commit({"tests/test_it.py": user, "other.py": "def calc(rates):\n    pass\n"})
    write({rates: "def tax(x):\n    return x\n"})
    assert guard("--allow", "**") == {rates: ("modified", True), "tests/test_it.py": ("unchanged", False)}
    write({"tests/test_it.py": user.replace("calc", "tax")})
    assert all(ok for _, ok in guard("--allow", "**").values())
    commit({})
    git("mv", rates, f"{root}shop/taxes.py")
    assert guard("--allow", "**")["tests/test_it.py"] == ("unchanged", False)


def test_selectors_may_name_a_file(commit, guard, cli, git):
    commit({"data/copy.csv": PRICES})
    write({"prices.csv": REPRICED, "data/copy.csv": REPRICED})
    only = {"data/copy.csv": ("modified", True), "prices.csv": ("modified", False)}
    assert guard("--allow", f'file[name="data/copy.csv"]/{OAR}') == only
    assert guard("--allow", "**", "--protect", "file[name=prices.csv]") == only
    assert guard("--allow", "**", "--require", "file[name=settings.json]/depth=5")["settings.json"][1] is False
    assert "matches nothing" in cli("guard", "--git", "HEAD", "--protect", "file[name=prizes.csv]").err
    git("checkout", ".")
    git("mv", "prices.csv", "moved.csv")
    assert guard("--allow", "**", "--protect", "file[name=prices.csv]") == {"moved.csv": ("renamed", False)}


def test_a_repair_never_writes_through_a_link(commit, cli):
    os.symlink("settings.json", "latest")
    commit({})
    os.remove("latest"), os.symlink("prices.csv", "latest")
    done = cli("guard", "--git", "HEAD", "--repair")
    assert (done.status, done.err, Path("prices.csv").read_text()) == (1, "not repaired: latest (modified)\n", PRICES)


@pytest.mark.parametrize("staged", [["prices.csv"], ["."]])
@pytest.mark.parametrize("loosened", ["version: 1\nallow: '**'\n", None])
def test_a_change_never_loosens_the_policy_that_judges_it(commit, git, cli, staged, loosened):
    write({"prices.csv": REPRICED, ".docfidelity.yaml": loosened or ""})
    if not loosened:
        os.remove(".docfidelity.yaml")
    git("add", *staged)
    assert cli("pre-commit").status == cli("guard", "--git", "HEAD", "--policy", ".docfidelity.yaml").status == 1


def test_a_broken_policy_can_be_mended(commit, git, cli):
    commit({".docfidelity.yaml": "version: 1\nalow: x\n"})
    write({".docfidelity.yaml": POLICY})
    git("add", ".")
    assert cli("pre-commit").status == 0


def test_a_merge_answers_only_for_its_own_changes(commit, git, cli):
    git("checkout", "-b", "other")
    commit({"prices.csv": DAMAGED})
    git("checkout", "main")
    commit({"prices.csv": PRICES.replace("id,item,price\n", "id,item,price\n0,knot,1\n")})
    git("merge", "--no-commit", "other")
    assert cli("pre-commit").status == 0
    write({"prices.csv": Path("prices.csv").read_text().replace("4.50", "9")})
    git("add", ".")
    done = cli("pre-commit")
    assert (done.status, "1 collateral change" in done.out) == (1, True)


def test_the_policy_is_read_once(commit, git, cli, monkeypatch):
    write({f"{n}.csv": PRICES for n in range(5)})
    git("add", ".")
    loads, load = [], policy_files._Reader.load
    monkeypatch.setattr(policy_files._Reader, "load", lambda *given: loads.append(1) or load(*given))
    assert cli("pre-commit").status == cli("guard", "--staged", "--policy", ".docfidelity.yaml").status == 0
    assert len(loads) == 2


def test_regroup_spans_the_changed_files_of_a_format(commit, guard):
    head, *rows = PRICES.splitlines(keepends=True)
    regroup = "--require", "{regroup: true}"
    os.remove("prices.csv")
    write({"parts/a.csv": head + "".join(rows[:2]), "parts/b.csv": head + "".join(rows[2:])})
    assert all(ok for _, ok in guard(*regroup).values())
    commit({})
    write({"parts/a.csv": head + rows[0], "parts/b.csv": head + "".join(rows[1:])})
    assert guard(*regroup) == {"parts/a.csv": ("modified", True), "parts/b.csv": ("modified", True)}
    write({"parts/b.csv": head + "".join(rows[1:]).replace("7.25", "7.52")})
    assert guard(*regroup) == {"parts/a.csv": ("modified", True), "parts/b.csv": ("modified", False)}
    assert guard(*regroup, "--allow", "row/price")["parts/b.csv"] == ("modified", True)
    assert guard(*regroup, "--allow", "**", "--protect", "row[id=3]")["parts/b.csv"] == ("modified", False)
    write({"parts/b.csv": head + "".join(rows[2:]) + "\n"})
    assert guard(*regroup)["parts/a.csv"] == ("modified", False)


def test_convert_pairs_a_deleted_file_with_the_added_one_of_its_stem(commit, guard):
    os.remove("prices.csv")
    write({"prices.tsv": PRICES.replace(",", "\t")})
    assert all(ok for _, ok in guard("--require", "{convert: tsv}").values())
    os.remove("prices.tsv")
    for price, passes in ((61, True), (16, False)):
        write({"prices.json": json.dumps(list(csv.DictReader(PRICES.replace("61", str(price)).splitlines())))})
        assert all(ok for _, ok in guard("--require", "{convert: json}").values()) is passes
