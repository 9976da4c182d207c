NAME = "wells.kml"


def write(records: list[tuple[int, int]]) -> str:
    mark = "<Placemark><name>Well {0}</name><Point><coordinates>8.5,47.{0:06},{1}</coordinates></Point></Placemark>\n"
    marks = "".join(mark.format(*record) for record in records)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>\n{marks}</Document></kml>\n'
