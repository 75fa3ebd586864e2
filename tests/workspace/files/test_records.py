import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.errors import UsageError
from burnish.workspace.files.records import parse_records, read_records

WANTED = [{"id": "1", "text": 'Café, "open"\nlate'}, {"id": "2", "text": "Shut; sorry"}]
PLAIN = 'id,text\n1,"Café, ""open""\nlate"\n2,Shut; sorry\n'
SEMICOLONS = 'id;text\n1;"Café, ""open""\nlate"\n2;"Shut; sorry"\n'


def read(tmp_path, data, name="items.csv", encoding=None):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_records(tmp_path / name, encoding, ["id", "text"]))


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        SEMICOLONS,
        "sep=;\r\n" + SEMICOLONS,
        'id\ttext\r\n1\t"Café, ""open""\nlate"\r\n2\tShut; sorry\r\n'.encode("utf-16"),
        'id,text\r1,"Café, ""open""\nlate"\r2,Shut; sorry',
        "Shop notes, spring\n\n,\n" + PLAIN + ",\n\n",
        ' id , text ,,\n1,"Café, ""open""\nlate",,\n,,,\n2,Shut; sorry\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    assert [record.values for record in read(tmp_path, data)] == WANTED


def test_no_encoding_is_guessed(tmp_path):
    first, second = read(tmp_path, PLAIN.encode("cp1252"))
    assert ("--encoding" in first.fault, second.values) == (True, WANTED[1])
    assert [record.values for record in read(tmp_path, PLAIN.encode("cp1252"), encoding="cp1252")] == WANTED


def test_a_bad_row_has_its_line_and_spoils_no_other(tmp_path):
    records = read(tmp_path, 'id,text\n1,"two\nlines"\n2,"never closed\n3,a,b\n4,fine\n')
    assert [(r.line, r.fault and r.fault[:13]) for r in records] == [
        (2, None),
        (4, "its quotation"),
        (5, "it has 3 cell"),
        (6, None),
    ]


def test_one_column_may_hold_any_delimiter_but_its_own(tmp_path):
    assert [r.values for r in read(tmp_path, 'text\na; b; c\n"d, e"\n')] == [{"text": "a; b; c"}, {"text": "d, e"}]


def test_json_lines_keep_their_numbers_and_an_array_is_taken_too(tmp_path):
    records = read(tmp_path, '\ufeff{"a": NaN}\r\n\r\n{"a": "x\u2028y"}\n{"a":\n7\n', "items.jsonl")
    assert [(r.line, r.values, bool(r.fault)) for r in records] == [
        (1, {"a": None}, False),
        (3, {"a": "x\u2028y"}, False),
        (4, {}, True),
        (5, {}, True),
    ]
    assert [r.values for r in read(tmp_path, json.dumps(WANTED, indent=2), "items.json")] == WANTED


def test_a_workbook_is_named(tmp_path):
    with pytest.raises(UsageError, match="save it as CSV"):
        read(tmp_path, b"PK\3\4rest", "items.xlsx")


CELL = st.text('ab,;"\n\t |é', max_size=8)


@given(st.lists(st.tuples(CELL, CELL)), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    rows = [(str(number), *row) for number, row in enumerate(rows)]
    csv.writer(saved := io.StringIO(newline=""), delimiter=delimiter).writerows([("id", "text", "note"), *rows])
    records = parse_records(io.StringIO(saved.getvalue(), newline=""), ".csv", ["id", "text"])
    assert [tuple(record.values.values()) for record in records] == rows


@given(st.text('{}[]":,;\n\r\\a1 sep=\0'), st.sampled_from([".csv", ".jsonl", ""]))
def test_any_text_gives_records_in_order_and_no_crash(text, suffix):
    lines = [record.line for record in parse_records(io.StringIO(text, newline=""), suffix, ["a"])]
    assert lines == sorted(set(lines))
