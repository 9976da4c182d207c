import io
import textwrap

import pytest
from kit import Kit

from docfidelity import detect, parse

kit = Kit("screenplay")
test_contract = kit.contract(edits=10)
ATTIC, PRINTED, PIER, FILM = "attic.txt", "printed.txt", "pier.fdx", "lost-property.fountain"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (ATTIC, "(JOSS is packing a trunk.)", "[JOSS is packing\na trunk.]"),
        (ATTIC, "LARK (from the stairs): You", "LARK: [from the stairs] You"),
        (ATTIC, "JOSS: It is empty", "JOSS:\nIt is empty"),
        (ATTIC, "it.\n\nJOSS: I have", "it.\nJOSS: I have"),
        (
            ATTIC,
            "- MRS. LARK: a widow\n- JOSS: her lodger, who owes her\n  money",
            "* JOSS: her lodger, who owes her money\n* MRS. LARK: a widow",
        ),
        (PRINTED, "_odd_", "*odd*"),
        (PRINTED, "* * * * *", "***"),
        (PRINTED, "Tom.  [Hiding his hands.]", "Tom. (Hiding his hands.)"),
        (FILM, "WALTER\n(opening the ledger)\nLost", "\t\tWALTER\n\t(opening the ledger)\n\tLost"),
        (FILM, "EXT. TERRACED", ".EXT. TERRACED"),
        (FILM, "PIA ^", "@PIA^"),
        (FILM, "DISSOLVE TO:", ">DISSOLVE TO:"),
        (FILM, "Walter can.", "!Walter can."),
        (FILM, "===", "======"),
        (FILM, "(CONT'D)", "(CONT’D)"),
        (FILM, "Title: LOST PROPERTY\nCredit: A short film", "credit: A short film\nTitle:\n\tLOST PROPERTY"),
        (PIER, "<Text>We caught", "<Text>We cau</Text><Text>ght"),
        (PIER, "Bold+Italic", "Italic+Bold"),
        (PIER, "&amp;", "&#38;"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity"),
    [
        (ATTIC, "MRS. LARK: Then", "JOSS: Then", "critical"),
        (ATTIC, "MRS. LARK: Then leave it.\n\n", "", "critical"),
        (ATTIC, "12 weeks", "12 days", "critical"),
        (ATTIC, "will not take", "will take", "critical"),
        (ATTIC, " (from the stairs)", "", "major"),
        (ATTIC, "(He lifts it with one hand.)", "He lifts it with one hand.", "major"),
        (ATTIC, "a widow", "a spinster", "major"),
        (ATTIC, "See?", "See.", "minor"),
        (PRINTED, "nine", "six", "critical"),
        (PRINTED, "Tom.  Is it?", "Aunt Hester.  Is it?", "critical"),
        (PRINTED, "SCENE II\n\n", "", "major"),
        (FILM, "PIA\nThat isn't", "WALTER\nThat isn't", "critical"),
        (FILM, "(V.O.)", "(O.S.)", "major"),
        (FILM, "PIA ^", "PIA", "major"),
        (FILM, "STREET - EVENING", "STREET - DAY", "major"),
        (FILM, "EXT. TERRACED STREET - EVENING #4#\n\n", "", "major"),
        (FILM, "#5#", "#6#", "major"),
        (FILM, "> FADE OUT.", "FADE OUT.", "major"),
        (FILM, "Second draft", "Final draft", "major"),
        (FILM, "*no dust on it*", "_no dust on it_", "minor"),
        (FILM, "It's a trumpet. It's", "It's a trumpet.\nIt's", "minor"),
        (FILM, "She smiles.", "    She smiles.", "minor"),
        (FILM, "knows at once", "does not know", "minor"),
        (FILM, "left unsaid", "left out", "minor"),
        (PIER, "14 fish", "40 fish", "critical"),
        (PIER, "BEN", "KIT", "critical"),
        (PIER, "Catch the", "Drop the", "major"),
        (PIER, 'Type="Action"', 'Type="Shot"', "major"),
        (PIER, "The Pier", "The Quay", "major"),
        (PIER, "Arrival", "Return", "major"),
        (PIER, "Bold+Italic", "Bold", "minor"),
        (PIER, '"Left"', '"Right"', "minor"),
    ],
)
def test_one_change(name, find, replace, severity):
    kit.one(name, find, replace, severity)


def test_a_blank_line_turns_a_speech_into_action():
    assert "critical" in {change.severity for change in kit.edit(FILM, "PIA\nThat isn't", "PIA\n\nThat isn't").changes}


def test_a_shooting_script_numbers_its_scenes_in_the_margins():
    text = "    12A   INT. KITCHEN - DAY   12A\n\n          ANN\n     Who made this?\n"
    assert len(list(parse(text, name="script.txt").root.walk("heading", "speech"))) == 2


