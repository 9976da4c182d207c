import asyncio
import random
import re

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED, WRITERS, as_csv, rows

from docfidelity import Allow, EditResult, Expect, Guard, compare, score


def spoil(text, rng):
    """Do to a text one of the things that models do."""
    lines = text.splitlines(keepends=True)
    at = rng.randrange(1, len(lines))
    digit = rng.choice(list(re.finditer(r"\d", text))).start()
    return rng.choice(
        [
            text[:digit] + str(int(text[digit]) % 9 + 1) + text[digit + 1 :],
            "".join(lines[:at] + lines[at + 1 :]),
            "".join(lines[: at + 1] + lines[at:]),
            "".join([*lines[:at], "... rest unchanged ...\n", *lines[at + 3 :]]),
            text[: -rng.randint(5, 40)],
            f"Here you are:\n\n```\n{text}```\n",
        ]
    )


@pytest.mark.parametrize(
    "edited",
    [
        DAMAGED,
        REPRICED.replace("oar", "ore"),
        REPRICED + "5,sail,240\n",
        f"Certainly!\n```csv\n{REPRICED}```\nAnything else?",
        REPRICED.replace("3,cleat,7.25\n4,fender,18", "... (remaining rows unchanged)"),
        REPRICED[:-17],
    ],
)
def test_repair_keeps_the_requested_change_and_nothing_else(edited):
    repair = Guard(PRICES, allow=OAR).check(edited).repair()
    assert (repair.ok, repair.text, repair.unrepaired) == (True, REPRICED, ())
    assert repair.reverted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_repair_keeps_the_encoding_and_line_ends(encoding):
    def saved(text):
        return text.replace("rope", "câble").replace("\n", "\r\n").encode(encoding)

    verdict = Guard({"a.csv": saved(PRICES)}, allow=OAR).check(DAMAGED.replace("rope", "câble"))
    assert verdict.repair().files == {"a.csv": saved(REPRICED)}


def test_repair_in_a_folder_brings_back_a_file_and_drops_a_stray_one():
    other = "code,name\nx,first\ny,second\n"
    guard = Guard({"a.csv": PRICES, "b.csv": other}, allow=f"file[name=a.csv]/{OAR}")
    repair = guard.check({"a.csv": DAMAGED, "notes.md": "# Done\n"}).repair()
    assert repair.files == {"a.csv": REPRICED.encode(), "b.csv": other.encode()}


def test_repair_keeps_the_redrawing_that_a_requested_change_needs():
    guard = Guard(".\n├── a\n│   ├── x\n│   └── y\n├── b\n└── c.txt\n", domain="filesystem", allow='entry[path="a/y"]')
    wanted = ".\n├── a\n│   └── x\n├── b\n└── c.txt\n"
    assert guard.check(wanted.replace("c.txt", "c.txq")).repair().text == wanted


def test_repair_says_what_it_cannot_do():
    repair = Guard(PRICES, require=Expect(OAR, to=70)).check(DAMAGED).repair()
    assert (repair.ok, repair.unrepaired) == (False, (Expect(OAR, to=70),))


@pytest.mark.parametrize("name", WRITERS)
def test_a_repair_that_calls_itself_ok_passes_the_guard(name):
    write, rng, repaired = WRITERS[name], random.Random(name), 0
    for _ in range(40):
        records = rows(10, rng)
        original = write(records)
        rng.choice(records)["price"] += 1000
        edited = write(records)
        guard = Guard(
            original, name=name, allow=[Allow(one.path) for one in compare(original, edited, name=name).changes]
        )
        for _ in range(rng.randint(1, 3)):
            edited = spoil(edited, rng)
        repair = guard.check(edited).repair()
        assert guard.check(repair.files).ok or not repair.ok
        assert bool(repair.unrepaired) != repair.ok
        repaired += repair.ok
    assert repaired >= 36


