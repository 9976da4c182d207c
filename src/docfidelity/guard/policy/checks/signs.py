"""Whether a file is of the format that its extension names.

A domain reads each of its formats under any name, so a file that was only renamed would pass for a converted one.
"""

from __future__ import annotations

import re

from docfidelity.core.model.source import Source

_SYNONYMS = {"yaml": "yml", "yml": "yaml", "md": "markdown", "markdown": "md", "m3u": "m3u8", "jsonl": "ndjson"}
_ANYWHERE = "(?s:.*)"
_BEANCOUNT = rf'{_ANYWHERE}^\d{{4}}[-/]\d+[-/]\d+ +(?:open |(?:txn|[*!]) +")'
_TABLE = rf"{_ANYWHERE}V[23]000"
_SQUARES = r"/\w+ +[wb] +\S+ +\S++"  # the end of the four fields that FEN and EPD share
_ONE_VALUE_A_LINE = r"\s*[^\s\[].*[^\s,{]\s*?(?:\n|\Z)"
# For some extensions, how such a file starts.
_STARTS = {
    "vtt": rf"\s*WEBVTT(?!{_ANYWHERE}\d,\d{{3}} *-->)",
    "srt": rf"\s*\d+\s+\d+:\d\d:\d\d,\d(?!{_ANYWHERE}\d\.\d{{3}} *-->)",
    "ass": rf"(?!{_ANYWHERE}(?i:\[v4 styles)){_ANYWHERE}(?i:\[events\])",
    "ssa": rf"(?!{_ANYWHERE}(?i:\[v4\+ styles)){_ANYWHERE}(?i:\[events\])",
    "m3u m3u8": r"\s*[^\s<\[{]",
    "pls": r"\s*(?i:\[playlist\])",
    "xml xspf adx fdx kml musicxml marcxml svg xlf xliff vot votable": r"\s*<(?!\w+:\d)",
    "gpx": rf"{_ANYWHERE}<(?:\w+:)?gpx\b",
    "tcx": rf"{_ANYWHERE}TrainingCenterDatabase",
    "json jspf jsonld": r"\s*[\[{]",
    "geojson": r'\s*\{(?!.*\}\s*\n\x1e?\{\s*")',
    "yaml yml": r'(?!\s*(?:\[\s*)?\{\s*")',
    "jsonl ndjson": _ONE_VALUE_A_LINE,
    "geojsonl geojsons": rf'(?!.*"FeatureCollection"){_ONE_VALUE_A_LINE}',
    "csv": r"(?!\s*(?:<|\[?\s*\{|\w+ += |(?:.*\n)?1 \d{5}[A-Z] )|[^,;\n]*\t[^,;\n]*(?:\n|\Z))",
    "tsv": r".*\t|[^,;\n]*(?:\n|\Z)",
    "txt md markdown qmd cook": r'(?!\s*(?:<\?xml|(?:\[\s*)?\{\s*"))',
    "abc": rf"{_ANYWHERE}^K:",
    "ly ily": rf"(?!\s*<\?xml|{_ANYWHERE}^(?:X:|\*\*kern)){_ANYWHERE}\{{",
    "krn": rf"{_ANYWHERE}^\*\*",
    "pgn": rf"{_ANYWHERE}(?:^\[\w+ \"|\d\.)",
    "fen": rf"(?!{_ANYWHERE}(?:^\[\w+ \"|{_SQUARES}(?! +\d+ +\d+ *$)))",
    "epd": rf"(?!{_ANYWHERE}(?:^\[\w+ \"|{_SQUARES} +\d))",
    "ini": rf"{_ANYWHERE}^\s*\[",
    "env": rf"(?!{_ANYWHERE}^\s*(?:\[|\w+[.-][\w.-]*=))",
    "conllup": "# global.columns",
    "conllu": "(?!# global.columns)",
    "conll conllx": rf"(?!{_ANYWHERE}^#)",
    "qasm2": rf"{_ANYWHERE}^OPENQASM 2",
    "qasm3": rf"(?!{_ANYWHERE}^OPENQASM 2)",
    "csd": rf"{_ANYWHERE}<CsoundSynthesizer>",
    "orc sco": rf"(?!{_ANYWHERE}<CsoundSynthesizer>)",
    "beancount bean": _BEANCOUNT,
    "ledger journal hledger": f"(?!{_BEANCOUNT})",
    "po pot": rf"{_ANYWHERE}^msgid",
    "adi adif": rf"{_ANYWHERE}(?i:<eo[hr]>)",
    "mrc marc": r"\d{5}",
    "tle 3le": rf"{_ANYWHERE}^1 \w{{5}}",
    "kvn": rf"{_ANYWHERE}^\s*EPOCH\s*=",
    "sdf sd mol": _TABLE,
    "smi smiles cxsmiles": f"(?!{_TABLE})",
    "pdb ent": rf"(?!{_ANYWHERE}^data_)",
    "cif mmcif": rf"{_ANYWHERE}^data_",
    "obj": rf"{_ANYWHERE}^v\s",
    "ply": "ply",
    "off": r"\s*\w*OFF",
    "stl": rf"\s*(?i:solid)|(?!ply|glTF){_ANYWHERE}\x00",
    "fountain": r"(?!\s*<\?xml)",
    "mbox": r"\s*From ",
    "eml": r"(?!\s*From )",
}
_SIGNS = {extension: start for extensions, start in _STARTS.items() for extension in extensions.split()}
_MAGIC = {"glb": b"glTF", "mid": b"MThd", "midi": b"MThd", "svgz": b"\x1f\x8b"}
_MAGIC |= dict.fromkeys(("xlsx", "xlsm", "kmz", "mxl", "pptx", "docx", "dotx", "zip"), b"PK")


def is_of_format(source: Source, extension: str) -> bool:
    """Whether a file has the extension, and starts as such files do."""
    is_named_so = source.suffix[1:] in (extension, _SYNONYMS.get(extension))
    if extension in _MAGIC:
        return is_named_so and source.data.startswith(_MAGIC[extension])
    return is_named_so and re.match(_SIGNS.get(extension, ""), source.head, re.MULTILINE) is not None
