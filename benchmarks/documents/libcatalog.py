NAME = "shelf.marcxml"

_FIELD = '  <datafield tag="{}" ind1="{}" ind2="{}"><subfield code="a">{}</subfield></datafield>\n'


def write(records: list[tuple[int, int]]) -> str:
    books = [
        f'<record>\n  <leader>00000nam a2200000 i 4500</leader>\n  <controlfield tag="001">{key:09}</controlfield>\n'
        + _FIELD.format(100, 1, " ", "Roe, Ines.")
        + _FIELD.format(245, 1, 0, f"Gulls of the pier, volume {key}.")
        + _FIELD.format(300, " ", " ", f"{value} pages")
        + "</record>\n"
        for key, value in records
    ]
    return f'<collection xmlns="http://www.loc.gov/MARC21/slim">\n{"".join(books)}</collection>\n'
