NAME = "Dockerfile"


def write(records: list[tuple[int, int]]) -> str:
    steps = (f"RUN fetch --retries {value} part-{key}.tar \\\n && tar -xf part-{key}.tar\n" for key, value in records)
    return "FROM alpine:3.20\n" + "".join(steps)
