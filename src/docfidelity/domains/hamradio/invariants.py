"""Lengths and counts are right, times exist, and a frequency lies in its band."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from docfidelity.core import Breach, Node, show
from docfidelity.domains.hamradio.adi import UNENDED
from docfidelity.domains.hamradio.fields import CONTACT, HEADER, Misdeclared
from docfidelity.readers.times import is_compact_date

_EDGES = """2190M .1357 .1378 630M .472 .479 560M .501 .504 160M 1.8 2 80M 3.5 4 60M 5.06 5.45 40M 7 7.3 30M 10.1 10.15
20M 14 14.35 17M 18.068 18.168 15M 21 21.45 12M 24.89 24.99 10M 28 29.7 8M 40 45 6M 50 54 5M 54 69.9 4M 70 71 2M 144 148
1.25M 222 225 70CM 420 450 33CM 902 928 23CM 1240 1300 13CM 2300 2450 9CM 3300 3500 6CM 5650 5925 3CM 10000 10500
1.25CM 24000 24250 6MM 47000 47200 4MM 75500 81000 2.5MM 119980 123000 2MM 134000 149000 1MM 241000 250000
SUBMM 300000 7500000"""
_BANDS = {name: (Decimal(low), Decimal(high)) for name, low, high in re.findall(r"(\S+) (\S+) (\S+)", _EDGES)}
"""The lowest and highest frequency of each band, in MHz."""
_TIME = re.compile(r"(?:[01][0-9]|2[0-3])[0-5][0-9][0-5][0-9]")
_LOCATOR = re.compile(r"[A-R]{2}(?:[0-9]{2}(?:[A-X]{2}(?:[0-9]{2}(?:[A-X]{2}(?:[0-9]{2})?)?)?)?)?")


def validate(root: Node) -> Iterator[Breach]:
    contacts = sum(node.kind == CONTACT for node in root.children)
    for node in (node for node in root.children if node.kind in (CONTACT, HEADER)):
        for rule, field, fault in _faults(node.fields):
            message = f"{show(node.fields.get('call')) or node.kind}: {fault}"
            yield Breach(rule, message, node, span=node.field_spans().get(field), about=fault)
        if (count := node.fields.get("app_lotw_numrec", contacts)) != contacts:
            yield Breach("contact-count", f"the header counts {show(count)} contacts, and there are {contacts}", node)


def _faults(fields: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    for name, value in fields.items():
        if type(value) is Misdeclared:
            yield "length-matches", name, f"{name} declares {value.length} characters for {value.text[:40]!r}"
        elif name.endswith(".2"):
            yield "field-once", name, f"{name[:-2]} is given twice"
        elif name == UNENDED:
            yield "contact-ended", name, "no <EOR> ends the contact"
        elif name.endswith(("date", "date_off")) and not name.startswith("app_") and not is_compact_date(value):
            yield "time-exists", name, f"{name} {value[:40]!r} is no date"
        elif name in ("time_on", "time_off") and not _TIME.fullmatch(value):
            yield "time-exists", name, f"{name} {value[:40]!r} is no time"
        elif name in ("gridsquare", "my_gridsquare") and not _LOCATOR.fullmatch(value):
            yield "locator-form", name, f"{value[:40]!r} is no Maidenhead locator"
    for side in ("", "_rx"):
        frequency, band = fields.get(f"freq{side}"), fields.get(f"band{side}")
        if isinstance(frequency, Decimal) and band in _BANDS and not _BANDS[band][0] <= frequency <= _BANDS[band][1]:
            yield "frequency-in-band", f"freq{side}", f"{show(frequency)} MHz is not in the {band} band"
    # Without a date of its own, an end before the start lies after midnight.
    if "qso_date_off" in fields:
        start = show(fields.get("qso_date")), show(fields.get("time_on"))
        if (show(fields["qso_date_off"]), show(fields.get("time_off", "240000"))) < start:
            yield "end-after-start", "qso_date_off", "the contact ends before it starts"
