"""Builds the original plus the requested changes from an edit that did more.

`uncover` first undoes what hides changes, such as broken syntax. `graft` then carries the requested differences into
the original's text, and `build` reads that back and holds it to `target`, adding the edit's bookkeeping where it must.
Last, `audit` holds the result's lines against the edit's. `mender` runs these steps.
"""
