"""Small documents for the tests that are about no one domain."""

import json

import pytest

from docfidelity import Guard

PRICES = "id,item,price\n1,rope,4.50\n2,oar,61\n3,cleat,7.25\n4,fender,18\n"
REPRICED = PRICES.replace("oar,61", "oar,64")
DAMAGED = REPRICED.replace("4,fender,18\n", "")
DAMAGED_SCORE = pytest.approx(2.1 / 4.1)  # two of four rows are lost, and the header weighs 0.1
OAR = "row[id=2]/price"
_WORDS = ["rope", "oar", "cleat", "fender", "sail", "mast", "keel", "buoy", "flare", "chart", "pump", "winch"]


def rows(count, rng):
    return [
        {
            "id": n + 1,
            "item": " ".join(rng.sample(_WORDS, 3)),
            "stock": rng.randint(1, 999),
            "price": rng.randint(1, 999),
        }
        for n in range(count)
    ]


def as_csv(records):
    return "id,item,stock,price\n" + "".join(",".join(map(str, row.values())) + "\n" for row in records)


def as_json(records):
    return json.dumps(records, indent=2) + "\n"


def as_ledger(records):
    entry = "2026/01/05 ({id}) {item}\n    Expenses:Bin{stock}  ${price}\n    Assets:Bank\n\n"
    return "".join(entry.format(**row) for row in records)


def as_srt(records):
    cue = "{id}\n00:{m:02}:{s:02},000 --> 00:{m:02}:{s:02},900\n{item} {stock}\nfor {price}\n\n"
    return "".join(cue.format(**row, m=row["id"] // 60, s=row["id"] % 60) for row in records)


def as_xml(records):
    item = '  <item id="{id}" stock="{stock}">\n    <name>{item}</name>\n    <price>{price}</price>\n  </item>\n'
    return "<items>\n" + "".join(item.format(**row) for row in records) + "</items>\n"


WRITERS = {"a.csv": as_csv, "a.json": as_json, "a.ledger": as_ledger, "a.srt": as_srt, "a.xml": as_xml}


def repaired(name, original, reply, allow=(), **policy):
    """Return the text of a repair, or None if it is not ok."""
    repair = Guard(original, name=name, allow=allow, **policy).check(reply).repair()
    return repair.text if repair.ok else None
