"""What a `Format` refuses to be built with, and what its hooks can and cannot do to a result."""

import random
from collections import Counter

import pytest

from docfidelity import Guard, compare, parse, validate
from docfidelity.core import (
    Breach,
    Format,
    Node,
    Packed,
    number,
    tell_as_one,
    tell_with_cause,
    tell_with_field,
    tell_within,
)
from docfidelity.core.plugin.hooks import strict_hooks
from docfidelity.testing import check_domain

PARTS = "1 bolt 20 -\n2 nut 35 1\n3 washer 8 2\n"
DEARER = PARTS.replace("35", "36")


def parts(source):
    for line in source.nonblank_lines():
        code, name, price, fits = [*line.text.split(), "", "", ""][:4]
        fields = {"code": code, "name": name, "price": number(price), "fits": None if fits == "-" else fits}
        yield Node("part", fields, key="code", span=line.span)


def paths(edited, **hooks):
    with strict_hooks(strict=False):
        result = compare(PARTS, edited, domain=Format("parts", parts, **hooks))
    assert (result.score == 1) == (not result.changes)
    return [change.path for change in result.changes]


def each(root, **fields):
    return root.replace(children=[part.replace(fields={**part.fields, **fields}) for part in root.children])


def renumber(old, new):
    codes = {b.get("code"): a.get("code") for a in old.children for b in new.children if a.get("name") == b.get("name")}
    fields = ({**b.fields, "code": codes[b.get("code")], "fits": codes.get(b.get("fits"))} for b in new.children)
    return old, new.replace(children=[b.replace(fields=own) for b, own in zip(new.children, fields, strict=True)])


@pytest.mark.parametrize(
    ("rules", "error", "words"),
    [
        ({"part:delted"}, ValueError, "deleted"),
        ({"part:gone"}, ValueError, "names no event"),
        ({"part:Deleted"}, ValueError, "names no event"),
        ({"part.price:deleted"}, ValueError, "both a field and an event"),
        ({"part."}, ValueError, "not of the form"),
        ({"part.pri*"}, ValueError, "not of the form"),
        ({"*"}, ValueError, "neither"),
        ("part.price", TypeError, "not one string"),
        (iter(["part.price"]), TypeError, "a set of rules"),
    ],
)
def test_a_rule_that_could_never_apply_is_refused(rules, error, words):
    with pytest.raises(error, match=words):
        Format("parts", parts, critical=rules)


@pytest.mark.parametrize("rule", ["part.prize", "prat", "*.cost", "row:deleted"])
def test_the_contract_catches_a_name_that_never_occurs(rule):
    domain = Format("parts", parts, critical={"part.price", "comment", rule})
    with pytest.raises(AssertionError, match="never occurs"):
        check_domain(domain, PARTS)


def test_what_an_align_vouches_for_is_not_unpacked_to_check_it():
    def read(source):
        yield Packed("bulk", source.text, 1, lambda: pytest.fail("unpacked"), meta=source.text)

    def pruned(root):
        (bulk,) = root.children
        return root.replace(children=[bulk.restated(children=[Node("size", {"value": len(bulk.meta)})])])

    domain = Format("bulk", read, align=lambda old, new: (pruned(old), pruned(new)))
    assert [change.after for change in compare("a", "abc", domain=domain).changes] == ["3"]


def test_a_sample_may_lack_what_is_declared_absent():
    sample = "".join(f"{n} part{n} {n + 20} -\n" for n in range(1, 13))
    check_domain(Format("parts", parts, minor={"note.text"}), sample, absent={"note"})


def test_notes_are_typed():
    node = Node("part", meta="cheap")
    assert (node.note(str), node.find_note(str), node.find_note(int)) == ("cheap", "cheap", None)
    with pytest.raises(TypeError, match="is a str, not a int"):
        node.note(int)


LOSSY = {
    "the original twice": lambda old, new: (old, old),
    "the edit twice": lambda old, new: (new, new),
    "the original's records": lambda old, new: (old, new.replace(children=old.children)),
    "a copy of the original": lambda old, new: (old, each(old)),
    "nothing": lambda old, new: (old.replace(children=()), new.replace(children=())),
    "without the record": lambda *roots: tuple(root.replace(children=root.children[::2]) for root in roots),
    "without the field": lambda *roots: tuple(each(root, price=None) for root in roots),
    "one value for all": lambda *roots: tuple(each(root, price=0) for root in roots),
    "no trees": lambda old, new: None,
    "a crash": lambda old, new: 1 / 0,
}


