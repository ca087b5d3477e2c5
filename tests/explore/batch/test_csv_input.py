import pytest

from voxelife.core.errors import InputError
from voxelife.explore.batch.csv_input import read_designs

CLEAN = "name,engine.rule,seed.soup.density,repair.base\nTour é,B36/S23,0.4,true\nb,,0.25,false\n"
WANTED = [
    ("Tour é", {"engine.rule": "B36/S23", "seed.soup.density": 0.4, "repair.base": True}),
    ("b", {"seed.soup.density": 0.25, "repair.base": False}),
]


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "designs.csv").write_bytes(text.encode(encoding))
    return [(line.name, line.keys) for line in read_designs(path)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```".replace(" ", "\N{NO-BREAK SPACE}"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN + "\x1a",
        CLEAN.replace("base\n", "base\n---,,-,:-:\n"),
        CLEAN.replace(",", ";").replace("0.", "0,").replace("true", "TRUE"),
        "sep=\t\n" + CLEAN.replace(",", "\t"),
        "Towers, second try\n,,,\n" + CLEAN.replace("\n", ",\n\n").replace(",", " , "),
        CLEAN.replace("name,engine.rule", "Name,Rule") + "# left out\n",
        CLEAN.replace("base\n", "base,Notes\n").replace("true", 'true,"one,\ntwo"'),
    ],
)
def test_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == WANTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n1,1\n", "row of headings"),
        ("name,rule\n", "no designs"),
        ("name,layrs\na,3\n", "did you mean layers"),
        ("rule,engine.rule\na,b\n", "two columns"),
        ("name,engine.size\na,[3,4]\n", "line 2 has '4]' in column 3"),
        ("name;layers\na;1.200\n", "line 2: 1.200 may have decimals or thousands"),
        ('name,layers\na,"1,200"\n', "write 1200 or 1.20$"),
        ('name,notes\na,\nb,"wide\nc,\n', "line 3 opens a quotation mark"),
        (CLEAN + "Total,,0.65,", "line 4 has 'Total' and numbers.*delete the line"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_a_name_in_another_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, CLEAN, encoding)


def test_designs_named_like_a_comment_or_a_total_are_kept(tmp_path):
    rows = read(tmp_path, "name,pattern,layers\n#1 tower,glider,4\n#2 tower,,\nTotal,glider,5\n")
    assert [name for name, _ in rows] == ["#1 tower", "#2 tower", "Total"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "gbk"])
def test_notes_may_be_in_any_encoding(tmp_path, encoding):
    text = "name,layers,notes\r\nA,8,café \u2019\r\nB,9,\r\n"
    assert read(tmp_path, text, encoding) == read(tmp_path, text)
