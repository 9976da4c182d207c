NAME = "deck.md"


def write(records: list[tuple[int, int]]) -> str:
    return "---\nmarp: true\n---\n\n" + "\n---\n\n".join(
        f"## Depot {key}\n\n- It shipped {value} crates of salt\n- The yard is full\n\n<!-- Mention the crane. -->\n"
        for key, value in records
    )
