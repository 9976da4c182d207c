"""Word, PowerPoint and Excel files, read with zipfile and lxml.

python-docx, python-pptx and openpyxl leave out much of what a file holds, and respell the parts that they save. They
are the editors and the oracles of the tests.

    reading = Reading(Package(source, "document"))   # the parts, and their XML in canonical form
    Division("format", "p", name="@name")            # shares an element among fields, so that all is compared
    Origin(part, element, division)                  # a node's note: where it is written
    remainder(reading, original)                     # nodes for the parts that the reader did not take
    Carrier(old, new).carried(differences)           # the original's file with just those differences

Give `grade`, `review`, `align_content` and `package_breaches` to the domain's `Format`, and start its tables from
`MAJOR` and `MINOR`.
"""

from docfidelity.readers.office.blocks import align_content
from docfidelity.readers.office.drawing import SHAPES, Drawing, cell_node, chart_part, diagram_text, plot
from docfidelity.readers.office.following import patches, traced_back
from docfidelity.readers.office.markup import Markup, contrast, figure, is_spare, parsed
from docfidelity.readers.office.origins import Division, Origin, origin_of, setting
from docfidelity.readers.office.package import (
    SAFE_PARSING,
    Element,
    Link,
    Package,
    Part,
    attribute,
    is_on,
    name_of,
    namespace_of,
    references,
    sniff_package,
)
from docfidelity.readers.office.places import align_places
from docfidelity.readers.office.remainder import (
    definition,
    other_parts,
    package_breaches,
    part_kind,
    remainder,
    texts_in,
    whole_part,
)
from docfidelity.readers.office.repair.carrier import Carrier, written
from docfidelity.readers.office.repair.elements import child_of, detached, next_number, put, remove
from docfidelity.readers.office.repair.overwriting import overwrite, overwritten
from docfidelity.readers.office.repair.passage import Passage, Unit, shell
from docfidelity.readers.office.review import MAJOR, MINOR, grade, named, numbered, quoted, review, tell_as_consequence
from docfidelity.readers.office.text import (
    CHARACTERS,
    WRAPPER_SETTINGS,
    Mark,
    Piece,
    Reading,
    Text,
    in_order,
    mark_node,
    placed,
    sentences_of,
    words_of,
)

__all__ = [
    "CHARACTERS",
    "MAJOR",
    "MINOR",
    "SAFE_PARSING",
    "SHAPES",
    "WRAPPER_SETTINGS",
    "Carrier",
    "Division",
    "Drawing",
    "Element",
    "Link",
    "Mark",
    "Markup",
    "Origin",
    "Package",
    "Part",
    "Passage",
    "Piece",
    "Reading",
    "Text",
    "Unit",
    "align_content",
    "align_places",
    "attribute",
    "cell_node",
    "chart_part",
    "child_of",
    "contrast",
    "definition",
    "detached",
    "diagram_text",
    "figure",
    "grade",
    "in_order",
    "is_on",
    "is_spare",
    "mark_node",
    "name_of",
    "named",
    "namespace_of",
    "next_number",
    "numbered",
    "origin_of",
    "other_parts",
    "overwrite",
    "overwritten",
    "package_breaches",
    "parsed",
    "part_kind",
    "patches",
    "placed",
    "plot",
    "put",
    "quoted",
    "references",
    "remainder",
    "remove",
    "review",
    "sentences_of",
    "setting",
    "shell",
    "sniff_package",
    "tell_as_consequence",
    "texts_in",
    "traced_back",
    "whole_part",
    "words_of",
    "written",
]
