NAME = "stop_times.txt"


def write(records: list[tuple[int, int]]) -> str:
    rows = (
        f"weekday-{key // 30},{6 + key // 30 % 17}:{key % 30 * 2:02}:00,{6 + key // 30 % 17}:{key % 30 * 2:02}:30,"
        f"stop-{value},{key % 30}\n"
        for key, value in records
    )
    return "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n" + "".join(rows)
