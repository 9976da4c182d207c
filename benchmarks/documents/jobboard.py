NAME = "board.txt"


def write(records: list[tuple[int, int]]) -> str:
    return "\n---\n\n".join(
        f"[JOB-{key:05}] Field Engineer\nCompany: Works {key % 97}\nLocation: Salem, OR\nType: Full-time\n"
        f"Salary: ${value},000/year\nSkills: wiring, welding, first aid\nPosted: 2031-09-{key % 28 + 1:02}\n"
        for key, value in records
    )
