import pytest
from kit import Kit

from docfidelity import LimitExceeded, parse

kit = Kit("latex")
test_contract = kit.contract(edits=12)
TEX, NOTE, BIB = "cooling.tex", "note/note.tex", "note/refs.bib"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (TEX, "and evaporation.\nText", "and\n   evaporation.  Text"),
        (TEX, "kJ.\n\n", "kJ.\n\n \n\n"),
        (TEX, "kJ.\n\n", "kJ.\\par "),
        (TEX, "\\label{sec:intro}\n\n", "\n\\label{sec:intro}\n"),
        (TEX, "\\emph{not}", "\\emph {not}"),
        (TEX, "conduction", "conduc%\n  tion"),
        (TEX, "$T(0) = T_0$", "\\(T( 0 )=T_{0}\\)"),
        (TEX, "T_0 - ", "T _ 0-"),
        (TEX, "{l l r r r}", "{llrrr}"),
        (TEX, " & no  & 31.5  & 2.1 & 9.8 \\\\", "&no&31.5&2.1&9.8\\\\"),
        (TEX, "amsmath,booktabs}\n", "amsmath, booktabs}\n\n"),
        (TEX, "\\newcommand{\\vessel}", "\\newcommand\\vessel"),
        (TEX, "that the whole", "that\n% the whole"),
        (TEX, "empty it.\n", "empty it.\n\n"),
        (NOTE, 'M\\"{u}ller', 'M\\"uller'),
        (NOTE, "almanac, pier", "almanac,pier"),
        (BIB, "volume = {12},\n  month = mar,", 'MONTH=Mar, volume = "12",'),
        (BIB, "Ada van der Berg", "van der Berg, Ada"),
        (BIB, '"Tide " # "Almanac"', "{Tide\n Almanac}"),
        (BIB, "@book", "@BOOK"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$x^{12}$", "$x^12$"),
        ("$\\alpha b$", "$\\alphab$"),
        ("$\\text{a b}$", "$\\text{ab}$"),
        ("$\\text{a }b$", "$\\text{a}b$"),
        ("\\emph{a} b", "\\emph{a}b"),
        ("\\TeX\\ is", "\\TeX is"),
        ("50\\% more", "50% more"),
        ("a\n\\[x\\]\nb", "a\n\\[x\\]\n\nb"),
        ("\\newcommand{\\a}{%\nb}", "\\newcommand{\\a}{\nb}"),
        ("$\\textsf{a b}$", "$\\textsf{ab}$"),
        ("\\cite[p. 5]{a}", "\\cite[p.5]{a}"),
        ("\\item[(a) b] x", "\\item[(a)b] x"),
        ("\\begin{lemma}[a-b]\\end{lemma}", "\\begin{lemma}[a - b]\\end{lemma}"),
        ("\\includegraphics{a-b}", "\\includegraphics{a - b}"),
        ("\\hypersetup{pdftitle={a: b}}", "\\hypersetup{pdftitle={a:b}}"),
        ("\\def\\a#1 {x}", "\\def\\a#1{x}"),
        ("\\mintinline{c}{a  b}", "\\mintinline{c}{a b}"),
        ("\\newtcblisting{x}{}\\begin{x}a  b\\end{x}", "\\newtcblisting{x}{}\\begin{x}a b\\end{x}"),
        ("$x^{'}$", "$x^'$"),
        ("% 50% off", "% 50 off"),
    ],
)
def test_small_differences_count(old, new):
    assert kit.compare(old, new).score < 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (TEX, "= -h A \\left", "= h A \\left", "critical", 'body/section[heading="The model"]/formula[#1]/value'),
        (TEX, "c \\, \\frac", "c \\frac", "minor", None),
        (TEX, "& 52.0", "& 25.0", "critical", None),
        (TEX, "& 52.0", "& -52.0", "critical", None),
        (TEX, "    \\vessel{Glass}   & no  & 31.5  & 2.1 & 9.8 \\\\\n", "", "critical", None),
        (TEX, "does not fit", "does fit", "critical", None),
        (TEX, "copper", "silver", "major", None),
        (TEX, "2.3~kJ", "2.3 kJ", "minor", None),
        (TEX, "kJ.\n\n", "kJ.\n", "minor", None),
        (TEX, "\\section{Conclusion}\n", "", "major", None),
        (TEX, "\\textsf", "\\textbf", "major", None),
        (TEX, "20.8   runs", "20.8 runs", "major", None),
        (TEX, "flask figures", "mug figures", "minor", None),
        (NOTE, "the gauge", "the log", "minor", None),
        (NOTE, "a%20b", "a%21b", "major", None),
        (BIB, "{North}", "North", "major", "file[name=refs.bib]/entry[citekey=pier]/title"),
        (BIB, "95%", "85%", "major", None),
        (BIB, "= jcw", "= {jcw}", "major", None),
        (BIB, "Ada van der Berg", "Ada Van Der Berg", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (TEX, "\\emph{not}", "\\emph{not", "braces-balance"),
        (TEX, "$\\phi$", "$\\phi", "math-balances"),
        (TEX, "\\end{enumerate}", "\\end{itemize}", "environments-balance"),
        (TEX, "\\end{abstract}", "", "environments-balance"),
        (TEX, "{Conclusion}", "{Conclusion}\\label{sec:intro}", "keys-unique"),
        (TEX, "\\label{tab:fits}", "", "reference-resolves"),
        (TEX, "\\cite{heat}", "\\cite{heap}", "citation-resolves"),
        (BIB, "{almanac,", "{almanac2,", "citation-resolves"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.breaks(name, find, replace) == {rule}


def test_a_mistyped_name_is_one_change():
    kit.one(TEX, "\\begin{document}", "\\begin{documnt}", "major", "body/begin[+1]")
    kit.one(TEX, "\\end{abstract}", "\\end{abstrct}", "major", "body/abstract/end[+1]")


def test_a_definition_need_not_balance():
    assert not kit.rules("\\newcommand{\\be}{\\begin{equation}} \\def\\ec{\\end{center}} Text.")
    assert not kit.rules(kit.text(TEX))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\n@book{a, title = {x}\n year = 1}", "comma is missing"),
        ("\n@book{a, title = {x,\n@book{b, year = 1}", "never closed"),
        ("\n@book{a, title = }", "no value"),
    ],
)
def test_unreadable(text, reason):
    kit.unreadable(text, 2, reason, "a.bib")