@pytest.mark.parametrize("align", LOSSY.values(), ids=LOSSY)
def test_an_align_cannot_lose_a_difference(align):
    assert paths(DEARER, align=align) == ["part[code=2]/price"]
    assert paths(DEARER.replace("bolt", "screw"), align=align) == ["part[code=1]/name", "part[code=2]/price"]
    with pytest.raises(AssertionError, match="the parts domain failed"):
        check_domain(Format("parts", parts, align=align), PARTS)


def test_an_align_cannot_hide_that_two_values_traded_places():
    def cheapest_first(root):
        prices = sorted(part.get("price") for part in root.children)
        pairs = zip(root.children, prices, strict=True)
        return root.replace(children=[part.replace(fields={**part.fields, "price": price}) for part, price in pairs])

    traded = PARTS.replace("bolt 20", "bolt 35").replace("nut 35", "nut 20")
    changed = paths(traded, align=lambda old, new: (cheapest_first(old), cheapest_first(new)))
    assert changed == ["part[code=1]/price", "part[code=2]/price"]


def test_an_align_that_only_adds_a_field_hides_no_trade():
    def notes(source):
        for line in source.nonblank_lines():
            yield Node("note", dict(zip(("pitch", "length"), line.text.split(), strict=True)), span=line.span)

    def numbered(root):
        return root.replace(children=[n.replace(fields={**n.fields, "nth": i}) for i, n in enumerate(root.children)])

    domain = Format("notes", notes, align=lambda old, new: (numbered(old), numbered(new)))
    with strict_hooks(strict=True):
        result = compare("c 1\nd 4\nc 1\n", "c 1\nd 8\nc 4\n", domain=domain)
    assert [change.path for change in result.changes] == [f"note[#{n}]/length" for n in (2, 3)]


def by_code(root, build=Node.replace):
    return build(root, children=sorted(root.children, key=lambda part: part.get("code")))


def unshared(root, other):
    shared = [part.fields for part in other.children]
    return root.replace(children=[part for part in root.children if part.fields not in shared])


REORDERED = "2 nut 35 1\n1 bolt 20 -\n3 washer 8 2\n"
REORDERING = {
    "sorted": lambda old, new: (old, by_code(new)),
    "unordered": lambda *roots: tuple(root.replace(ordered=False) for root in roots),
    "without what both have": lambda old, new: (unshared(old, new), unshared(new, old)),
}


@pytest.mark.parametrize("align", REORDERING.values(), ids=REORDERING)
def test_an_align_cannot_hide_a_move(align):
    assert paths(REORDERED, align=align) == paths(REORDERED) != []
    dearer = REORDERED.replace("8", "9")
    assert paths(dearer, align=align) == paths(dearer)
    assert len(paths(dearer)) == 2


def test_an_align_may_sort_what_has_no_order_or_what_it_vouches_for():
    assert paths(REORDERED, align=lambda old, new: (old, by_code(new, Node.restated))) == []
    unordered = Format("parts", parts, ordered=False, align=REORDERING["sorted"])
    assert len(compare(PARTS, REORDERED.replace("8", "9"), domain=unordered).changes) == 1


def test_nor_can_one_for_pairs():
    assert paths(DEARER, align_pairs={"part": lambda old, new: (old, old.replace())}) == ["part[code=2]/price"]


def test_an_align_may_renumber_ids_but_not_drop_a_record():
    renumbered = "7 bolt 20 -\n1 nut 35 7\n9 washer 8 1\n"
    assert paths(renumbered, align=renumber) == []
    assert paths(renumbered.replace("35", "36"), align=renumber) == ["part[code=2]/price"]
    assert paths(PARTS + "4", align=lambda old, new: (old, new.replace(children=new.children[:3]))) == ["part[+1]"]


def test_a_reference_is_no_id_unless_records_were_renumbered():
    def as_before(old, new):
        return old, new.replace(children=[part.replace() for part in old.children])

    assert paths(PARTS.replace("8 2", "8 3"), align=as_before) == ["part[code=3]/fits"]


def test_an_align_may_vouch_for_another_spelling():
    def lower(old, new):
        return old, new.restated(fields={**new.fields, "name": new.get("name").lower()})

    assert paths(DEARER.upper(), align_pairs={"part": lower}) == ["part[code=2]/price"]


def half_done(differences):
    differences[0].absorb(differences[1:2])
    raise KeyError


def in_a_circle(differences):
    differences[0].absorb(differences[1:])
    differences[1].absorb(differences[:1])


def disowned(differences):
    differences[0].absorb(differences).parts = ()


@pytest.mark.parametrize(
    ("review", "count"), [(lambda _: [], 3), (list.clear, 3), (half_done, 2), (in_a_circle, 1), (disowned, 3)]
)
def test_a_review_cannot_lose_a_difference(review, count):
    assert len(paths("1 bolt 21 -\n2 nut 36 1\n3 washer 9 2\n", review=review)) == count


