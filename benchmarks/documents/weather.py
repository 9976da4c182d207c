NAME = "reports.metar"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"METAR K{key // 672:03} {key // 24 % 28 + 1:02}{key % 24:02}53Z {key % 36 + 1:02}012KT 10SM FEW{value:03} "
        "11/07 A2979 RMK AO2 SLP086 T01110072\n"
        for key, value in records
    )
