"""Bytes become text without loss, and an edit is decoded like its original."""

import pickle
import random

import pytest

from docfidelity import Guard, PolicyError, UnreadableDocument, compare, parse, score, score_many
from docfidelity.cli import main
from docfidelity.core import Source

SENTENCES = {
    "cp1252": "Crème brûlée à la française, 12 €",
    "cp1251": "Счёт за электричество оплачен вовремя",
    "cp932": "髙橋さんは明日の会議に出席します",
    "gbk": "今天北京的天气很好我们去公园",
    "cp949": "오늘 서울 날씨가 아주 좋습니다",
}


def table(note, amount=4):
    return f"id,note,amount\n1,{note},{amount}\n2,plain,7\n"


@pytest.mark.parametrize("encoding", SENTENCES)
def test_an_undeclared_encoding_is_read(encoding):
    text = table(SENTENCES[encoding])
    assert score(text.encode(encoding), text, name="a.csv") == 1


@pytest.mark.parametrize("text", ["", "é", "a\0b,c\n1,2\n", "~{<:Ky~} +AGE-", '<meta charset="koi8-r">é', "\x1b$B"])
def test_utf8_is_never_misread(text):
    assert Source(text.encode()).decoded == (text, "utf-8", False)


def test_an_edit_does_not_flip_the_guess():
    original = "name\nJosé Muñoz\n".encode("cp1252")
    added = "Счёт за электричество оплачен вовремя\n".encode("cp1251") * 3
    assert Source(original + added).decoded.encoding == "cp1251"
    assert {change.kind for change in compare(original, original + added, name="a.csv").changes} == {"inserted"}


def test_utf8_that_starts_like_a_pdf_is_not_read_as_its_legacy_original():
    original = Source(SENTENCES["cp1252"].encode("cp1252"))
    assert Source("%PDF-1.4 café".encode(), like=original).text == "%PDF-1.4 café"


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("rows", [(0, 900), (900, 0)], ids=["first", "last"])
def test_the_one_line_that_shows_the_encoding_may_stand_anywhere(encoding, rows):
    before, after = ("2,plain,7\n" * count for count in rows)
    text = before + SENTENCES.get(encoding, "上海, Müller") + "\n" + after
    assert Source(text.encode(encoding)).text == text


def test_any_bytes_come_back_beside_an_edit():
    rng = random.Random(0)
    for _ in range(60):
        encoding = rng.choice(list(SENTENCES))
        data = table(SENTENCES[encoding]).encode(encoding) + rng.randbytes(rng.randrange(6))
        source = Source(data)
        assert source.encode("x\n" + source.decoded.text) == b"x\n" + data


def test_a_character_with_two_codes_keeps_its_own():
    data = table(SENTENCES["cp932"]).encode("cp932").replace(b"\xee\xe0", b"\xfb\xfc")
    source = Source(data)
    assert source.encode(source.text.replace("plain", "dull")) == data.replace(b"plain", b"dull")


def test_a_cut_character_is_one_change():
    data = "début\nmilieu élevé\ncafé".encode()
    assert len(compare(data, data[:-1], name="a.txt").changes) == 1


def test_the_caller_names_the_encoding():
    old, new = (table(note).encode("cp850") for note in ("Müller", "Möller"))
    document = pickle.loads(pickle.dumps(parse(old, name="a.csv", encoding="cp850")))
    for result in compare(document, new), Guard(old, name="a.csv", encoding="cp850").check(new).comparison:
        assert [(change.before, change.after) for change in result.changes] == [("Müller", "Möller")]
    assert list(score_many([(old, table("Müller"))], encoding="cp850")) == [1]
    assert score(old, table("Müller").encode("utf-16"), encoding="cp850") == 1


@pytest.mark.parametrize("command", ["compare", "guard"])
def test_the_command_line_names_the_encoding(command, tmp_path, capsys):
    for name, note in ("a.csv", "Müller"), ("b.csv", "Möller"):
        (tmp_path / name).write_bytes(table(note).encode("cp850"))
    main([command, "--encoding", "cp850", str(tmp_path / "a.csv"), str(tmp_path / "b.csv")])
    assert "Möller" in capsys.readouterr().out


def test_a_wrong_encoding_is_named():
    with pytest.raises(UnreadableDocument, match=r"a\.csv.*2.*0xfc is not valid in the encoding utf-8"):
        parse(table("Müller").encode("cp1252"), name="a.csv", encoding="utf-8")
    with pytest.raises(PolicyError, match="'zlib' is no encoding"):
        parse(b"a", encoding="zlib")


@pytest.mark.parametrize("name", ["a.csv", "a.md", "a.log"])
def test_a_stray_nul_is_text(name):
    text = table("a\0b")
    assert len(compare(text, table("a\0b", 5), name=name).changes) == 1
    assert score(text, table("ab"), name=name) < 1
    assert score(text, table("a\ufffdb"), name=name) < 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_wide_text_that_is_cut_in_a_character_is_a_change_and_keeps_its_bytes(encoding):
    data = table("Müller").encode(encoding)
    cut = Source(data[:-1])
    assert score(data, cut.data, name="a.csv") < 1
    assert cut.encode(cut.decoded.text + "x") == cut.data + b"x"
