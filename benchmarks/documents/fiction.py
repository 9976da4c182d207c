NAME = "story.txt"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f'On day {key} the ferry left late, and Orla counted {value} sheep on the\nbank. "We shall wait," she said.\n\n'
        for key, value in records
    )
