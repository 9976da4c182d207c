NAME = "tiles.obj"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"o tile_{key}\nv {key}.25 0.125 0.5\nv {key}.75 0.125 0.5\nv {key}.5 1.375 {value}\nf -3 -2 -1\n"
        for key, value in records
    )
