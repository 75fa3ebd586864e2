"""A draft's text has only line feeds, and its own line ends come back wherever it is given out."""

import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.core.edits.hunks import apply, split
from burnish.text.draft import File
from burnish.text.line_ends import plain, plain_offsets, saved_change
from burnish.workspace.files.reading import decode

from support.plain import draft_of, measure

SEEDED = settings(max_examples=300, derandomize=True, deadline=None)
TEXTS = st.lists(st.sampled_from(["a", "b", "é ", "\n", "\r\n", "\r", "\f", "\u2028", "\ufeff"])).map("".join)
FORMS = st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])


@SEEDED
@given(TEXTS, FORMS)
def test_any_text_is_read_with_line_feeds_and_written_back_byte_for_byte(text, form):
    data = form[0] + text.encode(form[1])
    file = decode(data, "a.txt")
    assert "\r" not in file.text
    assert not file.text.startswith("\ufeff")
    assert file.encode() == file.for_commands() == data


@SEEDED
@given(TEXTS, FORMS, st.data())
def test_an_edit_to_one_line_leaves_the_bytes_of_the_others(text, form, data):
    mark, encoding = form
    pieces = re.split(r"(\r\n|\n|\r)", text.lstrip("\ufeff"))
    file = decode(mark + "".join(pieces).encode(encoding), "a.txt")
    lines = file.text.split("\n")
    index = data.draw(st.integers(0, len(lines) - 1))
    lines[index] = pieces[2 * index] = data.draw(st.sampled_from(["a", "b", "new"]))
    assert file.with_text("\n".join(lines)).encode() == mark + "".join(pieces).encode(encoding)


@SEEDED
@given(TEXTS, TEXTS)
def test_putting_line_ends_back_never_adds_or_loses_a_line(old, new):
    assert File(File(old).with_text(new).saved_text).text == plain(new)


@pytest.mark.parametrize(
    ("saved", "text", "expected"),
    [
        ("a\r\nb", "a\nb\nc\n", "a\r\nb\r\nc\r\n"),
        ("a\r\nb\nc\r\n", "a\nb\nnew\nc\n", "a\r\nb\nnew\nc\r\n"),
        ("a\r\nb\nc\r\n", "b\nc\n", "b\nc\r\n"),
        ('id,text\r\n1,"a\nb"\r\n', 'id,text\n1,"a b"\n', 'id,text\r\n1,"a b"\r\n'),
        ("\ufeffa\n", "b\n", "\ufeffb\n"),
    ],
)
def test_lines_that_come_or_go_leave_the_ends_of_their_neighbours(saved, text, expected):
    assert File(saved).with_text(text).saved_text == expected


@SEEDED
@given(TEXTS, TEXTS, st.sampled_from(["a.md", "a.py", "a.csv", "a.lock"]))
def test_hunks_carry_a_change_of_line_ends(old, new, path):
    before, after = draft_of(old, path), draft_of(new, path)
    assert (before == after) == (old == new)
    assert apply(before, split(measure(before, []), after)).saved_texts() == {path: new}


def test_a_change_of_line_ends_can_be_dropped_apart_from_a_change_of_text():
    before = draft_of("a = 1\nb = 2\n", "a.py")
    conversion, edit = split(measure(before, []), draft_of("a = 1\r\nb = 3\r\n", "a.py"))
    assert apply(before, [conversion]).saved_texts() == {"a.py": "a = 1\r\nb = 2\r\n"}
    assert apply(before, [edit]).saved_texts() == {"a.py": "a = 1\nb = 3\n"}


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        ("t.csv", 'id,note\r\n1,"a\nb"\r\n', 'id,note\r\n1,"a\nb"\r\n2,"c\nd"\r\n', 2),
        ("a.txt", "One.\r\nTwo.\r\nThree.\r\n", "One.\r\nTeh.\nThree.\r\n", 2),
        ("a.txt", "One.\r\nTwo.\r\n", "One.\r\nTwo.\r\nTeh.\n", 3),
        ("run.sh", "a\nb\ntrue\n", "a\nb\ntrue\r\n", 3),
    ],
)
def test_a_line_with_another_end_is_one_hunk_at_that_line(path, old, new, line):
    before = draft_of(old, path)
    [hunk] = split(measure(before, []), draft_of(new, path))
    assert before.files[path].line_at(hunk.span.start) >= line
    assert apply(before, [hunk]).saved_texts() == {path: new}


@SEEDED
@given(TEXTS)
def test_an_offset_in_the_saved_text_leads_to_the_same_character(text):
    for found in re.finditer("[ab]", text):
        assert plain_offsets(text)(found.start()) == len(plain(text[: found.start()]))


def test_a_change_is_given_with_the_line_ends_of_its_place():
    assert saved_change("\ufeffa\nb\r\nc\r\n", 2, 6, "x\n") == ("b\r\nc\r\n", "x\r\n")
    assert saved_change("a\nb\r\nc\r\n", 2, 3, "x\ny") == ("b", "x\r\ny")
