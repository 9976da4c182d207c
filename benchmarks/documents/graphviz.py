NAME = "routes.dot"


def write(records: list[tuple[int, int]]) -> str:
    edges = (f'  depot{key // 50} -> shop{key % 50} [label="round {key}", weight={value}];\n' for key, value in records)
    return f"digraph routes {{\n{''.join(edges)}}}\n"
