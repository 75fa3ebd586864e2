import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.edits.hunks import apply
from burnish.prompts.tags import escape, unescape
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.passages.splice import splice
from burnish.revisers.prompting import ShownPassage, passages_message
from burnish.revisers.replies.wire import read_draft, read_passages
from burnish.text.draft import Draft, File, Span

from support.server import PASSAGE, tagged

FRAGMENTS = ['<passage id="2">', "</passage>", "&lt;/passage>", "&amp;", "lt;", "<think>", "</think>", "```", "<|a|>"]
awkward = st.lists(st.sampled_from([*FRAGMENTS, "<", "\n", " ", "word", "{{ x }}"]), max_size=10).map("".join)


@given(awkward)
def test_escaping_is_reversible(text):
    assert unescape(escape(text)) == text
    assert "</passage>" not in escape(text)


@given(st.lists(awkward, min_size=1, max_size=3))
def test_passages_that_are_echoed_come_back_as_sent(texts):
    prompt = passages_message([ShownPassage(text, [text], text, text) for text in texts], texts[0], texts).text
    reply = "\n".join(tagged(text, number) for number, text in PASSAGE.findall(prompt))
    sent = dict(enumerate(texts, 1))
    assert read_passages(reply, sent) == sent


@given(awkward, awkward, st.sampled_from([True, False, None]))
def test_no_reply_crashes_the_reader(reply, source, prose):
    assert read_passages(reply, {1: source, 2: source}).keys() <= {1, 2}
    assert read_passages(reply, {1: source}).keys() <= {1}
    assert len(read_draft(reply, prose=prose)) <= len(reply)


def test_a_bare_reply_is_not_guessed_at_when_several_passages_were_sent():
    assert read_passages("Some text.", {1: "a", 2: "b"}) == {}


@pytest.mark.parametrize(
    ("reply", "prose", "draft"),
    [
        ("Here is the code:\n```python\nx = 1\n```\nIt sets x.", False, "x = 1"),
        ("Here is the code:\n```python\nx = 1\n```\nIt sets x.", None, "x = 1"),
        ("Run:\n\n```sh\nmake\n```", True, "Run:\n\n```sh\nmake\n```"),
        ("```markdown\n# A\n```sh\nmake\n```\n```", True, "# A\n```sh\nmake\n```"),
        ("<think>hm</think>\nA note.", None, "A note."),
    ],
)
def test_a_first_draft_loses_its_wrapping(reply, prose, draft):
    assert read_draft(reply, prose=prose) == draft


def spliced(text, old, reply, path="a.md"):
    file, old = File(text), File(old).text
    hunk = splice(Passage(path, file, Span(file.text.index(old), file.text.index(old) + len(old)), ()), reply)
    return apply(Draft({path: file}), [hunk]).files[path].saved_text


@given(st.lists(st.sampled_from(["a", "b c", "  ", "\t", "\n", "\r\n"])).map("".join), st.sampled_from(["a.md", "a.c"]))
def test_an_unchanged_reply_changes_no_byte(text, path):
    text = f"{text}z"
    assert spliced(text, text, File(text).text, path) == text


def test_repeated_context_is_not_spliced_in_twice():
    text = "It was a long day. We are tired. The night came soon.\n"
    new = text.replace("are", "were")
    assert spliced(text, "We are tired.", new.strip()) == new


def test_line_breaks_come_back_into_an_unwrapped_sentence():
    text = "> We went there in order to eat,\n> and then we left.\n"
    reply = "> We went there to eat, and then we left."
    assert spliced(text, text.strip(), reply) == text.replace("in order ", "")


@pytest.mark.parametrize("reply", ["if b:\n    go()", "if b:\n        go()"])
def test_a_block_gets_its_indentation_back(reply):
    assert spliced("    if a:\n        go()\n", "    if a:\n        go()", reply, "a.py") == "    if b:\n        go()\n"
