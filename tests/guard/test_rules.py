"""The rules that say what an edit is. docs/cookbook.md has more, one for each sort of request."""

import io
import json
import pickle

import openpyxl
import pytest

from docfidelity import Allow, Convert, Expect, Guard, PolicyError, Regroup, Replace, Sorted, Unique

HEAD = "id,item,qty,price\n"
ROPE, OAR, CLEAT = "1,rope,2,4.50\n", "2,oar,1,61.00\n", "3,cleat,0,7.25\n"
STOCK = HEAD + ROPE + OAR + CLEAT
DOUBLED = STOCK.replace("4.50", "9.00").replace("61.00", "122.00").replace("7.25", "14.50")
DOUBLE = Expect("row/price", formula="old * 2")
DROP_CLEAT = Expect("row[qty=0]", kinds="deleted", each=True)
CUES = "1\n00:00:01,000 --> 00:00:02,000\nAhoy, <i>Ann</i>.\n\n2\n00:00:03,000 --> 00:00:04,000\nWait 5 minutes.\n"
GERMAN = CUES.replace("Ahoy", "Ahoi").replace("Wait 5 minutes", "Warte 5 Minuten")
NOTE = "The fee is £30. It is not refunded.\n\nCall within 14 days.\n"


def tells_apart(original, good, bad, **policy):
    guard = Guard(original, **policy)
    verdict = guard.check(good)
    assert verdict.ok, verdict.feedback()
    assert verdict.repair().ok
    for edit in bad if isinstance(bad, list) else [bad]:
        verdict = guard.check(edit)
        assert not verdict.ok and verdict.feedback(), edit
    return guard


@pytest.mark.parametrize(
    ("name", "original", "path", "formula", "before", "right", "wrong"),
    [
        ("a.csv", 'a;b\nx;"1.200,50 €"\ny;\n', "row/b", "old * 2", "1.200,50", "2.401,00", "2.400,00"),
        ("a.csv", "a,b\nx,007\ny,on request\n", "row/b", "old + 1", "007", "008", "009"),
        ("a.csv", "a,b\nx,9:30 pm\n", "row/b", "old + hours(3)", "9:30 pm", "12:30 am", "12:30 pm"),
        ("a.csv", "a,b\nx,3:45\n", "row/b", "old + seconds(20)", "3:45", "4:05", "3:65"),
        ("a.csv", "a,b\nx,-2.5\n", "row/b", "round(old, 0)", "-2.5", "-3.0", "-2.0"),
        ("a.csv", "a,unit price\n3,4\n", "row/a", "-old + `unit price` * (1 + 1)", "3,", "5,", "-11,"),
        (
            "a.csv",
            "a,b\nx,31/01/2031 23:30\n",
            "row/b",
            "old + hours(1)",
            "31/01/2031 23",
            "01/02/2031 00",
            "31/01/2031 00",
        ),
        ("a.json", '{"n": 14}', "n", "old / 4", "14", "3.5", '"3.5"'),
        ("a.json", '{"n": "ab"}', "n", 'upper(old) + "-1"', "ab", "AB-1", "ab-1"),
        ("a.yaml", "limit: 512Mi\n", "limit", "old * 2", "512Mi", "1024Mi", "1024M"),
        ("a.yaml", "wait: 30m\n", "wait", "old + seconds(300)", "30m", "35m", "330m"),
        ("a.yaml", "wait: PT45M\n", "wait", "old * 2", "PT45M", "PT1H30M", "PT1H"),
        ("a.srt", CUES, "cue[#2]/end", "round(old * 25 / 24, 3)", "04,000", "04,167", "04,166"),
        ("a.cir", "t\nR1 a 0 4.7k\nR2 a 0 1k\n.end\n", "element[name=r1]/value", "old * 2", "4.7k", "9.4k", "9.4"),
        (
            "a.ledger",
            "2031/01/31 Rent\n    A    $5\n    B\n",
            "transaction/date",
            "old + days(1)",
            "01/31",
            "02/01",
            "02/02",
        ),
        (
            "a.ledger",
            "2031/01/31 Rent\n    A    $5\n    B\n",
            "transaction/date",
            'date(old, "%Y/%m/%d", "%Y-%m-%d")',
            "2031/01/31",
            "2031-01-31",
            "2031/01/31",
        ),
        ("a.ledger", "2031/01/31 Rent\n    A    -$5\n    B\n", "**/amount", "old * 3", "-$5", "-$15", "$15"),
    ],
)
def test_a_formula_holds_in_each_notation(name, original, path, formula, before, right, wrong):
    good, bad = (original.replace(before, text) for text in (right, wrong))
    guard = tells_apart(original, good, [bad, original], name=name, require=Expect(path, formula=formula))
    if bad != original:
        assert guard.check(bad).repair().text == good


def test_a_formula_on_keys_is_not_misled_by_them():
    renumbered = HEAD + "2,rope,2,4.50\n3,oar,1,61.00\n4,cleat,0,7.25\n"
    rule = Expect("row/id", formula="old + 1")
    tells_apart(STOCK, renumbered, renumbered.replace("61.00", "16.00"), name="a.csv", require=rule)


