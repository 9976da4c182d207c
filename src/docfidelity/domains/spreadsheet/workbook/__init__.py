"""Excel workbooks (.xlsx), read from their XML parts.

openpyxl reads number formats and dates, and is an editor and the oracle of the tests. Its own loader drops charts,
drawings and macros, reads formulas or their results but not both, and makes an object for every cell of a merged range.
"""

from functools import partial

from docfidelity.domains.spreadsheet.workbook.addresses import align_sheets
from docfidelity.domains.spreadsheet.workbook.book import as_table, read_workbook, validate
from docfidelity.domains.spreadsheet.workbook.repair.book import rebuild
from docfidelity.domains.spreadsheet.workbook.repair.overwriting import overwrite
from docfidelity.domains.spreadsheet.workbook.review import grade, is_content, review
from docfidelity.readers import office


class Workbooks:
    """All that the domain asks of this package, which it loads only when it meets a workbook."""

    read = staticmethod(read_workbook)
    sniff = staticmethod(partial(office.sniff_package, expected="workbook"))
    as_table = staticmethod(as_table)
    align_sheets = staticmethod(align_sheets)
    align_text = staticmethod(office.align_content)
    is_content = staticmethod(is_content)
    grade = staticmethod(grade)
    review = staticmethod(review)
    validate = staticmethod(validate)
    rebuild = staticmethod(rebuild)
    overwrite = staticmethod(overwrite)
