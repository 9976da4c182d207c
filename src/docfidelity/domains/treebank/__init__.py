"""Dependency treebanks: CoNLL-U, CoNLL-U Plus and CoNLL-X.

The order of features, of a feature's values, of enhanced dependencies, and of MISC items or comments with different
keys means nothing. Nor do extra blank lines or the Unicode normal form. Ids count only where they break their run.

The reader is our own: the conllu package gives no positions, drops plain comments, and keeps one of a repeated key.
"""

from __future__ import annotations

import re

from docfidelity.core import Format, Node, Source
from docfidelity.domains.treebank import invariants, numbering, sentences
from docfidelity.readers.syntax import LAYOUT

_TOKEN = re.compile(r"^[12]\t(?:[^\t\n]+\t){5}(?:\d+\t[^\t\n\d]+(?:\t[^\t\n]+){2}|_(?:\t[^\t\n]+){3})$", re.MULTILINE)
_SHORT_TOKEN = re.compile(r"^1\t(?:[^\t\n]+\t){5}\d+\t[^\t\n]+", re.MULTILINE)


def _sniff(source: Source) -> float:
    head = source.head
    if re.match(r"\s*# *global\.columns *=", head):
        return 0.95
    if source.suffix in (".conll", ".conllx"):
        return 0.8 * bool(_SHORT_TOKEN.search(head))
    starts = re.match(r"\s*(?:#|1[-\t])", head) and "```" not in head
    return 0.85 if starts and _TOKEN.search(head) and re.search(r"\t_[\t\n]", head) else 0


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """CoNLL-X has only words, with other columns at the end. What a sentence says of itself may come and go with it."""
    was_old, is_old = (any("phead" in word.fields for word in root.walk("word")) for root in (old, new))
    lacking = ("deps", "misc") if is_old else ("phead", "pdeprel") if was_old else ()

    def bare(node: Node) -> Node:
        fields = {name: value for name, value in node.fields.items() if value != "_" and name not in lacking}
        kept = (one for one in node.children if one.name != "global.columns")
        return node.replace(fields=fields, children=[bare(one) for one in kept if one.kind == "word" or not lacking])

    return list(map(bare, old.children)), list(map(bare, new.children))


DOMAIN = Format(
    "treebank",
    sentences.read,
    critical={"word.form", "word.head", "word.deprel", "word:moved"},
    major={"multiword", "empty"},
    minor={"*.misc", f"*.{LAYOUT}"},
    sniff=_sniff,
    pair_by={"sentence": ["sent_id", "text"]},
    align_pairs={"sentence": numbering.align},
    validate=invariants.validate,
    across=_across,
)
