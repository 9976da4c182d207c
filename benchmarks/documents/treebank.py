NAME = "counts.conllu"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"# sent_id = s{key}\n"
        "1\tWe\twe\tPRON\tPRP\tCase=Nom|Number=Plur\t2\tnsubj\t_\t_\n"
        "2\tcounted\tcount\tVERB\tVBD\tTense=Past\t0\troot\t_\t_\n"
        f"3\t{value}\t_\tNUM\tCD\tNumType=Card\t4\tnummod\t_\t_\n"
        "4\tgulls\tgull\tNOUN\tNNS\tNumber=Plur\t2\tobj\t_\t_\n\n"
        for key, value in records
    )
