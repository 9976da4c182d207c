NAME = "walk.gpx"


def write(records: list[tuple[int, int]]) -> str:
    point = '<trkpt lat="47.{0:06}" lon="8.5"><ele>{1}</ele><time>2024-05-18T08:00:00.{0:06}Z</time></trkpt>\n'
    points = "".join(point.format(*record) for record in records)
    return (
        f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>\n{points}</trkseg></trk></gpx>\n'
    )