def test_nesting_is_limited():
    with pytest.raises(LimitExceeded):
        parse("\\begin{a}" * 300 + "\\end{a}" * 300, domain="latex")


def test_entries_agree_with_pybtex():
    theirs = pytest.importorskip("pybtex.database").parse_string(kit.text(BIB), "bibtex").entries
    ours = {node.get("citekey"): node for node in parse(kit.text(BIB), name="a.bib").root.walk("entry")}
    assert list(ours) == list(theirs)
    for key, entry in theirs.items():
        assert (ours[key].get("title"), ours[key].get("year")) == (entry.fields["title"], entry.fields["year"])
        for role, people in entry.persons.items():
            assert ours[key].get(role).items == tuple(map(str, people))


@pytest.mark.parametrize(("formula", "severities"), [("y=x_{1}+z", []), ("y = x_1 + w", ["critical"])])
def test_a_display_between_shorthands_is_math(formula, severities):
    text = r"\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} So \be @ \ee holds."
    result = kit.compare(text.replace("@", "y = x_1 + z"), text.replace("@", formula))
    assert [change.severity for change in result.changes] == severities


def test_the_shorthand_that_ends_a_display_is_content():
    text = r"\def\be{\begin{equation}} \def\ee{\end{equation}} \def\eq{\end{equation}} So \be a "
    assert len(kit.compare(text + r"\ee", text + r"\eq").changes) == 1


@pytest.mark.parametrize("block", [r"\[ a \]", r"\begin{tabular}{l} a \end{tabular}"])
def test_a_blank_line_between_formulas_or_boxes_is_a_paragraph_break(block):
    (change,) = kit.compare(f"{block}\n{block}", f"{block}\n\n{block}").changes
    assert change.severity == "minor"


