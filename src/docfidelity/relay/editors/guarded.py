"""An editor behind a guard, to measure what the guard is worth."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs

from docfidelity.core.api import parse
from docfidelity.core.errors import DocFidelityError, PolicyError, UnreadableDocument
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Source
from docfidelity.guard import Guard, Outcome
from docfidelity.guard.editor import (
    AsyncEditor,
    Content,
    Editor,
    EditRequest,
    EditResult,
    as_result,
    call_async,
    editable,
)
from docfidelity.relay.endpoint import Endpoint
from docfidelity.relay.identity import name_of, settings_of
from docfidelity.relay.replies import without_thinking
from docfidelity.relay.runs import EditorFailure, add_usage, refuse_broken_off
from docfidelity.relay.steps import without


class GuardedEditor:
    """Wraps an editor in `Guard.from_request`, so that one report shows a model with and without the guard.

    `model` writes each step's policy, and defaults to the editor's own endpoint. An edit gets `retries` more tries, and
    is then repaired. Where the model gives no valid policy, or no edit passes, the step returns its files as they were,
    with the finish reason "no_policy" or "rejected". A report counts that as not attempted.
    """

    def __init__(
        self, editor: Editor | AsyncEditor, model: Callable[[str], str] | None = None, *, retries: int = 2
    ) -> None:
        planner = model or getattr(editor, "endpoint", None)
        if planner is None:
            raise DocFidelityError(f"{name_of(editor)} has no endpoint, so its guard needs a model to write policies")
        self._editor, self._model, self._retries = editor, planner, retries
        self.name = f"{name_of(editor)}, guarded"
        self.simulated = bool(getattr(editor, "simulated", False))
        guard = {"planner": settings_of(planner) or name_of(planner), "retries": retries}
        # The files are the guard's, so they must never be read anew from a reply in the editor's style.
        settings = settings_of(editor)
        self.settings = {**settings, "style": f"guarded {settings.get('style', 'editor')}", "guard": guard}

    def __call__(self, request: EditRequest) -> Any:
        """Return an `EditResult`, or a coroutine of one if the editor is asynchronous."""
        step = _GuardedStep(self._editor, self._model, request)
        if any(map(inspect.iscoroutinefunction, (self._editor, type(self._editor).__call__))):
            return step.arun(self._retries)
        return step.run(self._retries)


class _GuardedStep:
    """One step of a relay, with all the calls that it takes."""

    def __init__(self, editor: Any, model: Callable[[str], str], request: EditRequest) -> None:
        self._editor, self._model, self._request = editor, model, request
        self._usage: list[Mapping[str, int]] = []
        self._last: EditResult | None = None

    def run(self, retries: int) -> EditResult:
        with self._counting():
            guard = self._guard()
            return self._result(guard.run(self._edit, self._request.instruction, retries=retries) if guard else None)

    async def arun(self, retries: int) -> EditResult:
        with self._counting():
            guard = await asyncio.to_thread(self._guard)
            outcome = await guard.arun(self._aedit, self._request.instruction, retries=retries) if guard else None
            return self._result(outcome)

    @contextmanager
    def _counting(self) -> Iterator[None]:
        """Add the cost of the earlier calls to a failure's."""
        try:
            yield
        except EditorFailure as failure:
            raise EditorFailure(str(failure), add_usage([*self._usage, failure.usage])) from None

    def _guard(self) -> Guard | None:
        try:
            return Guard.from_request(_readable(self._request.files), self._request.instruction, self._plan)
        except PolicyError:
            return None

    def _plan(self, prompt: str) -> str:
        if not isinstance(self._model, Endpoint):
            return self._model(prompt)
        answer = self._model.chat([{"role": "user", "content": prompt}])
        self._usage.append(answer.usage)
        return without_thinking(answer.text, prompt)

    def _edit(self, attempt: EditRequest) -> Content:
        request = attrs.evolve(self._request, feedback=attempt.feedback, attempt=attempt.attempt)
        return self._taken(as_result(self._editor(request), request))

    async def _aedit(self, attempt: EditRequest) -> Content:
        request = attrs.evolve(self._request, feedback=attempt.feedback, attempt=attempt.attempt)
        return self._taken(await call_async(self._editor, request))

    def _taken(self, result: EditResult) -> Content:
        refuse_broken_off(result)
        self._usage.append(result.usage)
        self._last = attrs.evolve(result, files=without(result.files, self._request.distractors))
        return self._last.files

    def _result(self, outcome: Outcome | None) -> EditResult:
        usage, last = add_usage(self._usage), self._last
        if outcome is None or last is None:
            return EditResult(self._request.files, usage, "no_policy")
        if not outcome.ok:
            return EditResult(self._request.files, usage, "rejected", reply=last.reply)
        files = {name: editable(Source(content, name)) for name, content in outcome.files.items()}
        if len(files) == len(last.files) == 1 and outcome.repair is None:
            # The guard keeps a lone file's name, but the task may have asked for another.
            files = dict(zip(last.files, files.values(), strict=True))
        return EditResult(files, usage, last.finish_reason, reply=last.reply)


def _readable(files: Content) -> Document:
    """Midway through a relay, a document may be damaged, or in a form that no domain reads. It is then text."""
    try:
        return parse(files)
    except UnreadableDocument:
        return parse(files, domain="text")
