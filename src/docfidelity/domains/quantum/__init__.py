"""OpenQASM 2 and 3. No included file is opened, and there is no circuit algebra.

Layout, spare parentheses, braces round one statement, the two forms of a measurement and of a register, and the
spelling of constants, numbers and durations carry no meaning. The order of statements does.
The reference parser drops comments, refuses version 2 and reads some hundreds of lines a second, so it is not used.
"""

from __future__ import annotations

import re

from docfidelity.core import ChangeKind, Difference, Format, Node, Severity, Source
from docfidelity.domains.quantum.invariants import validate
from docfidelity.domains.quantum.program import GAP, Program
from docfidelity.readers.syntax import align_comments

_OPENING = re.compile(rf'{GAP}(?:OPENQASM\s++[23]|include\s*+"(?:stdgates|qelib1)\.inc")')
_DECLARATION = re.compile(r"(?m)^(?:qreg \w++\[\d++\]|qubit(?:\[\w++\])? \w++);|^gate \w++[^{;\n]{2,80}+\s*+\{")
_DEFINITIONS = ("gate", "opaque_gate", "def", "extern", "defcal", "include")
_SPOKEN = ("pragma", "annotation")


_STANDARD = {"qelib1.inc", "stdgates.inc"}
_SAME_GATES = {"u1": "p", "phase": "p", "cu1": "cp", "cphase": "cp", "CX": "cx", "u": "U", "u3": "U"}


def _sniff(source: Source) -> float:
    if _OPENING.match(source.head):
        return 0.95
    return 0.7 if "```" not in source.head and _DECLARATION.search(source.head) else 0


def _grade(difference: Difference) -> Severity | None:
    node = difference.node
    if difference.kind is ChangeKind.MOVED and not difference.destination:
        bare = node.kind == "declaration" and not {"value", "measured"} & node.fields.keys()
        if bare or node.kind in _DEFINITIONS:
            return Severity.MINOR
    if node.kind in ("comment", "empty"):
        return Severity.MINOR
    return Severity.MAJOR if node.kind in _SPOKEN or difference.field == "name" else Severity.CRITICAL


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Each version has its own standard library, with its own names for a few gates."""

    def bare(node: Node) -> Node:
        gate = {"gate": _SAME_GATES[node.fields["gate"]]} if node.fields.get("gate") in _SAME_GATES else {}
        kept = (one for one in node.children if one.kind != "version" and one.fields.get("path") not in _STANDARD)
        return node.replace(fields={**node.fields, **gate}, children=list(map(bare, kept)))

    libraries = [{one.get("path") for one in root.of_kind("include")} & _STANDARD for root in (old, new)]
    if old.get("version") == new.get("version") or libraries[0] & libraries[1]:
        return None
    return list(bare(old).children), list(bare(new).children)


DOMAIN = Format(
    "quantum",
    lambda source: Program(source).read(),
    grade=_grade,
    sniff=_sniff,
    validate=validate,
    align=align_comments,
    preamble={"version", "include"},
    across=_across,
)
