import pytest

from burnish.core.edits.ties.moves import ties

from support.hunks import sizes, tied

STAYS = "a = 1\nb = 2\nc = 3\n"
TEXT = "It stays. So does this. And this too. "


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", f"log('start')\n{STAYS}", f"{STAYS}log('start')\n"),
        ("a.py", f"close()\n{STAYS}", f"{STAYS}if done:\n    close()\n"),
        ("a.go", f"send(user, message, retries)\n{STAYS}", f"{STAYS}send(user, message, retries+1)\n"),
        ("a.py", f"set_up(first)\n{STAYS}set_up(fifth)\n", f"set_up(fifth)\n{STAYS}set_up(first)\n"),
        ("a.c", f"}}\n{STAYS}", f"{STAYS}}}\n"),
        ("a.py", f"return None\n{STAYS}", f"{STAYS}    return None\n"),
        ("a.md", f"Back up your files first. {TEXT}", f"{TEXT}Back up your\nfiles first. "),
        ("a.md", f"Back up your files first. {TEXT}", f"{TEXT}Back up all your files first. "),
    ],
)
def test_text_that_goes_here_and_comes_there_is_one_edit(path, old, new):
    assert sizes(tied(ties, old, new, path)) == [2]


def test_a_section_that_moves_to_another_file_is_one_edit():
    section = "## Setting up\n\nInstall it. Then run it.\n"
    assert sizes(tied(ties, {"a.md": f"Intro.\n\n{section}"}, {"a.md": "Intro.\n\n", "b.md": section})) == [2]


OTHERS = "".join(f"def price_{n}(item):\n    return item.cost * {n}\n\n\n" for n in range(9))


@pytest.mark.parametrize(
    ("old", "new", "other"),
    [
        ("total = a + b\n", "total = a - b\n", "total = a + b\n"),
        ("raise NotImplementedError(feature.name)\n", "", f"{OTHERS}raise NotImplementedError(feature.name)\n"),
        ("import itertools\nfrom pathlib import Path\n", "", "import itertools\nfrom pathlib import Path\nrun()\n"),
    ],
)
def test_a_line_that_two_files_share_by_chance_is_no_move(old, new, other):
    assert set(sizes(tied(ties, {"a.py": STAYS + old}, {"a.py": STAYS + new, "b.py": other}))) == {1}


@pytest.mark.parametrize(
    ("suffix", "stays", "moved", "beside"),
    [
        ("py", STAYS, "log(user)\n", ""),
        ("py", STAYS, "log(user)\n", "if user:\n    greet(user)\n"),
        ("py", STAYS, "lock.acquire(timeout=5)\nflush(pending)\n", OTHERS),
        ("md", TEXT, "Back up your files before you begin. ", "".join(f"Step {n} is next. " for n in range(9))),
    ],
)
def test_text_that_moves_to_another_file_is_one_edit(suffix, stays, moved, beside):
    old, new = {f"a.{suffix}": stays + moved}, {f"a.{suffix}": stays, f"b.{suffix}": beside + moved}
    assert len(tied(ties, old, new)) == 1


@pytest.mark.parametrize("body", ["", "def f():\n    return 1\n"])
def test_each_renamed_file_is_one_edit(body):
    old = {"x/a.py": body, "x/b.py": body}
    edits = tied(ties, old, {"y/b.py": body, "y/a.py": body})
    assert {frozenset(hunk.path for hunk in edit.hunks) for edit in edits} == {
        frozenset({"x/a.py", "y/a.py"}),
        frozenset({"x/b.py", "y/b.py"}),
    }


def test_a_deleted_file_is_not_tied_to_an_unlike_new_one():
    assert sizes(tied(ties, {"a.py": "import os\n"}, {"b.py": "print('hello there')\n"})) == [1, 1]


@pytest.mark.parametrize("trivial", ["}", "return None", "else:", "", "return nil, err"])
def test_a_trivial_line_ties_no_hunks_that_do_more(trivial):
    edits = tied(ties, f"one()\n{trivial}\n{STAYS}", f"{STAYS}{trivial}\nsecond = 2\n", "a.py")
    [second] = [edit for edit in edits if any("second" in hunk.text for hunk in edit.hunks)]
    assert second is not edits[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return value_{n} == None and ready", "return value_{n} is None and ready"),
        ("return compute(value) == None", "return compute(value) is None"),
        ("return compute(value, {n})", "return compute(value, {m})"),
    ],
)
def test_functions_that_each_get_the_same_change_stay_apart(old, new):
    def module(line):
        return "".join(f"def f{n}():\n    {line.format(n=n, m=n + 1)}\n\n\n" for n in range(8))

    assert sizes(tied(ties, module(old), module(new), "a.py")) == [1] * 8


def test_the_same_move_in_several_functions_is_an_edit_for_each():
    def module(body):
        return "".join(
            f"def f{n}():\n" + body.format(f"    a{n}()\n    b{n}()\n    c{n}()\n") + "\n" * 2 for n in range(3)
        )

    assert sizes(tied(ties, module("    lock()\n{}"), module("{}    lock()\n"), "a.py")) == [2, 2, 2]


def test_a_line_that_is_gathered_from_several_places_ties_them_all():
    old = f"{STAYS}check(user)\nd = 4\ne = 5\ncheck(user)\n"
    assert sizes(tied(ties, old, f"check(user)\n{STAYS}d = 4\ne = 5\n", "a.py")) == [3]