def test_feedback_states_the_value_and_repair_writes_it():
    verdict = Guard(STOCK, name="a.csv", require=DOUBLE).check(DOUBLED.replace("122", "121").replace("14.50", "7.25"))
    assert "row[id=2]/price must be 122.00; row[id=3]/price must be 14.50" in verdict.feedback()
    assert "Restore" not in verdict.feedback()
    assert verdict.missing == (DOUBLE,)
    assert [change.path for change in verdict.requested] == ["row[id=1]/price"]
    assert verdict.repair().text == DOUBLED
    assert pickle.loads(pickle.dumps(verdict)).feedback() == verdict.feedback()


@pytest.mark.parametrize("reply", [STOCK, "Sorry, I cannot do that."])
def test_repair_does_not_stand_in_for_the_editor(reply):
    outcome = Guard(STOCK, name="a.csv", require=DOUBLE).run(lambda _: reply, "", retries=0)
    assert (outcome.ok, outcome.text) == (False, STOCK)


def test_a_value_rule_judges_each_part_of_a_folded_change():
    rule = Expect("cue[#1]/start", formula="old + seconds(0.5)")
    later = CUES.replace("01,000", "01,500")
    tells_apart(CUES, later, later.replace("02,000", "02,500"), name="a.srt", require=rule)


def test_a_column_is_dropped_only_by_a_rule_that_says_so():
    dropped = "id,item,qty\n1,rope,2\n2,oar,1\n3,cleat,0\n"
    tells_apart(STOCK, dropped, STOCK, name="a.csv", require=Expect("row/price", kinds="deleted", each=True))
    assert not Guard(STOCK, name="a.csv", allow="row/price").check(dropped).ok


def test_a_new_member_is_computed_for_each_record():
    rule = Expect("item/sum[+]", formula="a + b")
    good = '[{"a": 1, "b": 2, "sum": 3}, {"a": 4, "b": 4, "sum": 8}]'
    bad = [good.replace("8", "9"), good.replace("8", '"8"'), good.replace(', "sum": 8', "")]
    tells_apart('[{"a": 1, "b": 2}, {"a": 4, "b": 4}]', good, bad, name="a.json", require=rule)


@pytest.mark.parametrize(
    ("name", "original", "to", "good", "bad"),
    [
        ("a.json", '{"a": true}', False, '{"a": false}', '{"a": "false"}'),
        ("a.json", '{"a": 2}', 1, '{"a": 1.0}', '{"a": true}'),
        ("a.yaml", 'a: "3.9"\n', "3.10", 'a: "3.10"\n', "a: 3.10\n"),
        ("a.yaml", "a: 3.9\n", "3.10", 'a: "3.10"\n', "a: 3.1\n"),
        ("a.yaml", "a: 80\n", "81", "a: 81\n", "a: 82\n"),
        ("a.toml", 'a = "80"\n', 81, "a = 81\n", 'a = "81"\n'),
    ],
)
def test_to_respects_types(name, original, to, good, bad):
    tells_apart(original, good, bad, name=name, require=Expect("a", to=to))


def test_to_on_a_field_of_a_new_record():
    rule = Expect("row[+]/item", to="sail")
    tells_apart(STOCK, STOCK + "4,sail,1,9\n", [STOCK + "4,mast,1,9\n", STOCK], name="a.csv", require=rule)


def test_each_misses_none_and_loses_none():
    bad = [GERMAN.replace("Ahoi", "Ahoy"), GERMAN.replace("Warte 5 Minuten.\n", ""), GERMAN.replace("i>", "b>")]
    tells_apart(CUES, GERMAN, bad, name="a.srt", require=Expect("cue/text", each=True, keep="markup"))
    tells_apart(STOCK, HEAD + ROPE + OAR, [STOCK, HEAD + ROPE], name="a.csv", require=DROP_CLEAT)


@pytest.mark.parametrize(
    ("keep", "good", "bad"),
    [
        ("numbers", "Pay £30, which is not refunded.\n\nCall within 14 days.\n", NOTE.replace("£", "$")),
        ("numbers", NOTE.replace(".\n\n", ". "), NOTE.replace("30", "xx").replace("14", "30").replace("xx", "14")),
        ("numbers", "It is not refunded.\n\nThe fee comes to £30.\n\nCall within 14 days.\n", NOTE[16:]),
        ("negations", NOTE.replace("is not", "isn't"), NOTE.replace("is not", "is")),
        ("links", NOTE.replace("Call", "Ring"), NOTE.replace("Call", "[Call](tel.html)")),
        ("code", NOTE.replace("Call", "Ring"), NOTE.replace("Call", "Run `call`")),
    ],
)
def test_keep(keep, good, bad):
    tells_apart(NOTE, good, bad, name="a.md", allow=Allow("**", keep=keep))


def test_keep_says_what_was_lost():
    verdict = Guard(NOTE, name="a.md", allow=Allow("**", keep="numbers")).check(NOTE.replace("14", "41"))
    assert "must keep 14 and must not gain 41" in verdict.feedback()


def test_when_is_asked_of_each_change():
    rule = Allow("row/price", when=lambda change: float(change.after) > float(change.before))
    tells_apart(STOCK, DOUBLED, DOUBLED.replace("122.00", "60"), name="a.csv", allow=rule)


def test_replace_goes_by_whole_words_in_one_pass():
    original = "def f(right, left_over):\n    left = right + left_over  # left\n"
    good = "def f(left, left_over):\n    right = left + left_over  # right\n"
    bad = [good.replace("+", "-"), good.replace("left_over", "right_over"), good.replace("# right", "# left")]
    guard = tells_apart(original, good, bad, name="a.py", require=[Replace("left", "right"), Replace("right", "left")])
    assert [guard.check(edit).repair().text for edit in bad] == [good] * 3
    assert "must read `right = left + left_over  # right`" in guard.check(bad[2]).feedback()


