"""LaTeX, with its BibTeX databases.

Wrapping, indentation, the number of blank lines, spaces after a control word or in math, the braces round a lone
script, and `\\(` for `$` mean nothing. Nor do the order of entries and of their fields, quoting, or the form of a name.

The readers are our own: pylatexenc is far slower and needs each macro's signature, and pybtex drops comments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import Breach, Format, Node, Source
from docfidelity.domains.latex import bibtex, blocks
from docfidelity.readers.markdown import renest
from docfidelity.readers.prose import reflow

_ENTRY = re.compile(r"^[ \t]*@(?:[A-Za-z]+\s*[{(]\s*[^\s,{}]*\s*,\s*[\w-]+\s*=|(?i:string\s*[{(]\s*\w+\s*=))", re.M)
_DOCUMENT = re.compile(
    r"^[ \t]*\\(?:document(?:class|style)\s*[\[{]|Provides(?:Expl)?(?:Package|Class|File)|begin\{document)", re.M
)
_FRAGMENT = re.compile(r"^[ \t]*\\(?:begin|(?:sub)*section|chapter|usepackage|newcommand|bibitem)\*?[\[{]", re.M)
_HOST = re.compile(r"^(?:```|#+ \w|def |import |<\w|---$)", re.M)


def _is_bibtex(source: Source) -> bool:
    if source.suffix in (".bib", ".bibtex", ".tex", ".sty", ".cls", ".ltx", ".bbl"):
        return source.suffix.startswith(".bib")
    return bool(_ENTRY.search(source.head)) and not _DOCUMENT.search(source.head)


def _read(source: Source) -> Node:
    return bibtex.read(source) if _is_bibtex(source) else blocks.read(source)


def _sniff(source: Source) -> float:
    head = source.head
    if _HOST.search(head) and not head.lstrip().startswith(("%", "\\", "@")):
        return 0
    if _DOCUMENT.search(head) or _ENTRY.search(head):
        return 0.85
    return 0.7 if _FRAGMENT.search(head) else 0


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    return reflow.align(*_renested(old, new)) if old.kind == new.kind == "document" else (old, new)


def _renested(old: Node, new: Node) -> tuple[Node, Node]:
    a, b = (next((child for child in root.children if child.kind == blocks.BODY), None) for root in (old, new))
    if not (a and b):
        return renest(old, new)
    left, right = renest(a, b)
    return old.substituted({a: [left]}), new.substituted({b: [right]})


def _in_equal_doubt(old: Node, new: Node) -> tuple[Node, Node]:
    """Where only one side knows an environment, its definition came or went, and that is the change."""
    if (blocks.SPACING in old.fields) == (blocks.SPACING in new.fields):
        return old, new
    left, right = (node.restated(fields={**node.fields, blocks.SPACING: None}) for node in (old, new))
    return left, right


def _validate(root: Node) -> Iterator[Breach]:
    files = [(file, file.tree) for file in (root.children if root.kind == "folder" else [root])]
    texts = [(file, findings) for file, tree in files if (findings := tree.find_note(blocks.Findings))]
    known: dict[str, set[str]] = {"label": set(), "item": set()}
    entries = [node for _, tree in files for node in tree.children if node.kind == "entry"]
    for entry in entries:
        if (key := entry.fields["citekey"]) in known["item"]:
            yield Breach("keys-unique", f"the key {key} is used twice", entry)
        known["item"].add(key)
    for file, findings in texts:
        yield from (Breach(fault.rule, fault.message, file, span=fault.span) for fault in findings.faults)
        for purpose, key, span in findings.keys:
            if purpose in known and "#" not in key:
                if key in known[purpose]:
                    yield Breach("keys-unique", f"the key {key} is used twice", file, span=span)
                known[purpose].add(key)
    # A fragment may refer to labels that are out of sight.
    whole = any(findings.whole for _, findings in texts)
    for file, findings in texts:
        for purpose, key, span in findings.keys:
            if purpose == "ref" and key not in known["label"] and "#" not in key:
                yield Breach("reference-resolves", f"no label is named {key}", file, span=span, warning=not whole)
            elif purpose == "cite" and known["item"] and key not in known["item"] and not {"#", "*"} & {*key}:
                yield Breach("citation-resolves", f"no entry has the key {key}", file, span=span)


DOMAIN = Format(
    "latex",
    _read,
    major={"sentence", "heading", "definition", "verbatim"},
    critical={"paragraph", "entry.citekey"},
    minor={f"*.{blocks.SPACING}"},
    sniff=_sniff,
    align=_align,
    align_pairs={"environment": _in_equal_doubt},
    review=reflow.review,
    validate=_validate,
    validate_folder=_validate,
    preamble={"definition", "string", "preamble"},
)
