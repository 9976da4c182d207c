NAME = "order.edi"


def write(records: list[tuple[int, int]]) -> str:
    items = [
        f"LIN+{n}++FLOUR-{key}:SA'\nIMD+F++:::Rye flour, lot {key}'\nQTY+21:{value}:PCE'\nPRI+AAA:18.40'\n"
        for n, (key, value) in enumerate(records, 1)
    ]
    heading = "UNB+UNOC:3+MILL+BAKERY+260210:0815+1'\nUNH+1+ORDERS:D:96A:UN'\nBGM+220+PO-1+9'\n"
    return f"{heading}{''.join(items)}UNS+S'\nCNT+2:{len(items)}'\nUNT+{4 * len(items) + 5}+1'\nUNZ+1+1'\n"
