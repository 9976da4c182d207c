"""Replies that lost a line right beside the requested change."""

import pytest
from samples import repaired

from docfidelity import Allow, Guard, compare

SCRIPT = "FROM alpine\nCOPY <<EOF /etc/app.yaml\nretries: 5\nbackoff: 30\nspool: /var/spool\nlevel: info\nEOF\n"
RULES = 'rules = [\n  { action = "deny", port = 22 },\n  { action = "allow", port = 443 },\n  { action = "log" },\n]\n'
CUES = "1\n00:00:01,000 --> 00:00:02,000\nWe sail at six.\n\n2\n00:00:03,000 --> 00:00:04,000\nBring 20 m of rope.\n"
CARD = "const Card = () => (\n  <div>\n    <p>\n      Rope: 4\n    </p>\n    <hr />\n  </div>\n);\n"
STEPS = "def run():\n    load()\n    check()\n    zip_all()\n    save()\n    close()\n"
STOCK = "id,item\n" + "".join(f"{n},part {n}\n" for n in range(10, 100, 10))


@pytest.mark.parametrize("lost", ["retries: 5\n", "spool: /var/spool\n"])
def test_in_a_long_value_the_lost_line_is_a_change_of_its_own(lost):
    wanted = SCRIPT.replace("30", "45")
    reply = wanted.replace(lost, "")
    assert len(compare(SCRIPT, reply, name="Dockerfile").changes) == 2
    assert repaired("Dockerfile", SCRIPT, reply, Allow(lines=(4, 4))) == wanted


def test_words_that_were_wrapped_anew_are_no_lost_line():
    original = "# Note\n\nThe ferry leaves the north quay\nat six in the morning\non every working day.\n"
    edited = "# Note\n\nThe ferry leaves the north quay at seven in the morning\non every working day.\n"
    assert [(one.before, one.after) for one in compare(original, edited, name="a.md").changes] == [("six", "seven")]


def test_a_move_is_kept_where_it_took_the_place_of_a_lost_line():
    opening, deny, allow, *rest = RULES.splitlines(keepends=True)
    wanted = "".join([opening, allow, deny, *rest])
    assert repaired("a.tfvars", RULES, wanted.removeprefix(opening), Allow("rules/item", kinds={"moved"})) == wanted


def test_a_cue_that_lost_its_times_keeps_its_new_text():
    wanted = CUES.replace("20 m", "30 m")
    assert repaired("a.srt", CUES, wanted.replace("00:00:03,000 --> 00:00:04,000\n", ""), "cue/text") == wanted


def test_a_lost_closing_tag_casts_no_doubt():
    wanted = CARD.replace("4", "5")
    assert repaired("a.tsx", CARD, wanted.replace("    </p>\n", ""), "**") == wanted


def test_a_lost_opening_line_may_have_been_asked_for():
    original = "function f(a) {\n  if (a.debug) {\n    log(a);\n  }\n  return 1;\n}\n"
    reply = original.replace("  if (a.debug) {\n", "").replace("1", "2")
    assert repaired("a.js", original, reply, "**") is None


def test_a_stub_that_the_policy_names_is_not_filled_in():
    original = "def run():\n    load()\n    save()\n\n\ndef stop():\n    close()\n"
    wanted = original.replace("    load()\n    save()\n", "    ...  # rest of the function unchanged\n")
    allow = [change.path for change in compare(original, wanted, name="a.py").changes]
    assert repaired("a.py", original, wanted.replace("def stop", "dfe stop"), allow) == wanted


@pytest.mark.parametrize("lost", ["40,part 40\n", "50,part 50\n"])
def test_a_new_record_beside_a_lost_one_is_sorted_in(lost):
    wanted = STOCK.replace("50,", "45,a new thing\n50,")
    assert repaired("a.csv", STOCK, wanted.replace(lost, ""), "row[+]") == wanted


def test_a_new_statement_beside_a_lost_one_is_in_doubt():
    reply = STEPS.replace("    zip_all()\n", "    total = 0\n")
    assert repaired("a.py", STEPS, reply, "function/assign[+]") is None


def test_a_new_record_goes_after_a_lost_last_one():
    original = "name,town\nZoe,Hull\nAbel,York\nMia,Bath\n"
    reply = original.replace("Mia,Bath", "Ben,Leeds")
    assert repaired("a.csv", original, reply, "row[+]") == original + "Ben,Leeds\n"


def test_a_step_that_moved_and_was_renumbered_is_not_lost():
    head = "# Bread\n\n## Ingredients\n\n- 500 g flour\n- 7 g yeast\n\n## Directions\n\n1. Warm the water.\n"
    whisk = "2. Whisk in the yeast.\n"
    original = head + whisk + "3. Add the flour slowly.\n4. Knead until smooth.\n5. Bake.\n"
    wanted = head + whisk + "3. Knead until smooth.\n4. Add the flour slowly.\n5. Bake.\n"
    guard = Guard(original, domain="recipe", name="a.md", allow=Allow("**/step", kinds={"moved"}))
    repair = guard.check(wanted.replace(whisk, "")).repair()
    assert (repair.ok, repair.text) == (True, wanted)


