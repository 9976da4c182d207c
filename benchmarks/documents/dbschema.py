NAME = "schema.sql"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"CREATE TABLE berth_{key} (\n  id integer PRIMARY KEY,\n  vessel varchar({value}) NOT NULL\n);\n\n"
        for key, value in records
    )
