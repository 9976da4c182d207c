NAME = "rooms.ics"


def write(records: list[tuple[int, int]]) -> str:
    events = []
    for key, value in records:
        day = f"{2026 + key // 336}{key // 28 % 12 + 1:02}{key % 28 + 1:02}"
        events.append(
            f"BEGIN:VEVENT\nUID:booking-{key}@rooms.example\nDTSTAMP:20260105T080000Z\nDTSTART:{day}T090000Z\n"
            f"DTEND:{day}T103000Z\nSUMMARY:Rehearsal\nLOCATION:Room {value}\nEND:VEVENT\n"
        )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Rooms//EN\n{''.join(events)}END:VCALENDAR\n"
