"""Work grows no faster than the findings, and the short cuts for long texts give the plain answers."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core import diagnosis
from burnish.core.findings import quote_finder
from burnish.core.findings.finding import Finding
from burnish.core.findings.quote_finder import QuoteFinder
from burnish.text import diff
from burnish.text.draft import File, Span, split_lines
from burnish.text.prose import sentences as prose

from support.plain import decide, draft_of, spelling


def vague(text):
    lines = enumerate(text.split("\n"), 1)
    return [Finding("this is vague", line=number) for number, line in lines for _ in re.findall("very", line)]


def calls_made(work):
    count = 0

    def counting(*_):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("gap", ["\n", " "])
@pytest.mark.parametrize(("check", "fault", "fix"), [(spelling, "teh", "the"), (vague, "very", "the")])
def test_five_times_the_findings_take_at_most_six_times_the_calls(gap, check, fault, fix):
    def fix_half(findings):
        old = gap.join(f"Shelf {number} holds {fault} dry pots." for number in range(findings))
        new = old.replace(fault, fix, findings // 2)
        assert decide(old, new, check, path="a.adoc")[0].best.draft.text("a.adoc") == new

    fix_half(4)
    assert calls_made(lambda: fix_half(300)) < 6 * calls_made(lambda: fix_half(60))


def texts(*parts, most=40):
    return st.lists(st.sampled_from(parts), max_size=most).map("".join)


WORDS = texts("a", "A", "ab", "İ", "ı", " ", "  ", "-", "\n")


@given(WORDS, texts("a", "A", "i", " ", "-", most=3), st.sampled_from([None, 1, 2]), st.integers(0, 30))
def test_an_indexed_line_gives_the_quote_that_a_scan_gives(text, quote, line, column):
    finding = Finding("x", line=line, column=column)
    scanned = QuoteFinder(File(text)).find(quote, finding, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quote_finder, "MOST_SCANS", 0)
        assert QuoteFinder(File(text)).find(quote, finding, 1) == scanned


@given(texts("a", "\r", "\n"))
def test_each_line_is_given_without_its_end(text):
    assert "".join(split_lines(text)) == text
    file = File(text)
    for number, line in enumerate(text.splitlines(), 1):
        assert file.lines(number).of(file.text) == line


@given(texts("Pots dry", "so", ". ", '." ', "\n", "\n\n", "- ", "e.g. ", "。"), st.integers(0, 150), st.integers(0, 30))
def test_the_sentences_around_a_span_are_found_from_nearby(text, start, length):
    span = Span(min(start, len(text)), min(start + length, len(text)))
    whole = prose.sentences_around.__wrapped__(text, span)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prose, "NEAR", 20)
        assert prose.sentences_around.__wrapped__(text, span) == whole


@given(WORDS, WORDS, WORDS, WORDS)
def test_the_lines_that_differ_are_the_same_however_narrow_the_margin(head, was, now, tail):
    old, new = head + was + tail, head + now + tail
    whole = diff.line_changes(old, new)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diff, "MARGIN", 6)
        assert diff.line_changes(old, new) == whole


def test_only_the_part_of_a_long_text_around_a_change_is_split():
    filler, sizes = "The kiln cools.\n" * 50_000, []

    def split(text):
        sizes.append(len(text))
        return split_lines(text)

    [change] = diff.piece_changes(f"{filler}teh\n{filler}", f"{filler}the\n{filler}", split)
    assert change.old == change.new == (len(filler), len(filler) + 4)
    assert max(sizes) < len(filler) / 4


def test_the_words_that_survive_in_a_long_text_are_counted_in_parts(monkeypatch):
    monkeypatch.setattr(diagnosis, "LONG_TEXT", 7)
    old = "teh kiln cools slowly\nand then\nwe open teh door\n"
    assert diagnosis.survival(draft_of(old), draft_of(old.replace("teh", "the"))) == 0.8
