NAME = "kern.fea"


def write(records: list[tuple[int, int]]) -> str:
    pairs = (f"    pos uni{0x400 + key // 60:04X} uni{0x430 + key % 60:04X} -{value};\n" for key, value in records)
    return "feature kern {\n" + "".join(pairs) + "} kern;\n"
