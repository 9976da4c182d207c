"""Reads the two sides of a comparison. A fault in the original raises; one in the edit becomes part of its tree."""

from __future__ import annotations

from contextlib import suppress

from docfidelity.core.errors import (
    DocFidelityError,
    DocumentError,
    LimitExceeded,
    MissingExtra,
    PolicyError,
    ReaderFault,
    UnreadableDocument,
)
from docfidelity.core.limits import Limits
from docfidelity.core.load.detect import FALLBACK, detect_file, detect_folder, fallbacks, may_hold
from docfidelity.core.load.document import Document
from docfidelity.core.load.inputs import Files, gather, refuse_file_name
from docfidelity.core.load.partial import read_in_part
from docfidelity.core.load.scripts import with_saving
from docfidelity.core.model.encoding import charset
from docfidelity.core.model.readings import Readings, with_readings
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import INVALID, VALUE, File, Node, invalid
from docfidelity.core.plugin.domain import Domain, Options, capability
from docfidelity.core.plugin.hooks import dispensable
from docfidelity.core.plugin.registry import resolve
from docfidelity.core.runtime import working


def files_of(document: object, name: str | None, limits: Limits) -> Files:
    return document.contents() if isinstance(document, Document) else gather(document, name, limits)


def sources_of(document: object, name: str | None, limits: Limits, encoding: str | None) -> list[Source]:
    """Return the files of an original."""
    if encoding is not None and not charset(encoding):
        raise PolicyError(f"{encoding!r} is no encoding that Python knows")
    refuse_file_name(document)
    files = files_of(document, name, limits)
    if not files:
        raise UnreadableDocument("the document has no files")
    return [Source(content, file, limits, encoding=charset(encoding)) for file, content in files.items()]


def read_original(
    document: object, domain: str | Domain | None, name: str | None, limits: Limits, encoding: str | None = None
) -> Document:
    handler = None if domain is None else resolve(domain)
    if isinstance(document, Document):
        encoding = encoding or document.encoding
        if handler in (None, document.handler) and charset(encoding) == document.encoding:
            limits.check_size(sum(len(source.content) for source in document.sources.values()))
            return document
        handler = handler or document.handler
    sources = sources_of(document, name, limits, encoding)
    with working():
        if handler:
            return _original(handler, sources)
        guess = detect_folder(sources)
        try:
            return _original(guess.domain, sources)
        except UnreadableDocument:
            for other in fallbacks(guess, sources):
                with suppress(UnreadableDocument):
                    return _original(other, sources)
            raise


def read_edited(document: object, original: Document, limits: Limits, *, in_full: bool = False) -> Document:
    """Read an edit as its original was read. Bare content takes the original's name.

    One that is to serve as an original itself has to be read `in_full`.
    """
    handler, main = original.handler, original.main
    if isinstance(document, Document) and _is_read_for(document, original):
        return document
    try:
        files = files_of(document, main.name if main else None, limits)
    except LimitExceeded as error:
        return _unreadable(handler, Source("", error.file), error.reason)
    if not files and main:
        return _unreadable(handler, Source("", main.name), "the edited document has no files")
    if files == original.contents():
        return original
    sources = [
        Source(content, file, limits, encoding=original.encoding, like=original.sources.get(file, main))
        for file, content in files.items()
    ]
    # Other limits may refuse a record that the original's allowed.
    is_reusable = not in_full and all(source.limits == limits for source in original.sources.values())
    with working(), with_readings(original.readings if is_reusable else {}, keep=False):
        if not main:
            return _folder(handler, sources, original, reuses=is_reusable)
        own = next((source for source in sources if source.name == main.name), None) or min(
            sources, key=lambda source: (source.suffix != main.suffix, not may_hold(handler, source.name))
        )
        others = [source for source in sources if source is not own]
        own, body = (not in_full and _in_part(own, original)) or _lenient(handler, own, original.body)
        text = resolve(FALLBACK)
        extras = [_file(text, source, lenient=True) for source in others]
        by_name = {source.name: source for source in (own, *others)}
        return Document(handler, by_name, body, extras, {source.name: text for source in others}, own, original)


def _is_read_for(edited: Document, original: Document) -> bool:
    """Whether a parsed document is just what reading it as an edit of that original would give."""
    if edited.handler is not original.handler or not (edited.main and original.main):
        return False
    if edited is not original and not edited.encoding and original.main.decoded.legacy:
        return False
    return edited is original or edited.like is original or not capability(original.handler, "like")


def _original(handler: Domain, sources: list[Source]) -> Document:
    readings: Readings = {}
    with with_readings(readings, keep=True):
        if len(sources) == 1:
            source, body = _parse(handler, sources[0])
            document = Document(handler, {source.name: source}, body, main=source)
        else:
            document = _folder(handler, sources, None)
    document.readings = readings
    for node in document.interner().unreadable:
        owner = next((child.source for child in document.root.children if node in child.walk()), None)
        where = node.source or owner or sources[0]
        raise where.error(node.fields["reason"], node.span[0] if node.span else None)
    return document


