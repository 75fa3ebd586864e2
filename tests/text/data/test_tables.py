"""A batch and a draft find the same header and the same cells in a table."""

import pytest

from burnish.text.draft import split_lines
from burnish.text.formats import document
from burnish.workspace.files.records import parse_records


@pytest.mark.parametrize(
    ("above", "header", "rows", "first"),
    [
        ("", "name;price, net, EUR\n", "A;1,50\nB;2,75\n", {"name": "A", "price, net, EUR": "1,50"}),
        ("Prices, spring\n", "id;name;price\n", "1;A;2\n2;B;3\n", {"id": "1", "name": "A", "price": "2"}),
        ("Stock,,\n", "id,name,price\n", "1,A,2\n2,B,3\n", {"id": "1", "name": "A", "price": "2"}),
        ("# made by hand, in May\n", "id,name\n", "1,A\n2,B\n", {"id": "1", "name": "A"}),
        ("sep=:\n", "id:name\n", "1:A,B\n2:C,D\n", {"id": "1", "name": "A,B"}),
        ("", ",name,price\n", "0,A,2\n1,B,3\n", {"column 1": "0", "name": "A", "price": "2"}),
        ("", "id, name\n", '1, "A, B"\n2, C\n', {"id": "1", "name": "A, B"}),
        ("", "size\n", "1\n2;3\n4\n", {"size": "1"}),
    ],
)
def test_a_batch_and_a_draft_read_a_table_alike(above, header, rows, first):
    text = above + header + rows
    records = list(parse_records(split_lines(text), ".csv", ["text"]))
    assert (records[0].values, [record.fault for record in records if record.fault]) == (first, [])

    draft = document("a.csv", text)
    assert (draft.legend.of(text), list(draft.find_faults())) == (header, [])
    assert draft.facts(split_lines(rows)[0]) == [cell for cell in first.values() if cell[0].isdigit()]
