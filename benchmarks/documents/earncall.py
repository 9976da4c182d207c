NAME = "call.txt"


def write(records: list[tuple[int, int]]) -> str:
    speakers = ("Ana Cruz", "Ivo Marsh", "Mei Tan")
    return "".join(
        f"{speakers[key % 3]}: In region {key} revenue was ${value} million. We do not expect that to change soon.\n"
        for key, value in records
    )
