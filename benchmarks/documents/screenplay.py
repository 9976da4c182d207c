NAME = "script.fountain"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"INT. DEPOT {key} - NIGHT\n\nRain beats on the roof.\n\nNOOR\n(counting)\nWe have {value} crates left.\n\n"
        for key, value in records
    )
