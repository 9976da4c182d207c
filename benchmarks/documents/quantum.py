NAME = "layers.qasm"


def write(records: list[tuple[int, int]]) -> str:
    calls = (f"crz(0.{value}0123456789) data[{key}], spare[{key}];\n" for key, value in records)
    return 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[1000000] data;\nqubit[1000000] spare;\n' + "".join(calls)
