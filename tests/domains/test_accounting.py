import pytest
from kit import Kit

from docfidelity import Guard, validate

kit = Kit("accounting")
test_contract = kit.contract(layout=r"^end comment")
LEDGER, HLEDGER, BEAN = "boatyard.ledger", "giro.journal", "home.beancount"
CHANDLERY = "transaction[date=2031-03-02][payee=Chandlery]"


def entry(amount, day="2031-03-01", other=""):
    return f"{day} Shop\n    Expenses:Food  {amount}\n    Assets:Cash  {other}\n\n"


@pytest.mark.parametrize("name", kit.documents)
def test_fixtures_are_sound(name):
    assert validate(kit.documents[name]) == ()


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (LEDGER, "    $5,000.00", "\t$ 5000"),
        (LEDGER, "$-400.00", "-$400"),
        (LEDGER, "2031/03/09", "2031-3-9"),
        (LEDGER, "    Equity:Opening", "    Equity:Opening  $-5000"),
        (LEDGER, "($1.50 * 40)", "$60"),
        (LEDGER, "    Assets:Cash    $120.00\n    Income:Moorings    $-120.00", " Income:Moorings\n Assets:Cash  $120"),
        (LEDGER, "; Boatyard", "# Boatyard"),
        (HLEDGER, "1.000,00 EUR", "EUR 1000"),
        (HLEDGER, "Bäckerei | Brot", "Bäckerei|Brot"),
        (BEAN, '* "Buy', 'txn "Buy'),
        (BEAN, "#food ^r17", "^r17 #food"),
        (BEAN, "2000.00 USD", "2,000 USD"),
        (BEAN, "-325.00 USD", ""),
        (BEAN, "18.40 USD", "2 * 9.20 USD"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (LEDGER, "$42.85", "€42.85", "critical", f"{CHANDLERY}/posting[account=Expenses:Paint]/amount"),
        (LEDGER, "$257.15", "$275.15", "critical", None),
        (LEDGER, "$5,000.00", "5,000.00 USD", "critical", None),
        (LEDGER, "2031/03/09", entry("$3.00") + "2031/03/09", "critical", "transaction[+1]"),
        (LEDGER, "    Expenses:Rope and line    $257.15\n", "", "critical", None),
        (LEDGER, "Expenses:Fuel", "Expenses:fuel", "critical", None),
        (LEDGER, "2031/03/09", "2031/09/03", "critical", None),
        (LEDGER, "{$4.00}", "{$4.05}", "critical", None),
        (LEDGER, "0.05", "0.5", "critical", None),
        (LEDGER, "account Yard", "account Shop", "critical", None),
        (LEDGER, "(1041)", "(1014)", "major", f"{CHANDLERY}/code"),
        (LEDGER, "77.pdf", "78.pdf", "major", None),
        (LEDGER, "! Metal", "* Metal", "minor", None),
        (HLEDGER, " = 995,80 EUR", "", "major", None),
        (HLEDGER, "date:2031-01-05", "date:2031-01-06", "critical", None),
        (HLEDGER, "Januar", "Februar", "minor", "comment"),
        (BEAN, "18.40 USD", "18.40 CAD", "critical", None),
        (BEAN, "33.10", "31.30", "critical", "price[date=2031-01-05][commodity=TIDE]/amount"),
        (BEAN, '"17.pdf"', '"18.pdf"', "major", None),
        (BEAN, "Mackerel", "Herring", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "find", "replace", "rules"),
    [
        (LEDGER, "$-120.00", "$-12.00", {"transaction-balances"}),
        (LEDGER, "    $5,000.00", "", {"one-elided-amount"}),
        (LEDGER, "$42.85", "$42.8.5", {"amount-readable"}),
        (HLEDGER, "= 993,00", "= 939,00", {"assertion-holds"}),
        (BEAN, "18.40", "14.80", {"assertion-holds"}),
        (BEAN, "  Expenses:Food ", "  Expenses:Fish ", {"account-open"}),
    ],
)
def test_breaks(name, find, replace, rules):
    assert kit.breaks(name, find, replace) == rules


def test_order_counts_only_under_an_assertion():
    first, second = entry("$1"), entry("$2")
    assert kit.compare(first + second, second + first).score == 1
    asserted = entry("$2", other="$-2 = $-3")
    assert [change.kind for change in kit.compare(first + asserted, asserted + first).changes] == ["moved"]


def test_a_transaction_that_leaves_a_scope_is_changed():
    start, end = "apply account Yard\n", "end apply account\n"
    (change,) = kit.compare(start + entry("$1") + end, start + end + entry("$1")).changes
    assert change.severity == "critical"


def test_other_amounts_decide_what_a_comma_is():
    assert kit.compare(entry("1,000 EUR") + entry("2,50 EUR"), entry("1 EUR") + entry("2,50 EUR")).score == 1
    assert kit.compare(entry("1,000 EUR") + entry("2.50 EUR"), entry("1000 EUR") + entry("2.50 EUR")).score == 1


