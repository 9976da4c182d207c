"""Job boards: plain text, Markdown, CSV, JSON and schema.org JSON-LD.

A posting is its labelled fields, whatever their labels, and its description. The order of fields, columns and skills,
blank lines, alignment, and the spelling of pay and of unambiguous dates carry no meaning. Text that is no field is
compared word by word, so nothing is dropped, and only broken JSON or CSV quoting is unreadable.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from docfidelity.core import VALUE, Breach, Difference, Format, Node, Severity, Source, Tokens, show
from docfidelity.domains.jobboard.pages import read_markdown
from docfidelity.domains.jobboard.plain import read_text
from docfidelity.domains.jobboard.postings import FIELD, POSTING
from docfidelity.domains.jobboard.vocabulary import PROSE, SCHEMA, Pay, role
from docfidelity.readers import listings, markdown
from docfidelity.readers.times import Instant

_LABELS = re.compile(r"(?m)(?:^|\| )[^\w\n]{0,12}+([^\W\d][^\W\d]*+(?: [^\W\d]++){0,2})[*\"]*+(?:[:：]| - | +\|)")
_KEYS = re.compile(r'"([A-Za-z_]{2,24})"\s*:')
_TABLE_HEAD = re.compile(r"(?m)^([^|\n]*+\|.*+)\n[ |:+]*+---")
_JOBS = re.compile(r"(?i)\b(?:jobs?|vacanc|hiring|openings|internship|postings?|apply|(?:full|part).time)")
# What a page says that offers a job, unlike a résumé, which names the same titles and skills.
_OFFER = re.compile(
    r"(?i)\b(?:vacanc|hiring\b|openings|internships?\b|job (?:board|post|listing|description|title)|jobs\b"
    r"|to apply|apply(?: at| by| here| now|\W{0,3}:)|(?:full|part).time)"
)
_ALSO_NO_WAGE = re.compile(r"(?i)rate\b|currency|interval|period|per\b|m(?:in|ax).?(?:value|amount)")
_CV = re.compile(r"(?im)^#+ *(?:(?:work|professional) (?:experience|history)|curriculum vitae|r[eé]sum[eé]$)")
_FENCED = re.compile(r"(?ms)^[ \t]*+```.*?(?:^[ \t]*+```|\Z)")
_FACTS = frozenset({"company", "pay", "location", "title", "type", "skills", "posted", "closes", "apply"})
_PERSON = re.compile(
    r"(?i)^(?:(?:first|last|full|employee|candidate|applicant).?)?name$|employee|gender|birth|hire.?date|^age$"
)
_OF_A_JOB = re.compile(r"(?i)job|responsibilit|qualification|employment|apply|posted")


def _read(source: Source) -> Node:
    return listings.read(source, SCHEMA, read_markdown, read_text)


def _sniff(source: Source) -> float:
    head, layout = source.head, listings.layout_of(source, SCHEMA)
    if layout == "json" and re.search(r'"@type"\s*:\s*"JobPosting"', head):
        return 0.9
    if layout in ("json", "csv"):
        labels = _KEYS.findall(head) if layout == "json" else listings.titles_of(source, SCHEMA)
        roles = set(map(role, labels))
        staff = layout == "csv" and any(map(_PERSON.search, labels))
        jobs = any(map(_OF_A_JOB.search, labels)) or {"company", "pay"} <= roles
        return (
            0.7 if {"title", "company"} <= roles and roles & {"pay", "skills", "location"} and jobs and not staff else 0
        )
    head = _FENCED.sub("", head)
    labels = _LABELS.findall(head) + [cell.strip() for row in _TABLE_HEAD.findall(head) for cell in row.split("|")]
    roles = set(map(role, labels)) & _FACTS
    paid = any(role(label) == "pay" and not _ALSO_NO_WAGE.match(label) for label in labels)
    # A manual's options and a CV's past jobs have such labels too, so there must be a wage or an offer of work.
    offered = (paid and ("company" in roles or _JOBS.search(head))) or ("company" in roles and _OFFER.search(head))
    likely = len(roles) >= 3 and offered and not _CV.search(head)
    return 0.7 if likely and source.suffix in ("", ".txt", ".md", ".markdown") else 0


def _roles(difference: Difference) -> list[str]:
    """Return the roles of the field and of the labels above it, within its posting."""
    labels = [difference.field or ""] if difference.node.kind == POSTING else []
    for place in difference.place.lineage():
        if place.node.kind == POSTING:
            break
        labels.append(place.node.name or "")
    return list(filter(None, map(role, labels)))


def _grade(difference: Difference) -> Severity | None:
    node, field = difference.node, difference.field
    if node.kind == POSTING and field is None:
        if difference.kind != "moved":
            return Severity.MAJOR if difference.renamed else Severity.CRITICAL
        # Such a mark stands for the cell above it.
        rows = (
            difference.old.parent.children
            if difference.old.parent and difference.old.parent.kind == listings.TABLE
            else ()
        )
        return Severity.MAJOR if difference.destination or any(map(_has_ditto, rows)) else Severity.MINOR
    roles = _roles(difference)
    if "pay" in roles:
        return Severity.CRITICAL
    if field == "depth" or (node.kind != POSTING and field in ("level", "align", "place", "restart")):
        return Severity.MINOR
    if node.kind in ("rule", "definition", "comment"):
        return Severity.MINOR
    if field is None and difference.kind != "moved" and not difference.renamed:
        return listings.grade_whole(node, PROSE, lambda one: one.kind == POSTING or role(one.name or "") == "pay")
    if difference.suggested and (
        difference.suggested is Severity.CRITICAL or roles[:1] == ["description"] or node.kind == "sentence"
    ):
        return difference.suggested
    return Severity.MAJOR


def _has_ditto(row: Node) -> bool:
    return any(isinstance(value, Tokens) and value.items in (("↳",), ('"',), ("〃",)) for value in row.fields.values())


def _facts(posting: Node) -> Iterator[tuple[str, Any, Node]]:
    """Yield each label of a posting with its value. A JSON `value` stands under the label above it."""
    yield from ((name, value, posting) for name, value in posting.fields.items())
    for node in posting.walk():
        for child in node.children:
            if child.name and (value := child.fields.get(VALUE)) is not None:
                yield node.label if child.name == "value" else child.name, value, child


def _validate(root: Node) -> Iterator[Breach]:
    postings, ids = list(root.walk(POSTING)), set()
    for posting in postings:
        facts: dict[str, Any] = {}
        for label, value, node in _facts(posting):
            kind = role(label)
            bound = re.search(r"(?i)min|max|from|to\b", label) if kind == "pay" and isinstance(value, Decimal) else None
            facts.setdefault({"min": "low", "from": "low"}.get(bound[0].lower(), "high") if bound else kind, value)
            for pay in value.items if kind == "pay" and isinstance(value, Tokens) else ():
                if type(pay) is Pay and pay.high is not None and pay.low > pay.high:
                    yield Breach("pay-range-rises", f"the pay {pay} starts above its end", node)
        if facts.keys() >= {"low", "high"} and facts["low"] > facts["high"] > 0:
            yield Breach("pay-range-rises", f"the pay {facts['low']}-{facts['high']} starts above its end", posting)
        dates = [
            str(value)[:10]
            for kind in ("posted", "closes")
            if isinstance(value := facts.get(kind), datetime.date | Instant)
        ]
        if len(dates) == 2 and dates[1] < dates[0]:
            yield Breach("closes-after-posted", f"a posting of {dates[0]} closes on {dates[1]}", posting)
        if "id" in facts:
            if (name := show(facts["id"])) in ids:
                yield Breach("id-is-unique", f"two postings have the id {name}", posting)
            ids.add(name)
    for node in root.walk(FIELD) if postings else ():
        counted = role(node.label) == "total" and (stated := show(node.fields.get(VALUE))).isdecimal()
        if counted and stated.lstrip("0") != str(len(postings)):
            yield Breach(
                "total-matches", f"the total is {stated}, for {len(postings)} postings", node, warning=True, about=()
            )


def _unwrap(root: Node) -> Node:
    """Return the tree without a total that is right, since each part of a board states its own."""
    count = str(sum(1 for _ in root.walk("posting")))
    totals = (node for node in root.walk("field", "scalar") if role(node.label) == "total")
    return root.substituted({node: [] for node in totals if show(node.get(VALUE)) == count})


DOMAIN = Format(
    "jobboard",
    _read,
    grade=_grade,
    review=(listings.fold_headers, markdown.review),
    sniff=_sniff,
    validate=_validate,
    align=listings.align,
    unwrap=_unwrap,
    across=partial(listings.across, SCHEMA),
    preamble={"paragraph", "text"},
)
