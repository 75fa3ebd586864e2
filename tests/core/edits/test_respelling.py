import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.edits.hunks import apply
from burnish.core.edits.respelling import named_choice, replaced, respellings, rewrite
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.text.draft import Span

from support.hunks import cut

CHOICES = {
    "teh": ("the",),
    "eror": ("error",),
    "erors": ("errors",),
    "occured": ("occurred",),
    "recieve": ("receive",),
    "adress": ("address",),
    "javasript": ("javascript",),
    "britian": ("britain",),
    "doesnt": ("doesn't", "does not"),
    "alot": ("a lot", "allot"),
    "ther": ("there", "their"),
    "large": (),
}


def flagged(draft, paths=None):
    return [
        Defect(Finding("", path=path, quote=word[0]), Span(*word.span()), CHOICES[word[0].lower()])
        for path in paths or draft.files
        for word in re.finditer(r"[A-Z]?[a-z]+(?:Sript)?|[A-Z]+", draft.text(path))
        if word[0].lower() in CHOICES
    ]


def respell(old, new, path="a.md", checked=None):
    """The texts with every respelling applied, and the number of edits."""
    draft, hunks = cut(old, new, path)
    edits = respellings(draft, hunks, flagged(draft, checked))
    result = apply(draft, [hunk for edit in edits for hunk in edit.hunks])
    if isinstance(old, str):
        return result.files[path].saved_text, len(edits)
    return result.saved_texts(), len(edits)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("Use JavaSript here.", "Use JavaScript there.", "Use JavaScript here."),
        ("We use JavaSript.", "JavaScript is used.", "We use JavaScript."),
        ("It is in britian now.", "It is in Britain today.", "It is in Britain now."),
        ("teh cat sat.", "The cat sat.", "The cat sat."),
        ("Teh cat sat.", "Now, the big cat sat.", "The cat sat."),
        ("Teh cat sat.", "the cat sat.", "The cat sat."),
        ("So teh cat sat.", "The cat sat.", "So the cat sat."),
        ("- So teh cat sat", "- The cat sat", "- So the cat sat"),
        ("Go and recieve mail", "Go And Receive Mail", "Go and receive mail"),
        ("Go and recieve mail", "GO AND RECEIVE MAIL", "Go and receive mail"),
    ],
)
def test_a_word_has_the_revisers_case_unless_that_follows_from_rewording(old, new, result):
    assert respell(old, new) == (result, 1)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("It is a eror here.", "That is an error now.", "It is an error here."),
        ("A **eror** is bad.", "It is an **error**.", "An **error** is bad."),
        ("It is a\nEror here.", "It is an\nError here.", "It is an\nError here."),
        ("We saw a large dog.", "We saw an enormous dog today.", "We saw an enormous dog."),
        ("It is a eror.", "It is a error.", "It is a error."),
        ("It is a eror.", "It is an odd error.", "It is a error."),
    ],
)
def test_a_word_takes_the_article_that_the_reviser_gave_it(old, new, result):
    assert respell(old, new) == (result, 1)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("Put it in ther rack.", "Put it in their rack, please.", "Put it in their rack."),
        ("Put it in ther rack.", "Put it in there.", "Put it in ther rack."),
        ("We recieve ther mail ther.", "We receive their mail there.", "We receive their mail there."),
        ("We recieve alot ther.", "We receive a lot there.", "We receive a lot there."),
        ("Teh cat sat.", "A cat sat.", "Teh cat sat."),
        ("We saw a large dog.", "We saw a very big dog.", "We saw a large dog."),
    ],
)
def test_only_a_word_that_was_chosen_for_this_place_is_taken(old, new, result):
    assert respell(old, new)[0] == result


def test_in_code_a_word_with_no_named_replacement_is_not_taken():
    assert respell("large = 1\n", "big = 1\n", "a.py") == ("large = 1\n", 0)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("path", "over"), [("a.md", ""), ("a.rst", ""), ("a.rst", "{0}\n")])
