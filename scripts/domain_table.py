#!/usr/bin/env python3
"""Writes docs/domains/index.md from the domains' cards."""

from pathlib import Path

from docfidelity.core.plugin.card import card, card_names

PAGE = Path(__file__).parent.parent / "docs" / "domains" / "index.md"
INTRODUCTION = """# Domains

A document's domain is detected from the original: by its file name first, then by its content. What no other domain
claims falls to `markdown`, `xml` or `text`. Pass `domain=` or `--domain` to choose. Each page has an example, and
gives the format's paths, what counts as the same, the severity of each change and the invariants.

| Domain | For | Formats | File names |
|---|---|---|---|
"""


def table() -> str:
    rows = []
    for one in map(card, card_names()):
        names = ", ".join(f"`{pattern}`" for pattern in one.patterns) or "by content"
        extra = f" (needs `[{one.extra}]`)" if one.extra else ""
        rows.append(f"| [{one.name}]({one.name}.md) | {one.title} | {one.formats}{extra} | {names} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(table(), encoding="utf-8")
