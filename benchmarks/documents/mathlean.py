NAME = "Bounds.lean"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f"theorem bound_{key} (n : Nat) (h : n ≤ {value}) : weight_{key} n ≤ limit n := by\n"
        f"  unfold weight_{key}\n  simp only [limit_eq, Nat.add_comm]\n  omega\n\n"
        for key, value in records
    )
