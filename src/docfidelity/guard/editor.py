"""What passes between the library and an editor, such as a language model."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any

import attrs

from docfidelity.core.errors import DocFidelityError
from docfidelity.core.load.objects import write_object
from docfidelity.core.model.source import Source
from docfidelity.guard.files import only_text
from docfidelity.guard.objects import Objects
from docfidelity.guard.verdict import Repair, Verdict

Content = Mapping[str, str | bytes]


@attrs.frozen
class EditRequest:
    """One edit to make. A file is `str`, or `bytes` if it is no text."""

    files: Content = attrs.field(repr=False)
    """The document, by file name."""
    instruction: str
    """What the editor is to do."""
    distractors: Content = attrs.field(factory=dict, repr=False)
    """Files that are shown beside the document and have no part in the task."""
    required_names: tuple[str, ...] = ()
    """The names, or glob patterns, of the files that the result must have."""
    feedback: str | None = None
    """What was wrong with the last attempt. `files` is still the original."""
    attempt: int = 1
    """The number of this try, from 1."""

    @property
    def text(self) -> str:
        """The text of a one-file document."""
        return only_text(self.files)


@attrs.frozen
class EditResult:
    """An editor's files, with what they cost and why it stopped: "length" means at its token limit."""

    files: Content = attrs.field(repr=False)
    """The edited document, by file name."""
    usage: Mapping[str, int] = attrs.field(factory=dict)
    """Counts such as `prompt_tokens`, `completion_tokens` and `total_tokens`."""
    finish_reason: str | None = None
    reply: str | None = attrs.field(default=None, repr=False, kw_only=True)
    """What the model wrote, from which the files were read. The relay logs it."""
    _objects: Objects = attrs.field(factory=Objects, eq=False, repr=False, kw_only=True)


Reply = EditResult | Content | str
Editor = Callable[[EditRequest], Reply]
"""A function that makes an edit. It returns text, a mapping of file names to content, or an `EditResult`."""
AsyncEditor = Callable[[EditRequest], Awaitable[Reply]]
"""An `Editor` that is awaited."""


@attrs.frozen
class Outcome:
    """The end of `Guard.run`. If it is `ok`, `files` is the original plus what was asked for; if not, the original."""

    ok: bool
    """Whether an attempt passed, or its repair did."""
    files: Mapping[str, bytes] = attrs.field(repr=False)
    """What to save, by file name."""
    verdict: Verdict
    """The verdict on the last attempt or, if that was rejected and a repair is ok, on the repair."""
    attempts: int
    """How often the editor was called."""
    repair: Repair | None = None
    """The repair of a rejected attempt, if one was tried."""
    changed: bool = False
    """Whether `files` differs from the original."""
    _text: str | None = attrs.field(default=None, eq=False, repr=False)
    _objects: Objects = attrs.field(factory=Objects, eq=False, repr=False)

    @property
    def text(self) -> str:
        """The text of a one-file document."""
        return only_text(self.files) if self._text is None else self._text

    @cached_property
    def object(self) -> Any:
        """The document as a new object of the type that the application gave, such as a `Mol`.

        It raises `DocFidelityError` if none was given, or if that type cannot hold all of `files`.
        """
        return self._objects.from_files(self.files)


def is_pattern(name: str) -> bool:
    """Whether a required name leaves the file's name open. Brackets alone do not, as in `pages/[id].tsx`."""
    return "*" in name or "?" in name


def editable(source: Source) -> str | bytes:
    return source.data if source.binary or "\x1d" in source.text else source.decoded.text


def as_result(reply: Any, request: EditRequest) -> EditResult:
    """Return whatever an editor may answer as an `EditResult`."""
    if isinstance(reply, EditResult):
        return reply
    if isinstance(reply, Mapping):
        return EditResult(dict(reply))
    if isinstance(reply, str | bytes):
        literal = [name for name in request.required_names if not is_pattern(name)]
        return EditResult({literal[0] if len(literal) == 1 else next(iter(request.files), ""): reply})
    if written := write_object(reply):
        return EditResult(dict([written]), objects=Objects.of(reply))
    if inspect.iscoroutine(reply):
        reply.close()
        raise DocFidelityError("the editor is asynchronous: await arun instead of calling run")
    raise DocFidelityError(f"an editor returns text, a mapping of files or an EditResult, not {type(reply).__name__}")


async def call_async(editor: Editor | AsyncEditor, request: EditRequest) -> EditResult:
    """Call an editor of either sort without blocking the event loop."""
    import asyncio

    reply: Any = await asyncio.to_thread(editor, request)
    return as_result(await reply if inspect.isawaitable(reply) else reply, request)
