"""Simulated editors, to try the relay offline. They cannot read instructions, and say nothing about any model.

On the way out they deal the document's lines, numbered and in reverse, into JSON files under the required names.
Given such files, they put the document together again. They keep nothing between steps.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Callable
from typing import Any

from docfidelity.core.api import compare, parse
from docfidelity.core.errors import DocFidelityError
from docfidelity.core.model.source import Source
from docfidelity.core.results import ChangeKind
from docfidelity.guard.editor import Content, EditRequest, EditResult, is_pattern

_OPENING = '{"simulation": '
_TRIES = 6


class FaithfulSimulation:
    """A simulation that transforms the document and back, and loses nothing."""

    name = "faithful simulation"
    simulated = True

    def __call__(self, request: EditRequest) -> EditResult:
        dealt = [one for one in request.files.values() if isinstance(one, str) and one.startswith(_OPENING)]
        files = self._spoil(_collect(dealt), request) if dealt else _deal(request)
        required = request.required_names
        if dealt and len(required) == len(files) == 1 and not is_pattern(*required):
            files = dict(zip(required, files.values(), strict=True))
        return EditResult(files, finish_reason="stop")

    def _spoil(self, files: Content, request: EditRequest) -> Content:
        return files


class FaultySimulation(FaithfulSimulation):
    """A simulation that damages the document on the way back, in a share `rate` of the round trips.

    It changes a digit, drops a line, or now and then drops a stretch. The same seed and request give the same fault.
    """

    def __init__(self, seed: int = 0, rate: float = 0.7) -> None:
        self.name = "faulty simulation" if (seed, rate) == (0, 0.7) else f"faulty simulation {seed}, rate {rate}"
        self._seed, self._rate = seed, rate

    def _spoil(self, files: Content, request: EditRequest) -> Content:
        texts = {name: content for name, content in files.items() if isinstance(content, str) and content.strip()}
        rng = random.Random(ascii([self._seed, request.instruction, sorted(request.files.items())]))
        if not texts or rng.random() >= self._rate:
            return files
        faults: list[Callable[[str, random.Random], str]] = [_change_digit, _drop_line, _drop_stretch]
        for _ in range(_TRIES):
            name, (fault,) = rng.choice(sorted(texts)), rng.choices(faults, [5, 4, 1])
            if _damaged_but_readable(files, spoilt := {**files, name: fault(texts[name], rng)}):
                return spoilt
        return files


def _deal(request: EditRequest) -> Content:
    required = [re.sub("[*?]", "x", name) for name in request.required_names]
    names = list(dict.fromkeys(required or request.files or ["lines.json"]))
    lines: list[list[Any]] = []
    for file, content in request.files.items():
        text = content if isinstance(content, str) else content.decode("latin-1")
        lines += [[file, isinstance(content, bytes), n, line] for n, line in enumerate(text.split("\n"))]
    lines.reverse()
    return {name: json.dumps({"simulation": lines[n :: len(names)]}) for n, name in enumerate(names)}


def _collect(dealt: list[str]) -> Content:
    lines: dict[tuple[str, bool], list[str]] = {}
    for file, binary, _, line in sorted(row for text in dealt for row in json.loads(text)["simulation"]):
        lines.setdefault((file, binary), []).append(line)
    texts = {key: "\n".join(own) for key, own in lines.items()}
    return {file: text.encode("latin-1") if binary else text for (file, binary), text in texts.items()}


def _damaged_but_readable(before: Content, after: Content) -> bool:
    try:
        changes = compare(parse(before), after).changes
    except DocFidelityError:
        return True
    return bool(changes) and all(change.kind is not ChangeKind.INVALID for change in changes)


def _change_digit(text: str, rng: random.Random) -> str:
    sites = [digit.start() for digit in re.finditer("[0-9]", text)]
    if not sites:
        return _drop_line(text, rng)
    at = rng.choice(sites)
    return f"{text[:at]}{int(text[at]) % 9 + 1}{text[at + 1 :]}"


def _drop_line(text: str, rng: random.Random) -> str:
    start, end = rng.choice(list((source := Source(text)).nonblank_lines())).span
    return source.text[:start] + source.text[end + 1 :]


def _drop_stretch(text: str, rng: random.Random) -> str:
    parts = text.split(gap := "\n\n" if text.count("\n\n") > 5 else "\n")
    start = rng.randrange(len(parts) // 4, len(parts) * 3 // 4 + 1)
    return gap.join(parts[:start] + parts[start + len(parts) // 5 + 1 :])
