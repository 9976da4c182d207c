NAME = "orders.csv"


def write(records: list[tuple[int, int]]) -> str:
    rows = (
        f'{key + 1000},2031-03-{key % 28 + 1:02},Depot {key % 9},"Rope, coiled",{value},4.50\n'
        for key, value in records
    )
    return "id,date,customer,item,quantity,price\n" + "".join(rows)
