NAME = "piece.sco"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(f"i 1  {key:<7} 0.75  {value}  8.{key % 12:02}  0.5\n" for key, value in records) + "e\n"
