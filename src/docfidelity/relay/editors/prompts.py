"""The parts of a prompt that all endpoint editors share."""

from __future__ import annotations

import random
import re

from docfidelity.core.errors import DocFidelityError
from docfidelity.guard.editor import EditRequest, is_pattern
from docfidelity.relay.environment import UNNAMED
from docfidelity.relay.replies import as_text, write_blocks

ROLE = "You edit documents for a user, carefully, and change only what the task asks for."
# The marks of DELEGATE-52's templates are taken too, so that its own prompts can be used as they are.
_MARKS = {
    "{files}": "files",
    "{task}": "task",
    "{names}": "names",
    "{form}": "form",
    "[[INPUT_CONTEXT]]": "files",
    "[[EDITING_OPERATION]]": "task",
    "[[FILE_NAMES]]": "names",
}
_MARK = re.compile("|".join(map(re.escape, _MARKS)))


def own_files(request: EditRequest) -> dict[str, str | bytes]:
    """Return the document's files, with a name for one that has none."""
    return {name or UNNAMED: content for name, content in request.files.items()}


def all_files(request: EditRequest) -> dict[str, str | bytes]:
    """Return the document and the distractors in an order that does not tell them apart."""
    files = [*own_files(request).items(), *request.distractors.items()]
    if request.distractors:
        random.Random(f"{request.instruction}{[(name, len(content)) for name, content in files]}").shuffle(files)
    return dict(files)


def given_text(request: EditRequest) -> str:
    """Return all the text of a request that a reply may repeat."""
    return "\n".join([request.instruction, *map(as_text, all_files(request).values())])


def message(request: EditRequest, form: str, template: str | None) -> str:
    """Return the one message that shows the files and sets the task."""
    files = write_blocks(all_files(request))
    if template is None:
        return "\n\n".join([ROLE, files, form, names_rule(request), f"Task: {task(request)}"])
    return filled(template, request, files, form)


def checked(template: str) -> str:
    """Return a caller's template, or raise if the model would not get the files or the task."""
    present = {_MARKS[mark] for mark in _MARK.findall(template)}
    for part in ("files", "task"):
        if part not in present:
            raise DocFidelityError(f"the prompt template has no {{{part}}}, so the model would not get the {part}")
    return template


def filled(template: str, request: EditRequest, files: str, form: str) -> str:
    # In one pass, so that a mark in a document stays text.
    names = _listed(request.required_names or tuple(own_files(request)))
    parts = {"files": files, "task": task(request), "names": names, "form": form}
    return _MARK.sub(lambda mark: parts[_MARKS[mark[0]]], template)


def names_rule(request: EditRequest) -> str:
    required = request.required_names
    return f"The result must consist of: {_listed(required)}." if required else "Keep the names of the files you edit."


def task(request: EditRequest) -> str:
    retry = f"\n\nAn earlier attempt was rejected. Start again from the files as given.\n{request.feedback}"
    return request.instruction + (retry if request.feedback else "")


def _listed(names: tuple[str, ...]) -> str:
    wanted = [f"`{name}`" for name in names if not is_pattern(name)]
    wanted += [f"one or more files named like `{name}`, where * is any text" for name in names if is_pattern(name)]
    return "; ".join(wanted)
