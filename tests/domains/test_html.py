import random
import re

import html5lib
import pytest
from kit import Kit

from docfidelity import Expect, Guard, LimitExceeded, compare, detect, parse

kit = Kit("html")
test_contract = kit.contract(layout=r"</(?:html|head|body|p|tr|td|th)>")


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        ("ferry.html", "<h2>Fares</h2>", "<H2>\n Fares </H2>"),
        ("ferry.html", 'id="email" type="email" required>', "required='required' type=email id=email />"),
        ("ferry.html", "&euro;6.50", "€6&#46;50"),
        ("ferry.html", '"link quiet"', '"quiet  link"'),
        ("ferry.html", "<tr><th>Ticket</th><th>Price</th></tr>", "<tbody><tr><th>Ticket<th>Price"),
        ("ferry.html", "</head>\n<body>\n  <!--", "<body><!--"),
        ("ferry.html", "<pre>\n", "<pre>"),
        ("ferry.html", "width: 40%; border: 0", "width:40%;border:0;"),
        ("ferry.html", "return check('email')", "return check( &quot;email&quot; );"),
        ("ferry.html", "SEATS = 80;", "SEATS=80"),
        ("crew.html", "{{ hand.wage }}", "{{hand.wage}}"),
        ("crew.html", "{{ size }}", "{{size}}"),
        ("crew.html", "</tr>\n  {% endfor %}", "</tr>{%endfor%}"),
    ],
)
def test_layout(name, find, replace):
    kit.same(name, find, replace)


TIMES, FARES = "body/section[@id=times]", "body/section[@id=fares]"


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        ("ferry.html", "25 minutes", "35 minutes", "critical", f"{TIMES}/p/sentence[#1]"),
        ("ferry.html", "<strong>not</strong> ", "", "critical", f"{TIMES}/p/sentence[#2]"),
        ("ferry.html", "<strong>not</strong>", "not", "minor", f"{TIMES}/p/sentence[#2]"),
        ("ferry.html", "</a> <em>", "</a><em>", "major", f"{TIMES}/p/sentence[#3]/value"),
        ("ferry.html", '<a href="#fares" class="link quiet">fares</a>', "fares", "major", None),
        ("ferry.html", '"#fares"', '"#times"', "major", f"{TIMES}/p/sentence[#3]/a/@href"),
        ("ferry.html", "07:35  Gull", "07:35 Gull", "critical", f"{TIMES}/pre"),
        ("ferry.html", "3.10", "3.20", "critical", f"{FARES}/table/tr[#3]/td[#2]/value"),
        ("ferry.html", " required", "", "major", f"{FARES}/form/input[@id=email]/@required"),
        ("ferry.html", "/book", "/cancel", "critical", f"{FARES}/form/@action"),
        ("ferry.html", "Gull Ferry", "Tern Ferry", "major", "head/title"),
        ("ferry.html", ".fare.low", ".fare .low", "major", None),
        ("ferry.html", "= 80", "= 90", "critical", "body/script/variable[name=SEATS]/value"),
        ("ferry.html", "October", "November", "minor", "body/comment"),
        ("ferry.html", "<!doctype html>\n", "", "major", "doctype"),
        ("ferry.html", "html>\n<html", 'html SYSTEM "about:legacy-compat">\n<html', "minor", "doctype"),
        ("crew.html", "wage<limit", "wage>limit", "critical", "body/table/tr/action[#1]"),
        ("crew.html", "if hand.away", "if not hand.away", "critical", "body/table/tr/actions"),
        ("crew.html", "boat.name", "boat.Name", "major", "body/h1/action"),
        ("crew.html", "a browser", "Firefox", "major", "body/directive"),
    ],
)
def test_changes(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("<img src=a> <img src=b>", "<img src=a><img src=b>"),
        ("a {{ b }}", "a{{ b }}"),
        ("a {% if b %}c{% endif %}", "a{% if b %} c{% endif %}"),
        ("{{ .a .b }}", "{{ .a.b }}"),
        ("{{ a }}", "{{- a }}"),
        ("a <!-- c --> b", "a<!-- c -->b"),
        ("10&nbsp;kg", "10 kg"),
        ("it's", "it’s"),
        ("日本語の文", "日本語 の文"),
        ("文。次の5月", "文。 次の5月"),
        ('<p *ngIf="a" [ngClass]="b">', '<p *ngif="a" [ngClass]="b">'),
        ("{% raw %}{{ a }}{% endraw %}", "{% raw %}{{a}}{% endraw %}"),
        ("---\ntags:\n  a: b\n---\n<p>c", "---\ntags:\na: b\n---\n<p>c"),
        ('<?php echo "a\n  b"; ?>', '<?php echo "a\nb"; ?>'),
        ("<script type=py>\nif a:\n  b\n  c</script>", "<script type=py>\nif a:\n  b\nc</script>"),
        ("<div class=mermaid>graph\na --- b</div>", "<div class=mermaid>graph a --- b</div>"),
        ("a — b", "a—b"),
        ("<p>a</p></div>", "<p>a</p>"),
        ("<div>a</div>", "<div>a"),
        ("<p a=1 a=2>b", "<p a=1 a=3>b"),
        ("<tr><td>a<td>b", "<tr><td>a<tr><td>b"),
        ("<p>a<td x=1>b", "<p>a<td x=2>b"),
        ("<p>a</p><a href='b", "<p>a</p><a href='c"),
        ("<table></table>\n</body>", "<table></table\n</body>"),
        ("<pre>&lt;b></pre>", "<pre><b></pre>"),
        ("<template><td>a</template>", "<template><td>b</template>"),
        ("<invalid>a</invalid>", "<invalid>b</invalid>"),
        ("<table>{% for a in b %}<tbody><tr>", "<table><tbody>{% for a in b %}<tr>"),
        (
            '<script type="application/ld+json">{"a": 1}</script>',
            '<script type="application/ld+json">{"a": 2}</script>',
        ),
    ],
)
def test_what_a_parser_would_lose_is_a_change(original, edited):
    kinds = {change.kind for change in kit.compare(original, edited).changes}
    assert kinds and "invalid" not in kinds


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        ("ferry.html", 'id="times"', 'id="email"', "unique-id"),
        ("ferry.html", 'id="fares"', 'id="prices"', "id-exists"),
        ("ferry.html", " required", " required type=text", "attribute-once"),
        ("ferry.html", "</h2>\n    <table>", "</h2><div><table>", "closed"),
        ("ferry.html", '"";\n    }', '"";', "syntax"),
        ("crew.html", "<![endif]-->", "", "closed"),
        ("ferry.html", "<body>", "<body><!-- a", "closed"),
        ("crew.html", "  {% endfor %}\n", "", "template-block"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.breaks(name, find, replace) == {rule}


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ('<img srcset="a 1x, b 2x">', '<img srcset="\n  a 1x,\n  b 2x\n">'),
        ("<script type=py>\nif a:\n  b</script>", "<script type=py>\n  if a:\n    b\n</script>"),
        ("{% raw %}{% if {{ a }}{% endraw %}{{ b }}", "{% raw %}{% if {{ a }}{% endraw %}{{b}}"),
        ("<p>日本 <b>語</b></p>", "<p>\n日本\n  <b>語</b>\n</p>"),
    ],
)
def test_what_a_formatter_changes_is_layout(original, edited):
    assert kit.compare(original, edited).changes == ()


