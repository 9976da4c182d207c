NAME = "tiles.svg"


def write(records: list[tuple[int, int]]) -> str:
    shape = '  <path id="t{0}" d="M{0} 4l8.5 2c1 2 3 4 5 6h-9z" style="fill:teal" stroke-width="{1}"/>\n'
    return f'<svg xmlns="http://www.w3.org/2000/svg">\n{"".join(shape.format(*record) for record in records)}</svg>\n'
