import pytest
from kit import Kit

from docfidelity import Guard, detect

kit = Kit("docker")
test_contract = kit.contract()
FILE, WINDOWS, COMPOSE = "Dockerfile", "windows.Dockerfile", "compose.yaml"


def changes(a, b):
    return [change.severity for change in kit.compare(f"FROM x\n{a}\n", f"FROM x\n{b}\n").changes]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("RUN a&&b  'c'", 'run a \\ \n\n  && b "c"'),
        ("ENV A b  c", 'ENV A="b  c"'),
        ("ENV A=1 B=$C/x", 'ENV B="${C}/x"\nENV A=1'),
        ("ENV A='$B'", "ENV A=\\$B"),
        ("EXPOSE 80 53/udp", "EXPOSE 53/UDP\nEXPOSE 80/tcp"),
        ("VOLUME /a /b", 'VOLUME ["/b", "/a"]'),
        ("COPY --link --chmod=644 a b/", 'COPY --chmod=644 --link=true ["a", "b/"]'),
        ("RUN --mount=type=cache,target=/a --mount=type=ssh x", "RUN --mount=type=ssh --mount=target=/a,type=cache x"),
        ("RUN <<A\nx  y\nA", "RUN <<-B\n\tx y\n\tB"),
        ("RUN cat << A > f\nFROM y\nA", "RUN cat <<B >f\nFROM y\nB"),
        ("RUN echo $(( 1 << 2 ))\nUSER a", "RUN echo $(( 1 << 2 ))\nuser a"),
        ("# one two\n# three", "# one\n# two three"),
    ],
)
def test_same(a, b):
    assert changes(a, b) == []