def test_a_lost_scene_is_one_change():
    text = kit.text(FILM)
    (change,) = kit.edit(FILM, text[text.index("INT. LOST PROPERTY OFFICE") : text.index("# Act Two")], "").changes
    assert (change.severity, change.path) == (
        "critical",
        'section[heading="Act One"]/scene[heading="INT. LOST PROPERTY OFFICE - BACK ROOM - CONTINUOUS"]',
    )


@pytest.mark.parametrize("name", [ATTIC, PRINTED])
def test_wrapping_opens_no_speech(name):
    blocks = kit.text(name).split("\n\n")
    for width in range(22, 90, 4):
        wrapped = "\n\n".join(block if block[0] == "-" else textwrap.fill(block, width) for block in blocks)
        assert kit.compare(kit.text(name), wrapped).changes == (), width


@pytest.mark.parametrize(
    "speech",
    [
        "{}: Well.\n",
        "{}. Well.\n\n",
        "{}.\nWell,\nWell.\n\n",
        "{}\nWell.\n\n",
        "{}\n\nWell.\n\n",
        "**{}:** Well.\n\n",
        "_{}._ [Rising.] Well.\n\n",
    ],
)
@pytest.mark.parametrize("name", ["play.txt", "play.md"])
def test_layouts(speech, name):
    speakers = ["KING LEAR", "1ST MAN", "KING LEAR", "1ST MAN", "MR. O'HARA"][: 4 if speech == "{}\n\nWell.\n\n" else 5]
    root = parse("".join(map(speech.format, speakers)), domain="screenplay", name=name).root
    assert [node.fields["speaker"] for node in root.walk("speech")] == speakers


def test_fountain_agrees_with_screenplain():
    from screenplain.parsers import fountain

    names = {
        "Slug": "heading",
        "Section": "heading",
        "Action": "action",
        "Transition": "transition",
        "PageBreak": "page_break",
    }
    expected = []
    for element in fountain.parse(io.StringIO(kit.text(FILM))):
        parts = [element.left, element.right] if type(element).__name__ == "DualDialog" else [element]
        expected += [names.get(type(part).__name__) or str(part.character).partition(" (")[0] for part in parts]
    nodes = parse(kit.documents[FILM]).root.walk("speech", "centred", *names.values())
    assert [node.fields.get("speaker") or node.kind.replace("centred", "action") for node in nodes] == expected


def test_invariants():
    assert kit.breaks(ATTIC, "JOSS: I have", "NED: I have") == {"speaker-in-cast"}
    assert kit.breaks(ATTIC, "one hand.)", "one hand.") == {"bracket-closed"}
    assert kit.breaks(FILM, "#5#", "#4#") == {"scene-number-unique"}


def test_broken_xml_is_refused():
    kit.unreadable("<FinalDraft>\n<Content>\n</FinalDraft>", 3, "mismatch", "a.fdx")


@pytest.mark.parametrize("name", [ATTIC, PRINTED, PIER, FILM])
def test_detection_by_content(name):
    assert detect(kit.text(name)) == "screenplay"


def test_action_retyped_as_dialogue_is_one_change():
    rows = [("Character", "BO"), ("Dialogue", "Hello."), ("Action", "He sits.")]
    body = "".join(f'<Paragraph Type="{kind}"><Text>{text}</Text></Paragraph>' for kind, text in rows)
    script = f"<FinalDraft><Content>{body}</Content></FinalDraft>"
    changes = kit.compare(script, script.replace("Action", "Dialogue")).changes
    assert [change.message for change in changes] == ["action became dialogue"]


@pytest.mark.parametrize("cue", ["**{}.**", "**{}**", "{}."])
def test_a_name_above_its_speech(cue):
    names = ["First Cook", "Maud"] * 2
    play = parse("".join(f"{cue.format(name)}\nGo on.\n\n" for name in names), domain="screenplay", name="play.md")
    assert [speech.get("speaker") for speech in play.root.walk("speech")] == names


@pytest.mark.parametrize(
    ("original", "edited", "gravest"),
    [
        ("## ACT I\n\nAL: Go.\n", "ACT I\n---\n\nAL: Go.\n", None),
        ("AL: Go.\n\nBO: No.\n\nSCENE II. A yard.\n\n[Rain.]\n", "AL: Go.\n\nBO: No.\n", "critical"),
    ],
)
def test_gravest_change_in_a_small_document(original, edited, gravest):
    found = {change.severity for change in kit.compare(original, edited, "a.md").changes}
    assert next((severity for severity in ("critical", "major", "minor") if severity in found), None) == gravest


def test_an_extension_inside_a_bold_name_is_only_a_direction():
    root = parse("**ANN**\nGo.\n\n**BEN (O.S.)**\nNot yet.\n", name="a.md", domain="screenplay").root
    assert [str(node.get("value")) for node in root.children[-1].children] == ["O.S.", "Not yet."]


def test_a_very_long_last_line_of_capitals_is_read():
    play = kit.text("printed.txt")
    changes = kit.compare(play, play + "\n" + "AC" * 5000, "printed.txt").changes
    assert [change.kind for change in changes] == ["inserted"]
