"""What relays will cost, before any call is made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from docfidelity.guard.editor import AsyncEditor, Editor
from docfidelity.relay.environment import Environment
from docfidelity.relay.identity import name_of, settings_of
from docfidelity.relay.runs import estimated_usage
from docfidelity.relay.steps import size_of

_WORDING = 450  # characters of our prompt around the files and the instruction


@attrs.frozen
class Estimate:
    """The likely cost of relays, if each step reads the files once and writes the document out once.

    Thinking, retries and an agent's further turns come on top.
    """

    calls: int
    prompt_tokens: int
    completion_tokens: int
    warnings: tuple[str, ...]
    """One for each document that does not fit in an editor's reply."""

    def __str__(self) -> str:
        tokens = f"about {self.prompt_tokens:,} tokens in and {self.completion_tokens:,} out"
        return "\n".join([f"{self.calls:,} calls, {tokens}", *(f"warning: {one}" for one in self.warnings)])


def estimate(
    editors: Editor | AsyncEditor | Iterable[Editor | AsyncEditor],
    environments: Iterable[Environment],
    round_trips: int = 10,
    seeds: Iterable[int] = (0,),
    *,
    distractors: bool = True,
) -> Estimate:
    """Estimate what `run_relays` will cost with these arguments, at three characters a token. It calls no editor."""
    several = [editors] if callable(editors) else list(editors)
    environments = list(environments)
    calls_each = 2 * round_trips * len(list(seeds)) * len(several)
    written = sum(size_of(one.files) for one in environments)
    read = written + sum(_beside_the_seed(one, distractors) for one in environments)
    usage = estimated_usage(calls_each * read, calls_each * written)
    warnings = tuple(warning for editor in several for warning in _too_long(editor, environments))
    return Estimate(calls_each * len(environments), usage["prompt_tokens"], usage["completion_tokens"], warnings)


def _beside_the_seed(environment: Environment, distractors: bool) -> int:
    instructions = [len(text) for edit in environment.edits for text in (edit.forward, edit.backward)]
    return _WORDING + sum(instructions) // len(instructions) + distractors * size_of(environment.distractors)


def _too_long(editor: object, environments: Iterable[Environment]) -> Iterator[str]:
    settings = settings_of(editor)
    limit = settings.get("max_completion_tokens") or settings.get("max_tokens")
    for environment in environments:
        needed = estimated_usage(0, size_of(environment.files))["completion_tokens"]
        if isinstance(limit, int) and needed > limit:
            yield (
                f"{environment.name} takes about {needed:,} tokens, but {name_of(editor)} may write only {limit:,}: "
                "raise max_tokens or shorten the document"
            )
