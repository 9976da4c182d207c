import random

NAME = "tiles.svg"


def shape(key: int, value: int) -> str:
    rng = random.Random(key)
    x, y, a, b = (f"{rng.uniform(1, 500):.1f}" for _ in range(4))
    outline = f'ellipse cx="{x}" cy="{y}" rx="{a}"' if key % 2 else f'path d="M{x} {y}l{a} {b}v-{a}z"'
    return f'  <{outline} id="t{key}" fill="#{rng.getrandbits(24):06x}" stroke-width="{value}"/>\n'


def write(records: list[tuple[int, int]]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg">\n{"".join(shape(*record) for record in records)}</svg>\n'
