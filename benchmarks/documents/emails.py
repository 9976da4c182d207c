NAME = "list.mbox"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"From ines@pier.example Mon Jan  5 08:00:00 2026\nFrom: Ines Roe <ines@pier.example>\nTo: birds@pier.example\n"
        f"Subject: Count number {key}\nDate: Mon, 5 Jan 2026 08:{key // 60 % 60:02}:{key % 60:02} +0100\n"
        f"Message-ID: <{key}@pier.example>\n\nHello all,\n\nWe counted {value} gulls on the pier that day.\n\nInes\n\n"
        for key, value in records
    )