def test_an_attribute_is_shown_as_it_is_written():
    assert "from 'link quiet' to 'link'" in kit.one("ferry.html", "link quiet", "link", "major").message


def test_a_section_that_gave_way_to_a_placeholder_is_critical():
    edited = re.sub(r"(?s)<h2>Fares.*</form>", "<!-- ... rest unchanged ... -->", kit.text("ferry.html"))
    (change,) = kit.compare(kit.text("ferry.html"), edited).changes
    assert (change.severity, change.cause) == ("critical", "placeholder")


def test_the_guard_keeps_the_requested_title_and_undoes_the_rest():
    original = kit.text("ferry.html")
    wanted = original.replace("Gull Ferry", "Tern Ferry")
    guard = Guard(original, name="ferry.html", require=Expect("head/title", to="Tern Ferry"))
    assert guard.check(wanted.replace(" required", "").replace("= 80", "= 8")).repair().text == wanted


def test_a_page_that_happens_to_be_xml_is_html():
    assert compare("<html><p>a b</p></html>", "<html><p>a<br>b</p></html>").changes[0].kind == "modified"
    assert detect("<html/>", name="a.xhtml") == "xml"


def test_the_declared_encoding_is_used():
    page = '<meta charset="koi8-r"><p>Паром'
    assert compare(page.encode("koi8-r"), page, name="a.html").score == 1


def test_deep_nesting_is_refused():
    with pytest.raises(LimitExceeded):
        parse("<div>" * 5000, name="a.html")


def test_whatever_we_call_the_same_html5lib_builds_alike():
    def built(element):
        texts = element.text, element.tail
        words = ["".join((text or "").split()).replace(";", "") for text in texts]
        values = {name: sorted(value.replace(" ", "").rstrip(";")) for name, value in element.attrib.items()}
        return str(element.tag), values, words, [built(child) for child in element]

    text, rng, same = kit.text("ferry.html"), random.Random(0), 0
    original, expected = parse(text, name="a.html"), built(html5lib.parse(text))
    for token in rng.sample(list(re.finditer(r"</?\w+>|\s+|\w+|\S", text)), 150):
        edited = text[: token.start()] + text[token.end() :]
        if compare(original, edited).score == 1:
            assert built(html5lib.parse(edited)) == expected, token
            same += 1
    assert same > 10


LIST = "<ul class=menu>\n<li>Oban</li>\n<li>Mull</li>\n</ul>"
ADDRESS = "<div class=to><p>Pier 4\n  <b>Oban</b> Bay</p></div>"


