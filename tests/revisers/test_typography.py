"""Curly quotes and no-break spaces outlast a reply that made them plain."""

from functools import partial

import pytest

from burnish.checks.classify import defects_of
from burnish.core.findings.finding import Feedback, Finding
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.passages.splice import splice
from burnish.revisers.replies.replacing import replace_in
from burnish.revisers.typography import with_typography

from support.plain import draft_of

FORMAL = Feedback("too formal")


def spliced(old, reply, finding=FORMAL, path="a.md"):
    draft = draft_of(old, path)
    file = draft.files[path]
    return splice(Passage(path, file, file.body, tuple(defects_of([finding], draft))), reply).text


@pytest.mark.parametrize(
    ("path", "old", "reply", "result"),
    [
        (
            "a.md",
            "It’s “very fine” in 5\u00a0km.",
            "It's \"fine\" in 6 km, isn't it?",
            "It’s “fine” in 6\u00a0km, isn’t it?",
        ),
        (
            "a.md",
            "Il dit\u00a0: «\u00a0très bien\u00a0»\u202f!",
            'Il crie: "bien" !',
            "Il crie\u00a0: «\u00a0bien\u00a0»\u202f!",
        ),
        ("a.md", "Il dit « très bien ».", 'Il dit "bien".', "Il dit « bien »."),
        ("a.md", "Er sagte „gut“ dazu.", '"gut" sagte er.', "„gut“ sagte er."),
        ("a.md", "他说“很好”了。", '他说"好"。', "他说“好”。"),
        ("a.md", "The ‘old’ users’ way.", "A 'old' users' way.", "A ‘old’ users’ way."),
        ("a.md", 'Say “a” or "b" to `f("a")`.', 'Give "a" or "b" to `f("a")`.', 'Give “a” or "b" to `f("a")`.'),
        ("a.md", "title: So\n\nSay “a”.", 'title: "So: x"\n\nTry "a".', 'title: "So: x"\n\nTry “a”.'),
        ("a.md", "We do walk\n5\u00a0km today.", "We walk 5 km today.", "We walk\n5\u00a0km today."),
        ("a.po", 'msgstr "„Gut“ so"', 'msgstr "\\"Gut\\" dann"', 'msgstr "„Gut“ dann"'),
        ("a.po", 'msgstr "Sag „gut“ so"', 'msgstr "Ruf "gut" dann"', 'msgstr "Ruf „gut“ dann"'),
        ("a.csv", '1,"“Hi”, he said"', '1,"""Hi"", he cried"', '1,"“Hi”, he cried"'),
        ("a.csv", "1,He said “Hi” then", '1,"Well, he said ""Hi"" now"', '1,"Well, he said “Hi” now"'),
        ("a.html", '<a href="x">“So” it is</a>', '<a href="x">"So" it was</a>', '<a href="x">“So” it was</a>'),
        ("a.py", "x = “a”", 'y = "a"', 'y = "a"'),
    ],
)
def test_the_marks_of_a_fixed_sentence_stay(path, old, reply, result):
    assert spliced(old, reply, path=path) == result


@pytest.mark.parametrize(
    ("finding", "reply"),
    [
        (Feedback("use straight quotes, and be brief"), 'Say "a".'),
        (Finding("nicht erlaubt", path="a.md", line=1, quote="“"), 'Say "a".'),
        (Finding("nicht erlaubt", path="a.md", line=1), 'Do say "a".'),
    ],
)
def test_a_finding_about_the_marks_lets_them_change(finding, reply):
    assert spliced("Do say “a”.", reply, finding) == reply


def test_an_edit_that_quotes_with_straight_marks_finds_its_place_and_keeps_the_curly_ones():
    file = draft_of("So. It’s “very fine”. Yes.\n").files["a.md"]
    retype = partial(with_typography, "a.md", defects=[])
    assert replace_in(file, 'It\'s "very fine"', 'It\'s "fine"', retype).text == "So. It’s “fine”. Yes.\n"