def test_the_words_of_a_heading_and_its_underline_are_one_edit(path, over, end):
    def page(title, body):
        return (over + "{1}\n{0}\n\n{2}\n").format("=" * len(title), title, body).replace("\n", end)

    old, new = page("Erors that occured", "Old."), page("Errors that occurred", "New.")
    assert respell(old, new, path) == (page("Errors that occurred", "Old."), 1)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("Erors\n=====\n", "Errors\n=====\n", "Errors\n=====\n"),
        ("Erors\n=====\n", "Errors\n------\n", "Errors\n=====\n"),
        ("Erors\n=====\n", "Errors today\n============\n", "Errors\n============\n"),
        ("Erors\n=======\n", "Errors today\n============\n", "Errors\n=======\n"),
    ],
)
def test_an_underline_is_never_invented_and_a_reworded_one_is_taken_only_if_needed(old, new, result):
    assert respell(old, new, "a.rst")[0] == result


@pytest.mark.parametrize("checked", [["a.md"], ["docs/b.md"], None])
def test_a_heading_and_the_links_to_it_in_any_file_are_one_edit(checked):
    old = {"a.md": "## A eror alot\n", "docs/b.md": "See [a eror](../a.md#a-eror-alot) now.\n"}
    new = {"a.md": "## An error a lot\n", "docs/b.md": "See [an error](../a.md#an-error-a-lot) now.\n"}
    reworded = {**new, "docs/b.md": new["docs/b.md"].replace("See", "Read")}
    if checked == ["docs/b.md"]:
        old, new, reworded = ({k: re.sub(r"[ -]a[ -]?lot", "", v) for k, v in x.items()} for x in (old, new, reworded))
    assert respell(old, reworded, checked=checked) == (new, 1)


@pytest.mark.parametrize(
    ("path", "old"),
    [
        ("a.rst", "Erors\n=======\n\nSee `Erors`_ and Erors_.\n"),
        ("a.rst", ".. _erors:\n\nSee :ref:`this <erors>`.\n"),
        ("a.md", "See [this][erors] and [Erors].\n\n[erors]: https://example.org\n"),
        ("a.md", "See this.[^erors]\n\n[^erors]: A note.\n"),
    ],
)
def test_a_label_and_its_uses_are_one_edit(path, old):
    new = old.replace("rors", "rrors")
    assert respell(old, new, path) == (new, 1)


def test_the_path_of_a_link_is_an_edit_apart_from_its_text_and_anchor():
    old = {"a.md": "[We recieve](recieve.md#recieve)\n", "recieve.md": "# Recieve\n"}
    new = {path: text.replace("ecieve", "eceive") for path, text in old.items()}
    assert respell(old, new) == (new, 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+--------+\n| eror   |\n+--------+\n", "+--------+\n| error  |\n+--------+\n"),
        ("+------+\n| eror |\n| b    |\n+------+\n", "+-------+\n| error |\n| b     |\n+-------+\n"),
        ("======  =\neror    b\n======  =\n", "======  =\nerror   b\n======  =\n"),
    ],
)
def test_a_word_in_a_table_takes_the_padding_that_keeps_it_aligned(old, new):
    assert respell(old, new, "a.rst") == (new, 1)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = 'it doesnt work'\n", 'x = "it doesn\'t work"\n'),
        ("a.py", "x = 'it doesnt work'\n", "x = 'it doesn\\'t work'\n"),
        ("a.py", "x = f'it doesnt say \"{y}\" now'\n", 'x = f"it doesn\'t say \\"{y}\\" now"\n'),
        ("a.js", "x = 'it doesnt, it doesnt';\n", "x = `it doesn't, it doesn't`;\n"),
        ("a.yaml", "x: 'it doesnt work'\n", "x: 'it doesn''t work'\n"),
        ("a.toml", "x = 'it doesnt work'\n", 'x = "it doesn\'t work"\n'),
    ],
)
def test_a_word_with_an_apostrophe_takes_its_strings_quotes_and_escapes(path, old, new):
    assert respell(old, new.replace("x", "z", 1), path) == (new, 1)


