"""The promises, for seeded random drafts, candidates and checks."""

import asyncio
import re
import zlib
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from burnish import loop
from burnish.core.budget import Usage
from burnish.core.decision import Rules
from burnish.core.edits.edit import with_needs
from burnish.core.edits.hunks import apply, split
from burnish.core.findings.finding import Finding, Report
from burnish.core.findings.identity import compare
from burnish.core.history import History, Revision
from burnish.core.offer import offer_of
from burnish.core.search.greedy import Greedy
from burnish.core.stopping import Limits
from burnish.text.diff import Carrier
from burnish.text.draft import Span, split_lines
from burnish.text.prose.sentences import sentences_around, split_sentences

from support.plain import TYPOS, decide, draft_of, flagging, measure, spelling

WORDS = ["teh", "the", "wich", "which", "bad", "good", "Cat", "dog", "7", "stop", "é"]
GAPS = [" ", " ", " ", ". ", ".\n", "\n", "\r\n", "\n\n", ", ", "\t", "\f", "\u2028"]
pieces = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), max_size=25)
texts = pieces.map(lambda pairs: "".join(word + gap for word, gap in pairs))
paths = st.sampled_from(["a.md", "a.py"])


@st.composite
def revisions(draw):
    """A text, and another that shares most of it."""
    old = draw(pieces)
    changes = st.sampled_from([None] * 12 + WORDS + ["", "two words"])
    new = [(TYPOS.get(word, word) if (to := draw(changes)) is None else to, gap) for word, gap in old]
    return tuple("".join(word + gap for word, gap in side) for side in (old, new))


def too_long(text):
    return [Finding("too long", amount=len(text) - 40)] if len(text) > 40 else []


def erratic(text):
    """A verdict that no location explains."""
    code = zlib.crc32(text.encode())
    return Report([Finding(f"fault {'abc'[n]}") for n in range(code % 3)], complete=code % 3 == 0 or code % 7 > 0)


def stopping(text):
    return Report([Finding("stopped")], complete=False) if "stop" in text else Report(spelling(text))


panels = st.lists(st.sampled_from([spelling, flagging("bad"), too_long, erratic, stopping]), min_size=1, unique=True)


@given(revisions(), panels, paths)
def test_the_result_never_ranks_below_the_start_nor_introduces_a_blocker(texts, checks, path):
    decision, _ = decide(*texts, *checks, path=path)
    start = measure(draft_of(texts[0], path), checks)
    assert decision.best.rank <= start.rank
    assert (decision.best.rank < start.rank) == (decision.outcome in ("kept", "trimmed"))
    assert not compare(start, decision.best).introduced


@given(revisions(), panels, paths)
def test_what_is_kept_was_measured_as_kept(texts, checks, path):
    decision, measured = decide(*texts, *checks, path=path)
    assert decision.best.draft.files[path].saved_text in (texts[0], *measured)
    assert decision.best.defects == measure(decision.best.draft, checks).defects


LINES = ["x = bad", "x = good", "y = stop", "z = helper(x)", "log(x, y)", "return Cat", "pass"]


@st.composite
def modules(draw):
    """A module, and a candidate that changes some lines, and may add an import or rename a function."""
    bodies = draw(st.lists(st.lists(st.sampled_from(LINES), min_size=1, max_size=4), min_size=1, max_size=4))
    changes = st.sampled_from([None] * 10 + LINES)

    def written(bodies):
        return "".join(f"\n\ndef f{n}(x):\n" + "".join(f"    {s}\n" for s in body) for n, body in enumerate(bodies))

    old = written(bodies) + "\n\nf0(1)\n"
    new = written([[draw(changes) or line for line in body] for body in bodies]) + "\n\nf0(1)\n"
    new = draw(st.sampled_from(["", "import helper\n"])) + new.replace("f0", draw(st.sampled_from(["f0", "first"])))
    return old, new


unspelt = st.lists(st.sampled_from([flagging("bad"), too_long, erratic, flagging("stop")]), min_size=1, unique=True)
cases = st.tuples(modules(), st.just("a.py")) | st.tuples(revisions(), paths)


