"""Writes the objects of other libraries as files, with their own writers.

A type is known by the names of its classes, so no library is imported to test for it.
"""

from __future__ import annotations

import importlib
import io
from collections.abc import Callable
from typing import Any


def _molecule(molecule: Any) -> tuple[str, str]:
    chem = importlib.import_module("rdkit.Chem")
    if not molecule.GetNumConformers() and not list(molecule.GetPropNames()):
        # A table would need coordinates, and made-up ones would then be compared.
        title = molecule.GetProp("_Name") if molecule.HasProp("_Name") else ""
        return "molecule.smi", f"{chem.MolToCXSmiles(molecule)} {title}".rstrip() + "\n"
    text = io.StringIO()
    with chem.SDWriter(text) as writer:
        writer.write(molecule)
    return "molecule.sdf", text.getvalue()


def _stream(stream: Any) -> tuple[str, bytes]:
    from lxml import etree

    exporter = importlib.import_module("music21.musicxml.m21ToXml").GeneralObjectExporter(stream)
    root = etree.fromstring(exporter.parse(), etree.XMLParser(resolve_entities=False, no_network=True))
    # The writer stamps the day and draws random ids for parts and instruments.
    etree.strip_elements(root, "encoding-date")
    ids: dict[str, str] = {}
    for element in root.iter("score-part", "part", "score-instrument", "midi-instrument", "midi-device", "instrument"):
        if (old := element.get("id")) is not None:
            element.set("id", ids.setdefault(old, f"{'P' if 'part' in element.tag else 'I'}{len(ids) + 1}"))
    return "score.musicxml", etree.tostring(root, encoding="utf-8")


def _subtitles(subtitles: Any) -> tuple[str, str]:
    text = io.StringIO()
    subtitles.write_into(text, eol="\n")
    return "subtitles.srt", text.getvalue()


def _graph(graph: Any) -> tuple[str, str]:
    return "graph.dot", graph.to_string()


def _mesh(mesh: Any) -> tuple[str, str]:
    # The writer's default of 8 decimals would hide a small step.
    return "mesh.obj", mesh.export(file_type="obj", digits=20, header=None)


def _element(element: Any) -> tuple[str, str]:
    from lxml import etree

    return "document.xml", etree.tostring(element, encoding="unicode", with_tail=False)


_WRITERS: dict[tuple[str, str], Callable[[Any], tuple[str, str | bytes]]] = {
    ("rdkit", "Mol"): _molecule,
    ("music21", "Stream"): _stream,
    ("pysrt", "SubRipFile"): _subtitles,
    ("pydot", "Graph"): _graph,
    ("trimesh", "Trimesh"): _mesh,
    ("lxml", "_Element"): _element,
    ("lxml", "_ElementTree"): _element,
}


def write_object(value: object) -> tuple[str, str | bytes] | None:
    """Return a file name and content for an object of a known library, or None."""
    for cls in type(value).__mro__:
        if writer := _WRITERS.get((cls.__module__.partition(".")[0], cls.__name__)):
            return writer(value)
    return None