def test_quotes_that_the_word_does_not_need_are_left():
    assert respell("x = 'teh end'\n", 'x = "the end"\n', "a.py") == ("x = 'the end'\n", 1)


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("def recieve():\n    pass\n", "x = a.recieve()\n"),
        ("def recieve_adress():\n    pass\n", "x = recieve_adress\n"),
        ("def getAdress():\n    pass\n", "x = getAdress\n"),
        ("KEYS = {'adress': 1}\n", 'x = KEYS["adress"]\n'),
        ("adress = 1\n", 'x = f"at {adress} now"\n'),
    ],
)
def test_a_respelt_name_takes_its_other_uses_in_any_file(definition, use):
    old = {"a.py": definition, "b.py": use}
    new = {path: text.replace("ecieve", "eceive").replace("dress", "ddress") for path, text in old.items()}
    assert respell(old, {**new, "b.py": new["b.py"].replace("x =", "y =")}, checked=["a.py"]) == (new, 1)


def test_a_use_that_was_also_moved_is_respelt_where_it_stood():
    old = {"a.py": "adress = 1\n", "b.py": "f(adress)\na = 1\nb = 2\nc = 3\n"}
    new = {"a.py": "address = 1\n", "b.py": "a = 1\nb = 2\nc = 3\nf(address)\n"}
    assert respell(old, new, checked=["a.py"])[0]["b.py"] == "f(address)\na = 1\nb = 2\nc = 3\n"


def test_a_use_that_the_reviser_did_not_respell_is_left():
    old = {"a.py": "adress = 1\n", "b.py": "f(adress)\n\n\ng(adress)\n"}
    new = {"a.py": "address = 1\n", "b.py": "f(place)\n\n\ng(adress)\n"}
    assert respell(old, new)[0]["b.py"] == old["b.py"]


def test_the_same_typo_in_comments_and_messages_is_no_use_of_a_name():
    old = "recieve = 1  # we recieve it\nprint('we recieve it', recieve)\n"
    assert respell(old, old.replace("ie", "ei"), "a.py") == (old.replace("ie", "ei"), 3)


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_hunk_is_compared_once_however_many_findings_it_has(gap, monkeypatch):
    diffs, word_changes = [], rewrite.word_changes
    monkeypatch.setattr(rewrite, "word_changes", lambda *given: diffs.append(1) or word_changes(*given))
    old, new = f"teh{gap}" * 2000, f"the{gap}" * 2000
    assert respell(old, new) == (new, 2000)
    draft, [hunk] = cut(old, new)
    assert all(named_choice(hunk, draft.text("a.md"), defect) for defect in flagged(draft))
    assert len(diffs) == 2


@pytest.mark.parametrize(
    ("new", "instead", "named"),
    [
        ("So the cat sat on a mat.", "the", True),
        ("So then the big cat sat on a mat.", "then the big", True),
        ("So one cat sat on the mat.", "one", False),
        ("So cat sat on a mat.", "", False),
        ("So teh cat sat on the mat.", None, False),
    ],
)
def test_what_stands_in_the_words_place_is_told(new, instead, named):
    old = "So teh cat sat on a mat."
    draft, [hunk] = cut(old, new)
    [defect] = flagged(draft)
    assert (replaced(hunk, old, defect), named_choice(hunk, old, defect)) == (instead, named)


BITS = [*CHOICES, "the", "error", "doesn't", "a", "an", "x", " ", " ", " ", "\n", "\n\n", "# ", "====", "'", '"', "|"]
texts = st.lists(st.sampled_from([*BITS, "[", "](#", ")", "_", "`"]).map(lambda bit: bit + " " * bit.isalpha()))


@given(texts, st.sampled_from(["a.md", "a.rst", "a.py"]), st.data())
def test_the_hunks_of_respellings_never_overlap_and_each_changes_something(bits, path, data):
    right = [f"{CHOICES[bit.strip()][0]} " if CHOICES.get(bit.strip()) else bit for bit in bits]
    new = [data.draw(st.sampled_from([bit] * 20 + BITS)) for bit in right]
    draft, hunks = cut("".join(bits), "".join(new), path)
    edits = respellings(draft, hunks, flagged(draft))
    taken = sorted((hunk for edit in edits for hunk in edit.hunks), key=lambda hunk: hunk.span)
    assert all(one.span.end <= other.span.start for one, other in pairwise(taken))
    assert all(hunk.text != hunk.span.of(draft.text(path)) for hunk in taken)
