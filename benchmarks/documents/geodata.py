NAME = "plots.geojson"


def write(records: list[tuple[int, int]]) -> str:
    features = []
    for key, value in records:
        x, y = 5 + key % 300 / 1000, 50 + key // 300 / 1000
        corners = (x, y), (x + 0.0007, y), (x + 0.0007, y + value / 1e6), (x, y)
        ring = ", ".join(f"[{east:.6f}, {north:.6f}]" for east, north in corners)
        features.append(
            f'{{"type": "Feature", "id": {key}, "properties": {{"crop": "barley"}}, '
            f'"geometry": {{"type": "Polygon", "coordinates": [[{ring}]]}}}}'
        )
    return '{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n"