def test_replace_follows_a_phrase_over_lines_and_keeps_the_bytes():
    original = "Pay within\r\n30 days, café.\r\n\r\nLeave within 30\r\n\r\ndays.\r\n".encode("cp1252")
    good = original.replace(b"30 days", b"45 days")
    guard = tells_apart(original, good, original, name="a.md", require=Replace("within 30 days", "within 45 days"))
    assert guard.check(good.replace(b"Leave", b"Go")).repair().files == {"a.md": good}


def test_replace_is_demanded_also_where_more_is_allowed_or_the_meaning_stays():
    rules = {"allow": "**", "require": Replace("fee", "charge")}
    reworded = NOTE.replace("The fee is", "Our charge comes to")
    tells_apart(NOTE, reworded, [reworded.replace("charge", word) for word in ("fee", "cost")], name="a.md", **rules)
    table = "create table a (b int);\ncreate table c (d int);\n"
    upper = table.replace("create", "CREATE")
    guard = tells_apart(
        table, upper, table.replace("create", "CREATE", 1), name="a.sql", require=Replace("create", "CREATE")
    )
    assert guard.check(upper).repair().text == upper


def test_replace_keeps_to_its_path():
    original = "id,item,note\n1,oar,oar\n"
    good, bad = "id,item,note\n1,paddle,oar\n", original.replace("oar", "paddle")
    tells_apart(original, good, bad, name="a.csv", require=Replace("oar", "paddle", path="row/item"))
    tells_apart(original, good, bad, name="a.csv", require=Replace("oar", "paddle"), protect="row/note")


def test_rules_combine_and_read_the_original():
    rules = [Replace("oar", "paddle"), Expect("row[item=oar]/qty", to=5), DOUBLE, DROP_CLEAT, Sorted("row", "item")]
    good = HEAD + "2,paddle,5,122.00\n1,rope,2,9.00\n"
    bad = [good.replace("paddle", "oar"), good.replace("5,", "1,"), good.replace("9.00", "4.50"), good + CLEAT]
    tells_apart(STOCK, good, bad, name="a.csv", require=rules)


def test_a_wildcard_does_not_excuse_a_lost_record():
    tells_apart(STOCK, DOUBLED, DOUBLED.replace("1,rope,2,9.00\n", ""), name="a.csv", allow="**", require=DOUBLE)


def test_sorted_by_several_fields_with_equal_rows():
    rows = ["b,10\n", "a,10\n", "b,9\n", "a,10\n", "b,10\n", "B,2\n"]
    good, bad = ("x,y\n" + "".join(rows[n] for n in order) for order in ((1, 3, 5, 2, 0, 4), (1, 3, 5, 0, 4, 2)))
    tells_apart("x,y\n" + "".join(rows), good, bad, name="a.csv", require=Sorted("row", by=["x", "y"]))


def test_unique_keeps_the_first():
    original = "x,y\na,1\nb,2\na,1\na,3\n"
    bad = ["x,y\nb,2\na,1\na,3\n", "x,y\na,1\nb,2\n", original]
    tells_apart(original, "x,y\na,1\nb,2\na,3\n", bad, name="a.csv", require=Unique("row"))
    tells_apart(original, "x,y\na,1\nb,2\n", "x,y\nb,2\na,3\n", name="a.csv", require=Unique("row", by="x"))


def test_regroup_takes_wrappers_for_bookkeeping_but_not_for_nothing():
    original = {"a.json": '{"v": 1, "in": [{"n": 1, "at": [1, 2]}, {"n": 2}], "out": [{"n": 3}, {"n": 4}]}'}
    one, two = (
        '{"v": 1, "in": [{"n": 1, "at": [1, 2]}], "out": [{"n": 3}]}',
        '{"v": 1, "in": [{"n": 2}], "out": [{"n": 4}]}',
    )
    bad = [
        {"1.json": one},
        {"1.json": one, "2.json": two, "3.json": two},
        {"1.json": one.replace("1, 2", "2, 1"), "2.json": two},
        {"1.json": one, "2.json": '{"v": 1, "in": [{"n": 4}], "out": [{"n": 2}]}'},
        {"1.json": one, "2.txt": two},
        original,
    ]
    tells_apart(original, {"1.json": one, "2.json": two}, bad, require=Regroup())


