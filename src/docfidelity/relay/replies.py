"""Files in a conversation: fenced blocks labelled with their names, as DELEGATE-52 writes and reads them."""

from __future__ import annotations

import base64
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from docfidelity.core.model.source import Source
from docfidelity.guard.editor import Content, is_pattern
from docfidelity.relay.steps import fits

_BINARY = "base64:"
# Some models close the fence again right after the name, and then open none for the text.
_OPENING = re.compile(r"(?<!`)(`{3,})([^\n`]*)(?:(?<=\w)\1[ \t]*)?\n")
_LOOSE_TAG = re.compile(r"^<file_name>([^\n<>]+)(?:</file_name>)?[ \t]*\n", re.MULTILINE)
_LOOSE_END = re.compile(r"```|^(?=<file_name>)|^</file_name>|\Z", re.MULTILINE)
_NAME_LINE = re.compile(r"[ \t]*([\w./-]*[\w-]\.[A-Za-z]\w*)[ \t]*\n")
_NAME_TAG = re.compile(r"\s*<file_name>([^\n<>]+)(?:</file_name>)?[ \t]*\n")
_LANGUAGE = re.compile(r"[a-z0-9+#-]*")
_SHELLS = frozenset({"bash", "sh", "shell", "zsh", "console", "powershell", "cmd"})
_THINKING = re.compile(r"\s*<(think|thinking|thought)>")


class _Block(NamedTuple):
    name: str
    """The file's name, or else the fence's label: a language, or nothing."""
    text: str
    start: int
    end: int


def as_text(content: str | bytes) -> str:
    """Return a file as a model sees it."""
    return Source(content).text if isinstance(content, str) else _BINARY + base64.b64encode(content).decode()


def from_text(text: str) -> str | bytes:
    if text.startswith(_BINARY):
        with suppress(ValueError):
            return base64.b64decode("".join(text.removeprefix(_BINARY).split()), validate=True)
    return text


def write_blocks(files: Content) -> str:
    blocks = []
    for name, content in files.items():
        text = as_text(content)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        # A backtick at the end would merge with the fence.
        blocks.append(f"{fence}{name}\n{text}{chr(10) * text.endswith('`')}{fence}")
    return "\n\n".join(blocks)


def without_thinking(reply: str, given: str) -> str:
    """Return what follows a model's thinking, whose drafts are no answer. `given` is the text that it was shown.

    Many chat templates put `<think>` into the prompt, so that the reply has only the closing tag.
    """
    opening = _THINKING.match(reply)
    closing = f"</{opening[1] if opening else 'think'}>"
    ends = [tag.end() for tag in re.finditer(closing, reply)]
    if closing in given:
        # The document has such a tag too. Its own stand in fenced blocks, or in patches.
        blocks = list(_blocks(reply, ()))
        ends = [end for end in ends if not any(block.start < end <= block.end for block in blocks)][:1]
        if not opening and "<<<<<<<" in reply[: max(ends, default=0)]:
            return reply
    if ends:
        return reply[ends[0 if opening else -1] :].lstrip("\r\n")
    return "" if opening and closing not in reply else reply


def read_files(reply: str, expected: Sequence[str] = (), shown: Collection[str] = ()) -> dict[str, str | bytes]:
    """Return a reply's files. Other text and an unclosed block are dropped, and the first block of a name wins.

    `expected` are the names or patterns that were asked for, and `shown` those of the files in the prompt. They count
    as names although they may look like a language, as "document" does. A block with no name is a mere snippet, unless
    one file is expected and the reply names none.
    """
    known = (*expected, *shown)
    files: dict[str, str | bytes] = {}
    snippets = []
    for block in _blocks(reply.replace("\r\n", "\n"), known):
        if _is_name(block.name, known):
            files.setdefault(block.name, from_text(block.text))
        else:
            snippets.append(block)
    is_answered = any(name in expected or name not in shown for name in files)
    if snippets and not is_answered and len(expected) == 1 and not is_pattern(expected[0]):
        extension = PurePosixPath(expected[0]).suffix[1:]
        likeliest = max(snippets, key=lambda one: (one.name == extension, one.name not in _SHELLS, len(one.text)))
        files[expected[0]] = from_text(likeliest.text)
    return files


def _is_name(label: str, known: Sequence[str]) -> bool:
    return not _LANGUAGE.fullmatch(label) or label in known


def _blocks(reply: str, known: Sequence[str]) -> Iterator[_Block]:
    at = 0
    while True:
        opening = _OPENING.search(reply, at)
        tag = _LOOSE_TAG.search(reply, at, opening.start() if opening else len(reply))
        if tag and (not opening or reply[tag.end() : opening.start()].strip()):
            # The tag stands in place of the opening fence.
            closing = _LOOSE_END.search(reply, tag.end())
            assert closing is not None
            text = reply[tag.end() : closing.start()]
            yield _Block(tag[1].strip(), re.sub(r"\n+\Z", "\n", text), tag.end(), closing.start())
            at = closing.end()
            continue
        if not opening:
            return
        above = tag[1].strip() if tag else _heading(reply[at : opening.start()], known)
        name, fence, start = _opened(reply, opening, known)
        end = reply.find(fence, start)
        if end < 0:
            return
        yield _Block(name if _is_name(name, known) else above or name, reply[start:end], start, end)
        at = end + len(fence)


def _opened(reply: str, opening: re.Match[str], known: Sequence[str]) -> tuple[str, str, int]:
    """Return a block's name, its fence and where its text starts. The name may stand on the block's first line."""
    fence, start = opening[1], opening.end()
    label = re.sub(r"</?file_name>", "", opening[2]).strip().strip("<>").strip()
    below = _NAME_TAG.match(reply, start) or _NAME_LINE.match(reply, start)
    # A shell snippet may well begin with the name of a script.
    if not below or _is_name(label, known) or (label in _SHELLS and below[1] not in known):
        return label, fence, start
    start = below.end()
    # The name may stand in a block of its own, or be followed by the fence that really opens the file.
    for _ in range(2):
        if (again := _OPENING.match(reply, start)) and reply.find(again[1], again.end()) >= 0:
            fence, start = again[1], again.end()
    return below[1].strip(), fence, start


def _heading(text: str, known: Sequence[str]) -> str | None:
    """Return the known name that the last line before a fence consists of, as in `**a.csv**:`."""
    name = text.rstrip().rpartition("\n")[2].strip(" #*`<>:")
    return name if name and " " not in name and any(fits(name, one) for one in known) else None
