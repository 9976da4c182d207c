NAME = "village.ged"


def write(records: list[tuple[int, int]]) -> str:
    """The ids follow the file's order, so a dropped person renumbers all who follow."""
    people = [
        f"0 @I{n}@ INDI\n1 NAME Ada /Pendlow{key}/\n1 SEX F\n1 BIRT\n2 DATE {key % 28 + 1} MAY {1700 + key % 199}\n"
        f"2 PLAC Thornby, Cumberland\n2 SOUR @S1@\n3 PAGE folio {value}\n"
        for n, (key, value) in enumerate(records)
    ]
    return f"0 HEAD\n1 CHAR UTF-8\n{''.join(people)}0 @S1@ SOUR\n1 TITL Baptisms\n0 TRLR\n"
