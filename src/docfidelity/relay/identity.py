"""What makes two runs the same one, so that a log resumes the one and never passes it off as another."""

from __future__ import annotations

import hashlib
import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from docfidelity.guard.editor import Content
from docfidelity.relay.endpoint import DEFAULT_MAX_TOKENS
from docfidelity.relay.environment import Environment
from docfidelity.relay.log import pack
from docfidelity.relay.runs import Run

# A log of version 1 identified an endpoint's editor without these settings, and by another default limit.
_UNKNOWN_TO_VERSION_1 = ("endpoint", "style", "max_turns", "max_total_tokens")
_VERSION_1_MAX_TOKENS = 20_000


def name_of(function: object) -> str:
    """Return what a log and a report call an editor or a scorer: its `name`, or else its function's or class's."""
    return str(getattr(function, "name", None) or getattr(function, "__name__", type(function).__name__))


def scorer_name(scorer: object) -> str:
    """Return a scorer's name, and what tells it from others of that name."""
    return " ".join(filter(None, [name_of(scorer), _fingerprint(scorer)]))


def settings_of(editor: object) -> dict[str, Any]:
    """Return an editor's `settings` as a log gives them back. One that has none is known by what it was made with."""
    settings = json.loads(json.dumps(getattr(editor, "settings", None), default=repr))
    if settings is not None:
        return settings if isinstance(settings, dict) else {"settings": settings}
    return {"made_with": fingerprint} if (fingerprint := _fingerprint(editor)) else {}


def _fingerprint(function: object) -> str:
    """Return a digest of what a function without a `name` was made with. A key may be among those values."""
    made_with = [] if getattr(function, "name", None) else list(_made_with(function, set()))
    return _digest(made_with)[:8] if made_with else ""


def _made_with(value: object, seen: set[int]) -> Iterator[object]:
    """Yield what tells apart the editors of one function, class or `lambda`, such as the name of a model.

    Whole numbers and collections are left out, since an editor counts its calls and keeps its notes in those.
    """
    if isinstance(value, str | float):
        yield value
    elif callable(value) and not isinstance(value, type) and id(value) not in seen:
        seen.add(id(value))
        for part in _parts(value):
            yield from _made_with(part, seen)


def _parts(editor: object) -> Iterator[object]:
    if isinstance(editor, partial):
        yield from (name_of(editor.func), editor.func, *editor.args, *editor.keywords.values())
    elif inspect.isfunction(editor):
        for cell in editor.__closure__ or ():
            with suppress(ValueError):  # a variable that is not set yet
                yield cell.cell_contents
        yield from (*(editor.__defaults__ or ()), *(editor.__kwdefaults__ or {}).values())
        if editor.__name__ == "<lambda>":
            yield from (*editor.__code__.co_names, *editor.__code__.co_consts)
    elif inspect.isfunction(constructor := type(instance := getattr(editor, "__self__", editor)).__init__):
        yield from (getattr(instance, name, None) for name in inspect.signature(constructor).parameters)


def run_key(run: Run, environment: Environment, distractors: Content) -> str:
    """Return the id of all that bears on a reply. The relay's length and the scoring do not: both can change later."""
    return _digest([2, _facts(run), run.settings, *_material(environment, distractors)])


def version_1_keys(run: Run, editor: object, environment: Environment, distractors: Content) -> Iterator[str]:
    """Yield the ids that the same run may have in a log of version 1."""
    settings = getattr(editor, "settings", None)
    candidates = [settings]
    if isinstance(settings, Mapping) and "style" in settings:
        known = {name: value for name, value in settings.items() if name not in _UNKNOWN_TO_VERSION_1}
        candidates.append(known)
        if known.get("max_completion_tokens") == DEFAULT_MAX_TOKENS:
            candidates.append(known | {"max_completion_tokens": _VERSION_1_MAX_TOKENS})
    for candidate in candidates:
        yield _digest([_facts(run), candidate, *_material(environment, distractors)])


def _facts(run: Run) -> list[object]:
    """Return a run as it stands before its first step, in the order of version 1."""
    return [
        run.editor,
        run.environment,
        run.domain,
        0,
        run.seed,
        run.distractors,
        run.size,
        run.simulated,
        [],
        None,
        {},
    ]


def _material(environment: Environment, distractors: Content) -> list[object]:
    edits = [[one.forward, one.backward, one.names, one.backward_names, one.id] for one in environment.edits]
    return [pack(environment.files), pack(distractors), edits]


def _digest(facts: list[object]) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=repr).encode()).hexdigest()[:24]
