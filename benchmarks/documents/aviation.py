NAME = "bulletin.notam"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"{'ABCDEFGHJK'[key // 10000 % 10]}{key % 10000:04}/26 NOTAMN\n"
        "Q) EHAA/QOBCE/IV/M/A/000/999/5218N00446E005\nA) EHAM B) 2603020600 C) 2604301800\n"
        f"E) CRANE ERECTED 1.2NM NORTH OF THR RWY 18R, HGT {value}FT AGL, MARKED AND LGTD.\n\n"
        for key, value in records
    )
