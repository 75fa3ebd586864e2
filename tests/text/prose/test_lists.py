"""Lists as people type them, read as points and as criteria."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.critic.rubrics import criteria_in
from burnish.core.points import points_in_feedback, points_in_review
from burnish.text.prose.lists import entries_in


@pytest.mark.parametrize(
    ("feedback", "points"),
    [
        ("Too formal.\n\nAnd too long.", ["Too formal.\n\nAnd too long."]),
        ("- Only this.", ["- Only this."]),
        ("1. Cut it.\n2) Date it.", ["Cut it.", "Date it."]),
        ("a) Cut it.\n**2.** Date it.\nComment 3: Sign it.", ["Cut it.", "Date it.", "Sign it."]),
        ("### 1. Cut it\n\n### 2. Title\n\nDull.", ["Cut it", "Title\n\nDull."]),
        ("1. Cut the <!-- mark.\n2. Add:\n- Ash\n- Elm", ["Cut the <!-- mark.", "Add:\n- Ash\n- Elm"]),
        ("- Cut it.\n- Date it.\n\nIt overclaims.", ["Cut it.", "Date it.", "It overclaims."]),
        ("In the summary:\n• Cut it.\n• Date it.", ["In the summary: Cut it.", "In the summary: Date it."]),
        ("- Name them:\n  - Ash\n  - Elm\n- Date it.", ["Name them:\n  - Ash\n  - Elm", "Date it."]),
        ("1. Cut it.\n\nIt repeats.\n\n2. Date it.", ["Cut it.\n\nIt repeats.", "Date it."]),
        (
            "Drop the title. It is dull.\n\n- Cut it.\n- Date it.",
            ["Drop the title. It is dull.", "Cut it.", "Date it."],
        ),
        ("Use this:\n```\n- a\n- b\n```", ["Use this:\n```\n- a\n- b\n```"]),
    ],
)
def test_feedback_is_one_point_or_a_list_of_them(feedback, points):
    assert [point.in_full for point in points_in_feedback(feedback)] == points


def test_a_review_gives_its_items_or_else_its_paragraphs():
    points, passed_over = points_in_review(
        "A fine study. I liked it.\n\n## Major\n\nToo few.\n\n## Minor\n\n1. Cut it.\n2. Date it.\n"
    )
    assert [point.in_full for point in points] == ["Major: Too few.", "Minor: Cut it.", "Minor: Date it."]
    assert passed_over == ["A fine study. I liked it."]
    points, passed_over = points_in_review("Dear all,\n\n> The hall is big.\n\nHow big?\n\nDate it.\n")
    assert ([point.text for point in points], passed_over) == (["> The hall is big.\n\nHow big?", "Date it."], [])


def test_a_rubric_gives_its_rows_and_its_items_with_their_headings():
    rubric = "| Criterion | Good |\n| --- | --- |\n| Tone | Warm |\n\n## Must not have\n\n- (suggestion) A price.\n"
    criteria = [(each.text, each.under, each.severity) for each in criteria_in(rubric, "r.md")]
    assert criteria == [("Criterion: Tone; Good: Warm", "", "blocker"), ("A price.", "Must not have", "suggestion")]


@given(st.lists(st.tuples(st.sampled_from(["", "- ", "1. ", "   ", "  - ", "> ", "```\n", "\n"]), st.booleans())))
def test_no_word_of_a_list_is_lost(lines):
    text = "".join(f"{mark}word{number}{':' if leads else '.'}\n" for number, (mark, leads) in enumerate(lines))
    kept = " ".join(f"{entry.lead}: {entry.text}" for entry in entries_in(text))
    assert all(f"word{number}{':' if leads else '.'}" in kept for number, (_, leads) in enumerate(lines))
