"""`Convert` among the formats of one domain, and `Regroup` where a file ties its records to itself."""

import gzip
import io
from itertools import permutations
from pathlib import Path

import packages
import pptx
import pytest

from docfidelity import Allow, Convert, Expect, Guard, Regroup

M3U = "#EXTM3U\n#EXTINF:247,Odile Varga - Low Water\nmusic/Low Water.flac\n#EXTINF:-1,Quay Radio\nhttp://r.example/a\n"
XSPF = """<playlist version="1" xmlns="http://xspf.org/ns/0/"><trackList>
<track><location>music/Low%20Water.flac</location><creator>Odile Varga</creator><title>Low Water</title>
<duration>247000</duration></track>
<track><location>http://r.example/a</location><title>Quay Radio</title></track>
</trackList></playlist>
"""
JSPF = """{"playlist": {"track": [
{"location": ["music/Low%20Water.flac"], "creator": "Odile Varga", "title": "Low Water", "duration": 247000},
{"location": ["http://r.example/a"], "title": "Quay Radio"}]}}
"""
LEDGER = """2031/01/04 * (101) Chandlery
    ; Receipt: R-401
    Expenses:Boat parts    $1,114.38
    Assets:Cash

2031/01/05 Dues
    Assets:Cash    $85.00
    Income:Dues
"""
BEANCOUNT = """2031-01-01 open Assets:Cash
2031-01-01 open Expenses:Boat-Parts
2031-01-01 open Income:Dues

2031-01-04 * "Chandlery"
  code: "101"
  receipt: "R-401"
  Expenses:Boat-Parts  1114.38 USD
  Assets:Cash  -1114.38 USD

2031-01-05 * "Dues"
  Assets:Cash  85.00 USD
  Income:Dues
"""
PO = 'msgid "Oar"\nmsgstr "Ruder"\n\n#, fuzzy\nmsgctxt "verb"\nmsgid "Row"\nmsgstr "Rudern"\n'
XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en" target-language="de" datatype="po"><body>
<trans-unit id="1"><source>Oar</source><target>Ruder</target></trans-unit>
<trans-unit id="2" resname="verb"><source>Row</source><target state="needs-review-translation">Rudern</target>
</trans-unit></body></file></xliff>
"""
GPX = """<gpx version="1.1" creator="a" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>
<trkpt lat="48.2051" lon="16.3702"><ele>171.5</ele><time>2024-06-02T06:30:00Z</time></trkpt></trkseg></trk></gpx>
"""
TCX = """<TrainingCenterDatabase xmlns="http://www.garmin.com/xmlschemas/TrainingCenterDatabase/v2"><Activities>
<Activity Sport="Other"><Id>2024-06-02T06:30:00Z</Id><Lap StartTime="2024-06-02T06:30:00Z"><Track><Trackpoint>
<Time>2024-06-02T06:30:00Z</Time><Position><LatitudeDegrees>48.2051</LatitudeDegrees>
<LongitudeDegrees>16.3702</LongitudeDegrees></Position><AltitudeMeters>171.5</AltitudeMeters>
</Trackpoint></Track></Lap></Activity></Activities></TrainingCenterDatabase>
"""
SMILES = "CO methanol\n"
SDF = """methanol


  2  1  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    1.2990    0.7500    0.0000 O   0  0
  1  2  1  0
