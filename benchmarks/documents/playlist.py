NAME = "library.m3u"


def write(records: list[tuple[int, int]]) -> str:
    track = "#EXTINF:{1},Dock Nine - Take {0}\nmusic/Dock Nine/take-{0}.flac\n"
    return "#EXTM3U\n" + "".join(track.format(*record) for record in records)