@pytest.mark.parametrize(
    ("a", "b", "severity"),
    [
        ("ENV A=1\nENV B=$A", "ENV A=1 B=$A", "major"),
        ("ENV A=1\nENV B=$A", "ENV B=$A\nENV A=1", "major"),
        ("ENV A=1\nENV A=2", "ENV A=2\nENV A=1", "major"),
        ("ENV A=1\nRUN x", "RUN x\nENV A=1", "major"),
        ("ENV A=1 B=2\nRUN x", "RUN x", "major"),
        ("ENV A=$B", "ENV A='$B'", "major"),
        ('ENV A="b"', 'ENV A="b', "major"),
        ("ARG A", "ARG A=", "major"),
        ('CMD ["a", "b"]', "CMD a b", "critical"),
        ('CMD ["a"]', "CMD ['a']", "critical"),
        ("RUN x", "RUN x\nUSER root", "critical"),
        ('RUN echo "a  b"', 'RUN echo "a b"', "major"),
        ("COPY <<a /etc/\nx\na", "COPY <<b /etc/\nx\nb", "major"),
        ("RUN <<A\n#!/bin/python\nif a:\n b\n c\nA", "RUN <<A\n#!/bin/python\nif a:\n b\nc\nA", "major"),
        ("RUN python <<A\n b\nA", "RUN python <<A\nb\nA", "major"),
        ("LABEL a=b", "LABEL a=c", "minor"),
    ],
)
def test_one_change(a, b, severity):
    assert changes(a, b) == [severity]


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (WINDOWS, "`\n    /silent", "/silent"),
        (COMPOSE, "- RETRIES=5\n      - TOKEN", "TOKEN:\n      RETRIES: 5"),
        (COMPOSE, "[cache, queue]", "{queue: {condition: service_started}, cache: {condition: service_started}}"),
        (COMPOSE, "9000]", '"9000"]'),
        (COMPOSE, "  store:\n", "  store: {}\n"),
    ],
)
def test_same_in_a_file(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (FILE, "USER tides", "USER root", "critical", "stage[name=release]/user"),
        (FILE, "1.22.4", "1.21.4", "critical", "arg[name=GO_VERSION]/value"),
        (FILE, "node:20.14", "node:18.14", "critical", "stage[name=web]/tag"),
        (FILE, "=384MiB", "=38MiB", "major", "stage[name=release]/env[name=GOMEMLIMIT]/value"),
        (FILE, "step_minutes = 6", "step_minutes = 60", "major", "stage[name=release]/copy[#1]/heredoc"),
        (FILE, "        tini \\\n", "", "major", None),
        (WINDOWS, '"C:\\Program Files\\"', "'C:\\Program Files\\'", "major", None),
        (WINDOWS, ":5000", ":5001", "critical", "stage/image"),
        (COMPOSE, "valkey:7", "valkey:8", "critical", "services/cache/image"),
        (COMPOSE, "WORKERS: 4", "WORKERS: 8", "major", "x-common/environment/WORKERS"),
        (COMPOSE, "RETRIES=5", "RETRIES=6", "major", "services/queue/environment/RETRIES"),
        (COMPOSE, "- TOKEN", "- TOKEN=", "major", None),
        (COMPOSE, "docks", "yard", "minor", None),
    ],
)
def test_located(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (FILE, "ARG GO_VERSION", "ENV GO_VERSION", "from-first"),
        (FILE, "WORKDIR /web", "WORKDRI /web", "known-instruction"),
        (FILE, "AS test", "AS Build", "unique-stages"),
        (FILE, "--from=web", "--from=4", "earlier-stage"),
        (FILE, "\nCONFIG\n", "\n", "heredoc-ends"),
        (COMPOSE, "  store:\n", "  shop:\n", "declared"),
        (COMPOSE, "  queue:", "  jobs:", "declared"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.rules(kit.text(name), name) == set()
    assert kit.breaks(name, find, replace) == {rule}


@pytest.mark.parametrize(
    "lost", ["ENV CGO_ENABLED=0 GOFLAGS=-mod=readonly\n", "    TIDES_LOG_LEVEL=info \\\n", " 9040"]
)
def test_lost_settings_are_restored(lost):
    text = kit.text(FILE)
    edited = text.replace("USER 0", "USER 1")
    guard = Guard(text, name=FILE, allow=["stage[name=almanac]/user"])
    assert guard.check(edited.replace(lost, "")).repair().text == edited


def test_a_folder_of_both_formats():
    files = {"Dockerfile": "FROM a\nLABEL b=1\n", "compose.yaml": "services:\n  a:\n    image: b:1\n"}
    result = kit.compare(files, {name: text.replace("1", "2") for name, text in files.items()})
    assert [change.severity for change in result.changes] == ["minor", "critical"]


def test_unreadable():
    kit.unreadable("# escape=x\nFROM a\n", 1, "escape character")


def test_detection():
    assert {detect(kit.text(name)) for name in (FILE, WINDOWS, COMPOSE)} == {"docker"}
    assert detect("RUN make\n", name="Dockerfile.dev") == "docker"
    assert detect("from os import path\n", name="dockerfile.py") == "python"
    assert detect("image: ruby\nservices:\n  - postgres\n", name="ci.yml") == "json"


@pytest.mark.parametrize(
    ("original", "edited", "changes"),
    [
        ("RUN x=$(a b) && (c; d)", "RUN x=$( \\\n  a b \\\n) && ( c; d )", 0),
        ("RUN ( (a) )", "RUN ((a))", 1),
        ("RUN echo $(a) b", "RUN echo $(a)b", 1),
        ("COPY --from=Build a b", "COPY --from=build a b", 0),
        ("RUN <<E\na # x \\\nb\nE", "RUN <<E\na # x b\nE", 1),
        ('SHELL ["python"]\nRUN <<E\nif a:\n b\n c\nE', 'SHELL ["python"]\nRUN <<E\nif a:\n b\nc\nE', 1),
    ],
)
def test_white_space_and_case_in_commands(original, edited, changes):
    assert len(kit.compare(f"FROM a\n{original}\n", f"FROM a\n{edited}\n").changes) == changes


@pytest.mark.parametrize(
    ("short", "long"),
    [("build: .", "build: {context: .}"), ("env_file: a", "env_file: [a]"), ("networks: [a]", "networks: {a: }")],
)
def test_short_forms_of_compose(short, long):
    assert kit.compare(*(f"services:\n  web:\n    {form}\n" for form in (short, long))).score == 1


def test_a_short_form_in_an_anchor_changes_once():
    text = "services:\n  a: &a\n    build: one\n  b: *a\n"
    assert [change.path for change in kit.compare(text, text.replace("one", "two")).changes] == [
        "services/a/build/context"
    ]


def test_carriage_returns_count_in_a_here_document_and_nowhere_else():
    plain = "FROM debian\nENV TIDE=low\n"
    assert kit.compare(plain, plain.replace("\n", "\r\n"), "Dockerfile").score == 1
    original = plain + "RUN <<EOF\nset -e\nEOF\n"
    verdict = Guard(original, name="Dockerfile", allow="**").check(
        original.replace("low", "high").replace("\n", "\r\n")
    )
    assert [(change.severity, change.cause) for change in verdict.collateral] == [("critical", "misencoding")]
    assert verdict.repair().text == original.replace("low", "high")