@given(cases, unspelt, st.sampled_from(["auto", "minimal", "never"]))
def test_each_edit_is_in_the_result_whole_or_not_at_all_and_is_listed(case, checks, trim):
    (old, new), path = case
    offer = offer_of(measure(draft_of(old, path), checks), draft_of(new, path), Rules())
    decision, _ = decide(old, new, *checks, path=path, trim=trim)
    assert len(decision.edits) == len(offer.edits)
    count = sum(edit.kept for edit in decision.edits)
    whole = (some for some in combinations(offer.edits, count) if with_needs(some) == set(some))
    assert any(offer.draft_with(some) == decision.best.draft for some in whole)
    assert trim != "never" or count in (0, len(offer.edits))


@given(revisions(), paths)
def test_only_flagged_words_change_whatever_else_the_candidate_did(texts, path):
    kept = decide(*texts, spelling, path=path)[0].best.draft.files[path].saved_text
    pattern = re.sub(r"teh|wich", lambda typo: f"(?:{typo[0]}|{TYPOS[typo[0]]})", re.escape(texts[0]))
    assert re.fullmatch(pattern, kept)


@given(texts, paths)
def test_a_perfect_candidate_is_kept_whole(text, path):
    perfect = re.sub(r"teh|wich", lambda typo: TYPOS[typo[0]], text)
    assert decide(text, perfect, spelling, path=path)[0].best.draft.files[path].saved_text == perfect


@given(st.one_of(revisions(), st.tuples(st.text(), st.text())), paths, st.randoms())
def test_hunks_rebuild_the_candidate_and_leave_other_bytes_alone(texts, path, chance):
    old, new = (draft_of(text, path) for text in texts)
    hunks = split(measure(old, []), new)
    assert apply(old, hunks) == new
    some = [hunk for hunk in hunks if chance.random() < 0.5]
    expected = old.text(path)
    for hunk in reversed(some):
        expected = expected[: hunk.span.start] + hunk.text + expected[hunk.span.end :]
    assert apply(old, some).text(path) == expected


@given(texts, st.lists(texts, min_size=1), st.lists(st.sampled_from([spelling, erratic, too_long])), st.data())
def test_every_run_ends_and_is_never_worse(text, candidates, checks, data):
    limits = Limits(*(data.draw(st.integers(least, 4)) for least in (0, 1, 1)))

    class Backend:
        halted = None
        usage = Usage()
        revisions = 0

        async def approve(self, before, decision, decide):
            return decision

        async def begin(self, history):
            return draft_of(text)

        async def revise(self, request):
            self.revisions += 1
            assert self.revisions <= limits.rounds * limits.attempts
            return Revision(draft_of(candidates[self.revisions % len(candidates)]))

        async def measure(self, question):
            return measure(question.draft, checks)

    history, ending = asyncio.run(loop.run(History(), Greedy(), limits, Backend(), lambda event: None))
    assert history.winner.best.rank <= history.attempts[0].start.rank
    assert (ending.stop == "passed") == history.winner.best.passed


@given(texts, st.integers(1, 5), panels)
def test_a_shift_of_lines_changes_no_findings_identity(text, shift, checks):
    checks = [check for check in checks if check not in (erratic, too_long)]
    change = compare(*(measure(draft_of(each), checks) for each in (text, "Heading here.\n\n" * shift + text)))
    assert (change.fixed, change.new) == ((), ())


@given(st.one_of(texts, st.text()), st.data())
def test_splitting_loses_nothing(text, data):
    assert "".join(split_sentences(text)) == "".join(split_lines(text)) == text
    span = Span(*sorted(data.draw(st.integers(0, len(text))) for _ in range(2)))
    around = sentences_around(text, span)
    assert 0 <= around.start <= span.start <= span.end <= around.end <= len(text)


@given(revisions(), st.data())
def test_a_carried_place_lies_within_the_new_text(texts, data):
    span = Span(*sorted(data.draw(st.integers(0, len(texts[0]))) for _ in range(2)))
    carried = Carrier(*texts)(span)
    assert 0 <= carried.start <= carried.end <= len(texts[1])
