- id: docfidelity
  name: docfidelity
  description: Holds changed documents to the policy in .docfidelity.yaml.
  entry: docfidelity pre-commit
  language: python
  # The hook asks git itself: pre-commit names neither deleted files nor a rename's old name.
  pass_filenames: false
  always_run: true
