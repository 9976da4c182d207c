"""An inspect-ai task whose scorer is the guard: inspect eval inspect_task.py --model MODEL"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from docfidelity import Expect, Guard

PRICES = "id,item,price\n1,rope,4.50\n2,oar,61\n3,cleat,7.25\n"


@scorer(metrics={"*": [mean(), stderr()]})
def fidelity() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        facts = state.metadata
        guard = Guard(facts["original"], name=facts["name"], require=Expect(facts["path"], to=target.text))
        verdict = guard.check(state.output.completion)
        return Score(
            value={"ok": int(verdict.ok), "collateral": len(verdict.collateral)}, explanation=verdict.feedback()
        )

    return score


@task
def reprice() -> Task:
    sample = Sample(
        input=f"An oar now costs 64. Answer with the whole file and nothing else.\n\n{PRICES}",
        target="64",
        metadata={"original": PRICES, "name": "prices.csv", "path": "row[id=2]/price"},
    )
    return Task(dataset=[sample], solver=generate(), scorer=fidelity())
