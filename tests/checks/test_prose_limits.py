"""`--max-words` and `--ban`."""

import pytest

from burnish.text.formats import document
from burnish.text.prose.words import words_in

from support.server import replacing

PAGE = "# Kiosk\n\nThe _kiosk_ sells [kiosks](kiosk.md) by `kiosk`.\n\n```\nkiosk --open\n```\n"


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("a.md", PAGE, 6),
        ("a.md", "1. It is well-known — see https://example.org/x.\n", 4),
        ("a.txt", "你好，世界。", 4),
        ("a.html", '<p class="big one">Two words</p><script>let x</script>', 2),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nTwo words\n", 2),
        ("a.po", 'msgid "Two words"\nmsgstr "Drei kleine Worte"\n', 3),
    ],
)
def test_only_prose_is_counted(path, text, words):
    prose = document(path, text).prose_in_place
    assert (len(words_in(prose)), len(prose)) == (words, len(text))


def test_a_banned_term_is_replaced_in_prose_and_nowhere_else(project):
    project.write("a.md", PAGE)
    ran = project.refine("a.md", "--ban", "KIOSK", script=replacing("# Kiosk", "# Booth", "_kiosk_", "_booth_"))
    assert (ran.status, len(ran.json["fixed"])) == (0, 2)
    assert project.read("a.md") == PAGE.replace("# Kiosk", "# Booth").replace("_kiosk_", "_booth_")


def test_a_phrase_is_found_across_markup_and_lines(project):
    project.write("a.md", "A **smart** kiosk, a Smart [kiosk](x).\n\n> The smart\n> kiosk is smart\n\nKiosk two.\n")
    assert len(project.run("check", "a.md", "--ban", "smart kiosk", "--json").json["findings"]) == 3


def test_a_word_limit_lets_text_be_cut_and_is_kept_for_a_resume(project):
    project.write("a.md", "The gate shuts at dusk. That is to say, it is really not open after dusk at all.\n")
    script = replacing(" That is to say, it is really not open after dusk at all.", "")
    assert project.refine("a.md", "--max-words", "8", "--rounds", "0", script=script).status == 1
    assert project.run("resume", "--rounds", "1").status == 0
    assert project.read("a.md") == "The gate shuts at dusk.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.py", "--ban", "x"], "no document"),
        (["a.md", "--ban", " "], "needs a word"),
        (["a.md", "--max-words", "0"], "1 or more"),
    ],
)
def test_what_cannot_be_counted_is_refused(project, arguments, message):
    project.write("a.py", "x = 1\n")
    project.write("a.md", "Words.\n")
    ran = project.run("check", *arguments)
    assert (ran.status, message in ran.err) == (2, True)
