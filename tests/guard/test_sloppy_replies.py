"""Ordinary requests, and the replies that a careless model gives to them."""

import json

import pytest
from samples import repaired

from docfidelity import Allow, Expect, Guard

APP = '{\n  "name": "api",\n  "port": 80,\n  "tags": ["web", "eu"],\n  "debug": true\n}\n'
USERS = '[\n  {"id": 2, "name": "Cy"},\n  {"id": 1, "name": "Abel"},\n  {"id": 3, "name": "Bea"}\n]\n'
CLIENTS = 'id,name,note\n1,Zoe,"late, twice"\n2,Abel,\n3,"Cy",by post\n4,Bea,new\n'
TIERS = 'id,tier,name,note\n1,gold,Zoe,"late, twice"\n2,tin,Abel,\n3,gold,"Cy",by post\n4,iron,Bea,new\n'
API = "function load(id) {\n  return get(id);\n}\n\nfunction greet(user) {\n  return 'Hello ' + user.name;\n}\n"
BOOKS = "2031/01/12 Client\n    Assets:Bank    $900.00\n    Income:Sales\n"


@pytest.mark.parametrize(
    ("allow", "old", "new"),
    [("port", "80", "8080"), ("tags/item[+]", '"eu"', '"eu", "beta"'), ("debug", ',\n  "debug": true', "")],
)
def test_a_minified_reply_takes_no_line_break_with_it(allow, old, new):
    wanted = APP.replace(old, new)
    assert repaired("a.json", APP, json.dumps(json.loads(wanted), separators=(",", ":")), allow=allow) == wanted


@pytest.mark.parametrize(
    "spoil", ["Here it is:\n\n```json\n{}```\n".format, lambda text: text.replace('"api",', '"api"')]
)
def test_a_demanded_value_is_found_in_an_unreadable_reply(spoil):
    wanted = APP.replace("80", "8080")
    assert repaired("a.json", APP, spoil(wanted), require=Expect("port", to=8080)) == wanted
    assert repaired("a.json", APP, spoil(APP), require=Expect("port", to=8080)) is None


def test_a_comma_behind_a_new_or_the_new_last_item_is_dropped():
    longer = USERS.replace('"Bea"}', '"Bea"},\n  {"id": 4, "name": "Di"}')
    assert repaired("a.json", USERS, longer.replace("\n]", ",\n]"), allow="item[+]") == longer
    assert repaired("a.json", longer, USERS.replace("\n]", ",\n]"), allow="item[id=4]") == USERS


def test_a_new_item_in_broken_syntax_is_not_lost_in_silence():
    assert repaired("a.yaml", "ports: [80]\nhost: a\n", "ports: [80, 443\nhost: a\n", allow="ports/item[+]") is None
    quoted = APP.replace('"eu"', '"eu", "beta"').replace('"', "'")
    assert repaired("a.json", APP, quoted, allow="tags/item[+]") is None


def test_a_new_column_is_not_lost_in_silence():
    assert repaired("a.csv", CLIENTS, TIERS.replace('twice"', "twice"), allow="row/tier[+]") == TIERS
    assert repaired("a.csv", CLIENTS, TIERS.replace('3,gold,"Cy",by post\n', ""), allow="row/tier[+]") is None


def test_a_new_row_is_not_quoted_like_one_odd_sibling():
    wanted = CLIENTS + "5,Di,old\n"
    assert repaired("a.csv", CLIENTS, wanted.replace('"Cy"', "Cy"), allow="row[+]") == wanted


def test_a_placeholder_is_filled_up_to_a_line_that_lost_its_comma():
    reply = '[\n  // ... other users ...\n  {"id": 1, "name": "Abel"}\n]\n'
    assert repaired("a.json", USERS, reply, allow="item[id=3]") == USERS.replace(',\n  {"id": 3, "name": "Bea"}', "")


def test_an_allowed_deletion_beside_a_placeholder_is_in_doubt():
    reply = "function load(id) {\n  // ... same as before\n}\n"
    assert repaired("a.ts", API, reply, allow="function[name=greet]") is None


def test_a_lost_brace_does_not_move_the_next_function_into_the_last():
    wanted = API.replace("Hello", "Welcome")
    assert repaired("a.ts", API, wanted.replace("(id);\n}", "(id);"), allow="function[name=greet]") == wanted


def test_a_mask_is_undone_beside_new_lines():
    original = "env:\n  - name: API_TOKEN\n    value: tern-gull-9921\nports: [80]\n"
    wanted = original.replace("9921\n", "9921\n  - name: TZ\n    value: UTC\n")
    reply = wanted.replace("tern-gull-9921", "<REDACTED>")
    assert repaired("a.yaml", original, reply, allow="env/item[+]") == wanted
    assert repaired("a.yaml", original, reply, allow="**") == wanted


@pytest.mark.parametrize("policy", [Allow(append=True), "**"])
def test_a_new_last_line_that_starts_like_an_old_one_is_no_cut(policy):
    wanted = BOOKS + "\n2031/01/15 Baker\n    Expenses:Food    $5.00\n    Assets:Bank"
    assert Guard(BOOKS, name="a.ledger", allow=policy).check(wanted).ok
    assert repaired("a.ledger", BOOKS.rstrip(), wanted.replace("/", "-"), allow=policy) == wanted


def test_cues_are_counted_through_although_the_reply_lost_one():
    def cues(*seconds):
        return "\n".join(f"{n}\n00:00:0{at},000 --> 00:00:0{at},900\nLine {at}.\n" for n, at in enumerate(seconds, 1))

    wanted = cues(1, 3, 5, 6, 7)
    assert repaired("a.srt", cues(1, 3, 5, 7), wanted.partition("\n\n")[2], allow="cue[+]") == wanted


