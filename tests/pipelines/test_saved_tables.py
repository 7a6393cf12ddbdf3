"""Tables from pandas, R, spreadsheets and instruments: the clean file's values, or a warning that names the line."""

import numpy as np
import pytest
from support import assert_same, noise

LEVELS = [0.5, 0.75, 0.25]


def read(wavefuse, content, select=None):
    """The values, and the warnings."""
    (wavefuse.folder / "t.csv").write_text(content)
    source = {"file": "t.csv", **({} if select is None else {"select": select})}
    said = wavefuse.run({"inputs": {"x": source}, "outputs": {"x": {"file": "x.npy"}}}).stderr
    return np.load(wavefuse.folder / "x.npy").tolist(), [line for line in said.splitlines() if "warning" in line]


CLEAR = {
    "pandas with its index": ",level\n0,0.5\n1,0.75\n2,0.25\n",
    "pandas printed": "   level  other\n0  0.5  1\n1  0.75  2\n2  0.25  3\n",
    "R's write.csv": '"","level"\n"1",0.5\n"2",0.75\n"3",0.25\n',
    "R's write.csv2": '"";"level"\n"1";0,5\n"2";0,75\n"3";0,25\n',
    "R's write.table": '"other" "level"\n"1" 5 0.5\n"2" 6 0.75\n"3" 7 0.25\n',
    "R with tabs and no quotes": "level\tother\n1\t0.5\t5\n2\t0.75\t6\n3\t0.25\t7\n",
    "R with named rows": '"level" "other"\n"a b" 0.5 5\n"c" 0.75 6\n"d" 0.25 7\n',
    "R with text last": '"level" "kind"\n"1" 0.5 "a"\n"2" 0.75 "b"\n"3" 0.25 "c"\n',
    "R with some of its rows": '"level" "other"\n"4" 0.5 5\n"9" 0.75 6\n"2" 0.25 7\n',
    "notes with no name": "n,level\n0,0.5,a\n1,0.75,b\n2,0.25,c\n",
    "settings beside the header": "X,LEVEL,Start,Increment,\nSequence,Volt,-1e-3,2e-6,\n0,0.5,\n1,0.75,\n2,0.25,\n",
    "settings above the header": "Model,A4\nRecord Length,3\nGain,1e-3\n\nTIME,level\n0,0.5\n1,0.75\n2,0.25\n",
    "settings above dates": "Rate,10\nwhen,level\n10:00:01,0.5\n10:00:02,0.75\n10:00:03,0.25\n",
    "units under one column": "level\nmV\n0.5\n0.75\n0.25\n",
    "a title over one column": "Run 5\nlevel\n0.5\n0.75\n0.25\n",
    "double spacing": "level\n\n0.5\n\n0.75\n\n0.25\n\n",
    "empty rows at the ends": ",\nn,level\n0,0.5\n1,0.75\n2,0.25\n,\n,\n",
    "a total": "name,level\na,0.5\nb,0.75\nc,0.25\nTOTAL:,1.5\n",
}


@pytest.mark.parametrize("case", CLEAR)
def test_a_clear_table_gives_no_warning(wavefuse, case):
    assert read(wavefuse, CLEAR[case], "level") == (LEVELS, [])


