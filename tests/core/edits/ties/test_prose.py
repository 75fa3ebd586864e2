import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.edits.ties.prose import ties

from support.hunks import sizes, tied


def edits(old, new, path="a.md"):
    return tied(ties, old, new, path)


@pytest.mark.parametrize(
    "text",
    [
        "The first is old. It stays. The last is old.\n",
        "- The first is old.\n- The second is old too.\n",
        "**The first is old. It stays. The last is old.**\n",
        "[The first is old. It stays. The last is old.](b.md)\n",
        "<div>\n\nThe <b>old</b> one.\n\nIt stays.\n\nAn old one.\n\n</div>\n",
        "| An old title | B |\n| - | - |\n| 1 | 2 |\n| old | 3 |\n",
        "```\nold\n```\n\n```\nold\n```\n",
        "# An old title\n\nIt stays. See [the old part](#more).\n\n# More\n",
    ],
)
def test_changes_that_do_not_need_each_other_stay_apart(text):
    found = edits(text, text.replace("old", "new"))
    assert (sizes(found), [edit.needs for edit in found]) == ([1, 1], [(), ()])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", "The first title\n===============\n", "The first titles\n================\n"),
        ("a.rst", "=====\nTitle\n=====\n", "-----\nTitle\n-----\n"),
        ("a.md", "```\nA = 1\nB = 2\nC = 3\n```\n", "```\nA = 4\nB = 2\nC = 5\n```\n"),
        ("a.rst", "So::\n\n  A = 1\n\n  B = 2\n\n  C = 3\n", "So::\n\n  A = 4\n\n  B = 2\n\n  C = 5\n"),
        ("a.md", "Run:\n\nA = 1\nB = 2\n\nDone.\n", "Run:\n\n```\nA = 1\nB = 2\n```\n\nDone.\n"),
        ("a.md", "~~~\nA = 1\nB = 2\n~~~\n", "A = 1\nB = 2\n"),
        ("a.md", "One here. It stays. Two here.\n", "**One here. It stays. Two here.**\n"),
        ("a.md", "*One here. It stays. Two here.*\n", "_One here. It stays. Two here._\n"),
        ("a.md", "See `a. It stays. B` now.\n", "See a. It stays. B now.\n"),
        ("a.md", "One here. It stays. Two here.\n", "[One here. It stays. Two here.](b.md)\n"),
        ("a.md", "*One. Two here.* It stays. Three here.\n", "*One. Two here. It stays. Three here.*\n"),
        ("a.rst", "One here. It stays. Two here.\n", "**One here. It stays. Two here.**\n"),
        ("a.md", "A.\n\nB.\n\nC.\n", "A.\n\n<details>\n\nB.\n\n</details>\n\nC.\n"),
        ("a.md", "A.\n\nB.\n\nC.\n", "A.\n\n<!--\nB.\n\n-->\n\nC.\n"),
        ("a.md", "| First name | B |\n| ---------- | - |\n", "| First names | B |\n| ----------- | - |\n"),
        ("a.md", "We have seen a\nBig storm this week.\n", "We have seen an\nIce storm this week.\n"),
    ],
)
def test_hunks_that_keep_one_structure_are_one_edit(path, old, new):
    [edit] = edits(old, new, path)
    assert len(edit.hunks) > 1


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0), (0,)])
def test_all_rows_are_one_edit_when_the_columns_change(order):
    def table(columns):
        rows = [("Name of it", "Size", "Age"), ("---",) * 3, ("Apple tree", "1", "2"), ("Birch wood", "3", "4")]
        return "".join(f"| {' | '.join(row[column] for column in columns)} |\n" for row in rows)

    [edit] = edits(table((0, 1)), table(order))
    assert len(edit.hunks) > 1


@pytest.mark.parametrize(
    "old",
    [
        {"a.md": "## The old way\n\nText.\n\nSee [it](#the-old-way).\n", "d/b.md": "[It](../a.md#the-old-way)\n"},
        {"a.rst": "The old way\n===========\n\nText.\n\nSee `The old way`_.\n\nText.\n\nOr `the old way`_.\n"},
        {"a.rst": ".. _old:\n", "b.rst": "See :ref:`old`.\n", "c.md": "See {ref}`old`.\n"},
        {"a.md": "See [it][old].\n\nText.\n\nOr [old].\n\nText.\n\n[old]: b.md\n"},
    ],
)
def test_a_renamed_target_and_the_links_to_it_are_one_edit(old):
    [edit] = edits(old, {path: text.replace("old", "new") for path, text in old.items()})
    assert (len(edit.hunks), edit.supports, edit.tidying) == (3, False, frozenset())


USES = [
    ("a.md", "See [it][x].", "[x]: b.md"),
    ("a.md", "See it.[^1]", "[^1]: A note."),
    ("a.md", "See [it](#more).", "## More"),
    ("a.rst", "See it_.", ".. _it: b.rst"),
    ("a.rst", "See it [1]_.", ".. [1] A note."),
]


@pytest.mark.parametrize(("path", "use", "definition"), USES)
def test_a_link_needs_the_target_that_is_added_for_it(path, use, definition):
    user, definer = edits("See it.\n\nText.\n\n", f"{use}\n\nText.\n\n{definition}\n", path)
    assert (user.needs, definer.needs, definer.supports) == ((definer,), (), True)


@pytest.mark.parametrize(("path", "use", "definition"), USES)
def test_a_target_is_removed_only_with_the_links_to_it(path, use, definition):
    user, definer = edits(f"{use}\n\nText.\n\n{definition}\n", "See it.\n\nText.\n\n", path)
    assert (user.needs, definer.needs) == ((), (user,))


def test_a_link_needs_the_file_that_is_added_for_it():
    user, created = edits({"a.md": "See it.\n"}, {"a.md": "See [it](b.md).\n", "b.md": "Text.\n"})
    assert user.needs == (created,)


def test_a_link_to_a_repeated_heading_needs_the_heading_that_renumbers_it():
    old = "Intro.\n\nText.\n\n# Use\n\nMore text.\n\nSee [it](#use).\n"
    heading, link = edits(old, old.replace("Text.", "# Use\n\nText.").replace("#use", "#use-1"))
    assert link.needs == (heading,)


BITS = [*"[]()`*_|", "\n", "\n\n", "\r\n", ". ", " a ", " an ", "One", "# ", "```\n", "====\n", "[a]", "[a]: b\n"]
texts = st.lists(st.sampled_from([*BITS, "[a](#one)", "| a |\n| - |\n", "<b>", "</b>"])).map("".join)


@given(texts, texts, st.sampled_from(["a.md", "a.rst", "a.txt"]))
def test_each_hunk_is_in_one_edit(old, new, path):
    hunks = [hunk for edit in edits(old, new, path) for hunk in edit.hunks]
    assert len(hunks) == len(set(hunks))
