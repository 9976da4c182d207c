NAME = "studies.ly"
_BARS = ("d8[( cis b]) a4 fis8", "g4. b8[ a g]", "fis8 a d cis4\\p b8", "a4( g8) fis4 e8", "d8[ fis a] d4.\\trill")


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"\"study {key}\" = \\relative c'' {{\n  \\key d \\major\n  \\time 6/8\n  \\tempo 4. = {value}\n"
        + "".join(f"  {_BARS[(key + bar * bar) % 5]} |\n" for bar in range(8))
        + "}\n\n"
        for key, value in records
    )
