"""One-line test cases for a domain: an edit is a piece of a fixture and what replaces it."""

from pathlib import Path

import pytest

import docfidelity
from docfidelity import UnreadableDocument, compare, detect, parse, validate
from docfidelity.testing import check_domain

FIXTURES = Path(__file__).parent / "fixtures"
SEEDS = Path(docfidelity.__file__).parent / "relay" / "builtin"


class Kit:
    """The fixtures of one domain, by file name: those in tests/fixtures/<domain>, and its relay seed.

    A file of a folder document is named "folder/file", and the edit is then compared as the whole folder.
    """

    def __init__(self, domain):
        self.domain = domain
        self.documents = {path.name: path for path in sorted((FIXTURES / domain).glob("*"))}
        seed = sorted((SEEDS / domain / "seed").glob("*"))
        self.documents |= {seed[0].name: seed[0]} if len(seed) == 1 else {"seed": seed[0].parent} if seed else {}

    def contract(self, *, undetected=(), **options):
        """Return a test of the contract, and of detection, on every fixture. `options` are `check_domain`'s."""

        @pytest.mark.parametrize("name", self.documents)
        def test_contract(name):
            check_domain(self.domain, self.documents[name], **options)
            assert name in undetected or detect(self.documents[name]) == self.domain

        return test_contract

    def text(self, name):
        top, _, member = name.partition("/")
        return (self.documents[top] / member).read_bytes().decode()

    def edit(self, name, find, replace, count=1):
        """Compare a fixture with its edited form. A `count` of -1 replaces every occurrence."""
        text = self.text(name)
        assert find in text, f"{find!r} is not in {name}"
        top, _, member = name.partition("/")
        original = parse(self.documents[top], domain=self.domain)
        return compare(original, {**original.contents(), member or top: text.replace(find, replace, count)})

    def same(self, name, find, replace, count=1):
        result = self.edit(name, find, replace, count)
        assert (result.score, result.changes) == (1, ())

    def one(self, name, find, replace, severity, path=None):
        """Assert that an edit is one readable change of that severity, on the lines of the edit, and return it."""
        changes = self.edit(name, find, replace).changes
        assert len(changes) == 1, "\n".join(map(str, changes)) or "no change"
        (change,) = changes
        assert change.kind != "invalid", change
        assert change.severity == severity, change
        assert path in (None, change.path), change
        first = self.text(name).partition(find)[0].count("\n") + 1
        last = first + max(find.count("\n"), replace.count("\n"))
        assert any(span and span.line <= last and first <= span.end_line for span in (change.original, change.edited))
        return change

    def breaks(self, name, find, replace):
        """Return the rules of the invariants that an edit newly breaks."""
        return {problem.rule for problem in self.edit(name, find, replace).problems}

    def compare(self, original, edited, name=None, **options):
        return compare(original, edited, domain=self.domain, name=name, **options)

    def rules(self, text, name=None):
        """Return the rules of the invariants that a text breaks."""
        return {problem.rule for problem in validate(text, domain=self.domain, name=name)}

    def unreadable(self, text, line, reason, name=None):
        """Assert that a text is refused as an original, with that line and with those words in the reason."""
        with pytest.raises(UnreadableDocument) as caught:
            parse(text, domain=self.domain, name=name)
        assert caught.value.line == line, caught.value
        assert reason in caught.value.reason
