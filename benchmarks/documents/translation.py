NAME = "de.po"


def write(records: list[tuple[int, int]]) -> str:
    entry = '#: src/step.c:{0}\n#, c-format\nmsgid "Step {0} failed: %s"\nmsgstr "Fehler {1} in diesem Schritt: %s"\n'
    return "\n".join(entry.format(*record) for record in records)
