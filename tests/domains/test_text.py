import pytest
from kit import Kit

from docfidelity import detect

kit = Kit("text")
test_contract = kit.contract()


@pytest.mark.parametrize(
    ("original", "edited", "name"),
    [
        ("one \\\n  two\n", "one \\ \n  two\n", "a.conf.in"),
        ("-x\n \n+y\n", "-x\n\n+y\n", "a.patch"),
        ("-x\n+y\n \n", "-x\n+y\n\n", "a.patch"),
        ("-x\n+y\n", "-x\n+y", "a.patch"),
        ("go\n10%\r60%\ndone\n", "go\n10%\n60%\ndone\n", "a.log"),
        ("go\r\n10%\r60%\r\n", "go\r\n10%\r\n60%\r\n", "a.log"),
    ],
)
def test_white_space_is_content(original, edited, name):
    assert len(kit.compare(original, edited, name).changes) == 1


@pytest.mark.parametrize("edited", ["a\r\nb\r\n", "a\rb\r", "a\nb", "a\nb\n\n"])
def test_line_ends_are_layout(edited):
    assert kit.compare("a\nb\n", edited).score == 1


@pytest.mark.parametrize(
    ("find", "replace", "severity"),
    [
        ("14 March", "4 March", "critical"),
        ("old slings", "new slings", "major"),
        ("  Spare", "    Spare", "minor"),
        ("slings.\n\n", "slings.\n", "minor"),
        ("The next meeting is in the chart room.\n", "", "critical"),
    ],
)
def test_one_change(find, replace, severity):
    kit.one("notes.txt", find, replace, severity)


def test_text_without_spaces_is_located_to_the_character():
    change = kit.one("notes.txt", "月曜", "火曜", "major", "line[#6]")
    assert (change.before, change.after) == ("月", "火")


def test_blank_lines_at_the_end_do_not_make_notes_a_story():
    assert detect(kit.text("notes.txt") + "\n" * 4, name="notes.txt") == "text"
