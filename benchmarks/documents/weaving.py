NAME = "blanket.wif"


def write(records: list[tuple[int, int]]) -> str:
    lines = (f"{key + 1}={key % 7 + 1},{key % 5 + 9},{key % 11 + 15},{value}\n" for key, value in records)
    return "[WIF]\nVersion=1.1\n\n[WEAVING]\nShafts=999\n\n[LIFTPLAN]\n" + "".join(lines)
