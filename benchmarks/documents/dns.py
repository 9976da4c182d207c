NAME = "fleet.zone"


def write(records: list[tuple[int, int]]) -> str:
    lines = (f"_sync._tcp.host{key}  3600  IN  SRV  10 5 {value} relay{key}.fleet.example.\n" for key, value in records)
    return "$ORIGIN fleet.example.\n" + "".join(lines)
