"""What in Office's XML is mere spelling: the traces of editing, identifiers, views, and defaults written out."""

from __future__ import annotations

from functools import lru_cache

from docfidelity.readers.office.package import MOST_NAMES, RELATIONSHIP_NAMESPACES

_OFFICE = (
    "{http://schemas.openxmlformats.org/",
    "{http://schemas.microsoft.com/office/",
    "{http://purl.oclc.org/ooxml/",
)
_VML = "{urn:schemas-microsoft-com:"


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TRACES = names(
    """lang creationId rowId colId modId uniqueId useLocalDpi endParaRPr shapelayout
    fileVersion absPath revisionPtr sheetCalcPr dimension bookViews selection pivotSelection fileRecoveryPr calcFeatures
    phoneticPr ArchID"""
)
_WORD_TRACES = names(
    """id proofErr noProof lastRenderedPageBreak rsid rsids proofState activeWritingStyle themeFontLang docId zoom view
    nsid tmpl shapeDefaults hdrShapeDefaults"""
)
_TRACE_ATTRIBUTES = names(
    """paraId textId anchorId editId durableId gfxdata dirty err smtClean smtId lang altLang noProof Ignorable Requires
    PreserveAttributes uid dyDescent count uniqueCount tplc defaultThemeVersion createdVersion refreshedVersion
    updatedVersion minRefreshableVersion refreshedBy refreshedDate refreshedDateIso topLeftCell activePane cacheId
    priority defaultImageDpi chartTrackingRefBase calcId fullCalcOnLoad calcCompleted calcOnSave concurrentCalc"""
)
# Elements whose `id` is arbitrary. What refers to one is compared by what it reaches.
_NUMBERED = names(
    """cNvPr docPr bookmarkStart bookmarkEnd ins del moveFrom moveTo moveFromRangeStart moveFromRangeEnd
    moveToRangeStart moveToRangeEnd rPrChange pPrChange sectPrChange tblPrChange trPrChange tcPrChange tblGridChange
    tblPrExChange numberingChange cellIns cellDel cellMerge permStart permEnd footnote endnote comment
    footnoteReference endnoteReference commentReference commentRangeStart commentRangeEnd fld sldId sldMasterId
    sldLayoutId table tableColumn cfRule"""
)
_WRAPPERS = names("lstStyle layout AlternateContent Choice sheetViews workbookProtection definedNames headerFooter")

