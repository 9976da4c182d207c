"""For tests: the contract that every domain passes, and an assertion that an edit kept a document's meaning."""

from docfidelity.testing.assertions import assert_preserved
from docfidelity.testing.contract import check_domain

__all__ = ["assert_preserved", "check_domain"]
