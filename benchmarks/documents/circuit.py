NAME = "array.cir"


def write(records: list[tuple[int, int]]) -> str:
    cards = (f"M{key} drain{key} word{key} source{key} 0 cell W={value}n L=45n nf=2\n" for key, value in records)
    return "Memory array\n.include cell.lib\n" + "".join(cards) + ".end\n"
