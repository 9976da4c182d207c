NAME = "books.ledger"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"2031/{key % 12 + 1:02}/{key % 28 + 1:02} * Invoice {key}\n"
        f"    Expenses:Harbour:Moorings    ${value}.50\n    Assets:Checking\n\n"
        for key, value in records
    )