# For each element, the attributes whose default is 0 or, after a +, is 1, or is as stated.
_DEFAULTS = {
    "alignment": """horizontal=general vertical=bottom textRotation wrapText shrinkToFit indent relativeIndent
        justifyLastLine readingOrder""",
    "protection": "+locked hidden",
    "xf": "quotePrefix pivotButton",
    "patternFill": "patternType=none",
    "border": "diagonalUp diagonalDown +outline",
    **dict.fromkeys(("left", "right", "top", "bottom", "diagonal"), "style=none"),
    **dict.fromkeys(("color", "fgColor", "bgColor", "tabColor"), "tint"),
    "workbookPr": """date1904 filterPrivacy backupFile showPivotChartFilter showObjects=all +showInkAnnotation
        +autoCompressPictures""",
    "calcPr": "calcMode=auto refMode=A1 iterate iterateCount=100 iterateDelta=0.001 +fullPrecision forceFullCalc",
    "definedName": "hidden function vbProcedure xlm",
    "outlinePr": "+summaryBelow +summaryRight",
    "pageSetUpPr": "fitToPage +autoPageBreaks",
    "sheetFormatPr": "baseColWidth=8 defaultRowHeight=15 customHeight zeroHeight thickTop thickBottom",
    "sheetView": "+showGridLines +showRowColHeaders +showOutlineSymbols +showZeros showFormulas rightToLeft",
    "col": "outlineLevel collapsed",
    "sheetProtection": """sheet objects scenarios +formatCells +formatColumns +formatRows +insertColumns +insertRows
        +insertHyperlinks +deleteColumns +deleteRows selectLockedCells +sort +autoFilter +pivotTables
        selectUnlockedCells""",
    "dataValidation": """allowBlank showDropDown showInputMessage showErrorMessage errorStyle=stop
        imeMode=noControl""",
    "cfRule": "stopIfTrue percent bottom equalAverage +aboveAverage",
    "dataBar": "+showValue",
    "printOptions": "horizontalCentered verticalCentered gridLines headings",
    "pageSetup": "cellComments=none",
    "headerFooter": "differentOddEven differentFirst",
    "brk": "min",
    "table": "+headerRowCount totalsRowCount insertRow insertRowShift published",
    "tableStyleInfo": "showFirstColumn showLastColumn showColumnStripes",
    "filterColumn": "hiddenButton +showButton",
    "cacheField": "+databaseField hierarchy level sqlType +uniqueList",
    "dataField": "baseField=-1 baseItem=1048832 showDataAs=normal subtotal=sum",
    "format": "action=formatting",
    "i": "i r t=data",
    "x": "v",
    "item": "+sd t=data",
    "pivotArea": "+dataOnly +outline type=normal",
    "pivotField": """+compact +defaultSubtotal +dragOff +dragToCol +dragToData +dragToPage +dragToRow itemPageCount=10
        +outline +showAll +showDropDowns sortType=manual +subtotalTop +topAutoShow""",
    "pivotTableStyleInfo": "showColStripes showRowStripes",
    "pivotTableDefinition": """asteriskTotals chartFormat +colGrandTotals +compact +compactData dataOnRows
        disableFieldList editData +enableDrill +enableFieldProperties +enableWizard fieldListSortAscending
        fieldPrintTitles gridDropZones +immersive +indent itemPrintTitles mdxSubqueries mergeItem +multipleFieldFilters
        outline outlineData pageOverThenDown pageWrap +preserveFormatting printDrill +rowGrandTotals +showCalcMbrs
        +showDataDropDown +showDataTips +showDrill +showDropZones showEmptyCol showEmptyRow showError +showHeaders
        +showItems +showMemberPropertyTips +showMissing +showMultipleLabel subtotalHiddenItems useAutoFormatting
        +visualTotals applyAlignmentFormats applyBorderFormats applyFontFormats applyNumberFormats applyPatternFormats
        applyWidthHeightFormats""",
}


@lru_cache(MOST_NAMES)
def defaults_of(tag: str) -> dict[str, str]:
    """Return the defaults of a spreadsheet's element that openpyxl and others write out, and Excel does not."""
    listed = _DEFAULTS.get(tag.rpartition("}")[2], "").split() if "spreadsheetml" in tag else []
    pairs = (entry.partition("=") for entry in listed)
    return {name.lstrip("+"): value or str(int(name.startswith("+"))) for name, _, value in pairs}


@lru_cache(MOST_NAMES)
def is_office(tag: str) -> bool:
    """Whether a name is Office's own, and not that of a customer's XML, in which nothing is mere spelling."""
    return tag.startswith((*_OFFICE, _VML))


@lru_cache(MOST_NAMES)
def is_trace(tag: str) -> bool:
    name = tag.rpartition("}")[2]
    return is_office(tag) and (name in _TRACES or (name in _WORD_TRACES and "/word" in tag))


@lru_cache(MOST_NAMES)
def is_wrapper(tag: str) -> bool:
    """Whether an element says nothing when it is empty. `sectPr` then ends a section, and `effectLst` a shadow."""
    name = tag.rpartition("}")[2]
    is_named_so = name.endswith(("Pr", "Lst")) and name not in ("sectPr", "effectLst")
    return is_office(tag) and (is_named_so or name in _WRAPPERS)


@lru_cache(MOST_NAMES)
def attribute_role(tag: str, key: str) -> str:
    """Say what an attribute is: a "link" to a relationship, a "trace", "text", or a "value" such as a boolean."""
    namespace, _, name = key.lstrip("{").rpartition("}")
    if namespace in RELATIONSHIP_NAMESPACES or (name == "relid" and key.startswith(_VML)):
        return "link"
    if not is_office(tag):
        return "text"
    if name in _TRACE_ATTRIBUTES or name.startswith("rsid") or key.endswith("/1998/namespace}space"):
        return "trace"
    if (name == "id" and tag.rpartition("}")[2] in _NUMBERED) or (name == "relId" and tag.endswith("dataModelExt")):
        return "trace"
    return "text" if name in ("name", "descr", "title", "displayText", "value") or tag.endswith("}s") else "value"
