"""How a report cuts a result into changes, and which finding it names for each."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

import burnish
from burnish import Finding
from burnish.report.changes.alignment import align
from burnish.report.changes.layout import Reading
from burnish.report.changes.listing import changed_files, changes_in, grouped, starting_draft
from burnish.report.changes.marking import compared
from burnish.report.changes.side_by_side import rows
from burnish.report.pages import direction
from burnish.store import runs
from burnish.text.draft import Span
from burnish.text.moves import MoveCarrier

from support.code import writing

KILN = "## Kiln\n\nThe kiln is fired on Mondays. Load it from the back. Leave a gap between the pots.\n\n"
FEES = "## Fees\n\nMembers pay by the month. Clay is sold at the desk. Firing is charged by weight.\n\n"
SAFETY = "## Safety\n\nWear a mask for teh glaze. Never work alone at night.\n\n"
ORDER = "Put safety first."


def flagging(**faults):
    """A check that reports each message wherever its quote stands, and that wants Safety before Kiln."""

    def check(text):
        findings = [Finding(message, quote=quote) for message, quote in faults.items() if quote in text]
        if text.find("## Safety") > text.find("## Kiln"):
            findings.append(Finding(ORDER, intent="move"))
        return findings

    return check


def refine(project, text, *versions, check=None, name="a.md"):
    waiting = iter(versions)
    project.write(name, text)
    options = {"rounds": len(versions), "trim": "never", "store": True, "allow": ["deletions", "facts"]}
    check = check or (lambda draft: [Finding("Mend it.")] if draft == text else [])
    result = burnish.refine(paths=[name], checks=[check], reviser=lambda _: next(waiting), **options)
    assert result.files[name] == versions[-1]


def changes(project):
    run = runs.find(runs.existing(project.folder / ".burnish"), None)
    return changes_in(run, changed_files(starting_draft(run), run.best))


def by_finding(project):
    """For each group's finding, the kinds of its changes and their first words."""
    return {
        group.finding and group.finding.message: [
            (change.kind, *plain(change.comparison.new or change.comparison.old).split()[:2])
            for change in group.changes
        ]
        for group in grouped(changes(project))
    }


def plain(pieces):
    return "".join(piece.text for piece in pieces)


def forget_causes(project):
    """Make the stored rounds as an earlier release wrote them."""
    with closing(sqlite3.connect(project.folder / ".burnish/store.db")) as database, database:
        for number, text in database.execute("SELECT round, record FROM rounds").fetchall():
            record = json.loads(text)
            for edit in record["edits"]:
                for key in ("cause", "places", "old", "new"):
                    edit.pop(key, None)
            database.execute("UPDATE rounds SET record = ? WHERE round = ?", (json.dumps(record), number))


def test_neighbouring_sentences_go_under_their_own_findings_and_an_unasked_change_under_none(project):
    new = KILN.replace("The kiln is fired on Mondays.", "We fire every Monday.").replace("Load it from", "Fill from")
    check = flagging(passive="is fired", unclear="Load it")
    refine(project, KILN + FEES, new + FEES.replace("the desk", "the front desk"), check=check)
    assert by_finding(project) == {
        "passive": [("changed", "We", "fire")],
        "unclear": [("changed", "Fill", "from")],
        None: [("changed", "Clay", "is")],
    }


def test_a_moved_section_is_one_move_and_an_earlier_fix_inside_it_keeps_its_own_finding(project):
    mended = SAFETY.replace("teh", "the")
    refine(project, KILN + FEES + SAFETY, KILN + FEES + mended, mended + KILN + FEES, check=flagging(typo="teh"))
    assert by_finding(project) == {ORDER: [("moved", "##", "Safety")], "typo": [("changed", "Wear", "a")]}
    assert changes(project)[0].neighbours == ("Fees", "")


def test_a_place_is_carried_into_a_moved_section_and_past_it():
    old, new = SAFETY + KILN + FEES, KILN.replace("the back", "behind") + FEES + SAFETY
    carrier = MoveCarrier(old, new)
    for word in ("teh", "Mondays", "weight"):
        assert carrier(Span(old.index(word), old.index(word) + len(word))).of(new) == word


def test_a_typo_that_was_fixed_on_the_way_is_not_blamed_for_a_move(project):
    refine(project, KILN + FEES + SAFETY, SAFETY.replace("teh", "the") + KILN + FEES, check=flagging(typo="teh"))
    assert by_finding(project)["typo"] == [("changed", "Wear", "a")]


def test_a_run_without_recorded_causes_names_only_the_findings_that_touch_a_change(project):
    new = SAFETY.replace("teh", "the") + KILN + FEES.replace("the desk", "the front desk")
    refine(project, KILN + FEES + SAFETY, new, check=flagging(typo="teh"))
    forget_causes(project)
    assert by_finding(project) == {
        "typo": [("changed", "Wear", "a")],
        None: [("moved", "##", "Safety"), ("changed", "Clay", "is")],
    }
    assert "#### No known finding" in project.run("report", "--markdown").out


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("One is here. Two is there.\n", "One is here.\n", ["removed"]),
        ("One is here.\n", "One is here. Two is there.\n", ["added"]),
        ("One is here. Two is there.\n", "One is here.\n\nTwo is there.\n", ["spacing"]),
        ("One is here.", "One is here.\n", ["spacing"]),
        ("The lid stays shut, and the fan stays on.\n", "The lid stays shut. The fan stays on.\n", ["changed"]),
    ],
)
def test_each_kind_of_change_to_prose_is_listed_once(project, old, new, kinds):
    refine(project, old, new)
    assert [change.kind for change in changes(project)] == kinds


