import pytest

from burnish.text.draft import File, Span
from burnish.text.formats.widening import paragraph_around, with_whole_blocks
from burnish.text.prose.sentences import sentences_around

ROWS = [
    ("| A | B |\n| - | - |\n", "| One. Here it is. | Two. |", "\n| 3 | 4 |\n"),
    ("A | B\n-- | --\n", "Here. So | 2", "\n3 | 4\n"),
]
FENCE = ("Run:\n\n", "```\nA = 1\n\nHere()\n# more\n```", "\n\nDone.\n")
ITEM = ("- One.\n", "- Two.\n\n  Here it is.", "\n  - Inner.\n- Three.\n")
PARAGRAPH = ("# Title\n", "One. Here it is.\nTwo.", "\n\nMore.\n")


def here(text):
    return Span(text.index("Here"), text.index("Here") + 4)


@pytest.mark.parametrize("parts", [*ROWS, FENCE, ITEM, PARAGRAPH])
def test_a_paragraph_is_a_whole_row_fence_or_list_item(parts):
    text = "".join(parts)
    assert paragraph_around("a.md", File(text), here(text)).of(text) == parts[1]


@pytest.mark.parametrize("parts", [*ROWS, FENCE, ("- One. ", "Here it is.", " Two.\n")])
def test_a_sentence_is_widened_only_in_a_row_or_fence(parts):
    text = "".join(parts)
    assert with_whole_blocks("a.md", File(text), sentences_around(text, here(text))).of(text) == parts[1]
