import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED

from docfidelity import Allow, Expect, Guard, PolicyError

CUES = "1\n00:00:01,000 --> 00:00:02,000\nGood morning.\n\n2\n00:00:03,000 --> 00:00:04,000\nThank you.\n"
TRANSLATED = CUES.replace("Good morning", "Guten Morgen").replace("Thank you", "Danke")
NOTE = "It takes 3 days.\n"
APPENDED = PRICES + "5,sail,240\n"


@pytest.mark.parametrize(
    ("original", "policy", "good", "bad"),
    [
        (PRICES, {}, PRICES.replace("4.50", "4.5"), REPRICED),
        (PRICES, {"allow": "row[id=2]"}, REPRICED, DAMAGED),
        (PRICES, {"allow": Allow("row[id=2]", kinds={"modified"})}, REPRICED, PRICES.replace("2,oar,61\n", "")),
        (PRICES, {"allow": Allow(lines=(2, 3))}, REPRICED, PRICES.replace("7.25", "7")),
        (PRICES, {"allow": Allow(append=True)}, APPENDED, PRICES.replace("2,oar", "5,sail,240\n2,oar")),
        (CUES, {"allow": "cue/text"}, TRANSLATED, TRANSLATED.replace("04,000", "04,500")),
        (PRICES, {"allow": "**", "protect": "**/price"}, PRICES.replace("oar", "paddle"), REPRICED),
        (PRICES, {"allow": "**", "protect": "**/price"}, PRICES, PRICES.replace("2,oar,61\n", "")),
        (PRICES, {"allow": "**", "protect": "**/price"}, PRICES, APPENDED),
        (PRICES, {"require": Expect(OAR, to="64.0")}, REPRICED, PRICES),
        (PRICES, {"require": Expect(OAR, to=64)}, REPRICED, PRICES.replace("61", "65")),
        (
            NOTE,
            {"name": "a.md", "require": Expect("**/sentence", to="It takes 4 days.")},
            NOTE.replace("3", "4"),
            NOTE.replace("3", "5"),
        ),
        (
            NOTE,
            {"name": "a.md", "require": Expect("**/sentence", to="weeks")},
            NOTE.replace("days", "weeks"),
            NOTE.replace("3", "4"),
        ),
        (PRICES, {"allow": "row[+]"}, APPENDED, REPRICED),
        (PRICES, {"allow": "**"}, DAMAGED, f"Sure:\n```\n{PRICES}```\n"),
        ('{"a": 1}', {"allow": "**"}, '{"b": 2}', '{"a": '),
    ],
)
def test_a_policy_tells_two_edits_apart(original, policy, good, bad):
    guard = Guard(original, **policy)
    assert guard.check(good).ok
    assert not guard.check(bad).ok


def test_the_verdict_sorts_the_changes():
    verdict = Guard(PRICES, allow=OAR, require="row[id=1]/item").check(DAMAGED)
    assert [[one.path for one in part] for part in (verdict.requested, verdict.collateral, verdict.missing)] == [
        [OAR],
        ["row[id=4]"],
        ["row[id=1]/item"],
    ]


def test_an_allowed_change_that_breaks_an_invariant_fails():
    verdict = Guard(CUES, allow="**").check(CUES.replace("00:00:04", "00:00:02"))
    assert (verdict.ok, verdict.collateral, [one.rule for one in verdict.problems]) == (False, (), ["end-after-start"])


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"allow": "row[id=2]/prize"}, "did you mean 'price'"),
        ({"protect": "rows"}, "did you mean 'row'"),
        ({"require": "row[id=9]"}, "no row has id=9"),
        ({"allow": Allow(lines=(40, 41))}, "no line 40"),
    ],
)
def test_a_typo_does_not_pass_in_silence(policy, message):
    with pytest.raises(PolicyError, match=message):
        Guard(PRICES, **policy)


def test_a_guard_is_shared_between_threads():
    guard = Guard(PRICES, allow=OAR)
    with ThreadPoolExecutor(8) as pool:
        assert (
            list(pool.map(guard.check, [REPRICED, DAMAGED] * 50)) == [guard.check(REPRICED), guard.check(DAMAGED)] * 50
        )


def test_feedback_quotes_what_to_restore_and_is_bounded():
    assert "4,fender,18" in Guard(PRICES, allow=OAR).check(DAMAGED).feedback()
    assert Guard(PRICES, allow=OAR).check(REPRICED).feedback() == ""
    big = "id,text\n" + "".join(f"{n},{'word ' * 50}{n}\n" for n in range(2000))
    assert 0 < len(Guard(big, name="a.csv").check("id,text\n0,x\n").feedback()) <= 1800


def test_policy_files_in_yaml_and_json(tmp_path):
    (tmp_path / "p.yaml").write_text(f"version: 1\nfiles:\n  '*.csv':\n    allow:\n      - {OAR}\n")
    (tmp_path / "p.json").write_text(json.dumps({"version": 1, "require": [{"path": OAR, "to": 64.0}]}))
    for policy in tmp_path.iterdir():
        guard = Guard.from_policy(PRICES, policy, name="prices.csv")
        assert (guard.check(REPRICED).ok, guard.check(DAMAGED).ok) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\nalow: [row]\n", r"p.yaml:2: unknown key 'alow'; did you mean 'allow'"),
        ("version: 1\nallow:\n  - row\n  - row/prize\n", r"p.yaml:4: .*did you mean 'price'"),
        ("version: 1\nallow:\n  - {path: row, kinds: [modifed]}\n", r"p.yaml:3: .*did you mean 'modified'"),
        ("version: 1\nprotect:\n  - **/price\n", r"p.yaml:3: .*in quotes"),
        ("allow: [row]\n", "has no version"),
        ("version: 2\n", "is of version 2"),
    ],
)
def test_a_faulty_policy_file_is_told_with_its_place(tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(PolicyError, match=message):
        Guard.from_policy(PRICES, tmp_path / "p.yaml")


def test_an_exception_in_the_wrong_case_is_refused():
    menu = "item,group,price\ntea,Drinks,2\npie,Food,6\n"
    with pytest.raises(PolicyError, match="did you mean 'Drinks'"):
        Guard(menu, name="a.csv", allow="row[group!=drinks]/price")
    assert not Guard(menu, name="a.csv", allow="row[group!=Drinks]/price").check(menu.replace("2", "3")).ok
    assert Guard(menu, name="a.csv", allow="row[group!=Sweets]/price").check(menu.replace("2", "3")).ok
