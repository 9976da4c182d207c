NAME = "sites.md"


def write(records: list[tuple[int, int]]) -> str:
    return "# Sites\n\n" + "".join(
        f"## Site {key}\n\nThe yard holds **{value} crates** of salt.\n\n- See [the map](maps/north.png) first.\n\n"
        for key, value in records
    )