M  END
$$$$
"""
PDB = """ATOM      1  N   GLY A   1       1.250   0.500   3.125  1.00 11.50           N
ATOM      2  CA  GLY A   1       2.375   1.125   3.750  1.00 12.00           C
END
"""
COLUMNS = "id type_symbol label_atom_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z occupancy"
MMCIF = "data_a\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in (*COLUMNS.split(), "B_iso_or_equiv"))
MMCIF += "1 N N GLY A 1 1.250 0.500 3.125 1.00 11.50\n2 C CA GLY A 1 2.375 1.125 3.750 1.00 12.00\n"
OBJ = "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nf 1 2 3 4\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n"
STL = f"solid a\n{FACET.format('0 0 0', '2 0 0', '0 3 0')}{FACET.format('2 0 0', '2 3 0', '0 3 0')}endsolid a\n"
FEATURE = '{"type": "Feature", "properties": {"n": %d}, "geometry": {"type": "Point", "coordinates": [4.25, 53.5]}}'
SEQUENCE = f"{FEATURE % 1}\n{FEATURE % 2}\n"
COLLECTION = f'{{"type": "FeatureCollection", "features": [{FEATURE % 1}, {FEATURE % 2}]}}'
MENU = "# Quay Cafe\n\n## Starters\n\n- Leek soup - $5.50\n- Crab cakes - $14.00\n\n## Mains\n\n- Fish pie - $18.00\n"
MENU_TABLE = "Category,Dish,Price\nStarters,Leek soup,5.50\nStarters,Crab cakes,14\nMains,Fish pie,18.00\n"
JOB = "[JOB-0{}] {}\nCompany: The Inn\nSalary: $41,000/year - $48,000/year\nSkills: grill, pastry\nNo night shifts.\n"
BOARD = f"OPENINGS\n\n{JOB.format(1, 'Cook')}\n---\n\n{JOB.format(2, 'Baker')}"
ROW = 'JOB-0{},{},The Inn,41000,48000,USD,year,"pastry, grill",No night shifts.\n'
BOARD_TABLE = "Job ID,Title,Company,Salary Min,Salary Max,Currency,Period,Skills,Notes\n"
BOARD_TABLE += ROW.format(1, "Cook") + ROW.format(2, "Baker")
POSTING = """{"id": "JOB-0%d", "title": "%s", "company": "The Inn", "salary": "$41,000/year - $48,000/year",
"skills": ["grill", "pastry"], "description": "No night shifts."}"""
BOARD_JSON = f"[{POSTING % (1, 'Cook')}, {POSTING % (2, 'Baker')}]"
SRT = "1\n00:00:01,000 --> 00:00:02,504\n<i>Ahoy</i>\nthere\n"
ASS = "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\nFormat: Name, Fontsize\nStyle: Default,20\n\n"
ASS += "[Events]\nFormat: Layer, Start, End, Style, Text\n"
ASS += "Dialogue: 0,0:00:01.00,0:00:02.50,Default,{\\i1}Ahoy{\\i0}\\Nthere\n"
FOUNTAIN = "INT. HUT - DAY\n\nANN\n(tired)\nGo home.\n\nCUT TO:\n"
ELEMENTS = {"Scene Heading": "INT. HUT - DAY", "Character": "ANN", "Parenthetical": "(tired)", "Dialogue": "Go home."}
ELEMENTS["Transition"] = "CUT TO:"
FDX = "".join(f'<Paragraph Type="{kind}"><Text>{text}</Text></Paragraph>' for kind, text in ELEMENTS.items())
FDX = f'<?xml version="1.0"?>\n<FinalDraft DocumentType="Script" Version="5"><Content>{FDX}</Content></FinalDraft>'
ADX = "<ADX><HEADER/><RECORDS><RECORD><CALL>K1QA</CALL><MODE>CW</MODE></RECORD></RECORDS></ADX>"
ADI = "Log\n<EOH>\n<CALL:4>K1QA <MODE:2>CW <EOR>\n"
MAIL = "From: a@b.example\nSubject: Oars\nMessage-ID: <1@b.example>\n\nBring two.\n"
STORY = "CHAPTER I\n\nShe went _home_.\n"
OMM = Path(__file__).parents[1] / "fixtures" / "satellite"
KVN, OMM_TABLE = ((OMM / name).read_text() for name in ("skua.kvn", "skua.csv"))


@pytest.mark.parametrize(
    ("name", "original", "to", "converted", "faults"),
    [
        ("a.m3u", M3U, "xspf", XSPF, {"247000": "247", "Odile": "Odil", "</duration>": "</duration><album>X</album>"}),
        ("a.xspf", XSPF.replace("247000", "247400"), "m3u", M3U, {"247": "249", "Odile Varga - ": ""}),
        ("a.xspf", XSPF, "jspf", JSPF, {'"creator": "Odile Varga", ': "", "%20": " "}),
        ("a.ledger", LEDGER, "beancount", BEANCOUNT, {"85.00": "58.00", "R-401": "R-410", "85.00 USD": "85.00 EUR"}),
        ("a.ledger", LEDGER, "beancount", BEANCOUNT, {"04 *": "04 !", "2031-01-01 open Income:Dues\n": ""}),
        ("a.beancount", BEANCOUNT, "ledger", LEDGER.replace("05 D", "05 * D"), {"01/05": "05/01", "Cash\n": "Bank\n"}),
        ("a.po", PO, "xlf", XLIFF, {"Ruder<": "Ruderer<", ' resname="verb"': "", "needs-review-translation": "final"}),
        ("a.xlf", XLIFF, "po", PO, {"#, fuzzy\n": "", '"Oar"': '"Oars"'}),
        ("a.gpx", GPX, "tcx", TCX, {"48.2051": "48.205", "<AltitudeMeters>171.5</AltitudeMeters>": ""}),
        ("a.tcx", TCX, "gpx", GPX, {"06:30": "08:30"}),
        ("a.sdf", SDF, "smi", SMILES, {"CO": "C=O", " methanol": ""}),
        ("a.smi", SMILES, "sdf", SDF, {" O ": " N "}),
        ("a.pdb", PDB, "cif", MMCIF, {"2.375": "2.357", "CA GLY A": "CA GLY B"}),
        ("a.cif", MMCIF, "pdb", PDB, {"12.00": " 0.00"}),
        ("a.obj", OBJ, "stl", STL, {"2 3 0": "2 3 1", "2 0 0\nvertex 2 3 0": "2 3 0\nvertex 2 0 0"}),
        ("menu.md", MENU, "csv", MENU_TABLE, {"5.50": "5.05", "Mains": "Starters", "Leek ": ""}),
        ("jobs.txt", BOARD, "csv", BOARD_TABLE, {"48000": "4800", "year": "month", "No night": "Night", "USD": "EUR"}),
        ("jobs.txt", BOARD, "json", BOARD_JSON, {'"grill", ': "", "JOB-01": "JOB-1"}),
        ("a.kvn", KVN, "csv", OMM_TABLE, {"97.4123": "97.412"}),
        ("a.srt", SRT, "ass", ASS, {"02.50": "02.52", "{\\i1}": "", "\\N": " "}),
        ("a.ass", ASS, "srt", SRT.replace("504", "500"), {"02,500": "02,050"}),
        ("a.fountain", FOUNTAIN, "fdx", FDX, {"ANN": "ANNA", "(tired)": "(tried)", '"Transition"': '"Action"'}),
        ("a.adx", ADX, "adi", ADI, {"K1QA": "K1QB"}),
        ("a.eml", MAIL, "mbox", f"From a@b.example Mon Mar  2 09:14:00 2026\n{MAIL}", {"two": "ten"}),
        ("story.txt", STORY, "md", "# CHAPTER I\n\nShe went *home*.\n", {"*home*": "home", " I": " II"}),
        ("a.geojson", COLLECTION, "geojsonl", SEQUENCE, {'"n": 2': '"n": "2"'}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_conversion_keeps_what_both_formats_hold(name, original, to, converted, faults):
    domain = {"menu.md": "foodmenu", "jobs.txt": "jobboard", "story.txt": "fiction"}.get(name)
    guard = Guard(original, name=name, domain=domain, require=Convert(to))
    verdict = guard.check({f"a.{to}": converted})
    assert verdict.ok, verdict.feedback()
    assert verdict.repair().files == {f"a.{to}": converted.encode()}
    for right, wrong in faults.items():
        assert right in converted
        verdict = guard.check({f"a.{to}": converted.replace(right, wrong, 1)})
        assert not verdict.ok and verdict.feedback(), wrong
    assert domain == "fiction" or not guard.check({f"a.{to}": original}).ok


SAME = Path(__file__).parents[1] / "fixtures" / "conversions"
DOMAINS = {"deck": "slides", "call": "earncall", "script": "screenplay", "menu": "foodmenu", "jobs": "jobboard"}
DOMAINS |= {"recipe": "recipe", "marc": "libcatalog"}
# The files of a folder say the same. Each fault is made in every file that has its text, before the ">>".
FAULTS = {
    "areas": ["02134>>2134", "12.5>>12.05", "true>>false", "p7>>p1", "3,52>>3,53", "[3, 52]>>[52, 3]", "Multi>>"],
    "call": ["212.4>>214.2", "not >>", "Ivo Marsh>>Ana Cruz", "Analyst>>CFO", "Q2>>Q3"],
    "catalogue": ["Above>>Below", "Ruder>>Rader", "#, fuzzy>>", '"de">>"da"', ": de>>: da"],
    "circuit": ["pi/4>>pi/2", "q[0], q[1]>>q[1], q[0]", "== 1>>== 2", "c[0]>>c[1]", "stdgates>>qelib1"],
    "cues": ["04.9>>04.8", "04,9>>04,8", "<i>>>", "{\\i1}>>", "chips>>chip"],
    "deck": ["50>>15", "bulges>>bulge", "  - Most>>- Most", "org/tides>>org/tide", "4.1>>1.4", "Heights>>Height"],
    "family": ["1831>>1813", "ry house>>ry", "1 BIRT>>1 DEAT"],
    "gpx": ["Ann Holt>>Ann", "org/pier>>org/", "1.4>>1.5", "</trkseg>\n<trkseg>>>", "Anchor>>Flag", "Stile>>"],
    "jobs": ["48>>84", "Mull>>Oban", "No night>>Night", "YEAR>>MONTH", "Quay Bread>>The Inn"],
    "marc": ["gi0042>>gi42", "Odile>>Odil", "nam>>cam"],
    "menu": ["5.50>>5.05", "Mains>>Starters", "MAINS>>", "Crab>>Fish", "USD>>EUR"],
    "mesh": ["1.5>>1.05", "2 0 0>>x 0 0", "f 1 2 3>>f 1 3 2", "3 0 1 2>>3 0 2 1"],
    "messages": [
        "Ruder<>>Rader<",
        '"de">>"da"',
        'id="oars">>id="oar"',
        ' translate="no">>',
        "Above>>",
        'id="2">>id="3"',
    ],
    "notebook": ["6 * 7>>6 + 7", "42>>24", '"level": 1>>"level": 2', "# Tides>>## Tides", "stdout>>stderr"],
    "places": [
        "55.3648>>55.365",
        "41.5>>0",
        "06:34:10>>06:34:01",
        "low water>>water",
        "Old Quay>>Quay",
        "-4.2113>>4.2113",
    ],
    "positions": [" b >> w ", "w Q>>w -", "5ppp>>6pp", "61>>16"],
    "recipe": [
        "50>>5",
        "salted>>unsalted",
        "Do not>>Do",
        "does not>>does",
        "15>>10",
        "sliced>>",
        "in the butter>>in the stock",
    ],
    "script": ["BEN>>ANN", "tired>>tried", "O.S.>>V.O.", "DAY>>NIGHT", "Not yet>>Yet"],
    "settings": ["8310>>8130", "6.50>>6.5", "[fare]>>[fares]", "fare.>>server.", "FARE_>>"],
    "tracks": ["247>>274", "low.flac>>Low.flac", "Quay Radio>>Radio"],
    "trees": ["nsubj>>obj", "Plur>>Sing", "boat>>Boats"],
    "tune": [
        *("Low Water>>High Water", "96>>69", "tide>>tides", "mf>>mp"),
        *("^C,>>C,", "K:G>>K:D", "(AB)>>AB", "]2->>]2", "|:>>|", '"D7">>"D"', "(3d2e2f2>>d2ef", ".c2>>c2", "G,6>>G6"),
        *("cis4>>c4", "fis,>>fis", "4~>>4", "volta 2>>volta 3", "\\partial 4>>", "\\fermata>>", "2.:7>>2.:m7"),
        *("4C#>>4c#", "[4a>>4a", "4cc'>>4cc", "=1!|:\t=1!|:\t=1!|:\t=1!|:\t=1!|:>>=1\t=1\t=1\t=1\t=1", "M3/4>>M6/8"),
        *(
            "<alter>1</alter>>>",
            '<tie type="start"/>>>',
            "<staccato/>>><accent/>",
            "<fifths>1>><fifths>2",
            "<chord/>>>",
        ),
    ],
}
PAIRS = [pair for folder in FAULTS for pair in permutations(sorted((SAME / folder).iterdir()), 2)]


def converting(path, to, **policy):
    return Guard(path.read_text(), name=path.name, domain=DOMAINS.get(path.parent.name), require=Convert(to), **policy)


@pytest.mark.parametrize(("source", "target"), PAIRS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_format_of_a_domain_converts_to_each_other(source, target):
    guard, text = converting(source, target.suffix), target.read_text()
    verdict = guard.check({target.name: text})
    assert verdict.ok, verdict.feedback()
    faults = [fault.rsplit(">>", 1) for fault in FAULTS[source.parent.name]]
    faulty = [text.replace(right, wrong) for right, wrong in faults if right in text]
    assert len(faulty) > 1
    for edit in faulty:
        assert not guard.check({target.name: edit}).ok, edit


@pytest.mark.parametrize("name", ["gpx/old.gpx", "messages/old.xlf", "family/old.ged", "notebook/old.ipynb"])
def test_a_file_in_the_version_that_it_had_is_no_conversion(name):
    path = SAME / name
    verdict = converting(path, path.suffix).check(path.read_text())
    assert "has the format and the version that it had" in str(verdict.missing[0])


def test_what_the_new_format_has_no_place_for_is_named():
    verdict = converting(SAME / "places/a.kml", "geojson").check((SAME / "places/a.geojson").read_text())
    (warning,) = verdict.problems
    assert verdict.ok and "LineStyle/color" in warning.message and "Folder[name=Landings]/name" in warning.message
    game = Guard("1. e4 e5 *\n", name="a.pgn", require=Convert("fen"))
    verdict = game.check("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\n")
    assert [change.path for change in verdict.collateral] == ["move[#1]", "move[#2]"]


def test_a_loss_can_be_allowed_and_a_formula_joins_a_conversion():
    text = (SAME / "places/a.geojson").read_text()
    untimed = text.replace(', "coordTimes": ["2031-06-02T06:30:00Z", "2031-06-02T06:34:10Z"]', "")
    assert "time" in converting(SAME / "places/a.gpx", "geojson").check(untimed).feedback()
    assert converting(SAME / "places/a.gpx", "geojson", allow=Allow("**/time", kinds="deleted")).check(untimed).ok
    later = [Convert("vtt"), Expect("cue/end", formula="old + seconds(0.1)")]
    guard, cues = Guard(SAME / "cues/a.srt", require=later), (SAME / "cues/a.vtt").read_text()
    assert guard.check(cues.replace("02.500", "02.600").replace("04.900", "05.000")).ok
    assert not guard.check(cues.replace("02.500", "02.600")).ok


def midi(*notes):
    """One track in 3/4 with one sharp, of notes given as a key and a length in sixteenths."""
    track = bytes.fromhex("00ff580403021808 00ff59020100")
    track += b"".join(bytes([0, 0x90, key, 80, length, 0x80, key, 0]) for key, length in notes) + b"\0\xff\x2f\0"
    return b"MThd\0\0\0\6\0\0\0\1\0\4MTrk" + len(track).to_bytes(4) + track


def test_midi_has_the_keys_of_a_score_with_its_repeats_played_or_not():
    pytest.importorskip("music21")
    guard = Guard("X:1\nM:3/4\nL:1/4\nK:G\nG F2- | F A2 :|\n", name="a.abc", require=Convert("mid"))
    once = [(67, 4), (66, 12), (69, 8)]
    assert guard.check(midi(*once)).ok and guard.check(midi(*once, *once)).ok
    for wrong in ([(67, 4), (65, 12), (69, 8)], [(67, 4), (66, 8), (66, 4), (69, 8)], once[:2]):
        assert not guard.check(midi(*wrong)).ok


def deck(notes="Draw the bulges.", level=1, link="https://example.org/tides", metres="4.1"):
    file = pptx.Presentation()
    first, second, third = (file.slides.add_slide(file.slide_layouts[layout]) for layout in (1, 1, 5))
    for slide, title in ((first, "Tides"), (second, "Two a day"), (third, "Heights")):
        slide.shapes.title.text = title
    first.placeholders[1].text = "High water comes 50 minutes later each day."
    first.notes_slide.notes_text_frame.text = notes
    second.placeholders[1].text = "The Moon pulls\nMost at new moon\nSee "
    _, nested, last = second.placeholders[1].text_frame.paragraphs
    nested.level, run = level, last.add_run()
    run.text, run.hyperlink.address = "the tables", link
    table = third.shapes.add_table(2, 2, 0, 0, 999, 999).table
    for cell, text in zip(table.iter_cells(), ("Port", "Metres", "Oban", metres), strict=True):
        cell.text = text
    file.save(out := io.BytesIO())
    return out.getvalue()


def test_a_deck_converts_to_and_from_powerpoint():
    guard, text = converting(SAME / "deck/a.md", "pptx"), (SAME / "deck/a.md").read_text()
    assert guard.check(deck()).ok, guard.check(deck()).feedback()
    assert Guard({"a.pptx": deck()}, require=Convert("md")).check(text).ok
    for fault in ({"notes": ""}, {"level": 0}, {"link": "https://example.org/"}, {"metres": "1.4"}):
        assert not guard.check(deck(**fault)).ok, fault
        assert not Guard({"a.pptx": deck(**fault)}, require=Convert("md")).check(text).ok, fault


def test_a_template_is_its_document_with_another_type():
    original = packages.document(packages.paragraph("Dues are paid in May."))
    guard = Guard({"a.docx": original}, require=Convert("dotx"))
    template = packages.respelt(original, "document.main+xml", "template.main+xml")
    assert guard.check(template).ok
    assert not guard.check(original).ok and not guard.check(packages.respelt(template, "in May", "in June")).ok


def test_a_zipped_form_holds_all_of_the_plain_one():
    kml, svg = (
        (SAME / "places/a.kml").read_text(),
        '<svg xmlns="http://www.w3.org/2000/svg"><!-- a --><g id="a"/></svg>',
    )
    guard = converting(SAME / "places/a.kml", "kmz")
    assert guard.check(packages.pack({"doc.kml": kml})).ok
    assert not guard.check(packages.pack({"doc.kml": kml.replace("<styleUrl>#red</styleUrl>", "")})).ok
    guard = Guard(svg, name="a.svg", require=Convert("svgz"))
    assert guard.check(gzip.compress(svg.encode())).ok and not guard.check(svg).ok
    assert not guard.check(gzip.compress(svg.replace("<!-- a -->", "").encode())).ok


def test_files_that_belong_together_convert_to_one_and_back():
    files = {"a.orc": "instr 1\n  out oscili(0.2, 440)\nendin\n", "a.sco": "i 1 0 2\n"}
    whole = "<CsoundSynthesizer>\n<CsInstruments>\n{}</CsInstruments>\n<CsScore>\n{}</CsScore>\n</CsoundSynthesizer>\n"
    whole = whole.format(*files.values())
    joining, parting = Guard(files, require=Convert("csd")), Guard({"a.csd": whole}, require=Convert("orc"))
    assert joining.check({"a.csd": whole}).ok and parting.check(files).ok
    assert not joining.check({"a.csd": whole.replace("440", "404")}).ok
    assert not parting.check({"a.orc": files["a.orc"]}).ok


def test_a_mesh_keeps_its_colours_and_may_cut_its_polygons_in_any_order():
    corners = ("0 0 0", "2 0 0", "2 3 0", "0 3 0")
    obj = "".join(f"v {corner} 1 0.2 0\n" for corner in corners) + "f 1 2 3 4\nf 4 3 2 1\n"
    head = "ply\nformat ascii 1.0\nelement vertex 4\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    head += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    ply = f"{head}element face 4\nproperty list uchar int vertex_indices\nend_header\n"
    ply += "".join(f"{corner} 255 51 0\n" for corner in corners) + "3 0 1 2\n3 3 2 1\n3 0 2 3\n3 3 1 0\n"
    guard = Guard(obj, name="a.obj", require=Convert("ply"))
    assert guard.check(ply).ok, guard.check(ply).feedback()
    assert not guard.check(ply.replace("51", "15", 1)).ok and not guard.check(ply.replace("3 0 2 3", "3 0 3 2")).ok


SCHEMA = "CREATE TABLE loan (boat int REFERENCES boat (id), days int);\nCREATE TABLE boat (id int PRIMARY KEY);\n"
ROWS = "INSERT INTO boat VALUES (1);\nINSERT INTO loan VALUES (1, 7);\nUPDATE loan SET days = days + 1;\n"
SCRIPT = "SET NAMES 'utf8';\nBEGIN;\n{}COMMIT;\n"


def test_the_parts_of_a_script_repeat_its_settings_and_share_its_columns():
    whole = {"all.sql": SCRIPT.format(SCHEMA + ROWS)}
    parts = {"schema.sql": SCRIPT.format(SCHEMA), "rows.sql": SCRIPT.format(ROWS)}
    for original, edited in ((whole, parts), (parts, whole)):
        guard = Guard(original, require=Regroup())
        assert guard.check(edited).ok, guard.check(edited).feedback()
        for right, wrong in (("(1, 7)", "(7, 1)"), ("utf8", "latin1"), ("COMMIT", ROWS.split("\n")[2] + "\nCOMMIT")):
            assert not guard.check({name: text.replace(right, wrong) for name, text in edited.items()}).ok


def interchange(reference, *orders):
    messages = "".join(f"UNH+{n}+ORDERS:D:96A:UN'BGM+220+{order}+9'UNT+3+{n}'\n" for n, order in enumerate(orders, 1))
    return f"UNB+UNOC:3+MILL+BAKER+260210:0815+{reference}'\n{messages}UNZ+{len(orders)}+{reference}'\n"


def test_an_interchange_is_split_by_its_messages():
    whole, parts = {"a.edi": interchange(7, "P1", "P2")}, {"1.edi": interchange(7, "P1"), "2.edi": interchange(8, "P2")}
    assert Guard(parts, require=Regroup()).check(whole).ok
    guard = Guard(whole, require=Regroup())
    assert guard.check(parts).ok, guard.check(parts).feedback()
    for right, wrong in (("BAKER", "BREWER"), ("P2", "P1"), ("UNZ+1", "UNZ+2"), ("UNZ+1+8'", "")):
        assert not guard.check({**parts, "2.edi": parts["2.edi"].replace(right, wrong)}).ok, wrong


def test_the_parts_of_a_board_repeat_its_title_and_count_their_own_postings():
    def board(*jobs):
        postings = "\n---\n\n".join(JOB.format(*job) for job in jobs)
        return f"OPENINGS\n========\n\nAll on the coast.\n\n{postings}\n========\nTotal listings: {len(jobs)}\n"

    cook, baker, porter, guide = enumerate(("Cook", "Baker", "Porter", "Guide"))
    guard = Guard(board(cook, baker, porter, guide), name="jobs.txt", domain="jobboard", require=Regroup())
    verdict = guard.check({"a.txt": board(cook, porter), "b.txt": board(baker, guide)})
    assert verdict.ok, verdict.feedback()
    assert not guard.check({"a.txt": board(cook, porter), "b.txt": board(baker, porter)}).ok


def test_the_parts_of_a_votable_count_their_own_rows():
    def table(*stars):
        rows = "".join(f"<TR><TD>{star}</TD><TD>7</TD></TR>\n" for star in stars)
        head = f'<VOTABLE version="1.4"><RESOURCE><TABLE nrows="{len(stars)}"><FIELD name="id" datatype="int"/>'
        head += '<FIELD name="mag" datatype="int"/>'
        return f"{head}<DATA><TABLEDATA>\n{rows}</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>\n"

    guard = Guard(table(1, 2, 3, 4), name="a.vot", require=Regroup())
    verdict = guard.check({"a.vot": table(1, 2), "b.vot": table(3, 4)})
    assert verdict.ok, verdict.feedback()
    assert not guard.check({"a.vot": table(1, 2), "b.vot": table(2, 4)}).ok