@pytest.mark.parametrize(
    ("name", "original", "to", "good", "bad"),
    [
        (
            "a.csv",
            "v,n\n3.10,1.50\n1.2.3,\n",
            "json",
            '[{"v": "3.10", "n": 1.5}, {"v": "1.2.3", "n": null}]',
            ('"3.10"', "3.10"),
        ),
        ("a.csv", 'a,b\n"x, y",1\nz,2\n', "tsv", "a\tb\nx, y\t1\nz\t2\n", ("x, y\t1\nz\t2", "z\t2\nx, y\t1")),
        ("a.json", '[{"a": "x|y", "b": true}]', "md", "| a | b |\n|-|-|\n| x\\|y | true |\n", ("true", "false")),
        ("a.md", "| a | b |\n|-|-|\n| 01 | 2.50 |\n| 12 | 3 |\n", "csv", "a,b\n01,2.5\n12,3\n", ("01", "1")),
        ("a.yaml", "# why\na: '1'\nb: [x]\n", "json", '{"a": "1", "b": ["x"]}', ('"1"', "1")),
        ("a.toml", "a = 2031-01-02\n", "json", '{"a": "2031-01-02"}', ("02", "03")),
        ("a.srt", CUES, "vtt", "WEBVTT\n\n" + CUES.replace(",0", ".0"), (".0", ",0")),
    ],
)
def test_convert(name, original, to, good, bad):
    wrong = [{f"a.{to}": good.replace(*bad)}, {f"a.{to}": original}, {name: original}, {}]
    guard = tells_apart(original, {f"a.{to}": good}, wrong, name=name, require=Convert(to))
    assert guard.run(lambda _: good, "").files == {f"a.{to}": good.encode()}


def test_convert_combines_with_a_filter_and_a_formula():
    good = '[{"id": 1, "item": "rope", "qty": 2, "price": 9}, {"id": 2, "item": "oar", "qty": 1, "price": 122}]'
    tells_apart(STOCK, good, good.replace("122", "61"), name="a.csv", require=[Convert("json"), DROP_CLEAT, DOUBLE])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda: Expect("row/price", formula="old *"), "malformed at column"),
        (lambda: Expect("row/price", formula='__import__("os")'), "unknown function"),
        (lambda: Expect("row/price", formula="round()"), r"must call round\(x, places\)"),
        (lambda: Expect("row/price", formula="(" * 99 + "1" + ")" * 99), "too deeply nested"),
        (lambda: Expect("row/price", formula="qyt * 2"), "did you mean 'qty'"),
        (lambda: Expect("row/item", formula="old * 2"), r"at row\[id=1\]/item: a value is no number"),
        (lambda: Expect("row/price", formula="old / 7"), r"at row\[id=1\]/price.*needs round"),
        (lambda: Expect("row", formula="1"), "picks records"),
        (lambda: Expect("row/price", to=1, formula="1"), "not both"),
        (lambda: Expect("row/price", keep="number"), "did you mean 'numbers'"),
        (lambda: Replace("Oar", "paddle"), "occurs nowhere.*case counts"),
        (lambda: Sorted("row", by="prize"), "did you mean 'price'"),
        (lambda: Unique("row/item"), "picks no records"),
        (lambda: Convert("srt"), "cannot be checked as a .srt file"),
    ],
)
def test_a_faulty_rule_is_refused(rule, message):
    with pytest.raises(PolicyError, match=message):
        Guard(STOCK, name="a.csv", require=rule())


def test_one_rule_for_each_record_tries_each_on_few_differences(monkeypatch):
    from docfidelity.core.paths.selector import Step

    calls, takes = [], Step.takes_node
    monkeypatch.setattr(Step, "takes_node", lambda step, place: calls.append(1) or takes(step, place))
    count = 300
    original, edited = ("id,n\n" + "".join(f"{n},{n + more}\n" for n in range(count)) for more in (0, 1000))
    rules = [Expect(f"row[id={n}]/n", to=n + 1000) for n in range(count)]
    guard = Guard(original, name="a.csv", require=rules, protect=[f"row[#{n + 1}]/id" for n in range(count)])
    assert guard.check(edited).ok
    assert len(calls) < 20 * count
    assert not guard.check(edited.replace("1299", "5")).ok


@pytest.mark.parametrize(
    "path", ["sheet/B{row}", "sheet/B{row}:C{row}", "sheet/row[id>={n}][id<={n}.5]/n", 'sheet/row[name~="*m{n}x"]/n']
)
def test_addresses_ranges_and_patterns_are_each_tried_on_few_records(path, monkeypatch):
    from docfidelity.core.paths.selector import Step

    def book(more):
        sheet = (workbook := openpyxl.Workbook()).active
        for row in (("id", "n", "name"), *((n, n + more, f"item{n}x") for n in range(count))):
            sheet.append(row)
        workbook.save(out := io.BytesIO())
        return {"a.xlsx": out.getvalue()}

    count, calls, takes = 100, [], Step.takes_node
    monkeypatch.setattr(Step, "takes_node", lambda step, place: calls.append(1) or takes(step, place))
    guard = Guard(book(0), allow=[path.format(n=n, row=n + 2) for n in range(count) if n != 40])
    assert [change.path for change in guard.check(book(1000)).collateral] == ["sheet[name=Sheet]/row[id=40]/n"]
    assert len(calls) < 40 * count


def test_many_replacements_find_what_one_does():
    original, edited = ("".join(f"({word}{n} x) {word}{n}0y\n" for n in range(20)) for word in ("a", "b"))
    guard = Guard(original, name="a.txt", require=[Replace(f"(a{n} x", f"(b{n} x") for n in range(20)])
    assert guard.check(edited.replace(") b", ") a")).ok
    assert not guard.check(edited).ok and not guard.check(edited.replace(") b", ") a").replace("b17", "a17")).ok


