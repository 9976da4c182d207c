NAME = "script.fountain"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"INT. DEPOT {key} - NIGHT\n\nRain beats on the roof while the last lorry backs out.\n\n"
        f"NOOR\n(counting)\nWe have {value} crates left, and nobody to carry them.\n\n"
        for key, value in records
    )
