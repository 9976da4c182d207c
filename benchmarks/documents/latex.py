NAME = "survey.tex"


def write(records: list[tuple[int, int]]) -> str:
    paragraphs = (
        f"Station {key} lies on the \\emph{{north}} shore, where the survey of that year\n"
        f"found a depth of $d_1 = {value}$ and a bottom of coarse sand.\n\n"
        for key, value in records
    )
    return "\\documentclass{article}\n\\begin{document}\n" + "".join(paragraphs) + "\\end{document}\n"