OPEN = "2031-01-01 open Assets:Bank\n2031-01-01 open Income:Fees\n"
FEE = '2031-01-02 * "Fee"\n  Assets:Bank  5 USD\n  Income:Fees\n'
WEB, DB = "kind: Web\nspec:\n  size: 1\n", "kind: Db\nspec:\n  size: 2\n"
INTRO, FIRST, SECOND = "# Log\n\nIntro.\n", "## May\n\nRain. Wind.\n\nCalm.\n", "## June\n\nSun.\n"
ZONE = "BEGIN:VTIMEZONE\nTZID:Holl\nEND:VTIMEZONE\n"


def calendar(*uids):
    events = "".join(f"BEGIN:VEVENT\nUID:{uid}\nDTSTART:20310101T090000Z\nEND:VEVENT\n" for uid in uids)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\n{ZONE}{events}END:VCALENDAR\n"


@pytest.mark.parametrize(
    ("suffix", "whole", "parts", "faulty"),
    [
        ("beancount", f"{OPEN}\n{FEE}", [FEE, OPEN], [FEE, OPEN + FEE]),
        (
            "sql",
            "UPDATE a SET n = n + 1;\nDROP TABLE b;\n",
            ["UPDATE a SET n = n + 1;\n", "DROP TABLE b;\n"],
            ["UPDATE a SET n = n + 1;\n", "UPDATE a SET n = n + 1;\nDROP TABLE b;\n"],
        ),
        ("yaml", f"{WEB}---\n{DB}", [WEB, DB], [WEB.replace("1", "2"), DB.replace("2", "1")]),
        (
            "md",
            f"{INTRO}\n{FIRST}\n{SECOND}",
            [INTRO, FIRST, SECOND],
            [INTRO, FIRST.replace("Rain. Wind.", "Wind. Rain."), SECOND],
        ),
        ("ics", calendar(1, 2), [calendar(1), calendar(2)], [calendar(1), calendar(1, 2)]),
        (
            "json",
            '{"a": 1, "b": {"c": 2, "d": 3}}',
            ['{"a": 1}', '{"b": {"c": 2, "d": 3}}'],
            ['{"a": 1, "c": 2}', '{"b": {"d": 3}}'],
        ),
    ],
)
def test_regroup_splits_and_merges(suffix, whole, parts, faulty):
    good, bad = ({f"{n}.{suffix}": text for n, text in enumerate(side)} for side in (parts, faulty))
    tells_apart({f"a.{suffix}": whole}, good, bad, require=Regroup())
    tells_apart(good, {f"a.{suffix}": whole}, {f"a.{suffix}": parts[0]}, require=Regroup())


def test_a_word_that_yaml_may_take_for_false_keeps_its_quotes():
    tells_apart(
        '{"land": "NO"}', {"a.yaml": 'land: "NO"\n'}, {"a.yaml": "land: NO\n"}, name="a.json", require=Convert("yaml")
    )


def test_a_quantity_takes_its_noun_along():
    original = "# Pie\n\n## Ingredients\n\n- 1 egg\n- 600 g flour\n- 2-3 cups milk\n\n## Method\n\n1. Mix.\n"
    good = original.replace("1 egg", "2 eggs").replace("600 g", "1.2 kg").replace("2-3", "4-6")
    bad = [good.replace("kg", "g"), good.replace("eggs", "figs"), good.replace("4-6", "4-5")]
    guard = tells_apart(
        original, good, bad, name="a.md", domain="recipe", require=Expect("**/amount", formula="old * 2")
    )
    assert guard.check(bad[2]).repair().text == good


def test_a_replacement_may_mend_a_declared_length():
    original, good = "<EOH>\n<CALL:4>K1AB <BAND:3>20m <EOR>\n", "<EOH>\n<CALL:5>K1ABC <BAND:3>20m <EOR>\n"
    tells_apart(original, good, good.replace("ABC", "ABD"), name="a.adi", require=Replace("K1AB", "K1ABC"))


def test_a_markdown_table_goes_by_its_titles():
    head, rows = "| item | qty |\n|-|-|\n", ["| oar | 10 |\n", "| rope | 9 |\n"]
    original = head + "".join(rows)
    tells_apart(original, head + "".join(reversed(rows)), original, name="a.md", require=Sorted("**/row", by="qty"))


def test_a_rewording_rule_does_not_void_what_another_keeps():
    good = "Die Gebühr ist £30.\n\nRuf binnen 14 Tagen an.\n"
    rules = {"require": Expect("paragraph", each=True), "allow": Allow("**", keep="numbers")}
    tells_apart(NOTE, good, good.replace("14", "41"), name="a.md", **rules)


def test_a_regrouped_edit_is_still_compared_with_the_original():
    verdict = Guard(STOCK, name="a.csv", require=[Regroup(), Replace("oar", "paddle")]).check(
        STOCK.replace("oar", "paddle")
    )
    assert verdict.ok and [change.after for change in verdict.requested] == ["paddle"]


def test_rules_in_a_workbook():
    def workbook(*rows):
        book, saved = openpyxl.Workbook(), io.BytesIO()
        for row in (["item", "price"], *rows):
            book.active.append(row)
        book.save(saved)
        return saved.getvalue()

    original = workbook(["long oar", 4], ["rope", 5])
    bad = [workbook(["short paddle", 8], ["rope", 10]), workbook(["long paddle", 8], ["rope", "10"])]
    rules = [Replace("oar", "paddle"), Expect("**/row/price", formula="old * 2")]
    tells_apart(original, workbook(["long paddle", 8], ["rope", 10]), bad, name="a.xlsx", require=rules)
    table = "item,price\nlong oar,4\nrope,5\n"
    tells_apart(original, {"a.csv": table}, {"a.csv": table.replace("5", "6")}, name="a.xlsx", require=Convert("csv"))
    many = [f"sheet/B{row}" for row in range(2, 20)]
    assert not Guard(original, name="a.xlsx", allow="**", protect=many).check(workbook(["long oar", 4], ["rope", 6])).ok


