"""What a domain is written with. The core knows no format."""

from docfidelity.core.assess.telling import (
    grouped,
    standing,
    tell_as_one,
    tell_with_cause,
    tell_with_field,
    tell_within,
)
from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.near import near_changes
from docfidelity.core.diff.pairing import pair_positions, pair_up
from docfidelity.core.diff.sequences import common, common_ends, hunks, long_hunks
from docfidelity.core.diff.similarity import likely_pairs
from docfidelity.core.engine import compare_documents
from docfidelity.core.errors import LimitExceeded, UnreadableDocument, require
from docfidelity.core.format import Format
from docfidelity.core.model.encoding import charset, encode
from docfidelity.core.model.readings import read_once, remembered
from docfidelity.core.model.reused import as_original, newly_read, walk_content
from docfidelity.core.model.source import Line, Range, Source, group_spans
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import FREE, VALUE, File, Node, Packed, comment, invalid, opaque, span_over
from docfidelity.core.model.values import Milliseconds, Tokens, Value, day, number, operand, show, squeeze
from docfidelity.core.paths.place import Place
from docfidelity.core.plugin.breach import Breach
from docfidelity.core.plugin.domain import Aligns, Combines, Domain, EditPair, HasEdits, Options, Sniffs, Validates
from docfidelity.core.plugin.seams import Excerpt, Seams, starts_line
from docfidelity.core.results import ChangeKind, Severity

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
    "Excerpt",
    "File",
    "Format",
    "HasEdits",
    "LimitExceeded",
    "Line",
    "Milliseconds",
    "Node",
    "Options",
    "Packed",
    "Place",
    "Range",
    "Seams",
    "Severity",
    "Side",
    "Sniffs",
    "Source",
    "Tokens",
    "Transcript",
    "UnreadableDocument",
    "Validates",
    "Value",
    "as_original",
    "charset",
    "comment",
    "common",
    "common_ends",
    "compare_documents",
    "day",
    "encode",
    "group_spans",
    "grouped",
    "hunks",
    "invalid",
    "likely_pairs",
    "long_hunks",
    "near_changes",
    "newly_read",
    "number",
    "opaque",
    "operand",
    "pair_positions",
    "pair_up",
    "read_once",
    "remembered",
    "require",
    "show",
    "span_over",
    "squeeze",
    "standing",
    "starts_line",
    "tell_as_one",
    "tell_with_cause",
    "tell_with_field",
    "tell_within",
    "walk_content",
]
