"""A notebook as the text of its cells, and edits to that text in the file's own JSON."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4

from burnish.text.draft import PackageError
from burnish.text.packaged.notebook import Notebook

from support.notebooks import SECRET, analysis, sources, valid

JSON = analysis()
BOOK = Notebook.read(JSON.encode())
LAYOUTS = {
    "Jupyter's": JSON,
    "Windows line ends": JSON.replace("\n", "\r\n"),
    "one line": json.dumps(json.loads(JSON), separators=(",", ":")),
    "escaped, with tabs": json.dumps(json.loads(JSON), indent="\t").replace("/", "\\/"),
    "a byte-order mark": f"\ufeff{JSON}",
}


def test_the_text_holds_the_sources_and_nothing_else():
    assert BOOK.text.startswith(
        '<!-- cell 1 -->\n# Sales\n\nWe recieve "café" orders.\n\n<!-- cell 2 -->\n```python\nim'
    )
    for shown in BOOK.text, BOOK.for_commands(BOOK.text).decode():
        assert SECRET not in shown
        assert "PICTURE" not in shown
    valid(BOOK.for_commands(BOOK.text))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_changed_word_differs_in_the_file(layout):
    book = Notebook.read(LAYOUTS[layout].encode())
    assert book.pack(book.text.replace("recieve", "receive"), ()) == book.data.replace(b"recieve", b"receive")


def test_cells_are_added_and_moved_with_their_outputs_in_jupyters_layout():
    first, second, third, fourth = (f"<!-- cell{part}" for part in BOOK.text.split("<!-- cell")[1:])
    added = "<!-- cell new -->\nNotes\n\n<!-- cell new -->\n```python\ny = 2\n```\n"
    written = BOOK.pack(first + second + fourth + added + third, ()).decode()
    cells = valid(written)["cells"]
    assert [cell["cell_type"] for cell in cells] == ["markdown", "code", "code", "markdown", "code", "markdown"]
    assert cells[2] == json.loads(JSON)["cells"][3]
    assert written == json.dumps(json.loads(written), indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def test_a_blank_line_before_its_fence_leaves_a_new_cell_a_code_cell():
    added = valid(BOOK.pack(f"{BOOK.text}\n<!-- cell new -->\n\n```python\ny = 2\n```\n", ()))["cells"][-1]
    assert (added["cell_type"], added["source"]) == ("code", ["y = 2"])


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("<!-- cell 3 -->\n", "", "must keep the line <!-- cell 3 -->"),
        ("cell 3", "cell 2", "must keep the line <!-- cell 2 -->, once"),
        ("<!-- cell 1 -->", "Title\n<!-- cell 1 -->", "must keep the line <!-- cell 1 -->"),
        ("follows.", "follows.\n<!-- cell 5 -->", "has no cell 5"),
        ("r**2\n```", "r**2\n```\nStray words.", "within its code fence"),
        ("print(area(2))", "print(area(2)", "no longer parse in cell 4"),
        ("<!-- cell 3", "<!-- cell new -->\n```python\na\n```\nOr:\n```python\nb\n```\n<!-- cell 3", "new code cell"),
    ],
)
def test_an_edit_that_loses_a_boundary_or_breaks_a_cell_is_refused(old, new, reason):
    with pytest.raises(PackageError, match=reason):
        BOOK.require_writable(BOOK.text.replace(old, new))


@pytest.mark.parametrize(
    "code", ['print(\n    "%d"\n    % 2\n)', "print(\n    1\n    != 2\n)", "if area(2):\n    !ls", "names = !ls"]
)
def test_a_leading_operator_or_a_magic_does_not_count_as_a_syntax_error(code):
    assert code in sources(BOOK.pack(BOOK.text.replace("print(area(2))", code), ()))[3]


def test_cells_without_ids_are_known_again_after_a_command_has_reordered_them():
    shown = json.loads(BOOK.for_commands(BOOK.text))
    shown["cells"] = [{**cell, "id": None, "source": [*cell["source"], " "]} for cell in reversed(shown["cells"])]
    written = BOOK.pack(BOOK.from_commands(json.dumps(shown).encode(), BOOK.text), ())
    assert [cell["id"] for cell in valid(written)["cells"]] == ["result", "words", "setup", "fo"]


PIECES = ["a", " ", "\n", "\r\n", "```", "\n<!-- cell 1 -->\n", '"', "\\", "é😀", "\u2028", "\0", "\t"]
SOURCES = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
MAKERS = st.sampled_from([v4.new_code_cell, v4.new_markdown_cell, v4.new_raw_cell])


@given(st.lists(st.tuples(MAKERS, SOURCES, st.booleans()), min_size=1, max_size=4), st.booleans(), st.integers(0, 3))
def test_any_source_survives_and_an_edit_changes_one_cell(cells, escaped, chosen):
    chosen %= len(cells)
    records = []
    for index, (make, source, as_lines) in enumerate(cells):
        source = f"{source}WORD{source}" if index == chosen else source
        records.append({**make(), "source": source.splitlines(keepends=True) if as_lines else source})
    document = {**v4.new_notebook(metadata={"language_info": {"name": "julia"}}), "cells": records}
    book = Notebook.read(json.dumps(document, ensure_ascii=escaped, indent=2).encode())
    assert book.pack(book.text, ()) == book.data
    assert book.from_commands(book.for_commands(book.text), book.text) == book.text
    written = book.pack(book.text.replace("WORD", 'two\n"lines"'), ())
    assert sources(written) == [source.replace("WORD", 'two\n"lines"') for source in sources(book.data)]