@pytest.mark.parametrize(
    ("original", "edited", "count"),
    [
        (r"$\frac ab + \frac12 + \sqrt x$", r"$\frac{a}{b} + \frac{1}{2} + \sqrt{x}$", 0),
        (r"$\frac{a+b}2$", r"$\frac{a+b}{2}$", 0),
        (r"$\frac{1}{23}$", r"$\frac123$", 1),
        ("\\[a\\]\n\\label{b}\nSo.", "\\[a\\]\n\n\\label{b}\nSo.", 1),
        ("\\[a\\]\n\\begin{quote}b\\end{quote}", "\\[a\\]\n\n\\begin{quote}b\\end{quote}", 1),
        ("\\begin{proof}\nSo.\n\\end{proof}", "\\begin{proof}\nSo.\n\n\\end{proof}", 1),
        ("% !TEX program = xelatex\n% Draft\nSo.", "% !TEX program = xelatex Draft\nSo.", 1),
    ],
)
def test_what_tex_and_its_tools_tell_apart(original, edited, count):
    assert len(kit.compare(original, edited, "a.tex").changes) == count


def test_a_string_stands_for_its_text():
    text = '@string{j = "Tides"}\n@book{a, journal = j}\n@book{b, journal = j # " Weekly"}\n'
    assert kit.compare(text, text.replace('j # " Weekly"', "{Tides Weekly}"), "a.bib").changes == ()
    assert len(kit.compare(text, text.replace("Tides", "Winds"), "a.bib").changes) == 1


@pytest.mark.parametrize("name", ["mylisting", "shell", "RustCode"])
def test_an_environment_that_is_named_like_code_is_exact(name):
    text = f"\\begin{{{name}}}\nif a:\n    b()\nc()\n\\end{{{name}}}\n"
    assert len(kit.compare(text, text.replace("\nc()", "\n    c()"), "a.tex").changes) == 1


def _article(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


SNIPPET = "\\begin{snippet}\nif wet:\n  stay\n  read\n\\end{snippet}"


@pytest.mark.parametrize(
    ("preamble", "body", "path"),
    [
        ("\\usepackage{house}", SNIPPET, "body/snippet/@spacing"),
        ("\\newenvironment{snippet}{\\verbatim}{\\endverbatim}", SNIPPET, "@spacing"),
        ("", "\\begin{quote}\\obeylines\nstay\n  read\n\\end{quote}", "body/quote/@spacing"),
        ("\\MakeShortVerb{\\|}", "Type |stay\n  read| there.", "@spacing"),
        ("", "\\directlua{-- stay\n  read()}", "body/@spacing"),
    ],
)
def test_spacing_counts_where_it_may_be_read_by_other_rules(preamble, body, path):
    original = _article(preamble, body)
    (change,) = kit.compare(original, original.replace("stay\n  read", "stay read"), "a.tex").changes
    assert (change.path, change.severity) == (path, "minor")
    assert len(kit.compare(original, original.replace("stay", "wait"), "a.tex").changes) == 1


def test_an_environment_that_the_file_defines_as_text_wraps_freely():
    original = _article("\\newtheorem{snippet}{Snippet} % not \\obeylines", SNIPPET)
    assert kit.compare(original, original.replace("stay\n  read", "stay read"), "a.tex").score == 1
    assert len(kit.compare(original, original.replace("\\newtheorem{snippet}{Snippet}", ""), "a.tex").changes) == 1


@pytest.mark.parametrize(("words", "changes"), [("for $n = 2$", 0), ("\\emph{now}", 0), ("cp $A/$B $C", 1)])
def test_an_unknown_environment_that_plainly_holds_latex_wraps_freely(words, changes):
    original = _article("", SNIPPET.replace("if wet:", words))
    assert len(kit.compare(original, original.replace("stay\n  read", "stay read"), "a.tex").changes) == changes
