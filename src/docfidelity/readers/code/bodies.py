"""Reads the members of a block into records and comments.

Every character that is no white space ends up in a token or a comment, also where the grammar has no leaf for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node as Syntax

from docfidelity.core import VALUE, Node, Range, Source
from docfidelity.readers.code.comments import comment_nodes
from docfidelity.readers.code.faults import Fault, unended_macro
from docfidelity.readers.code.language import SPACE, Gap, Language, Piece
from docfidelity.readers.code.records import SUSPECTS, Record
from docfidelity.readers.code.spare import COMMENTS

_STRAY = re.compile(f"[^{SPACE}]+")
_CONTINUED = re.compile(r"(?>[ \t\n]*+\\\n)++[ \t\n]*+")
_RUST_BODIES = ("source_file", "block", "declaration_list")
_STATEMENT = re.compile(r"_(?:statement|declaration|definition|item)\Z|\Apreproc_(?:def|function|include|if|call)")


class Reader:
    """Reads one text, from its start to its end."""

    def __init__(self, source: Source, text: str, language: Language) -> None:
        self.source, self.text, self.language = source, text, language
        self.size = len(source.text)
        self.at = 0
        """How far the text has been read."""
        self.spellings: dict[tuple[type, str], str] = {}
        """One object for all the tokens that are alike, to save memory."""
        self.forgiven: list[Fault] = []
        """What the grammar accepts and the language does not."""
        self.suspects = SUSPECTS | language.reserved

    def refuse(self, reason: str, node: Syntax) -> None:
        """Note a failed check, once for each reason. A snippet that fails one so may then gain more of the same."""
        if all(fault.sort != reason for fault in self.forgiven):
            self.forgiven.append(Fault(reason, (node.start_byte, node.end_byte), reason))

    def body(self, members: Sequence[Syntax], parent: Syntax, depth: int) -> list[Node]:
        """Return the records and comments among the children of a block."""
        self.source.check_depth(depth, min(self.at, self.size))
        records: list[Node] = []
        comments: list[Range] = []
        for group in self._groups(members):
            first = group[0]
            if first.type not in self.language.lexers and (stray := self.unparsed(first.start_byte)):
                records += [*self._annexed(records, comments), stray]
            if first.type in COMMENTS and not self._is_glued(first, parent):
                comments.append(self.comment(first))
            elif self._is_separator(first):
                self._separate(first, records)
            else:
                records += self._annexed(records, comments)
                record = Record(self, group, parent, depth)
                records.append(record.read())
                comments += record.comments
                if parent.type in _RUST_BODIES and (fault := unended_macro(group[-1])):
                    self.forgiven.append(fault)
        return records + self._annexed(records, comments)

    def unparsed(self, end: int) -> Node | None:
        """Read up to an offset between records, and return a record of any text that the grammar skipped."""
        pieces = self.stray(end)
        if not pieces:
            return None
        words = " ".join(piece.text for piece in pieces)
        return Node("unparsed", {VALUE: words}, span=(pieces[0].start, pieces[-1].end))

    def stray(self, end: int) -> list[Piece]:
        """Read up to an offset, and return what stands there although the grammar has no node for it."""
        start, self.at = self.at, max(self.at, end)
        gap = self.text[start:end]
        if not gap.strip(SPACE):
            return []
        # Without any space beside it, a continuation makes one word of two.
        if self.language.continues_lines and gap != "\\\n" and _CONTINUED.fullmatch(gap):
            return []
        return [Piece(word[0], *word.span()) for word in _STRAY.finditer(self.text, start, end)]

    def comment(self, node: Syntax) -> Range:
        self.at = max(self.at, node.end_byte)
        return self.trimmed(node.start_byte, node.end_byte)

    def trimmed(self, start: int, end: int) -> Range:
        """Return a span within the source, without the white space at its end."""
        end = min(end, self.size)
        while end > start + 1 and self.text[end - 1] in SPACE:
            end -= 1
        return min(start, end), end

    def _groups(self, members: Sequence[Syntax]) -> list[list[Syntax]]:
        """Gather the nodes that make one record. What the grammar could not read is cut at semicolons and braces."""
        language = self.language
        groups: list[list[Syntax]] = []
        after_prefix = after_loose = False
        for node, unread in self._flattened(members):
            sort = node.type
            is_loose = unread and not _STATEMENT.search(sort)
            is_suffix = sort in language.suffixes and groups and self._is_code(groups[-1][0])
            if after_prefix or is_suffix or (after_loose and is_loose):
                groups[-1].append(node)
            elif sort.strip(SPACE):
                groups.append([node])
            else:
                continue
            after_prefix = sort in language.prefixes or (after_prefix and sort in COMMENTS)
            after_loose = is_loose and sort not in (";", "{", "}") and self._is_code(groups[-1][0])
        return groups

    def _flattened(self, members: Sequence[Syntax]) -> Iterator[tuple[Syntax, bool]]:
        """Yield each member, and whether it lies in text that the grammar could not read."""
        for member in members:
            if member.is_error and member.child_count:
                yield from ((child, True) for child in member.children)
            elif member.type in self.language.flattened:
                yield from self._flattened(member.children)
            else:
                yield member, False

    def _is_glued(self, comment: Syntax, parent: Syntax) -> bool:
        """In the shell, a `#` that touches a word starts no comment."""
        at, gap = comment.start_byte, self.language.gap
        return bool(gap and self.text[at - 1] not in SPACE and gap(self.text, at, at, parent) is not Gap.LAYOUT)

    def _is_code(self, node: Syntax) -> bool:
        return node.type not in COMMENTS and not self._is_separator(node)

    def _is_separator(self, node: Syntax) -> bool:
        if node.type == "empty_statement":
            return self.language.optional_semicolons
        if node.type not in (",", ";") or node.is_missing:
            return False
        parent, before = node.parent, node.prev_sibling
        is_hole = node.type == "," and before is not None and before.type in (",", "{")
        return not (is_hole or (parent and parent.is_error))

    def _separate(self, separator: Syntax, records: list[Node]) -> None:
        """A separator says nothing, but goes with the record that it ends."""
        if records and (span := records[-1].span) and not self.text[span[1] : separator.start_byte].strip(" \t"):
            records[-1].span = span[0], separator.end_byte
        self.at = separator.end_byte

    def _annexed(self, records: list[Node], comments: list[Range]) -> list[Node]:
        """Give the last record the comments that start on its line. Take the others, and return their nodes."""
        if not comments:
            return []
        text, own = self.text, 0
        if records and (span := records[-1].span) and "\n" not in text[span[1] : comments[0][0]]:
            own = 1
            while own < len(comments) and self._runs_on(comments[own - 1], comments[own]):
                own += 1
            records[-1].children = [*records[-1].children, *comment_nodes(text, comments[:own])]
            records[-1].span = span[0], comments[own - 1][1]
        nodes = comment_nodes(text, comments[own:])
        comments.clear()
        return nodes

    def _runs_on(self, previous: Range, comment: Range) -> bool:
        """Whether a comment stands beside the one before it, or right below it."""
        breaks = self.text.count("\n", previous[1], comment[0])
        return not breaks or (breaks == 1 and self._column(previous[0]) == self._column(comment[0]))

    def _column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset)