def test_code_is_shown_in_whole_lines_with_those_around_it(project):
    old = "def f(x):\n    # Stop. Look.\n    return x == None\n\n\nf(1)\n"
    refine(project, old, old.replace("==", "is"), name="m.py")
    [change] = changes(project)
    assert (plain(change.comparison.new), change.comparison.merged) == ("    return x is None\n", [])
    assert change.before == "def f(x):\n    # Stop. Look.\n"


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("It costs 3.50 a bag.", "It costs 3.75 a bag.", ["3.50", "3.75"]),
        ("请大家在离开之前打扫干净。", "请大家在离开之前清理干净。", ["打扫", "清理"]),
        ("كَتَبَ الولد الدرس في البيت.", "كَتَبَتْ الولد الدرس في البيت.", ["كَتَبَ", "كَتَبَتْ"]),
        ("Glaze is applied by dipping in the majority of cases.", "Most members dip the pots.", []),
    ],
)
def test_a_small_change_is_marked_in_whole_words_and_a_rewording_is_two_sentences(old, new, marked):
    comparison = compared(old, new, is_code=False)
    assert [text for mark, text in comparison.merged if mark != "same"] == marked
    assert (plain(comparison.old), plain(comparison.new)) == (old, new)


def test_a_text_runs_the_way_of_most_of_its_letters():
    assert [direction("Burnish هو أداة لتحسين النصوص"), direction("שלום is a greeting")] == ["rtl", "ltr"]


@pytest.mark.parametrize("name", ["a.md", "a.py"])
def test_whatever_is_moved_cut_or_reworded_no_text_is_lost_or_shown_twice(name):
    words = ["kiln", "clay", "glaze", "shelf", "fires", "dries", "slowly", "today", "窑炉"]
    draw = random.Random(1)

    def sentence():
        return " ".join(draw.choices(words, k=draw.randint(1, 8))).capitalize() + draw.choice([". ", ".\n", ".\n\n"])

    for _ in range(200):
        old = [sentence() for _ in range(draw.randint(1, 9))]
        new = list(old)
        for _ in range(3):
            start, to = draw.randint(0, len(new)), draw.randint(0, len(new))
            taken, new[start : start + 3] = new[start : start + 3], []
            new[to:to] = draw.choice(
                [taken, taken[1:], [*taken, sentence()], [t.replace("clay", "mud") for t in taken]]
            )
        alignment = align(Reading(name, "".join(old)), Reading(name, "".join(new)))
        pairs = [*alignment.pairs, *(pair for move in alignment.moves for pair in move.pairs)]
        shown = list(rows(alignment))
        for side, text in (("old", "".join(old)), ("new", "".join(new))):
            assert "".join(span.of(text) for span in sorted(getattr(pair, side) for pair in pairs)) == text
            if not any(row.skipped for row in shown):
                assert " ".join(plain(getattr(row, side)) for row in shown).split() == text.split()


def test_added_deleted_and_empty_files_are_each_named(project):
    project.write("src/old.py", "x = 1\n")
    project.write("src/keep.py", "y = 1\n")
    agent = writing({"src/old.py": None, "src/new.py": "z = 2\n", "src/empty.py": ""})
    project.run("refine", "src", "--check", "test -e src/new.py", *agent, "--trim", "never", "--allow", "deletions")
    listed = {change.file.path: (change.kind, change.file.note) for change in changes(project)}
    assert listed == {
        "src/old.py": ("removed", "file deleted"),
        "src/new.py": ("added", "new file"),
        "src/empty.py": ("file", "new file"),
    }
    project.run("report", "--output", "r.html")
    assert "(file deleted)" in project.read("r.html")
    assert "+z = 2" in project.run("report", "--markdown").out


def test_a_run_from_a_task_shows_its_final_text_and_the_changes_to_its_first_draft(project):
    drafts = iter(["See teh kiln.\n", "See the kiln.\n"])
    burnish.refine(task="Invite them.", checks=[flagging(typo="teh")], reviser=lambda _: next(drafts), store=True)
    assert by_finding(project) == {"typo": [("changed", "See", "the")]}
    project.run("report", "--output", "r.html")
    assert "See the kiln." in project.read("r.html").partition('id="final"')[2]


def test_a_comma_that_was_cut_is_shown_where_it_stood():
    old = "We go, to the shop now."
    assert plain(compared(old, old.replace(",", ""), is_code=False).merged) == old


def test_a_file_whose_line_ends_were_converted_says_so(project):
    project.write("a.txt", b"One.\r\nTwo.\r\n")
    check = "if grep -q \"$(printf '\\r')\" a.txt; then echo 'a.txt:1: CRLF line endings'; exit 1; fi"
    project.refine("a.txt", "--check", check, "--fixer", "sed -i 's/\\r$//' a.txt")
    assert (project.folder / "a.txt").read_bytes() == b"One.\nTwo.\n"
    assert [(change.kind, change.file.note) for change in changes(project)] == [("file", "line ends converted")]
