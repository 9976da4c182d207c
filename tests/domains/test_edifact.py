import re
import textwrap

import pytest
from kit import Kit
from pydifact.segmentcollection import Interchange

from docfidelity import Guard, parse

kit = Kit("edifact")
test_contract = kit.contract()
MILL, MANIFEST = "mill.edi", "manifest.edi"
ORDER = "interchange[reference=5120]/message[type=ORDERS][number=PO-007316]"
RYE = f"{ORDER}/LIN[article=2010000100370]"
SPELT = "LIN+2++2010000100745:EN'\nIMD+F++:::Spelt flour 10 kg'\nQTY+21:25:PCE'\nPRI+AAA:14.75'\n"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (MILL, "UNA:+.? '\n", ""),
        (MILL, "'\nPRI+AAA:18.40", "'PRI+AAA:18,4"),
        (MILL, "QTY+21:40:PCE", "\tQTY+21:40.0:PCE::++"),
        (MILL, "Rye flour", "Rye fl?our"),
        (MILL, ":::9+S", ":::9.00+S"),
        (MANIFEST, "1012.5", "1012.500"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


def test_separators_and_hard_wrapping_are_layout():
    text = kit.text(MILL)
    marks = {":": ">", "+": "|", "'": "~"}
    body = re.sub(r"\?(.)|[:+']", lambda found: found[1] or marks[found[0]], text.partition("\n")[2])
    assert kit.compare(text, "UNA>|.\\ ~" + body).score == 1
    wrapped = textwrap.wrap(text.replace("\n", ""), 80, drop_whitespace=False)
    assert kit.compare(text, "\r\n".join(wrapped)).score == 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (MILL, "QTY+21:40", "QTY+21:400", "critical", f"{RYE}/QTY[qualifier=21]/quantity"),
        (MILL, "AAA:18.40", "AAA:-18.40", "critical", f"{RYE}/PRI[qualifier=AAA]/price"),
        (MILL, "EUR:9", "SEK:9", "critical", None),
        (MILL, "NAD+DP", "NAD+IV", "critical", None),
        (MILL, "PO-007316+9", "PO-7316+9", "critical", f"{ORDER}/number"),
        (MILL, "M1+ORDERS", "M1+ORDRSP", "critical", f"{ORDER}/type"),
        (MILL, "20260209", "20260902", "major", f"{ORDER}/DTM[qualifier=2]/date"),
        (MILL, "Rye flour", "Rye  flour", "major", None),
        (MILL, "UNH+M1+ORDERS:D:96A:UN:EAN008'\n", "", "critical", f"{ORDER}/UNH"),
        (MILL, "UNS+S'\n", "", "major", f"{ORDER}/UNS"),
        (MILL, "LIN+2++2010000100745:EN'\n", "", "critical", f"{ORDER}/LIN"),
        (MANIFEST, "UNG+IFCSUM+CARRIER+PORT+20260302:0600+5+UN+D:01B'\n", "", "critical", None),
        (MANIFEST, "0105678", "105678", "major", None),
        (MANIFEST, "KGM", "LBR", "critical", None),
        (MANIFEST, "TEST0000017", "TEST0000071", "critical", None),
        (MANIFEST, "Ready??", "Ready", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_dropped_item_is_one_change_whether_or_not_the_counts_follow():
    text = kit.text(MILL)
    dropped = text.replace(SPELT, "")
    order, mark, rest = dropped.partition("UNT+60")
    order = re.sub(r"LIN\+([3-9]|1[0-9])\+", lambda found: f"LIN+{int(found[1]) - 1}+", order)
    mended = order.replace("CNT+2:12", "CNT+2:11") + mark.replace("60", "56") + rest
    bare, tidy = kit.compare(text, dropped), kit.compare(text, mended)
    assert [change.kind for change in (*bare.changes, *tidy.changes)] == ["deleted", "deleted"]
    assert bare.score == tidy.score
    assert ([problem.rule for problem in bare.problems], tidy.problems) == (["control-count"] * 2, ())


def test_a_count_follows_the_loss_that_explains_it():
    text = kit.text(MILL)
    edited = text.replace(SPELT, "").replace("UNT+60", "UNT+56").replace("CUX+2:EUR:9'\n", "")
    assert [change.kind for change in kit.compare(text, edited).changes] == ["deleted", "deleted"]
    assert len(kit.compare(text, edited.replace("UNT+56", "UNT+65")).changes) == 3


@pytest.mark.parametrize("line", ["UNH+M1+ORDERS:D:96A:UN:EAN008'\n", "LIN+2++2010000100745:EN'\n"])
def test_the_guard_restores_a_lost_header(line):
    text = kit.text(MILL).replace("rear gate", "back gate")
    guard = Guard(kit.text(MILL), allow=["**/FTX"])
    assert guard.check(text.replace(line, "", 1)).repair().text == text


@pytest.mark.parametrize(
    ("name", "find", "replace", "rules"),
    [
        (MILL, "UNT+60", "UNT+61", {"control-count"}),
        (MILL, "CNT+2:12", "CNT+2:13", {"control-count"}),
        (MILL, "UNZ+3", "UNZ+1", {"control-count"}),
        (MANIFEST, "UNE+1", "UNE+2", {"control-count"}),
        (MILL, "UNT+60+M1", "UNT+60+M2", {"trailer-reference"}),
        (MILL, "UNT+60+M1'\n", "", {"envelope-closed"}),
        (MILL, "2010000100370", "2010000100371", {"check-digit"}),
        (MILL, "2020000000136", "2020000000163", {"check-digit"}),
        (MILL, "20260209", "20260230", {"date-format"}),
        (MILL, "736.00", "763.00", {"line-total"}),
        (MILL, "UNZ+3+5120'", "UNZ+3+5120", {"segment-terminated", "envelope-closed"}),
    ],
)
def test_invariants(name, find, replace, rules):
    assert kit.breaks(name, find, replace) == rules


def test_unreadable():
    kit.unreadable("UNH+1+ORDERS:D:96A:UN'\nBGM+220+PO", 2, "no closing '")
    kit.unreadable("UNA::.? 'UNB'", 1, "two roles")
    kit.unreadable("ISA*00*          *00*~\n", 1, "X12")


@pytest.mark.filterwarnings("ignore")
def test_agrees_with_pydifact():
    theirs = Interchange.from_str(kit.text(MILL))
    assert kit.compare(kit.text(MILL), theirs.serialize()).score == 1
    ours = [segment.fields["text"] for segment in parse(kit.text(MILL)).root.walk("IMD")]
    assert ours == [segment[2][3] for segment in theirs.get_segments("IMD")]


@pytest.mark.parametrize(
    ("find", "replace"),
    [("40:PCE'", "40:PCE"), ("Baker?'s", "Baker's"), ("salt?:", "salt:"), ("::9++Lindqvar", "::9+Lindqvar")],
)
def test_a_wrong_separator_is_one_change(find, replace):
    (change,) = kit.edit(MILL, find, replace).changes
    assert "a separator" in change.message


@pytest.mark.parametrize("segment", ["PIA+1+A:SA+{}:BP", "GIN+BJ+{}", "EQN+{}", "QVR+{}:21", "DIM+1+CMT:5:{}"])
def test_further_ids_and_quantities_are_critical(segment):
    (change,) = kit.compare(*(f"UNH+1+DESADV:D:96A:UN'LIN+1'{segment.format(n)}'UNT+4+1'" for n in (6, 7))).changes
    assert change.severity == "critical"
