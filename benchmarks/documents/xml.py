NAME = "stock.xml"


def write(records: list[tuple[int, int]]) -> str:
    parts = (f'  <part id="p{key}"><title>Shackle no. {key}</title><count>{n}</count></part>\n' for key, n in records)
    return f"<stock>\n{''.join(parts)}</stock>\n"
