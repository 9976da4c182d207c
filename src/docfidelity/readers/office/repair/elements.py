"""Adds and removes elements so that their parents stay as the schemas demand. Office refuses a file otherwise."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy

from lxml import etree

from docfidelity.readers.office.origins import step_name
from docfidelity.readers.office.package import SAFE_PARSING, Element, name_of
from docfidelity.readers.office.spelling import names

_FILL = "noFill solidFill gradFill blipFill pattFill grpFill"
# The sequences of ECMA-376. Where two of the programs use one name, their children stand in one list.
_SEQUENCES = {
    "worksheet": """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
        protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr
        conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks
        colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF
        picture oleObjects controls webPublishItems tableParts extLst""",
    "workbook": """fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups
        externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes
        webPublishing fileRecoveryPr webPublishObjects extLst""",
    "styleSheet": "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst",
    "font": "b i strike condense extend outline shadow u vertAlign sz color name family charset scheme",
    "border": "start left end right top bottom diagonal vertical horizontal",
    "table": "autoFilter sortState tableColumns tableStyleInfo extLst",
    "presentation": """sldMasterIdLst notesMasterIdLst handoutMasterIdLst sldIdLst sldSz notesSz smartTags
        embeddedFontLst custShowLst photoAlbum custDataLst kinsoku defaultTextStyle modifyVerifier extLst""",
    "sld": "cSld clrMapOvr transition timing extLst",
    "cSld": "bg spTree custDataLst controls extLst",
    "spTree": "nvGrpSpPr grpSpPr sp extLst",
    "spPr": f"xfrm custGeom prstGeom {_FILL} ln effectLst effectDag scene3d sp3d extLst",
    "sp": "nvSpPr spPr style txBody extLst",
    "chart": "title autoTitleDeleted pivotFmts view3D floor sideWall backWall plotArea legend plotVisOnly dispBlanksAs",
    "numbering": "numPicBullet abstractNum num numIdMacAtCleanup",
    "body": "p sectPr",
    "p": "pPr r endParaRPr",
    "tr": "tblPrEx trPr tc extLst",
    "tc": "txBody tcPr p extLst",
    "tbl": "tblPr tblGrid tr",
    "pPr": """pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs
        suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd
        snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment
        textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange""",
    "rPr": f"""ins del moveFrom moveTo rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss
        imprint noProof snapToGrid vanish webHidden color spacing w kern position sz szCs ln {_FILL} effectLst
        effectDag highlight u effect bdr shd fitText vertAlign uLnTx uLn uFillTx uFill latin ea rtl cs sym hlinkClick
        hlinkMouseOver em lang eastAsianLayout specVanish oMath extLst rPrChange""",
    "sectPr": """headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders lnNumType
        pgNumType cols formProt vAlign noEndnote titlePg textDirection bidi rtlGutter docGrid printerSettings""",
}
_RANKS = {parent: {name: n for n, name in enumerate(text.split())} for parent, text in _SEQUENCES.items()}
_FIRST_OF_KIND = {"body": "p", "tc": "p", "spTree": "sp"}  # any other content ranks with these
_NEVER_EMPTY = names(
    """mergeCells hyperlinks dataValidations conditionalFormatting conditionalFormattings tableParts definedNames cols
    sparklines sparklineGroups ext extLst pivotCaches externalReferences notesMasterIdLst"""
)


def put(parent: Element, child: Element, like: Element | None = None) -> None:
    """Add a child where its name belongs. If no sequence says, it goes where `like` stands among its own siblings."""
    ranks = _RANKS.get(name_of(parent), {})
    rank = ranks.get(name_of(child), ranks.get(_FIRST_OF_KIND.get(name_of(parent), "")))
    if rank is not None:
        later = next((one for one in parent if ranks.get(name_of(one), -1) > rank), None)
    elif like is not None:
        earlier = {step_name(one) for one in (like, *like.itersiblings(preceding=True))}
        following = {step_name(one) for one in like.itersiblings()} - earlier
        later = next((one for one in parent if step_name(one) in following or name_of(one) == "extLst"), None)
    else:
        later = None
    if later is None:
        parent.append(child)
    else:
        later.addprevious(child)
    recount(parent)


def remove(element: Element) -> None:
    """Take an element out, and with it each list that may not stay behind empty."""
    parent = element.getparent()
    if parent is None:
        return
    parent.remove(element)
    recount(parent)
    if name_of(parent) in _NEVER_EMPTY and not len(parent):
        remove(parent.getparent() if name_of(parent) == "sparklines" else parent)


def recount(parent: Element) -> None:
    if parent.get("count") is not None:
        parent.set("count", str(len(parent)))


def child_of(parent: Element, name: str) -> Element:
    """Return the child of that name in the parent's namespace, which is made if there is none."""
    tag = etree.QName(etree.QName(parent).namespace, name).text
    if (child := parent.find(tag)) is None:
        put(parent, child := parent.makeelement(tag))
    return child


def detached(element: Element) -> Element:
    """Return a copy that declares the prefixes which only the values of its attributes name."""
    required = [choice.get("Requires", "") for choice in element.iter("{*}Choice")]
    if not required:
        copy = deepcopy(element)
        copy.tail = None
        return copy
    copy = etree.fromstring(etree.tostring(element, with_tail=False), etree.XMLParser(**SAFE_PARSING))
    etree.cleanup_namespaces(copy, keep_ns_prefixes=" ".join(required).split())
    return copy


def bare(element: Element) -> Element:
    """Return a copy without children. It declares its own namespace under the same prefix."""
    return etree.Element(element.tag, element.attrib, {element.prefix: etree.QName(element).namespace})


def next_number(texts: Iterable[str | None], least: int = 1) -> int:
    """Return a number above all those among some attribute values."""
    numbers = [int(text) for text in texts if text and text.isdecimal()]
    return max(least, max(numbers, default=0) + 1)
