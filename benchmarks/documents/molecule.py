NAME = "library.sdf"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(_record(key, value) for key, value in records)


def _record(key: int, value: int) -> str:
    atoms = "".join(
        f"{n * 1.3:10.4f}{n % 2 + key / 1e4:10.4f}    0.0000 {'CCNO'[key >> n & 3]}   0  0\n" for n in range(9)
    )
    bonds = "".join(f"{n:3}{n + 1:3}  1  0\n" for n in range(1, 9))
    return f"M{key}\n\n\n  9  8  0  0  0  0  0  0  0  0999 V2000\n{atoms}{bonds}M  END\n> <Stock>\n{value}\n\n$$$$\n"
