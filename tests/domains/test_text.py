import pytest
from kit import Kit

kit = Kit("text")
test_contract = kit.contract()


def test_trailing_space_is_layout():
    kit.same("notes.txt", "shed 3.\n", "shed 3.  \n")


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