@pytest.mark.parametrize(
    ("name", "original", "slips"),
    [
        (
            "a.html",
            '<p>Read <a href="a.html" title="Read">this</a>.</p>',
            [("a.html", "b.html"), ("<a ", '<a id="x" ')],
        ),
        ("a.xml", '<t>Read <ph id="1"/> and <br/> this</t>', [('"1"', '"2"'), ("<br/>", "")]),
    ],
)
def test_keep_sees_links_and_markup_that_are_nodes(name, original, slips):
    good = original.replace("Read", "Lies")
    bad = [good.replace(*slip) for slip in slips]
    tells_apart(original, good, bad, name=name, allow=Allow("**", keep=["links", "markup"]))
    assert name != "a.html" or not Guard(original, name=name, allow=Allow("**", keep="links")).check(bad[0]).ok


def test_a_whole_number_keeps_its_type():
    for name, text in (("a.toml", "size = {}\n"), ("a.yaml", "size: {}\n")):
        for rule in (Expect("size", formula="old * 2"), Expect("size", to=20)):
            tells_apart(text.format(10), text.format(20), text.format("20.0"), name=name, require=rule)
        double = Expect("size", formula="old * 2")
        tells_apart(text.format("10.0"), text.format("20.0"), text.format(20), name=name, require=double)
    assert Guard('{"size": 10}', name="a.json", require=double).check('{"size": 20.0}').ok


def test_a_calendar_moves_but_for_its_lengths_and_whole_days():
    event = "BEGIN:VEVENT\nUID:{}\nDTSTAMP:20310101T000000Z\n{}\nEND:VEVENT\n"
    timed = "DTSTART;TZID=Europe/Oslo:20310303T180000\nDURATION:PT2H\nBEGIN:VALARM\nTRIGGER:-PT30M\nEND:VALARM"
    events = event.format("a", timed) + event.format("b", "DTSTART;VALUE=DATE:20310304")
    original = f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n"
    later = original.replace("T18", "T19")
    rules = [Expect(f"calendar/event/{end}", formula="old + hours(1)") for end in ("dtstart", "dtend")]
    tells_apart(original, later, [later.replace("PT2H", "PT3H"), later.replace("0304", "0305")], require=rules)
    earlier = Expect("**/trigger", formula="old - minutes(15)")
    tells_apart(original, original.replace("30M", "45M"), original.replace("30M", "15M"), require=earlier)


def test_seconds_are_added_to_a_length_in_milliseconds():
    text = '<playlist xmlns="http://xspf.org/ns/0/" version="1"><trackList><track><duration>{}</duration></track>'
    text += "</trackList></playlist>"
    rule = Expect("**/duration", formula="old + seconds(2)")
    tells_apart(text.format(8000), text.format(10000), text.format(8002), name="a.xspf", require=rule)


def test_a_number_that_its_unit_cannot_hold_is_written_plainly():
    zone = "$ORIGIN a.example.\nwww {} IN A 192.0.2.1\n"
    guard = Guard(zone.format("1d"), name="a.zone", require=Expect("record/ttl", formula="old / 2"))
    assert guard.check(zone.format("12h")).ok
    assert guard.check(zone.format("6h")).repair().text == zone.format(43200)


def test_a_named_encoding_reaches_the_planner_and_the_new_files():
    original = "id,name\n1,Ŝ\n2,ĉ\n".encode("iso8859-3")
    guard = Guard.from_request(
        original, "Split it.", lambda prompt: '{"require": [{"regroup": true}]}', name="a.csv", encoding="iso8859-3"
    )
    parts = {"1.csv": "id,name\n1,Ŝ\n".encode("iso8859-3"), "2.csv": "id,name\n2,ĉ\n"}
    assert guard.check(parts).ok


@pytest.mark.parametrize(
    ("column", "kept"), [("email", "id,name\n1,Ann\n2,Bo\n"), ("id", "name,email\nAnn,a@x\nBo,b@x\n")]
)
def test_a_column_is_dropped_beside_a_damaged_cell(column, kept):
    rule = Expect(f"row/{column}", kinds="deleted", each=True)
    repair = Guard("id,name,email\n1,Ann,a@x\n2,Bo,b@x\n", require=rule).check(kept.replace("Bo", "Bob")).repair()
    assert (repair.ok, repair.text) == (True, kept)


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("a.yaml", "db:\n  password: {}\n", Expect("db/password", to="tide-77")),
        ("a.yaml", "db:\n  password: {}\n", Expect("db/*", to="tide-77")),
        ("a.yaml", "db:\n  password: {}\n", Replace("gull-41", "tide-77")),
        ("a.env", "DB_PASSWORD={}\n", Expect("key[name=DB_PASSWORD]/value", to="tide-77")),
        ("a.env", "DB_PASSWORD={}\n", Expect("key[name=DB_PASSWORD]", formula="'tide-77'")),
        ("a.env", "DB_PASSWORD={}\n", Replace("gull-41", "tide-77")),
        ("a.csv", "user,api_key\nann,{}\n", Expect("row/api_key", to="tide-77")),
    ],
)
@pytest.mark.parametrize("written", ["gull-41", "kelp-09"])
def test_an_unmet_rule_quotes_no_secret(name, text, rule, written):
    verdict = Guard(text.format("gull-41"), name=name, require=rule).check(text.format(written))
    told = f"{verdict.feedback()} {verdict.to_dict()} {verdict} {verdict.repair()}"
    assert verdict.missing or verdict.collateral
    assert not any(secret in told for secret in ("gull-41", "tide-77", "kelp-09")), told


