NAME = "menu.txt"


def write(records: list[tuple[int, int]]) -> str:
    lines = (
        f"  HOUSE PLATE N{key} with greens and bread        ${value / 20:.2f}  (V) [G] [D]\n" for key, value in records
    )
    return "--- MAINS ---\n\n" + "".join(lines)
