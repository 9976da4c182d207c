NAME = "film.srt"


def write(records: list[tuple[int, int]]) -> str:
    cues = []
    for counter, (key, value) in enumerate(records, 1):
        time = f"{key // 3600:02}:{key // 60 % 60:02}:{key % 60:02}"
        cues.append(f"{counter}\n{time},100 --> {time},900\nWe counted {value} gulls on the pier that day.\n\n")
    return "".join(cues)
