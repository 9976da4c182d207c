"""Runs relays: chains of round trips, each step in a fresh conversation."""

from __future__ import annotations

import asyncio
import os
import random
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, takewhile

import attrs

from docfidelity.core.errors import DocFidelityError
from docfidelity.core.plugin.domain import Domain, EditPair
from docfidelity.core.results import Comparison
from docfidelity.guard.editor import AsyncEditor, Content, Editor, EditRequest, EditResult
from docfidelity.relay.calling import Caller
from docfidelity.relay.environment import Environment
from docfidelity.relay.identity import name_of, run_key, scorer_name, settings_of, version_1_keys
from docfidelity.relay.log import Log, Logged
from docfidelity.relay.runs import (
    BACKWARD,
    FORWARD,
    GONE,
    EditorFailure,
    Leniency,
    Run,
    Step,
    add_usage,
    broke_off,
    estimated_usage,
    refuse_broken_off,
    tokens_of,
)
from docfidelity.relay.scoring import Scorer, check_leniency, leniency_after, scored, scored_by
from docfidelity.relay.steps import differs, is_gone, missing_names, schedule, size_of, without

AnyEditor = Editor | AsyncEditor
LogPath = str | os.PathLike[str] | None


def round_trip(
    editor: AnyEditor,
    document: object,
    forward: str,
    backward: str,
    *,
    domain: str | Domain | None = None,
    name: str | None = None,
) -> Comparison:
    """Ask for an edit and then for its inverse, and compare the result with the document."""
    run = run_relay(editor, Environment.from_document(document, domain, [(forward, backward)], name=name), 1)
    if run.failure or not run.steps[-1].comparison:
        raise EditorFailure(run.failure or "the round trip was not finished", run.usage)
    return run.steps[-1].comparison


def run_relay(
    editor: AnyEditor,
    environment: Environment,
    round_trips: int = 10,
    seed: int = 0,
    log: LogPath = None,
    *,
    distractors: bool = True,
    budget: int | None = None,
    scorer: Scorer | None = None,
) -> Run:
    """Chain round trips on one environment. `seed` fixes the order of the edits.

    `log` is a JSONL file, written step by step. If it holds steps of the same run, the run goes on from there.
    No new step starts once this call has used `budget` tokens. An `EditorFailure` ends the run and is recorded in it;
    any other exception of the editor is raised. `scorer(environment, files)` gives a score from 0 to 1 instead.
    """
    with Caller() as caller:
        shared = _Shared(caller, log, budget, scorer)
        return _Relay(editor, environment, round_trips, seed, distractors, shared).run()


async def arun_relay(
    editor: AnyEditor,
    environment: Environment,
    round_trips: int = 10,
    seed: int = 0,
    log: LogPath = None,
    *,
    distractors: bool = True,
    budget: int | None = None,
    scorer: Scorer | None = None,
) -> Run:
    """Like `run_relay`, without blocking. An asynchronous editor runs on the caller's event loop."""
    loop = asyncio.get_running_loop()
    shared = _Shared(Caller(loop), log, budget, scorer)
    # A thread of its own: relays that filled the loop's default pool would starve editors that use it.
    pool = ThreadPoolExecutor(1)
    try:
        return await loop.run_in_executor(pool, _Relay(editor, environment, round_trips, seed, distractors, shared).run)
    finally:
        shared.stopping.set()
        pool.shutdown(wait=False)


def run_relays(
    editors: AnyEditor | Iterable[AnyEditor],
    environments: Iterable[Environment],
    round_trips: int = 10,
    seeds: Iterable[int] = (0,),
    log: LogPath = None,
    *,
    distractors: bool = True,
    budget: int | None = None,
    scorer: Scorer | None = None,
    workers: int = 4,
    on_step: Callable[[Step], object] | None = None,
) -> list[Run]:
    """Run every editor on every environment with every seed, `workers` at a time, with one log and one budget."""
    several = [editors] if callable(editors) else list(editors)
    identities = [(name_of(editor), settings_of(editor)) for editor in several]
    for identity in identities:
        if identities.count(identity) > 1:
            raise DocFidelityError(f"two editors are called {identity[0]}: set `name` on each to tell them apart")
    environments, seeds = list(environments), list(seeds)
    with Caller() as caller, ThreadPoolExecutor(workers) as pool:
        shared = _Shared(caller, log, budget, scorer, on_step)
        plan = [(editor, one, round_trips, seed) for editor in several for one in environments for seed in seeds]
        relays = [_Relay(*arguments, distractors, shared) for arguments in plan]
        try:
            futures = {relay.key: pool.submit(relay.run) for relay in {one.key: one for one in relays}.values()}
            return [futures[relay.key].result() for relay in relays]
        finally:
            shared.stopping.set()  # calls in flight are paid for, so they finish and are logged


