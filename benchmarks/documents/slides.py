NAME = "deck.md"


def write(records: list[tuple[int, int]]) -> str:
    return "---\nmarp: true\n---\n\n" + "\n---\n\n".join(
        f"## Depot {key}\n\n- It shipped {value} crates of salt during the winter\n"
        "- The yard is full, and the neighbours have complained\n\n"
        "<!-- Mention the new crane, and thank the drivers for their patience. -->\n"
        for key, value in records
    )