@pytest.mark.parametrize(
    ("css", "body", "find", "replace", "counts"),
    [
        (".to { white-space: pre }", ADDRESS, "\n  ", "\n", True),
        (".to { white-space: pre-wrap !important }", ADDRESS, " Bay", "  Bay", True),
        (".to { white-space: pre-wrap }", ADDRESS, "<p>", "\n<p>", True),
        (".to { white-space: pre-wrap }", ADDRESS, "Bay", "Bay&#32;", True),
        (".to { white-space: pre-wrap }", ADDRESS, "</b> ", " </b>", False),
        (".to { white-space: pre-line }", ADDRESS, "\n  ", " ", True),
        (".to { white-space: pre-line }", ADDRESS, "\n  ", " \n", False),
        (".to { white-space: nowrap }", ADDRESS, "\n  ", " ", False),
        (".from { white-space: pre }", ADDRESS, "\n  ", " ", False),
        (".to { white-space: pre } p { white-space: normal }", ADDRESS, "\n  ", " ", False),
        (".to { white-space: pre } @media print { p { white-space: normal } }", ADDRESS, "\n  ", " ", True),
        ("@media print { .to:hover > p { white-space: var(--w) } }", ADDRESS, "\n  ", " ", True),
        (".to { color: red; p { white-space-collapse: preserve } }", ADDRESS, "\n  ", " ", True),
        (":where(code, kbd) { white-space: pre }", ADDRESS, "\n  ", " ", False),
        ("", ADDRESS.replace("class=to", "style='white-space:pre'"), "\n  ", " ", True),
        ("", ADDRESS.replace("=to", "=md:whitespace-pre-line"), "\n  ", " ", True),
        (".to { white-space: pre }", ADDRESS.replace("=to", "='{% if a %}to{% endif %}'"), "\n  ", " ", True),
        ("", "<p>a <span style='white-space:pre'>b c</span>", "b c", "b  c", True),
        ("", "<p><span style='white-space:pre-wrap'>a </span> b", "> b", ">\nb", True),
        ("", "<svg><text xml:space=preserve>a b</text></svg>", "a b", "a  b", True),
        (".menu li { display: inline }", LIST, "</li>\n<li>", "</li><li>", True),
        (".menu li { display: inline }", LIST, "</li>\n<li>", "</li><li> ", False),
        (".menu li { display: inline-block }", LIST, "</li>\n<li>", "</li><li> ", True),
        (".menu li { display: inline-block }", LIST, "</li>\n<li>", "</li><!--\n--><li>", True),
        (".menu li { display: inline-block }", LIST, "<li>Mull</li>\n", "  <li>\n Mull </li>", False),
        (".menu li { float: left }", LIST, "</li>\n<li>", "</li><li>", False),
        ("li::before { content: '#' }", LIST, "<li>Mull", "<li> Mull", True),
        ("li::before { content: '- ' } li::after { content: '' }", LIST, "Mull", " Mull ", False),
        ("b { display: inline-block }", ADDRESS, "</b> ", " </b>", True),
        ("", "a <div hidden>b</div> c", " <div hidden>b</div> ", "<div hidden>b</div>", True),
    ],
)
def test_white_space_counts_where_a_style_makes_it_show(css, body, find, replace, counts):
    page = f"<style>{css}</style>{body}"
    guard, edited = Guard(page, name="a.html", allow="**"), page[: -len(body)] + body.replace(find, replace)
    verdict = guard.check(edited)
    assert len(verdict.comparison.changes) == counts
    assert verdict.repair().text == (edited if counts else page)


@pytest.mark.parametrize(
    ("page", "find", "replace", "path"),
    [
        (f"<style>.to {{ white-space: normal }}</style>{ADDRESS}", "normal", "pre", "**/style"),
        (f"<style>.kept {{ white-space: pre }}</style>{ADDRESS}", "=to", "=kept", "**/div/@class"),
        ("<style>li { display: inline }</style><ul><li>a</li></ul>", "<ul>", "<ul><li>b</li>", "**/li[+]"),
        ("<p><img src=a></p>", "<p>", "<p><input>", "**/input[+]"),
    ],
)
def test_white_space_that_another_change_brings_out_is_no_change_of_its_own(page, find, replace, path):
    verdict = Guard(page, name="a.html", allow=path).check(page.replace(find, replace))
    assert (verdict.ok, len(verdict.comparison.changes)) == (True, 1)
    assert verdict.repair().text == page.replace(find, replace)


def test_white_space_that_is_lost_does_not_hide_behind_a_change_of_style():
    page = f"<style>.to {{ white-space: pre; color: red }}</style>{ADDRESS}"
    verdict = Guard(page, name="a.html", allow="**/style").check(page.replace("red", "blue").replace("\n  ", " "))
    assert not verdict.ok
    assert verdict.repair().text == page.replace("red", "blue")


@pytest.mark.parametrize(
    ("original", "edited", "severities"),
    [
        ("{% if a == b %}", "{% if a==b %}", ["minor"]),
        ("{{ a|cut:'b' }}", "{{ a|cut: 'b' }}", ["minor"]),
        ("{{ a|upper }}", "{{ a | upper }}", []),
        ("{% for a in b|sort(by='c') %}", "{% for a in b | sort(by = 'c') %}", []),
    ],
)
def test_spacing_in_a_template_tag_counts_only_where_django_reads_it(original, edited, severities):
    assert [change.severity for change in kit.compare(original, edited).changes] == severities