def test_twenty_edits_decay_unguarded_and_stay_whole_guarded():
    records = rows(40, random.Random(0))
    unguarded = guarded = as_csv(records)

    def edit(text, number, rng):
        return spoil(re.sub(rf"(?m)^({number},.*,)\d+$", rf"\g<1>{5000 + number}", text), rng)

    careless, watched = random.Random(1), random.Random(1)
    for number in range(1, 21):
        records[number - 1]["price"] = 5000 + number
        unguarded = edit(unguarded, number, careless)
        guard = Guard(guarded, name="a.csv", require=Expect(f"row[id={number}]/price", to=5000 + number))
        outcome = guard.run(lambda request, number=number: edit(request.text, number, watched), "Set the price.")
        assert outcome.ok
        guarded = outcome.text
    assert guarded == as_csv(records)
    assert score(as_csv(records), unguarded, name="a.csv") < 0.8


def test_run_retries_with_feedback():
    requests = []

    def editor(request):
        requests.append(request)
        return EditResult({"a.csv": REPRICED if request.feedback else DAMAGED})

    outcome = Guard(PRICES, name="a.csv", allow=OAR).run(editor, "An oar costs 64.")
    assert (outcome.ok, outcome.attempts, outcome.text, outcome.repair) == (True, 2, REPRICED, None)
    assert [(one.attempt, one.text) for one in requests] == [(1, PRICES), (2, PRICES)]
    assert "fender" in requests[1].feedback


def test_after_the_last_retry_run_repairs_or_gives_back_the_original():
    async def editor(request):
        return DAMAGED

    guard = Guard(PRICES, allow=OAR)
    repaired, failed = asyncio.run(guard.arun(editor, "", retries=1)), guard.run(lambda _: DAMAGED, "", then="fail")
    assert (repaired.ok, repaired.attempts, repaired.text) == (True, 2, REPRICED)
    assert (failed.ok, failed.attempts, failed.text) == (False, 3, PRICES)


NARROW = "| Item | Price |\n|---|---|\n| rope | 4 |\n| oar | 61 |\n"
WIDE = "| Item | Stock | Price |\n|---|---|---|\n| rope | 12 | 4 |\n| oar | 3 | 61 |\n"
PINS = "steps:\n  - uses: up@aa # v4.6.2\n  - uses: down@bb # v5.0.0\n"
REPINNED = "steps:\n  - uses: up@cc # v5.0.0\n  - uses: down@dd # v6.0.0\n"
LOGIN = "export const options = [\n  login({\n    id: env.ID,\n    secret: env.SECRET,\n    retry: 2,\n  }),\n];\n"


@pytest.mark.parametrize(
    ("name", "original", "edited"),
    [
        ("a.md", NARROW, WIDE),
        ("a.md", WIDE, NARROW),
        ("a.yaml", PINS, REPINNED),
        ("a.ts", LOGIN, LOGIN.replace("    retry: 2,\n", "")),
    ],
)
def test_a_clean_edit_comes_back_as_it_was_made(name, original, edited):
    repair = Guard(original, name=name, allow="**").check(edited).repair()
    assert (repair.ok, repair.text) == (True, edited)


def test_comments_stay_with_their_lines_beside_damage():
    guard = Guard("name: ci\n" + PINS, name="a.yaml", allow=["steps", "**/comment"])
    repair = guard.check("name: cd\n" + REPINNED).repair()
    assert (repair.ok, repair.text) == (True, "name: ci\n" + REPINNED)


def test_leave_for_one_record_is_none_for_a_default_that_others_take():
    zone = "$ORIGIN a.example.\n$TTL 1d\n@ IN SOA ns hm 1 2 3 4 5\n@ IN NS ns\nns IN A 192.0.2.1\n"
    edited = zone.replace("1d", "1h")
    assert not Guard(zone, name="a.zone", allow="record[type=SOA]/ttl").check(edited).ok
    assert Guard(zone, name="a.zone", allow="record/ttl").check(edited).repair().text == edited


def test_a_value_has_no_claim_to_the_spacing_of_its_first_line():
    original = 'class A {\n    String note = """\n        Room 4\n        is yours\n        """;\n}\n'
    wanted = original.replace('        """;', '    """;')
    reply = wanted.replace("    String", "     String")
    assert Guard(original, name="A.java", allow="**").check(reply).repair().text == wanted
