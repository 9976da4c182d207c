"""A promptfoo assertion. The test's variables give the original, its name and what may change."""

from typing import Any

from docfidelity import Guard


def get_assert(output: str, context: dict[str, Any]) -> dict[str, Any]:
    facts = context["vars"]
    verdict = Guard(facts["original"], name=facts["name"], allow=facts.get("allow", ())).check(output)
    # A bare score would pass whenever it is above 0.
    return {"pass": verdict.ok, "score": float(verdict.ok), "reason": verdict.feedback() or "No collateral changes"}
