NAME = "tariffs.py"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f'def tariff_{key}(weight, zone="near"):\n    """Return the price of a parcel in cents."""\n'
        f"    if weight < 2:\n        return {value}\n    return round(weight * len(zone))\n\n\n"
        for key, value in records
    )