def _folder(handler: Domain, sources: list[Source], original: Document | None, *, reuses: bool = False) -> Document:
    """Read several files, as an edit if there is an original. A README and the like are read by their own domains.

    With `reuses`, a file that is as the original has it is not read again.
    """
    known = original.handlers if original else {}
    counterparts = _counterparts(sources, original) if original else {}
    mixed = bool(known) or any(may_hold(handler, source.name) for source in sources)
    combine = capability(handler, "combine")
    handlers: dict[str, Domain] = {}
    own: list[File] = []
    extras: list[File] = []
    for source in sources:
        like = counterparts.get(source.name)
        before = original.sources.get(source.name) if original and reuses else None
        same = File(like, before) if like and before and before.content == source.content else None
        if source.name in known:
            handlers[source.name] = known[source.name]
            extras.append(same or _file(known[source.name], source, lenient=True, like=like))
        elif mixed and source.name and not may_hold(handler, source.name):
            handlers[source.name], file = _foreign(source)
            extras.append(file)
        else:
            file = same or _file(handler, source, lenient=original is not None, like=like)
            (extras if combine and file.root.kind == INVALID else own).append(file)
    files = {file.source.name: (file.source, file.root) for file in (*own, *extras) if file.source}
    body = Node("folder", children=own, weight=0, ordered=False)
    by_name = {name: files[name][0] for name in sorted(files)}
    document = Document(handler, by_name, combine(body) if combine else body, extras, handlers, like=original)
    document.trees = {name: tree for name, (_, tree) in files.items()}
    return document


def _counterparts(sources: list[Source], original: Document) -> dict[str, Node]:
    """Return the original tree of each edited file. If just one file left and one came, it was renamed."""
    trees = dict(original.trees)
    gone = trees.keys() - {source.name for source in sources} - original.handlers.keys()
    come = [source.name for source in sources if source.name not in trees]
    if len(gone) == len(come) == 1:
        trees[come[0]] = trees[gone.pop()]
    return trees


def _foreign(source: Source) -> tuple[Domain, File]:
    domain = detect_file(source).domain
    try:
        file = _file(domain, source, lenient=False)
        if not any(file.root.walk(INVALID)):
            return domain, file
    except UnreadableDocument:
        pass
    return resolve(FALLBACK), _file(resolve(FALLBACK), source, lenient=True)


def _file(domain: Domain, source: Source, *, lenient: bool, like: Node | None = None) -> File:
    if domain.name == FALLBACK and source.binary:
        return File(Node("binary", {VALUE: source.data}), source)
    source, root = _lenient(domain, source, like) if lenient else _parse(domain, source)
    return File(root, source)


def _declared(domain: Domain, source: Source) -> Source:
    """Return a file that is decoded as it declares."""
    if isinstance(source.content, bytes) and (find := capability(domain, "encoding")):
        source = source.declaring(find(source.content))
    source.check_encoding()
    return source


def _in_part(source: Source, original: Document) -> tuple[Source, Node] | None:
    """Read only what an edit changed, if the domain can. Any fault is left for the full read to find and to word."""
    domain = original.handler
    if seams := capability(domain, "seams"):
        options = Options(limits=source.limits, like=original.body)
        with dispensable(), suppress(DocumentError, RecursionError):
            source = _declared(domain, source)
            root = read_in_part(source, original, seams, lambda part: domain.parse(part, options))
            return (source, with_saving(root, source)) if root else None
    return None


def _parse(domain: Domain, source: Source, like: Node | None = None) -> tuple[Source, Node]:
    try:
        source = _declared(domain, source)
        return source, with_saving(domain.parse(source, Options(limits=source.limits, like=like)), source)
    except UnreadableDocument as error:
        if not source.text.strip():
            raise source.error("the file is empty") from error
        raise
    except DocFidelityError:
        raise
    except (RecursionError, MemoryError):
        raise LimitExceeded("too large or too deeply nested to read", source.name) from None
    except Exception as error:
        # Failing closed: a reader's bug must neither pass an edit nor take its caller down.
        raise ReaderFault(f"the {domain.name} reader failed on this file: {error!r}"[:300], source.name) from error


def _lenient(domain: Domain, source: Source, like: Node | None) -> tuple[Source, Node]:
    try:
        return _parse(domain, source, like)
    except MissingExtra:
        raise
    except DocumentError as error:
        node = invalid(error.reason, None if source.binary else source.line_span(error.line))
        node.meta = error.with_traceback(None) if isinstance(error, ReaderFault) else None
        return source, node


def _unreadable(handler: Domain, source: Source, reason: str) -> Document:
    return Document(handler, {source.name: source}, invalid(reason, None), main=source)
