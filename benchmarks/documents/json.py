NAME = "orders.json"


def write(records: list[tuple[int, int]]) -> str:
    orders = (
        f'  {{"id": {key}, "item": "Crate of pears", "quantity": {value}, "paid": true, "ship": {{"days": {key % 9}}}}}'
        for key, value in records
    )
    return '{"orders": [\n' + ",\n".join(orders) + "\n]}\n"