@pytest.mark.parametrize(
    ("amount", "right", "wrong"),
    [
        ("600 ml (1 pint)", "1200 ml (2 pints)", "1200 ml (1 pint)"),
        ("1 (15 oz) can", "2 (15 oz) cans", "2 (30 oz) cans"),
        ("2 x 400 g", "4 x 400 g", "4 x 800 g"),
        ("60 g 70%", "120 g 70%", "120 g 140%"),
    ],
)
def test_a_second_number_in_an_amount_is_scaled_only_if_it_is_the_same_amount(amount, right, wrong):
    recipe = "# Stew\n\n## Ingredients\n\n- {} beans\n\n## Method\n\n1. Simmer.\n"
    rule = Expect("**/ingredient/amount", formula="old * 2")
    tells_apart(recipe.format(amount), recipe.format(right), recipe.format(wrong), domain="recipe", require=rule)


def test_an_angle_is_a_multiple_of_pi():
    gate = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[1];\nrz({}) q[0];\n'
    rule = Expect("call/parameters", formula="old * 3")
    guard = tells_apart(gate.format("pi/4"), gate.format("3*pi/4"), gate.format("pi/12"), name="a.qasm", require=rule)
    assert guard.check(gate.format("pi/12")).repair().text == gate.format("3*pi/4")
    with pytest.raises(PolicyError, match="multiple of pi"):
        Guard(gate.format("pi/4"), name="a.qasm", require=Expect("call/parameters", formula="old + 1"))


@pytest.mark.parametrize(
    ("formula", "before", "right", "wrong"),
    [
        ("old + days(30)", "March 5, 2031", "April 4, 2031", "April 5, 2031"),
        ("old + days(30)", "14 May 2031", "13 June 2031", "13 July 2031"),
        (
            'date(date(old, "%m/%d/%Y", "%Y-%m-%d") + days(1), "%Y-%m-%d", "%m/%d/%Y")',
            "03/05/2031",
            "03/06/2031",
            "04/05/2031",
        ),
    ],
)
def test_a_date_moves_in_words_and_in_a_stated_format(formula, before, right, wrong):
    original, good, bad = (f'a,b\nx,"{date}"\n' for date in (before, right, wrong))
    tells_apart(original, good, bad, name="a.csv", require=Expect("row/b", formula=formula))


def test_a_formula_need_not_fit_a_record_that_has_to_go():
    rules = [Expect("cue[#1]", kinds="deleted", each=True)]
    rules += [Expect(f"cue/{end}", formula="old - seconds(3)") for end in ("start", "end")]
    rest = "1\n00:00:00,000 --> 00:00:01,000\nWait 5 minutes.\n"
    tells_apart(CUES, rest, rest.replace("01,", "02,"), name="a.srt", require=rules)


def test_a_test_a_formula_and_an_order_find_a_field_below_by_its_dotted_name():
    item = '{{"meta": {{"size": {}}}, "cost": {}}}'
    original, good, bad = (f"[{item.format(2, a)}, {item.format(9, b)}]" for a, b in ((1, 1), (1, 9), (2, 9)))
    tells_apart(original, good, bad, name="a.json", require=Expect("item[meta.size>5]/cost", formula="meta.size"))
    assert not Guard(original, name="a.json", require=Sorted("item", "meta.size", descending=True)).check(original).ok
    with pytest.raises(PolicyError, match=r"did you mean 'meta\.size'"):
        Guard(original, name="a.json", allow="item[size>5]")


def test_a_markdown_row_is_picked_by_a_title_and_a_new_column_brings_its_own():
    table = "| Item | Qty |\n|---|---|\n| Oar | 2 |\n| Rope | 10 |\n"
    good, bad = table.replace("| Rope | 10 |\n", ""), table.replace("| Oar | 2 |\n", "")
    tells_apart(table, good, bad, name="a.md", require=Expect("**/row[Qty>5]", kinds="deleted", each=True))
    guard = Guard(table, name="a.md", require=Expect("**/row/cell[+]", formula="Qty * 2"))
    wider = "| Item | Qty | Pairs |\n|---|---|--:|\n| Oar | 2 | 4 |\n| Rope | 10 | 20 |\n"
    assert guard.check(wider).ok
    assert not guard.check(wider.replace("20", "2")).ok and not guard.check(wider.replace("Item", "Part")).ok


def test_dates_may_be_sorted_by_their_time():
    may, march, june = (f"x,{day} 2031\n" for day in ("9 May", "17 Mar", "2 Jun"))
    original, good, bad = (
        "a,b\n" + "".join(rows) for rows in ((may, march, june), (march, may, june), (may, june, march))
    )
    tells_apart(original, good, bad, name="a.csv", require=Sorted("row", by="b"))


