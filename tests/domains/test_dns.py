import dns.zone
import pytest
from kit import Kit

from docfidelity import parse

kit = Kit("dns")
test_contract = kit.contract()
ZONE, REVERSE = "orchard.example.zone", "db.203.0.113"


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("imap            IN  CNAME mail", "IMAP.orchard.example. in 3600 cname Mail.Orchard.Example."),
        ("$TTL 1h", "$ttl 59m60s"),
        ("2001:db8:40::20", "2001:0DB8:40:0:0:0:0:20"),
        ("A     192.0.2.21", "TYPE1 \\# 4 c0000215"),
        ("24.500 N", "24.5 N"),
        ("alpn=h2,h3 ipv4hint=192.0.2.20", 'ipv4hint=192.0.2.20 alpn="h2,h3"'),
        ("v=STSv1", "\\118=STSv1"),
        ("grader ", "gr\\097der "),
        ("41872 13 2 ( e5a1", "41872 ECDSAP256SHA256 2 ( E5 A1"),
        ("$GENERATE 1-8 ", "probe-01 A 203.0.113.101\n$GENERATE 2-8 "),
    ],
)
def test_same(find, replace):
    kit.same(ZONE, find, replace)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("@ SOA a b 1 2 3 4 50\nw A 192.0.2.1", "w 50 A 192.0.2.1\n@ SOA a b 1 2 3 4 50"),
        ('$GENERATE 10-10 ${0,3,n} MX "0 m$"', "a.0 MX 0 m10"),
        ("a RP Admin.Example. b", "a RP admin.example. B"),
        ("$ORIGIN .\na.b NS c.d", "$ORIGIN b.\n$ORIGIN a\n@ NS c.d."),
    ],
)
def test_same_zone(a, b):
    assert kit.compare(a, b).changes == ()


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity"),
    [
        (ZONE, "edge.cdn-partner.example.", "edge.cdn-partner.example", "critical"),
        (ZONE, "192.0.2.32", "192.0.2.23", "critical"),
        (ZONE, "-all", "~all", "critical"),
        (ZONE, "q7Lm", "q7lm", "critical"),
        (ZONE, "24.500 N", "24.500 S", "critical"),
        (ZONE, "members  ", "member  ", "critical"),
        (ZONE, "members         IN  A     192.0.2.21\n", "", "critical"),
        (ZONE, "$ORIGIN orchard", "$ORIGIN orchid", "critical"),
        (ZONE, "$ORIGIN orchard.example.\n", "", "critical"),
        (ZONE, "1-8", "1-4", "critical"),
        (ZONE, "${100}", "${110}", "critical"),
        (ZONE, "$TTL 1h", "$TTL 2h", "major"),
        (ZONE, "MX    10", "MX    30", "major"),
        (ZONE, "2025031704", "2025031700", "major"),
        (ZONE, "pears only", "plums only", "minor"),
        (ZONE, "\n; Office", "\npbx-b A 198.51.100.62\n; Office", "minor"),
        (REVERSE, "11 600", "11 60", "major"),
        (REVERSE, "net\\.ops", "net.ops", "critical"),
        (REVERSE, "leases", "lease", "critical"),
    ],
)
def test_one_change(name, find, replace, severity):
    kit.one(name, find, replace, severity)


def test_a_record_in_a_set_is_named_by_its_data():
    path = "record[owner=orchard.example.][type=MX][target=mail.orchard.example.]/preference"
    kit.one(ZONE, "MX    10", "MX    30", "major", path)


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("; Office", "@ SOA a b 1 2 3 4 5", "one-soa"),
        ("@               IN  SOA", "web IN SOA", "soa-at-apex"),
        ("wiki  ", "vpn  ", "cname-stands-alone"),
        ("api         60", "api 90", "one-ttl-in-a-set"),
        ("10 mail", "10 smtp", "target-is-no-alias"),
        ("grader", "g" * 64, "name-length"),
        ("v=STSv1", "v" * 255, "string-length"),
        ("3b8f60d1", "3b8f60", "digest-length"),
        ("192.0.2.40", "192.0.2.400", "data-fits-type"),
        ("24.500 N", "24.500 Q", "data-fits-type"),
        ("NAPTR", "NAPTER", "type-is-known"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(ZONE, find, replace) == {rule}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('b TXT "open', "quote is never closed"),
        ("b SOA a b ( 1 2\n3", "'(' is never closed"),
        ("b 300 IN", "has no type"),
        ("$TTL soon", "wrong arguments"),
        ("hello there", "'there' is no record type"),
    ],
)
def test_malformed(text, reason):
    kit.unreadable(f"a A 192.0.2.1\n{text}\n", 2, reason)


def test_a_windows_age_stamp_is_read():
    (change,) = kit.compare("pc [AGE:3712001] 1200 A 192.0.2.7", "pc [AGE:3712025] 1200 A 192.0.2.7").changes
    assert (change.path, change.severity) == ("record[owner=pc][type=A]/age", "minor")


def test_a_huge_range_is_not_expanded():
    (change,) = kit.compare("$GENERATE 1-999999999 h$ A 10.0.0.1", "$GENERATE 1-999999998 h$ A 10.0.0.1").changes
    assert change.path == "generate/template"


def test_dnspython_reads_the_same_zone():
    text = kit.text(ZONE)
    zone = dns.zone.from_text(text, relativize=False)
    theirs = [(str(name), ttl, data.rdtype.name) for name, ttl, data in zone.iterate_rdatas()]
    ours = [
        (one.get("owner"), one.get("ttl"), one.get("type")) for one in parse(text, domain="dns").root.walk("record")
    ]
    assert sorted(ours) == sorted(theirs)
    assert {change.path.partition("[")[0] for change in kit.compare(text, zone.to_text(relativize=False)).changes} == {
        "comment"
    }


@pytest.mark.parametrize(
    ("a", "b", "changes"),
    [
        ("; one two\n; three\nw A 192.0.2.1", "; one\n; two three\nw A 192.0.2.1\n\f\n\x1a", []),
        ('w HTTPS 1 . alpn="h2" port=443', "w HTTPS 1 . port=443 alpn=h2", []),
        ("w HTTPS 1 . alpn=h2", "w HTTPS 2 . alpn=h2", [("priority", "major")]),
        ("w SVCB 1 x novel=a", "w SVCB 1 x novel=b", [("parameters", "critical")]),
        ("w SRV 1 2 80 x", "w SRW 1 2 80 x", [("record[owner=w][type=SRV]", "critical")]),
        ('w CH TXT "a"\nx TXT "b"', 'w IN TXT "a"\nx TXT "b"', [("class", "critical")]),
    ],
)
def test_changed_fields(a, b, changes):
    assert [(change.path.rpartition("/")[2], change.severity) for change in kit.compare(a, b).changes] == changes


def test_service_parameters_are_optional_and_open():
    assert not kit.rules("v HTTPS 0 x\nw HTTPS 1 . novel=a")


def test_a_change_in_one_of_two_equal_comments():
    text = "; one\n; two\n; three\nv A 192.0.2.1\n; one\n; two\n; three\nw A 192.0.2.2\n"
    assert [change.after for change in kit.compare(text, text.replace("two", "too", 1)).changes] == ["too"]


def test_a_broken_range_is_invalid():
    text = "a A 192.0.2.1\n$GENERATE 10-12 $ PTR printer-$\n"
    (change,) = kit.compare(text, text.replace("10-", "20-")).changes
    assert (change.kind, change.edited.line) == ("invalid", 2)