@pytest.mark.parametrize("grade", [lambda _: 1 / 0, lambda _: "dire"])
def test_when_grading_fails_the_tables_grade(grade):
    domain = Format("parts", parts, grade=grade, critical={"part.price"})
    with strict_hooks(strict=False):
        assert [change.severity for change in compare(PARTS, DEARER, domain=domain).changes] == ["critical"]
        assert not Guard(PARTS, domain=domain, allow="part[code=1]").check(DEARER).ok


def test_when_explaining_fails_the_change_is_reported(monkeypatch):
    monkeypatch.setattr("docfidelity.core.engine.explain", lambda *_: 1 / 0)
    assert paths(DEARER) == ["part[code=2]/price"]


def test_review_steps_run_in_turn_on_what_still_stands():
    seen = []

    def by_field(differences):
        tell_as_one(differences, lambda one: one.field, lambda group: f"{len(group)} prices")

    domain = Format("parts", parts, review=(by_field, lambda differences: seen.append(len(differences))))
    changes = compare(PARTS, "1 screw 21 -\n2 nut 36 1\n3 washer 8 2\n", domain=domain).changes
    assert seen == [2]
    assert [(change.path, change.message) for change in changes][1] == ("part/price", "2 prices")


def test_a_consequence_costs_nothing_and_a_part_does():
    def score(review):
        return compare(PARTS, DEARER.replace("washer", "ring"), domain=Format("parts", parts, review=review)).score

    assert score(lambda all_: tell_with_cause(all_, lambda _: all_[0])) == pytest.approx(5 / 6)
    assert score(lambda all_: tell_as_one(all_, lambda _: "one")) == score(None) == pytest.approx(4 / 6)
    assert score(lambda all_: tell_within(all_[1:], all_[:1])) == score(None)


@pytest.mark.parametrize(("critical", "left"), [(set(), []), ({"sum.value"}, ["sum"])])
def test_ignoring_a_value_ignores_what_is_derived_from_it_unless_that_is_graver(critical, left):
    def with_sum(source):
        nodes = list(parts(source))
        return [*nodes, Node("sum", {"value": sum(part.get("price") for part in nodes)}, derived={"value": "document"})]

    result = compare(PARTS, DEARER, domain=Format("parts", with_sum, critical=critical), ignore="part/price")
    assert [change.path for change in result.changes] == left


def test_a_thousand_lost_rows_without_a_key_are_a_thousand_changes():
    rng = random.Random(0)
    rows = [f"{rng.choice('ab')},{rng.randrange(5)},{rng.randrange(9)}\n" for _ in range(20_000)]
    edited = [*rows[:3000], *rows[4000:-1], rows[-1].replace("\n", "7\n")]
    changes = compare("x,y,z\n" + "".join(rows), "x,y,z\n" + "".join(edited), name="a.csv").changes
    assert Counter(change.kind for change in changes) == {"deleted": 1000, "modified": 1}


def strictly(source, original):
    if "\t" in source.text and original.note(bool):
        raise source.error("a tab, where the original has none", source.text.index("\t"))
    return parts(source)


def noting_tabs(source):
    return Node("document", children=list(parts(source)), weight=0, meta="\t" not in source.text)


@pytest.mark.parametrize(
    "given",
    [
        lambda text, _: text,
        lambda text, domain: parse(text, domain=domain),
        lambda text, _: {"a.parts": text, "b.parts": PARTS},
    ],
    ids=["text", "parsed", "folder"],
)
def test_an_edit_is_read_like_its_original(given):
    domain = Format("parts", noting_tabs, like=strictly)
    tabbed = PARTS.replace("nut ", "nut\t")
    (change,) = compare(given(PARTS, domain), given(tabbed, domain), domain=domain).changes
    assert (change.kind, change.edited.line) == ("invalid", 2)
    assert compare(given(tabbed, domain), given(PARTS, domain), domain=domain).score == 1


def test_a_folder_is_validated_whole_and_aligned_by_file():
    def once(folder):
        yield from (Breach("once", "twice", part) for part in list(folder.walk("part"))[3:4])

    domain = Format("parts", parts, validate_folder=once, align=renumber)
    folder = {"a.parts": PARTS, "b.parts": PARTS}
    assert [problem.span.file for problem in validate(folder, domain=domain)] == ["b.parts"]
    assert compare(folder, {**folder, "b.parts": PARTS.replace("3 washer", "9 washer")}, domain=domain).score == 1


def test_a_field_that_only_follows_another_is_told_with_it():
    edited = PARTS.replace("nut 35", "cap 36").replace("washer 8", "washer 9")
    follows = paths(edited, review=lambda differences: tell_with_field(differences, "price", cause="name"))
    assert follows == ["part[code=2]/name", "part[code=3]/price"]