def test_a_record_that_leaves_the_named_lines_may_not_land_outside_them():
    original = "import os\nimport re\n\n\ndef run():\n    return os.sep, re.I\n"
    reply = original.replace("import re\n", "").replace("    return", "    import re\n    return")
    assert not Guard(original, name="a.py", allow=Allow(lines=(1, 2))).check(reply).ok


def test_a_named_line_keeps_its_change_below_an_invented_heading():
    original = "# Ferry\n\nIt sails daily.\n\n_times.csv_\n\nBuy tickets on board.\n"
    wanted = original.replace("_times.csv_", "[_times.csv_](times.csv)")
    reply = wanted.replace("# Ferry\n", "# Ferry\n## Timetable\n").replace("daily", "hourly")
    assert repaired("a.md", original, reply, Allow(lines=(5, 5))) == wanted


def test_a_table_that_lost_its_heading_is_not_deleted():
    original = "[a]\nx = 1\n[b]\ny = 2\n"
    assert repaired("a.toml", original, original.replace("[b]\n", ""), "b") in (None, original)


@pytest.mark.parametrize("flag", ["022", "22"])
def test_a_value_that_only_slid_into_an_allowed_column_is_not_saved(flag):
    fields = [f'<FIELD name="{name}" datatype="char" arraysize="*"/>\n' for name in ("id", "grade", "flag", "note")]
    rows = [f"<TR><TD>s{n}</TD><TD>A{n}</TD><TD>02{n}</TD><TD>dim {n}</TD></TR>\n" for n in (1, 2, 3)]
    table = "".join([*fields, "<DATA><TABLEDATA>\n", *rows, "</TABLEDATA></DATA>\n"])
    original = f'<VOTABLE version="1.3"><RESOURCE><TABLE>\n{table}</TABLE></RESOURCE></VOTABLE>\n'
    wanted = original.replace("022", flag)
    assert repaired("a.vot", original, wanted.replace(fields[1], ""), "**/row[id=s2]/flag") == wanted


def test_what_follows_a_lost_end_tag_is_not_moved():
    page = "<!DOCTYPE html>\n<ul>\n<li>Cable</li>\n</ul>\n<h2>Set up</h2>\n<pre>run()</pre>\n<p>Done.</p>\n"
    assert repaired("a.html", page, page.replace("</ul>\n", ""), "body/pre") == page


def test_a_task_is_not_ticked_because_its_line_was_lost():
    tasks = "# Plan\n\n- [x] Reach the bucket\n- [ ] Tell the channel\n  - name the snapshot\n  - give an estimate\n"
    reply = tasks.replace("- [ ] Tell the channel\n", "")
    assert repaired("a.md", tasks, reply, "**/item/task") in (tasks, None)


def test_an_instruction_is_not_copied_into_the_command_that_lost_its_end():
    original = "FROM alpine\nRUN apk update && \\\n    apk add curl\nCOPY site /srv/site\n"
    assert repaired("Dockerfile", original, original.replace("    apk add curl\n", ""), "stage/run") in (original, None)


def test_a_statement_that_a_bracket_moved_is_kept_beside_damage():
    original = "function f(a) {\n  if (a) {\n    one();\n  }\n  two();\n  three();\n  return 1;\n}\n"
    wanted = original.replace("  }\n  two();\n", "  two();\n  }\n")
    allow = [change.path for change in compare(original, wanted, name="a.js").changes]
    assert repaired("a.js", original, wanted.replace("return 1", "return 7"), allow) == wanted


def test_the_lost_end_of_a_here_document_casts_no_doubt():
    original = "usage() {\n  cat <<EOF\nUsage: backup\n  -k 5 to keep\nEOF\n}\n\necho done\n"
    wanted = original.replace("5", "9")
    assert repaired("a.sh", original, wanted.replace("\nEOF\n", "\n"), "function[name=usage]") == wanted


def test_brackets_close_up_round_a_deletion_in_an_unreadable_reply():
    original = '{\n "meta": {\n  "tags": [\n   "draft"\n  ]\n },\n "name": "log",\n "size": 4\n}\n'
    wanted = '{\n "meta": {},\n "name": "log",\n "size": 4\n}\n'
    assert repaired("a.json", original, wanted.replace('"size"', 'size"'), "meta/tags") == wanted


def test_a_reworded_sentence_is_not_dropped_with_its_lost_heading():
    original = "# Terms\n\nPay within a month.\n\n# Delivery\n\nWe ship on Mondays from the north quay.\n"
    reply = original.replace("# Delivery\n\n", "").replace("Mondays", "Fridays")
    repair = Guard(original, name="a.md", allow="**", protect="section[heading=Terms]").check(reply).repair()
    assert not repair.ok or "We ship on Fridays" in repair.text
