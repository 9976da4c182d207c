NAME = "log.txt"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(f"Crate {key} left the north quay with {value} parcels on board.\n" for key, value in records)
