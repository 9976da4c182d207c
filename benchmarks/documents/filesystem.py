NAME = "listing.txt"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(f"100644 {value:>8} scans/box-{key // 50}/page-{key}.tiff\n" for key, value in records)
