NAME = "log.adi"


def write(records: list[tuple[int, int]]) -> str:
    return "Station log\n<EOH>\n" + "".join(
        f"<CALL:8>Q{key:06}X <QSO_DATE:8>203103{key % 28 + 1:02} <TIME_ON:4>12{key % 60:02} <BAND:3>20m <MODE:2>CW "
        f"<TX_PWR:3>{value} <EOR>\n"
        for key, value in records
    )
