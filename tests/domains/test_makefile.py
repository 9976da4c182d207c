import pytest
from kit import Kit

from docfidelity import detect

kit = Kit("makefile")
test_contract = kit.contract()
SEED, LEAFLET = "Makefile", "leaflet.mk"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (SEED, "$(CROSS)gcc", "${CROSS}gcc"),
        (SEED, "$(SOURCES:%.c=$(OUT)/%.o)", "${SOURCES:%.c=${OUT}/%.o}"),
        (SEED, "-c $< -o $@", "-c  $(<) \\\n\t\t-o ${@}"),
        (SEED, "$< > $@", "$< >$@"),
        (SEED, "BAUD ?= ", "  BAUD?=\t"),
        (SEED, "valve.c \\\n           drivers", "valve.c drivers"),
        (SEED, "$(shell git", "$(shell \\\n  git"),
        (SEED, "ifeq ($(BOARD),rev_a)", "ifeq '$(BOARD)' \"rev_a\""),
        (SEED, "($(BOARD),rev_b)", "($(BOARD), rev_b)"),
        (SEED, ".PHONY: firmware check", ".PHONY: check\n.PHONY: firmware check"),
        (SEED, "$(OUT) out/host out/manual:", "out/host $(OUT) out/manual :"),
        (SEED, "-include site", "sinclude site"),
        (SEED, "\t-rm -r", "\t- rm -r"),
        (SEED, "PROJECT := greenhouse\nRELEASE := 3.7.2", "RELEASE ::= 3.7.2\nPROJECT := greenhouse"),
        (SEED, "for the tasks. Settings", "for the\n# tasks. Settings"),
        (LEAFLET, " ; lp", "\n\n\tlp"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (SEED, "-rm -r out", "-rm -r out src", "critical", "rule[targets=clean]/command[#1]/words"),
        (SEED, "$$program ||", "$program ||", "critical", None),
        (SEED, "\trm -f config.h tags\n", "", "critical", None),
        (SEED, "\trm -f config.h", "    rm -f config.h", "critical", None),
        (SEED, "ifdef TRACE", "ifndef TRACE", "critical", None),
        (SEED, "amber", "green", "critical", None),
        (SEED, "firmware check manuals ##", "check firmware manuals ##", "major", None),
        (SEED, "BAUD ?= 115200", "BAUD ?= 9600", "major", "variable[name=BAUD]/value"),
        (SEED, "BAUD ?=", "BAUD =", "major", None),
        (SEED, "ttyACM0\n", "ttyACM0 \n", "major", "variable[name=PORT]/trailing_space[+1]"),
        (SEED, "export SOURCE", "SOURCE", "major", None),
        (SEED, "-O2 -fno-inline", "-O2", "major", None),
        (SEED, "lang=$(1)", "lang=$(2)", "major", None),
        (SEED, "\t-rm", "\trm", "major", None),
        (SEED, ".PHONY: firmware check lint flash", ".PHONY:", "major", None),
        (SEED, "\nfirmware: ", "\nimage: ", "major", None),
        (SEED, "\t@mkdir", "\tmkdir", "minor", None),
        (SEED, "-Wall -Wextra", "-Wall   -Wextra", "minor", None),
        (SEED, "List these tasks", "List the tasks", "minor", None),
        (LEAFLET, "  proof", " proof", "critical", None),
        (LEAFLET, "\\#4", "\\#5", "major", None),
        (LEAFLET, "page numbers", "page breaks", "minor", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("first", "second", "free"),
    [
        ("A = 1", "B = $(A)", True),
        ("A = 1", "B := $(C)", True),
        ("A = 1", "b:\n\techo $(A)", True),
        ("a: x", "b: y", True),
        ("a: x", "a: y\n\tlink $^", True),
        ("A = 1", "ifdef C\nB = 1\nendif", True),
        ("A = 1", "B := $(A)", False),
        ("A = 1", "B := $(THROUGH)", False),
        ("A = 1", "B := $(call A,x)", False),
        ("A = 1", "B := $($(C))", False),
        ("A = 1", "A += 2", False),
        ("A = 1", "b: $(A)", False),
        ("A = 1", "ifdef A\nB = 1\nendif", False),
        ("A = 1", "include other.mk", False),
        ("A = 1", "$(eval B := 2)", False),
        ("a: x", "a: y", False),
        ("a::\n\tone", "a::\n\ttwo", False),
        ("%.o: %.c\n\tcc", "%.o: %.s\n\tas", False),
        (".SUFFIXES:", ".SUFFIXES: .c", False),
        (".if X", "a: x", False),
    ],
)
@pytest.mark.parametrize("frame", ["{}\n{}\n", "ifdef Z\n{}\n{}\nendif\n"])
def test_order_counts_between_statements_that_depend_on_each_other(frame, first, second, free):
    head = "all:\nTHROUGH = $(A)\n"
    changes = kit.compare(head + frame.format(first, second), head + frame.format(second, first)).changes
    assert [change.kind for change in changes] == ([] if free else ["moved"])


def test_exported_names_are_a_set():
    assert not kit.compare("export A B\n", "export B A\n").changes


def test_the_first_rule_is_the_default_goal():
    (change,) = kit.compare("a:\nb:\n", "b:\na:\n").changes
    assert (change.path, change.before, change.after) == ("default_goal", "a", "b")
    assert not kit.compare(".DEFAULT_GOAL := a\na:\nb:\n", ".DEFAULT_GOAL := a\nb:\na:\n").changes


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("A = $(subst /, ,x)", "A = $(subst /,,x)"),
        ("a:\n\techo $${x}", "a:\n\techo $$(x)"),
        ("a:\n\techo a\\\n\tb", "a:\n\techo a b"),
        ("a:\n\tone # x \\\n\ttwo", "a:\n\tone # x two"),
        ("a: ;", "a:"),
        ('ifeq "a,b" "c"\nendif', 'ifeq "a" "b,c"\nendif'),
        (".ONESHELL:\nSHELL = python3\na:\n\tif x:\n\t  y", ".ONESHELL:\nSHELL = python3\na:\n\tif x:\n\ty"),
        (".RECIPEPREFIX = >\na:\n> one", ".RECIPEPREFIX = >\na:\n\tone"),
    ],
)
def test_small_marks_that_matter(a, b):
    assert kit.compare(a, b).changes


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("\trm -f config.h", "    rm -f config.h", "recipe-begins-with-tab"),
        ("config.h: config.toml tools/configure.py\n", "A = 1\n", "recipe-follows-rule"),
        ("PYTHON ?=", "PYTHON", "line-has-separator"),
        ("-Os\nendif", "-Os", "conditional-closes"),
        ("ifdef TRACE\n", "", "conditional-closes"),
        ("endef", "", "define-closes"),
        ("$(CROSS)size", "$(CROSS size", "references-balance"),
        ("\ntags:", "\nlint:", "one-recipe"),
        ("\ncheck:", "\ntest:", "prerequisite-has-rule"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_sound_files_break_nothing():
    assert kit.rules(kit.text(SEED)) == kit.rules(kit.text(LEAFLET)) == set()


def test_a_name_alone_does_not_claim_another_language():
    assert detect("CC = cc\n", name="Makefile.linux") == "makefile"
    assert detect("# Makefiles\n\nAbout them.\n", name="makefile.md") != "makefile"


@pytest.mark.parametrize("line", ["ifdef A\n", "endif\n", "define D\n"])
def test_a_lost_line_of_a_block_is_one_change(line):
    text = "ifdef A\nX = 1\nY = 2\nendif\nZ = 3\nW = 4\ndefine D\none\ntwo\nendef\n"
    result = kit.compare(text, text.replace(line, ""))
    assert [change.severity for change in result.changes] == ["critical"]
    assert result.problems


def test_a_help_comment_needs_both_hashes():
    assert [change.severity for change in kit.compare("all: ## Build\n", "all: # Build\n").changes] == ["minor"]


def test_an_order_only_prerequisite_needs_its_rule():
    assert kit.rules("all: | build\n") == {"prerequisite-has-rule"}
