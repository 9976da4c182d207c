version: 1
tolerance: 0.001
files:
  "*.ledger":
    allow:
      - append: true
  "prices.csv":
    allow:
      - {path: row/item, kinds: [modified]}
      - lines: [5, 5]
    protect: ["row[id=1]"]
    require:
      - {path: "row[id=2]/price", to: 64}
