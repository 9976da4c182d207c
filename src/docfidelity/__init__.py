"""Tells whether an edit kept a document's meaning, and exactly what it broke."""

from docfidelity.core.api import compare, detect, parse, score, validate
from docfidelity.core.document import Document
from docfidelity.core.domain import Domain
from docfidelity.core.errors import (
    DocFidelityError,
    LimitExceeded,
    MissingExtra,
    PolicyError,
    UnknownDomain,
    UnreadableDocument,
)
from docfidelity.core.limits import Limits
from docfidelity.core.results import Cause, Change, ChangeKind, Comparison, Loss, Problem, Severity, Span
from docfidelity.core.version import __version__

__all__ = [
    "Cause",
    "Change",
    "ChangeKind",
    "Comparison",
    "DocFidelityError",
    "Document",
    "Domain",
    "LimitExceeded",
    "Limits",
    "Loss",
    "MissingExtra",
    "PolicyError",
    "Problem",
    "Severity",
    "Span",
    "UnknownDomain",
    "UnreadableDocument",
    "__version__",
    "compare",
    "detect",
    "parse",
    "score",
    "validate",
]
