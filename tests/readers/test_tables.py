import csv
import io
import random

import pytest

from docfidelity import UnreadableDocument
from docfidelity.core import Source
from docfidelity.readers.tables import choose_separator, column_names, read_table, widened


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_reads_what_the_csv_module_writes(separator, quoting):
    rng = random.Random(0)
    rows = [["".join(rng.choices('ab ,;\t|"\n\\', k=rng.randrange(4))) for _ in range(3)] for _ in range(400)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    table = read_table(Source(out.getvalue()), separator)
    assert [row.cells for row in table.rows] == rows
    for row in table.rows:
        written = [out.getvalue()[start:end] for start, end in table.cell_spans(row)]
        assert separator.join(written) == out.getvalue()[row.start : row.end]
        assert len(written) == 3


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n5,5;6,5;\n", ";"),
        ("1,5;2,5\n3,5;4,5\n", ";"),
        ("id,tags\n1,a;b\n2,c;d\n3,e;f\n", ","),
        ('"a;b","c"\n"d;e","f"\n', ","),
        ("Sales, by month\n\na\tb\tc\n1\t2\t3\n4\t5\t6\n", "\t"),
        ("sep=;\na,b;c\n", ";"),
        ("name\nx\ny;z\nw\n", ","),
    ],
)
def test_separator(text, separator):
    assert choose_separator(Source(text)) == separator


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('a, "b, c" ,d', ["a", "b, c", "d"]),
        ('5" nail,x', ['5" nail', "x"]),
        ('"Hi" she said,x', ['"Hi" she said', "x"]),
        ('"a \\"b\\", c",x', ['a "b", c', "x"]),
        ('"the "old" mill",x', ['the "old" mill', "x"]),
    ],
)
def test_irregular_quotes(text, cells):
    assert read_table(Source(text), ",").rows[0].cells == cells


def test_open_quote_is_located():
    with pytest.raises(UnreadableDocument) as caught:
        read_table(Source('a,b\n1,"x\n2,"y"\n'))
    assert caught.value.line == 2


def test_names_are_distinct():
    assert column_names(["a", "", " a ", "a.2", ""]) == ["a", "column2", "a.2", "a.2.2", "column5"]
    assert widened(["a"], 2) == ["a", "column2"]
