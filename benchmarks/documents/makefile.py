NAME = "Makefile"


def write(records: list[tuple[int, int]]) -> str:
    rules = (
        f"out/part{key}.o: src/part{key}.c include/common.h\n\t$(CC) $(CFLAGS) -DLIMIT={value} -c $< -o $@\n\n"
        for key, value in records
    )
    return "CFLAGS := -O2 -Wall\nall:\n\n" + "".join(rules)
