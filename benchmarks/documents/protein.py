NAME = "solvent.pdb"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"HETATM{serial % 100_000:5}  O   HOH {'ABCDEFGH'[key // 10_000 % 8]}{key % 10_000:4}    "
        f"{value / 8:8.3f}{key % 997 / 4:8.3f}{key // 997:8.3f}  1.00 21.50           O\n"
        for serial, (key, value) in enumerate(records, 1)
    )
