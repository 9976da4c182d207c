NAME = "framework.cif"
_TAGS = ("label", "type_symbol", "fract_x", "fract_y", "fract_z", "U_iso_or_equiv", "occupancy")


def write(records: list[tuple[int, int]]) -> str:
    head = "data_framework\nloop_\n" + "".join(f"_atom_site_{tag}\n" for tag in _TAGS)
    return head + "".join(f"C{key} C 0.{value}4(3) 0.{key:05}(2) 0.25 0.0213(4) 1\n" for key, value in records)
