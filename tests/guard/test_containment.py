"""Several requested edits and several faults at once, in every domain."""

import random
import re
from collections import Counter
from itertools import islice

import pytest
from kit import FIXTURES, Kit

from docfidelity import Allow, Guard, compare, parse
from docfidelity.testing import faults

DOMAINS = sorted(path.name for path in FIXTURES.iterdir() if path.is_dir() and path.name != "conversions")
ROUNDS = 3


def text_files(domain):
    for path in Kit(domain).documents.values():
        document = parse(path, domain=domain)
        for source in document.sources.values():
            if not source.binary and source.text.count("\n") >= 12 and "\r" not in source.decoded.text:
                yield document, source


def variants(source, rng):
    """Yield a line's index and what may take its place: the line with a wrong letter, nothing, or itself twice."""
    lines = source.text.splitlines(keepends=True)
    for at, text in islice(faults.typos(source, re.compile("(?!)"), rng), 60):
        index = source.text.count("\n", 0, at)
        typo = text.splitlines(keepends=True)[index]
        yield index, rng.choice([typo, typo, typo, "", lines[index] + typo])


def differing_lines(document, files):
    """Count the lines, with their ends, that some files have and the original lacks, and the reverse."""
    lines = Counter()
    for name, source in document.sources.items():
        old, new = (Counter(data.splitlines(keepends=True)) for data in (source.data, files[name]))
        lines += (old - new) + (new - old)
    return lines


def trial(document, source, rng):
    """Check the repair of one random edit, and return whether it called itself ok."""
    lines = source.text.splitlines(keepends=True)

    def files(changed):
        text = "".join(changed.get(index, line) for index, line in enumerate(lines))
        return document.contents() | {source.name: source.encode(text)}

    def gist(changes):
        return {(change.kind, change.path.partition("[+")[0], change.after) for change in changes}

    def allowing(changes):
        return Guard(document, allow=[Allow(change.path, kinds=change.kind) for change in changes])

    asked, changes = {}, ()
    for index, line in islice(variants(source, rng), 8):
        result = compare(document, files(asked | {index: line}))
        is_sound = not result.problems and not any(one.kind == "invalid" or one.cause for one in result.changes)
        is_one_more = index not in asked and len(asked) < 3 and len(result.changes) == len(changes) + 1
        # A change that stands for parts of other kinds is more than its own kind allows.
        if is_one_more and is_sound and allowing(result.changes).check(files(asked | {index: line})).ok:
            asked, changes = asked | {index: line}, result.changes
    guard = allowing(changes)
    damage = {}
    for index, line in islice(variants(source, rng), 4):
        spoilt = rng.choice([line, line, lines[index].replace("\n", " \n")])
        # Damage that the policy admits, alone or as a part of a requested change, is not the guard's to undo.
        admitted = guard.check(files({index: spoilt})).requested or (
            guard.check(both := files(asked | {index: spoilt})).ok
            and compare(files(asked), both, domain=document.handler).changes
        )
        if index not in asked and not admitted:
            damage[index] = spoilt
    reply = files(asked | damage)
    reply[source.name] = reply[source.name].replace(b"\n", b"\r\n") if b"\0" not in reply[source.name] else b""
    verdict = guard.check(reply)
    repair = verdict.repair()
    if not asked or not repair.ok or not gist(verdict.requested) <= gist(changes):
        return False
    assert not compare(files(asked), repair.files, domain=document.handler).changes
    assert differing_lines(document, repair.files) <= differing_lines(document, files(asked))
    return True


@pytest.mark.parametrize("domain", DOMAINS)
def test_an_ok_repair_holds_every_requested_edit_and_nothing_else(domain):
    rng, files = random.Random(domain), list(text_files(domain))
    if not files:
        pytest.skip("the domain has no text files")
    # A list, so that every round runs.
    repaired = [trial(*rng.choice(files), rng) for _ in range(ROUNDS)]
    assert any(repaired)
