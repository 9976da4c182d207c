/-!
# Run-length tallies

A tally stores a list as runs of equal items. This file defines the coding,
shows that it loses nothing, and bounds its size. Only the core library is used.
-/

set_option autoImplicit false

universe u

/-- An item, and how many times it stands in a row. -/
structure Run (α : Type u) where
  item : α
  count : Nat := 1
  deriving Repr

namespace Tally

variable {α : Type u}

/-- The list that a tally stands for. -/
def expand : List (Run α) → List α
  | [] => []
  | r :: rs => List.replicate r.count r.item ++ expand rs

/-- The number of items, without building the list. -/
def total : List (Run α) → Nat
  | [] => 0
  | r :: rs => r.count + total rs

@[simp] theorem expand_nil : expand ([] : List (Run α)) = [] := rfl

@[simp]
theorem expand_cons (r : Run α) (rs : List (Run α)) :
    expand (r :: rs) = List.replicate r.count r.item ++ expand rs := rfl

theorem length_expand (rs : List (Run α)) : (expand rs).length = total rs := by
  induction rs with
  | nil => rfl
  | cons r rs ih =>
    rw [expand_cons, List.length_append]
    rw [List.length_replicate, ih]
    rfl

theorem expand_append (rs ss : List (Run α)) : expand (rs ++ ss) = expand rs ++ expand ss := by
  induction rs with
  | nil => rfl
  | cons r rs ih => simp [ih]

theorem total_append (rs ss : List (Run α)) : total (rs ++ ss) = total rs + total ss :=
  calc total (rs ++ ss) = (expand (rs ++ ss)).length := (length_expand _).symm
    _ = (expand rs).length + (expand ss).length := by rw [expand_append, List.length_append]
    _ = total rs + total ss := by rw [length_expand, length_expand]

section Coding

variable [DecidableEq α]

/-- Put one more item in front, lengthening the first run if it fits. -/
def push (a : α) : List (Run α) → List (Run α)
  | [] => [⟨a, 1⟩]
  | r :: rs => if a = r.item then ⟨a, r.count + 1⟩ :: rs else ⟨a, 1⟩ :: r :: rs

/-- The tally of a list. -/
def encode : List α → List (Run α)
  | [] => []
  | a :: rest => push a (encode rest)

theorem expand_push (a : α) (rs : List (Run α)) : expand (push a rs) = a :: expand rs := by
  cases rs with
  | nil => rfl
  | cons r rs =>
    by_cases same : a = r.item
    · subst same
      simp [push, List.replicate_succ]
    · simp [push, same]

/-- Coding loses nothing. -/
theorem expand_encode (items : List α) : expand (encode items) = items := by
  induction items with
  | nil => rfl
  | cons a rest ih => rw [encode, expand_push, ih]

theorem encode_injective {xs ys : List α} (h : encode xs = encode ys) : xs = ys := by
  have both : expand (encode xs) = expand (encode ys) := by rw [h]
  rwa [expand_encode, expand_encode] at both

private theorem length_push_le (a : α) (rs : List (Run α)) :
    (push a rs).length ≤ rs.length + 1 := by
  cases rs with
  | nil => exact Nat.le_refl 1
  | cons r rs =>
    simp only [push]
    split <;> simp

/-- A tally never has more runs than the list has items. -/
theorem length_encode_le (items : List α) : (encode items).length ≤ items.length := by
  induction items with
  | nil => exact Nat.le_refl 0
  | cons a rest ih =>
    have step := length_push_le a (encode rest) -- at most one new run
    simp only [encode, List.length_cons]
    omega

theorem total_encode (items : List α) : total (encode items) = items.length := by
  rw [← length_expand, expand_encode]

end Coding

/-- Every run holds at least one item. -/
def Proper (rs : List (Run α)) : Prop := ∀ r ∈ rs, 0 < r.count

theorem Proper.tail {r : Run α} {rs : List (Run α)} (h : Proper (r :: rs)) : Proper rs :=
  fun s hs => h s (List.mem_cons_of_mem r hs)

theorem length_le_total {rs : List (Run α)} (h : Proper rs) : rs.length ≤ total rs := by
  induction rs with
  | nil => exact Nat.le_refl 0
  | cons r rs ih =>
    have here : 0 < r.count := h r (by simp)
    have later := ih h.tail
    simp only [total, List.length_cons]
    omega

/-- The length of the longest run, and how many runs are longer than `limit`. -/
def survey (rs : Array (Run α)) (limit : Nat := 3) : Nat × Nat := Id.run do
  let mut longest := 0
  let mut long := 0
  for r in rs do
    if r.count > limit then
      long := long + 1
    longest := max longest r.count
  return (longest, long)

/-- The share of items that coding saves, in hundredths. -/
def saving (rs : List (Run α)) : Nat :=
  let items := total rs
  let kept := min items rs.length
  if items = 0 then 0 else 100 * (items - kept) / items

def firstCount (rs : Array (Run α)) : Nat :=
  if h : 0 < rs.size then rs[0].count else 0

instance [ToString α] : ToString (Run α) where
  toString r := if r.count = 1 then toString r.item else s!"{r.count} × {r.item}"

def describe [ToString α] (rs : List (Run α)) : String :=
  match rs with
  | [] => "nothing"
  | _ => ", ".intercalate (rs.map toString)

theorem total_reverse (rs : List (Run α)) : total rs.reverse = total rs := by
  induction rs with
  | nil => rfl
  | cons r rs ih =>
    rw [List.reverse_cons, total_append, ih]
    simp only [total]
    omega

infixr:67 " ⊳ " => push

example : total ('a' ⊳ 'a' ⊳ 'b' ⊳ []) = 3 := by decide

end Tally

#eval Tally.describe (Tally.encode "bookkeeper".toList)
