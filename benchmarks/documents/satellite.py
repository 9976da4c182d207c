from docfidelity.domains.satellite.tle import checksum

NAME = "catalogue.tle"


def write(records: list[tuple[int, int]]) -> str:
    lines = []
    for key, value in records:
        first = f"1 {key:05}U 31004A   31087.25000000  .00001200  00000+0  54000-4 0  999"
        second = f"2 {key:05}  97.4000 {key % 360:3}.5000 0001{value:03}  88.2500 271.9000 15.20000000 1200"
        lines += [f"SKUA {key}", first + checksum(first), second + checksum(second)]
    return "\n".join(lines) + "\n"