DOUBTFUL = {
    "failed readings": ("volts\nERR\nERR\n0.5\n0.75\n0.25\n", None, "line 2: 'ERR' is taken as a heading"),
    "an unknown word": ("volts\nwarming\n0.5\n0.75\n0.25\n", "volts", "line 2: 'warming' is taken as a heading"),
    "a failure and no header": ("OVLD\n0.5\n0.75\n0.25\n", None, "line 1: 'OVLD'"),
    "a failed row": ("n,a,b\n0,bad,bad\n1,0.5,1\n2,0.75,1\n3,0.25,1\n", "a", "line 2: '0,bad,bad'"),
    "a first gap beside a time": ("t,v\n10:00,\n10:01,0.5\n10:02,0.75\n10:03,0.25\n", "v", "line 2: '10:00,'"),
    "a damaged first row": ("ca. 0,1\n1,0.5\n2,0.75\n3,0.25\n", 1, "line 1: 'ca. 0,1'"),
    "a missing sample": ('volts\n0.5\n""\n0.75\n0.25\n', None, "line 3: '\"\"' is empty"),
    "a missing last sample": ('volts\n0.5\n0.75\n0.25\n""\n', None, "line 5: '\"\"' is empty"),
    "a blank sample": ("volts\n0.5\n0.75\n\n0.25\n", None, "line 4: the row is empty"),
    "a missing first row": ("a,b\n,\n0.5,1\n0.75,1\n0.25,1\n", "a", "line 2: ',' is empty"),
    "an average": ("name,v\na,0.5\nb,0.75\nc,0.25\nAverage,0.5\n", "v", "line 5: 'Average,0.5' is left out"),
    "statistics": ("n;v\n0;0,5\n1;0,75\n2;0,25\n;\nmin;0,25\nMAX;0,75\n", "v", "line 6: 'min;0,25' is left out"),
    "a row named Max": ("name,v\nAda,0.5\nBo,0.75\nMax,0.25\n", "v", "line 4: 'Max,0.25' is read as data"),
    "a subtotal": ("name,v\na,0.5\nSubtotal,0.75\nc,0.25\n", "v", "line 3: 'Subtotal,0.75' is read as data"),
    "a total with no label": ("n,v\n1,0.5\n2,0.75\n,0.25\n", "v", "line 4: ',0.25' is read as data"),
    "settings at the left": ("Points,3,,0.5,1\nStep,0.1,,0.75,2\n,,,0.25,3\n", 3, "count in 'select: 3'"),
    "a position that is empty": (",0.5,1\n,0.75,2\n,0.25,3\n", 0, "so column 1 is read"),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubtful_table_gives_a_warning(wavefuse, case):
    content, select, warning = DOUBTFUL[case]
    values, warnings = read(wavefuse, content, select)
    assert values == LEVELS
    assert [warning in each for each in warnings] == [True]


def test_the_numbers_that_pandas_gives_to_rows_and_columns(wavefuse):
    for content, expected, warning in [
        ("0,1,2\n5,6,7\n", [[0, 5], [1, 6], [2, 7]], "line 1: '0,1,2' is read as data"),
        ("0\n0.5\n1.5\n", [0, 0.5, 1.5], "line 1: '0' is read as data"),
        (",a\n0,0.5\n1,1.5\n", [[0, 1], [0.5, 1.5]], "numbers the rows"),
    ]:
        values, [said] = read(wavefuse, content)
        assert values == expected and warning in said
    assert read(wavefuse, "#0,1,2\n5,6,7\n8,9,3\n") == ([[5, 8], [6, 9], [7, 3]], [])
    assert read(wavefuse, "0\n1\n2\n") == ([0, 1, 2], [])


def test_a_table_of_statistics_keeps_its_rows(wavefuse):
    assert read(wavefuse, ",v\ncount,0.5\nmean,0.75\nstd,0.25\n", "v")[0] == LEVELS


def test_a_failed_last_reading_is_no_remark(wavefuse):
    (wavefuse.folder / "t.csv").write_text("a,b\n1,2\n3,4\nERR\n")
    assert "line 4" in wavefuse.complaint("t.csv")


def test_many_blank_columns(wavefuse):
    content = "".join(f"{level}{',' * 3001}{i}{',' * 1999}\n" for i, level in enumerate(LEVELS * 7))
    assert read(wavefuse, content) == ([LEVELS * 7, list(range(21))], [])
    assert read(wavefuse, content, 3001) == (list(range(21)), [])


@pytest.mark.parametrize("shape", [(20011,), (10007, 3), (31, 1009)])
def test_a_long_or_wide_table_has_numpys_values(wavefuse, shape):
    x = noise(shape, np.float64)
    np.savetxt(wavefuse.folder / "t.csv", x, delimiter=",", newline="\r\n")
    assert_same(wavefuse.read("t.csv")[0], x.T)


@pytest.mark.parametrize("delimiter", [",", " ", "\t", " ; "])
def test_whole_numbers_that_give_way_to_others(wavefuse, delimiter):
    cells = ["7", "-0", "2147483648", "12", "1e3", "-5", "0.5", "+3", "1E400", "9007199254740993"]
    rows = [[cell, "word", cells[-1 - i], "1"] for i, cell in enumerate(cells)]
    values, _ = read(wavefuse, "".join(delimiter.join(row) + "\n" for row in rows), "0,2")
    assert str(values) == str([[float(cell) for cell in column] for column in (cells, cells[::-1])])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_names_and_spaces_in_each_encoding(wavefuse, encoding):
    (wavefuse.folder / "t.csv").write_bytes("t (µs);€\n0;1\u00a0234,5\n1;2,5\n".encode(encoding))
    assert wavefuse.read({"file": "t.csv", "select": "€, t (µs)"})[0].tolist() == [[1234.5, 2.5], [0, 1]]


def test_a_stray_byte_in_a_config_changes_no_name(wavefuse):
    (wavefuse.folder / "é.csv").write_text("level\n0.5\n")
    config = "inputs: {x: {file: é.csv}}\noutputs: {x: {file: x.npy}}\n".encode() + b"# 5 \xb5s\n"
    (wavefuse.folder / "c.yaml").write_bytes(config)
    wavefuse.run(wavefuse.folder / "c.yaml")
    assert np.load(wavefuse.folder / "x.npy").tolist() == [0.5]