def test_a_stated_count_follows_the_records_that_go():
    def listing(count, *ids):
        return json.dumps({"count": count, "limit": 3, "items": [{"id": n} for n in ids]})

    bad = [listing(1, 1, 3), listing(2, 1, 3).replace('"limit": 3', '"limit": 2')]
    rule = Expect("items/item[id=2]", kinds="deleted", each=True)
    tells_apart(listing(3, 1, 2, 3), listing(2, 1, 3), bad, name="a.json", require=rule)


def test_replace_finds_what_a_fold_hides():
    event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:{}\nLOCATION:{} yard\nEND:VEVENT\nEND:VCALENDAR\n"
    original, good, bad = (event.format(*own) for own in (("Acme", "Ac\n me"), ("Zed", "Zed"), ("Zed", "Ac\n me")))
    guard = Guard(original, name="a.ics", require=Replace("Acme", "Zed"))
    assert guard.check(good).ok and not guard.check(bad).ok


def test_a_checksum_follows_a_replacement():
    first = "1 81201U 31007A   31130.25000000  .00000100  00000+0  10000-4 0  999"
    second = "2 81201  {} 147.8590 0003466 150.4670 338.5502 15.5104322245252"

    def elements(inclination):
        lines = first, second.format(inclination)
        return "".join(f"{line}{sum(int(c) if c.isdigit() else c == '-' for c in line) % 10}\n" for line in lines)

    rule = Replace("51.6381", "51.7381")
    tells_apart(elements("51.6381"), elements("51.7381"), elements("51.7382"), name="a.tle", require=rule)


def test_to_leaves_the_quotes_of_a_string_where_the_domain_shows_them():
    rule = "rule A {{\n meta:\n  version = {}\n condition:\n  true\n}}\n"
    original, good, bad = map(rule.format, ('"1.10"', '"1.20"', '"1.2"'))
    tells_apart(original, good, bad, name="a.yar", require=Expect("rule/meta/value", to="1.20"))


def test_grouped_numbers_convert_and_a_decimal_comma_is_given_back():
    original, good = 'a,b\nx,"$1,200 "\n', '[{"a": "x", "b": "$1,200 "}]'
    tells_apart(original, good, good.replace("1,2", "1,3"), name="a.csv", require=Convert("json"))
    guard = Guard("a;b\nx;8,9\ny;1,5\n", name="a.csv", require=Convert("tsv"))
    assert guard.check("a\tb\nx\t89\ny\t1,5\n").repair().text == "a\tb\nx\t8,9\ny\t1,5\n"


def test_repair_finishes_a_sort_but_does_not_start_one():
    guard = Guard(STOCK, name="a.csv", require=Sorted("row", by="price", descending=True))
    assert guard.check(HEAD + OAR + ROPE + CLEAT).repair().text == HEAD + OAR + CLEAT + ROPE
    assert not guard.check(STOCK).repair().ok and not guard.check(STOCK.replace("rope", "line")).repair().ok
    noted = Guard("- c\n# of a\n- a\n- b\n", name="a.yaml", require=Sorted("item"))
    assert not noted.check("- b\n# of a\n- a\n- c\n").repair().ok


def test_repair_gives_back_a_miscopied_number_and_keeps_the_rewording():
    guard = Guard("Ring us within 14 days.\n", name="a.md", allow=Allow("**", keep="numbers"))
    assert guard.check("Ring us inside 41 days.\n").repair().text == "Ring us inside 14 days.\n"
    assert guard.check("Ring us within 2 weeks.\n").repair().text == "Ring us within 14 days.\n"


def test_repair_writes_a_time_in_the_notation_of_the_new_format():
    good = "WEBVTT\n\n00:01.000 --> 00:02.000\nAhoy, <i>Ann</i>.\n\n00:03.000 --> 00:04.000\nWait 5 minutes.\n"
    guard = Guard(CUES, name="a.srt", require=Convert("vtt"))
    assert guard.check(good.replace("04.000", "04.400")).repair().text == good


def test_sorted_reads_a_key_of_the_records_that_an_edit_only_moved():
    point = '"geometry": {"type": "Point", "coordinates": [1, 2]}'

    def collection(names):
        features = (f'{{"type": "Feature", "properties": {{"name": "{name}"}}, {point}}}' for name in names)
        return '{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n"

    names = [f"place {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    original, good, bad = map(collection, (names[::-1], names, names[1:] + names[:1]))
    tells_apart(original, good, bad, name="a.geojson", require=Sorted("features/feature", "name"))


def test_a_split_repeats_the_titles_of_any_table_and_may_keep_the_numbers_of_cues():
    head, rows = "| Item | Qty |\n|---|---|\n", [f"| {item} | 2 |\n" for item in ("Oar", "Rope", "Mast", "Sail")]
    good = {"a.md": head + "".join(rows[:2]), "b.md": head + "".join(rows[2:])}
    bad = good | {"b.md": good["b.md"].replace("Qty", "Kg")}
    tells_apart({"a.md": head + "".join(rows)}, good, bad, require=Regroup())
    cues = [f"{n}\n00:00:0{n},000 --> 00:00:0{n},500\nLine {n}\n\n" for n in range(1, 7)]
    good = {"odd.srt": "".join(cues[::2]), "even.srt": "".join(cues[1::2])}
    tells_apart({"a.srt": "".join(cues)}, good, good | {"odd.srt": "".join(cues[2::2])}, require=Regroup())