class _Shared:
    """What relays that run side by side have in common."""

    def __init__(
        self,
        caller: Caller,
        log: LogPath,
        budget: int | None,
        scorer: Scorer | None,
        on_step: Callable[[Step], object] | None = None,
    ) -> None:
        self.scorer = scorer
        self.call = caller
        self.log = None if log is None else Log(log)
        self.on_step = on_step
        self.stopping = threading.Event()
        self._budget = budget
        self._spent: list[int] = []

    def spend(self, tokens: int) -> None:
        self._spent.append(tokens)

    def check(self) -> None:
        if self.stopping.is_set():
            raise EditorFailure("the run was interrupted")
        if self._budget is not None and sum(self._spent) >= self._budget:
            raise EditorFailure(f"the budget of {self._budget:,} tokens is spent")


class _Relay:
    def __init__(
        self, editor: AnyEditor, environment: Environment, trips: int, seed: int, distractors: bool, shared: _Shared
    ) -> None:
        if trips < 1:
            raise ValueError(f"round_trips is 1 or more, not {trips}")
        self._editor, self._environment, self._shared = editor, environment, shared
        self._distractors = environment.distractors if distractors else {}
        self._seed = environment.parsed()
        check_leniency(environment, self._seed)
        self._run = Run(
            editor=name_of(editor),
            environment=environment.name,
            domain=self._seed.domain,
            round_trips=trips,
            seed=seed,
            distractors=bool(self._distractors),
            size=environment.size,
            simulated=bool(getattr(editor, "simulated", False)),
            settings=settings_of(editor),
        )
        self.key = run_key(self._run, environment, self._distractors)

    def run(self) -> Run:
        run, log = self._run, self._shared.log
        logged = Logged(run, self._environment.files, tuple(self._distractors))
        if log:
            logged = log.resume(
                self.key, version_1_keys(run, self._editor, self._environment, self._distractors), logged
            )
        # A log of version 1 may hold a reply that the provider broke off. The run goes on from before it.
        done = dict(takewhile(lambda item: not broke_off(item[1].finish_reason), logged.steps.items()))
        wasted = add_usage([logged.run.wasted, *(step.usage for at, step in logged.steps.items() if at not in done)])
        edits = list(islice(schedule(self._environment.edits, run.seed), run.round_trips))
        steps: list[Step] = []
        try:
            for number, edit in enumerate(edits, 1):
                leniency = leniency_after(self._environment, edits[:number])
                for direction in (FORWARD, BACKWARD):
                    files = steps[-1].files if steps else self._environment.files
                    step = done.get((number, direction)) or self._step(files, edit, number, direction, leniency)
                    steps.append(self._scored(step, edit, leniency) if direction == BACKWARD else step)
                    if self._shared.on_step:
                        self._shared.on_step(steps[-1])
        except EditorFailure as failure:
            self._shared.spend(tokens_of(failure.usage))
            if log:
                log.failure(self.key, str(failure), failure.usage)
            run, wasted = attrs.evolve(run, failure=str(failure)), add_usage([wasted, failure.usage])
        except BaseException:
            self._shared.stopping.set()
            raise
        return attrs.evolve(run, steps=tuple(steps), wasted=wasted)

    def _required(self, edit: EditPair, direction: str) -> tuple[str, ...]:
        return edit.names if direction == FORWARD else edit.backward_names or tuple(self._environment.files)

    def _step(self, files: Content, edit: EditPair, number: int, direction: str, leniency: Leniency) -> Step:
        instruction = edit.forward if direction == FORWARD else edit.backward
        required = self._required(edit, direction)
        rng = random.Random(f"{self._run.seed}/{number}/{direction}")
        shown, beside = (dict(rng.sample(sorted(one.items()), len(one))) for one in (files, self._distractors))
        start = time.monotonic()
        gone = is_gone(files) and not is_gone(self._environment.files)
        result = EditResult({}, {}, GONE) if gone else self._ask(EditRequest(shown, instruction, beside, required))
        returned = without(result.files, self._distractors)
        step = Step(
            round_trip=number,
            direction=direction,
            edit=edit.id or str(self._environment.edits.index(edit) + 1),
            instruction=instruction,
            files=returned,
            attempted=gone or differs(files, returned),
            missing_names=missing_names(returned, required),
            finish_reason=result.finish_reason,
            usage=add_usage([result.usage or {}]),
            seconds=round(time.monotonic() - start, 3),
            reply=result.reply,
            leniency=leniency,
        )
        if self._shared.log:
            self._shared.log.step(self.key, step, required)
        return step

    def _ask(self, request: EditRequest) -> EditResult:
        self._shared.check()
        result = self._shared.call(self._editor, request)
        refuse_broken_off(result)
        # An editor that states no usage still spends the budget.
        likely = estimated_usage(size_of(request.files) + size_of(request.distractors), size_of(result.files))
        self._shared.spend(tokens_of(result.usage or {}) or tokens_of(likely))
        return result

    def _scored(self, step: Step, edit: EditPair, leniency: Leniency) -> Step:
        """Return a backward step with its score. A logged one stands if it was given in the same way."""
        scorer = self._shared.scorer
        if step.score is not None and (step.leniency, step.scorer) == (
            leniency,
            scorer_name(scorer) if scorer else None,
        ):
            return step
        step = scored(attrs.evolve(step, leniency=leniency), self._seed, self._required(edit, BACKWARD))
        if scorer:
            step = scored_by(scorer, step, self._environment)
        if self._shared.log:
            self._shared.log.score(self.key, step)
        return step
