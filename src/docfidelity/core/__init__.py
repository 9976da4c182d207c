"""What a domain is written with. The core knows no format."""

from docfidelity.core import possessive as _possessive  # noqa: F401 - before any pattern is compiled
from docfidelity.core.differences import Difference
from docfidelity.core.domain import Aligns, Combines, Domain, EditPair, HasEdits, Options, Sniffs, Validates
from docfidelity.core.engine import compare_documents
from docfidelity.core.errors import require
from docfidelity.core.format import Format
from docfidelity.core.invariants import Breach
from docfidelity.core.results import ChangeKind, Severity
from docfidelity.core.source import Line, Range, Source, group_spans
from docfidelity.core.tree import FREE, VALUE, File, Node, Packed, comment, invalid, opaque
from docfidelity.core.values import Tokens, Value, day, number, operand, show, squeeze

__all__ = [
    "FREE",
    "VALUE",
    "Aligns",
    "Breach",
    "ChangeKind",
    "Combines",
    "Difference",
    "Domain",
    "EditPair",
    "File",
    "Format",
    "HasEdits",
    "Line",
    "Node",
    "Options",
    "Packed",
    "Range",
    "Severity",
    "Sniffs",
    "Source",
    "Tokens",
    "Validates",
    "Value",
    "comment",
    "compare_documents",
    "day",
    "group_spans",
    "invalid",
    "number",
    "opaque",
    "operand",
    "require",
    "show",
    "squeeze",
]
