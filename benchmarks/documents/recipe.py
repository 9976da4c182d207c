NAME = "banquet.txt"


def write(records: list[tuple[int, int]]) -> str:
    def spice(key: int) -> str:
        return "".join(chr(ord("a") + int(digit)) for digit in str(key))

    return "Ingredients\n\n" + "".join(
        f"- {value} g dried {spice(key)}wort, finely chopped\n" for key, value in records
    )