def test_a_secret_that_lost_its_closing_quote_is_not_quoted():
    original = "const token = 'tern-gull-9921';\n\n" + API
    verdict = Guard(original, name="a.ts").check(original.replace("9921'", "9921"))
    assert not verdict.ok
    assert "gull" not in verdict.feedback() + json.dumps(verdict.to_dict())


ENV = "env:\n  - name: MODE\n    value: prod\n  - name: API_TOKEN\n    value: tern-gull-9921\nuser: admin\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [("  - name: API_TOKEN\n", ""), ("prod", "tern-gull-9921"), ("user:", "    value: tern-gull\nuser:")],
)
def test_a_secret_is_not_quoted_away_from_its_name(old, new):
    verdict = Guard(ENV, name="a.yaml").check(ENV.replace(old, new))
    assert not verdict.ok
    assert "gull" not in verdict.feedback() + json.dumps(verdict.to_dict())


def test_a_password_that_is_a_common_word_is_not_given_away_by_hiding_it_elsewhere():
    original = "password: admin\nuser: guest\n"
    assert Guard(original, name="a.yaml").check(original.replace("guest", "admin")).collateral[0].after == "admin"


def test_what_a_fence_made_of_a_page_casts_no_doubt():
    page = "<!DOCTYPE html>\n<html>\n<head><title>Quay</title></head>\n<body><p>Tea</p></body>\n</html>\n"
    wanted = page.replace("Tea", "Chai")
    assert repaired("a.html", page, f"```html\n{wanted}```\n", allow="**") == wanted


def test_a_new_first_line_goes_below_the_lost_docstring():
    original = '"""Prices."""\nimport os\n\n\nclass Cart:\n    size = 1\n'
    reply = "import math\nimport os\n\n\nclass Cart\n    size = 1\n"
    assert repaired("a.py", original, reply, allow="import[+]") == original.replace("import", "import math\nimport")


def test_an_appended_record_is_not_completed_from_a_damaged_one():
    wanted = BOOKS + "\n2031/01/15 Baker\n    Expenses:Food    $5.00\n    Assets:Bank"
    reply = wanted.replace("$900.00", "$90.00").replace("Sales", "Sale")
    assert repaired("a.ledger", BOOKS.rstrip(), reply, allow=Allow(append=True)) == wanted


MODE, TOKEN = "  - name: MODE\n    value: prod\n", "  - name: API_TOKEN\n    value: tern-gull-9921\n"


@pytest.mark.parametrize("mask", ["***", '"***"', "<REDACTED>"])
@pytest.mark.parametrize("indent", ["\n  ", "\n"])
def test_a_mask_in_a_record_that_moved_is_never_saved_nor_filled_from_another(mask, indent):
    wanted = ENV.replace(MODE + TOKEN, TOKEN + MODE)
    reply = wanted.replace("tern-gull-9921", mask).replace("\n  ", indent)
    assert not Guard(ENV, name="a.yaml", allow="**").check(reply).ok
    assert repaired("a.yaml", ENV, reply, allow="**") in ([wanted, None] if mask == "***" else [wanted])


def test_a_placeholder_among_sorted_records_loses_none():
    reply = '[\n  {"id": 1, "name": "Abel"},\n  // ... other users ...\n  {"id": 3, "name": "Bea"}\n]\n'
    assert repaired("a.json", USERS, reply, allow="**") is None
    reply = 'id,name,note\n2,Abel,\n4,Bea,new\n... (remaining rows unchanged)\n1,Zoe,"late, twice"\n'
    assert repaired("a.csv", CLIENTS, reply, allow="**") is None


NAMELESS = '[\n  {"id": 2},\n  {"id": 1},\n  {"id": 3}\n]\n'
RANKED = USERS.replace('"}', '", "tier": "tin"}')
REORDERED = '[\n  {"id": 1, "name": "Abel"},\n  {"id": 3, "name": "Bea"},\n  {"id": 2, "name": "Cy"}\n]\n'


@pytest.mark.parametrize(
    ("allow", "wanted", "reply"),
    [
        (Allow("item/name", kinds={"deleted"}), NAMELESS, NAMELESS.replace("1}", "7}").replace('"id": 3', 'id": 3')),
        ("item/tier[+]", RANKED, RANKED.replace('"name": "Cy", ', "").replace('"id": 3', 'id": 3')),
        (Allow("item", kinds={"moved"}), REORDERED, REORDERED.replace('"Cy"', 'Cy"')),
    ],
)
def test_a_change_that_runs_into_a_slip_in_an_unreadable_reply_is_kept_or_in_doubt(allow, wanted, reply):
    assert repaired("a.json", USERS, reply, allow=allow) in (wanted, None)


@pytest.mark.parametrize("lost", ["      <<~MAIL\n", "    end\n\n    def mail\n      <<~MAIL\n"])
def test_text_that_damage_displaced_is_not_deleted_as_if_that_was_asked(lost):
    head = "module Shop\n  class Stock\n    def short\n      @ropes.keys\n    end\n\n    def mail\n      <<~MAIL\n"
    letter = "        Dear chandler,\n\n        please ship to #{port}:\n          #{ropes.join(' ')}\n      MAIL\n"
    original = head + letter + "    end\n\n    def size\n      @ropes.size\n    end\n  end\nend\n"
    guard = Guard(original, name="a.rb", allow="**/method[name=mail]/heredoc_beginning")
    outcome = guard.run(lambda _: original.replace(lost, "").replace("  #{ropes", "#{ropes"), "", retries=0)
    assert outcome.text == (original.replace("  #{ropes", "#{ropes") if outcome.ok else original)