@pytest.mark.parametrize(("name", "find", "replace"), [(LEDGER, "$42.85", "€42.85"), (BEAN, "33.10", "31.30")])
def test_one_selector_protects_all_amounts(name, find, replace):
    guard = Guard(kit.documents[name], allow=["**"], protect=["**/amount"])
    verdict = guard.check(kit.text(name).replace(find, replace))
    assert len(verdict.collateral) == 1
    assert verdict.repair().text == kit.text(name)


def test_unreadable():
    kit.unreadable(entry("$1") + entry("$2", "2031-02-30"), 5, "no date")
    kit.unreadable(entry("$1") + "    Assets:Bank  $4\n", 5, "outside any transaction")
    kit.unreadable('2031-01-01 open Assets:Bank\n2031-01-02 * "Shop\n', 2, "never closed", "a.beancount")


def test_a_date_with_the_year_last_is_text():
    (change,) = kit.compare(entry("$1", "04/03/2031"), entry("$1", "03/04/2031")).changes
    assert (change.severity, change.before, change.after) == ("critical", "04/03/2031", "03/04/2031")


ASSERTED = "2031-03-01 Count\n    Expenses  $1 =* $2\n    Assets:Bank\n\n"


@pytest.mark.parametrize(
    ("name", "head", "first", "second", "severity"),
    [
        ("a.ledger", "", "P 2031-03-01 X $1\n", "P 2031-03-01 X $2\n", "minor"),
        ("a.ledger", "", "P 2031-03-01 X $1\n", "P 2031-03-01 X 2 EUR\n", None),
        ("a.ledger", "", "include a\n", "include b\n", "minor"),
        ("a.ledger", "", "alias a=b\n", "alias b=c\n", "major"),
        ("a.ledger", "", entry("$1"), ASSERTED, "major"),
        ("a.ledger", "alias Bank=Expenses\n", "2031-03-01\n    Bank  $1\n    Equity\n\n", ASSERTED, "major"),
        ("a.ledger", "2031-03-01\n    Equity\n", "    Bank  $1 = $1\n", "    Bank  $2\n", "major"),
        ("a.ledger", "", "= /food/\n    (Budget)  -1\n\n", entry("$1") + entry("$2"), "critical"),
        ("a.ledger", "", "= /rent/\n    (Budget)  -1\n\n", entry("$1"), None),
        ("a.journal", "", "= food\n    (Budget)  -1\n\n", entry("$1"), None),
        ("a.ledger", "", "define x=1\n", entry("(x * 2)"), "critical"),
        ("a.journal", "", "decimal-mark ,\n", entry("1,000 X", other="-1 X"), "critical"),
        ("a.bean", "", 'plugin "a"\n', 'plugin "b"\n', "minor"),
        ("a.bean", "", "2031-03-01 price X 1 USD\n", "2031-03-01 price X 2 USD\n", "minor"),
    ],
)
def test_order(name, head, first, second, severity):
    changes = kit.compare(head + first + second, head + second + first, name).changes
    assert [change.severity for change in changes] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("original", "edited", "changes"),
    [
        (entry("$1,000.50"), entry("$10,00.50"), 1),
        (entry("1,00,000.50 INR"), entry("100000.5 INR"), 0),
        ("~ monthly  rent\n    (Rent)  $1\n", "~ monthly rent\n    (Rent)  $1\n", 1),
        ("Y 2031\n" + entry("$1", "03/01"), "Y 2031\n" + entry("$1"), 0),
        ("Y 2031\n" + entry("$1", "03/01") * 3, "Y 2032\n" + entry("$1", "03/01") * 3, 1),
        ('option "title" "Home"\n', 'option "title" Home\n', 1),
    ],
)
def test_spellings(original, edited, changes):
    assert len(kit.compare(original, edited).changes) == changes


def test_a_fixed_price_is_no_assertion():
    assert kit.rules(entry("2 X @= $3", other="$-6")) == set()


@pytest.mark.parametrize(
    ("first", "second"), [("apply account A", "apply account B"), ("alias a=X", "alias a=Y"), ("Y 2030", "Y 2031")]
)
def test_directives_that_trade_places_change_what_they_reach(first, second):
    journal = "{}\n01/02 Rope\n  a  $1\n  b\n{}\n01/03 Tar\n  a  $2\n  b\n"
    assert kit.compare(journal.format(first, second), journal.format(second, first)).score < 1


def test_a_tag_pushed_after_its_pop_is_a_change():
    entry = '2031-01-02 * "Rope"\n  Assets:A 1 USD\n  Assets:B\n'
    assert kit.compare(f"pushtag #t\n{entry}poptag #t\n", f"{entry}poptag #t\npushtag #t\n", "a.bean").score < 1


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [("= $5", "= $6", "critical"), ("$5 = $5", "$5 = $6", "critical"), ("$5 = $5", "$5", "major")],
)
def test_a_changed_balance_is_critical(old, new, severity):
    journal = "2031-01-02 Rope\n  a  {}\n  b\n"
    assert [one.severity for one in kit.compare(journal.format(old), journal.format(new)).changes] == [severity]
