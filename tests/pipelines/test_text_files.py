"""Text files as people save them."""

import numpy as np
import pytest
from support import assert_same, noise

CLEAN = "time,level\n0,1.5\n1,-2.25\n2,1234.5\n"
LEVELS = np.array([1.5, -2.25, 1234.5])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

WITH_HEADER = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "  time   level\n 0   1.5\n 1 \t-2.25\n 2  1234.5  \n",
    "spaces after commas": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": 'time,level\n0,"1,5"\n1,"-2,25"\n2,"1234,5"\n',
    "grouped digits": CLEAN.replace("1234.5", '"1,234.5"'),
    "grouped digits and decimal commas": EUROPEAN.replace("1234", "1.234"),
    "digits grouped by spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "quotes": '"time","level"\n"0","1.5"\n"1","-2.25"\n"2","1234.5"\n',
    "titles": "Run 5, bench; left\nRate,1000\n\n" + CLEAN,
    "a padded title": "Report,\n,\n" + CLEAN + ",\nEnd of report,\n",
    "a row of totals": CLEAN + "Total,1233.75\n",
    "units": CLEAN.replace("level\n", "level\ns,V\n"),
    "a separator line": "sep=;\n" + EUROPEAN,
    "comments": "# 1,2,3\n" + CLEAN.replace("1.5\n", "1.5 # first\n% pause\n"),
    "a header in a comment": "# " + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n"),
    "no final newline": CLEAN[:-1],
    "a delimiter at each end of line": CLEAN.replace("\n", ",\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "other spellings": "time,LEVEL\n0,+15e-1\n1,\u22122.25\n2,1.2345D+03\n",
    "dates and text": 'day,level,note\n2024-01-31 10:00,1.5,"a, ""b""\nc"\n01/02/2024,-2.25,\n3 Feb,1234.5\n',
    "gaps in another column": "time,level\n,1.5\nn/a,-2.25\n2,1234.5\n",
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.replace("time", "µs").encode("cp1252"),
}

ONE_COLUMN = {
    "bare": "1.5\n-2.25\n1234.5\n",
    "a heading of several words": "Run 5\nlevel in volts\n1.5\n-2.25\n1234.5\n",
    "decimal commas under a heading": "level\n1,5\n-2,25\n1234,5\n",
    "quoted decimal commas": '"1,5"\n"-2,25"\n"1234,5"\n',
    "beside dates": "2024-01-01 1.5\n2024-01-02 -2.25\n2024-01-03 1234.5\n",
}


def write(wavefuse, name, content):
    (wavefuse.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize("variant", WITH_HEADER)
def test_a_named_column(wavefuse, variant):
    assert_same(
        wavefuse.read({"file": write(wavefuse, "a.CSV", WITH_HEADER[variant]), "select": "level"})[0],
        LEVELS,
    )


@pytest.mark.parametrize("variant", ONE_COLUMN)
def test_one_column(wavefuse, variant):
    assert_same(wavefuse.read(write(wavefuse, "a.txt", ONE_COLUMN[variant]))[0], LEVELS)


def test_columns_by_position(wavefuse):
    table = np.array([[0, 1, 2], LEVELS])
    bare, counted = (
        write(wavefuse, "bare.csv", CLEAN[11:]),
        write(wavefuse, "counted.csv", ",0\n" + CLEAN[11:]),
    )
    whole = write(wavefuse, "whole.csv", "1,2\n3,4\n")
    selected = [
        {"file": bare, "select": -1},
        {"file": bare, "select": "1, 0"},
        {"file": whole, "select": "0,1"},
    ]
    expected = [table, table, LEVELS, table[::-1], np.array([[1.0, 3], [2, 4]])]
    for actual, wanted in zip(wavefuse.read(bare, counted, *selected), expected):
        assert_same(actual, wanted)


def test_numbers_beyond_float64(wavefuse):
    cells = ["1e999", "-1e-999", "0." + "0" * 400 + "1", "1" + "0" * 400 + "e-5", "0.01e+312"]
    expected = np.array([float(cell) for cell in cells])
    assert_same(wavefuse.read(write(wavefuse, "a.txt", "\n".join(cells)))[0], expected)


def test_complex_and_non_finite_values(wavefuse):
    content = "1+2i\n1e-1-2.5e+1j\n(3+4j)\n5 - 6i\n-7j\n8\nnan\n-Inf\n"
    expected = np.array([1 + 2j, 0.1 - 25j, 3 + 4j, 5 - 6j, -7j, 8, np.nan, -np.inf])
    assert_same(wavefuse.read(write(wavefuse, "z.txt", content))[0], expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("-2.25", ""), "line 3: the cell in column 'level' is empty"),
        (CLEAN.replace("1.5", ""), "line 2: the cell in column 'level' is empty"),
        (CLEAN.replace("1.5", "n/a"), "line 2: 'n/a'"),
        (CLEAN.replace("1.5", "1.5x"), "line 2: '1.5x'"),
        ("level\nNA\n1\n2\n", "line 2: 'NA'"),
        ("1\n2\noops\n4\n", "line 3: 'oops'"),
        ("1\n2\n#DIV/0!\n4\n", "line 3: '#DIV/0!'"),
        (CLEAN + "3\n", "line 5: there is 1 cell"),
        (CLEAN + "3,4,5\n", "line 5: there are 3 cells"),
        ("1,5\n2,25\n", "line 1: '1,5' is ambiguous"),
        ('a,b\n1,"1,234"\n2,"5,678"\n', "line 2: '1,234' is ambiguous"),
        ("a;b\n1;1,5\n2;2.5\n", "line 3: '2.5'"),
        ("words\nonly\n", "no column of numbers"),
        ("", "no column of numbers"),
        (b"\x01\x02\x00\x00\x03", "not a text file"),
    ],
)
def test_faults_name_their_line(wavefuse, content, cause):
    assert cause in wavefuse.complaint(write(wavefuse, "bad.csv", content))


def test_an_unknown_column_lists_the_others(wavefuse):
    assert "time, level" in wavefuse.complaint(write(wavefuse, "a.csv", CLEAN), select="volts")


@pytest.mark.parametrize(("file", "delimiter"), [("out.csv", ","), ("out.tsv", "\t"), ("out.txt", None)])
def test_written_text_opens_in_numpy_and_reads_back(wavefuse, file, delimiter):
    for x in [
        noise(5),
        noise((3, 4), np.float64),
        noise((2, 3), np.complex128),
        noise((2, 4), np.uint8),
    ]:
        wavefuse.write(x, file)
        assert_same(np.loadtxt(wavefuse.folder / file, x.dtype, delimiter=delimiter).T, x)
        assert_same(wavefuse.read(file)[0].astype(x.dtype), x)


def test_recorded_series(wavefuse, data):
    ecg, sunspots = data / "series/ecg_1000hz.txt", data / "series/sunspots_yearly.csv"
    for actual, expected in zip(
        wavefuse.read(ecg, sunspots),
        [np.loadtxt(ecg), np.loadtxt(sunspots, delimiter=",", skiprows=1).T],
    ):
        assert_same(actual, expected)
