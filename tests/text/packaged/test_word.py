"""A Word file as text, and edits to that text as tracked changes."""

import io
import re
import shutil

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from burnish.text.draft import PackageError, Span
from burnish.text.packaged.word import WordFile

from support import word

REPORT = WordFile.read(word.report())
TEXT = """# Delivery report

We recieve parcels every day. Most leave by noon.

Fees are in the price list for all to see.

## Usage

Vans run daily.[^1] See page 1 for routes.

[^1]: Except on teh holidays.

- Load the van

- Lock the door

## Install

Unpack it first, then sign.

| Plan | Note |
| --- | --- |
| Basic | A seperate box |

[figure]

It is quite definately very safe.

Thank you for reading.
"""
USAGE = TEXT[TEXT.index("## Usage") : TEXT.index("## Install")]
INSTALL = "## Install\n\nUnpack it first, then sign.\n\n"
FEES = "Fees are in the price list for all to see.\n\n"
EDITS = {
    "a word across runs": ("recieve", "receive"),
    "a word in a cell": ("seperate", "separate"),
    "a word in a footnote": ("teh", "the"),
    "a word in an earlier insertion": ("definately", "definitely"),
    "a word in a link": ("price list", "fee list"),
    "words after a link": ("list for", "list, online, for"),
    "words after a field": ("page 1 for", "page 1, above, for"),
    "words after a footnote's mark": ("[^1] See", "[^1] Ask. See"),
    "a line break and a tab": ("day. Most", "day.<br>\tMost"),
    "a new paragraph": ("## Usage", "Ask us anything.\n\n## Usage"),
    "a new first paragraph": ("# Delivery", "Draft\n\n# Delivery"),
    "a new last section": ("reading.\n", "reading.\n\n## Contact\n\nWrite to us.\n"),
    "a new last heading": ("reading.\n", "reading.\n\n### Appendix\n"),
    "a new item": ("- Lock", "- Check each tyre\n\n- Lock"),
    "a new paragraph before a table": ("| Plan", "Our plans:\n\n| Plan"),
    "a new paragraph after a table": ("[figure]", "A picture follows.\n\n[figure]"),
    "a new paragraph in a cell": ("Basic |", "Basic ¶ Cheap |"),
    "an emptied cell": ("| Basic |", "|  |"),
    "a deleted item": ("- Load the van\n\n", ""),
    "a deleted heading": ("## Usage\n\n", ""),
    "a deleted last paragraph": ("\nThank you for reading.\n", ""),
    "a deleted section before a table": (INSTALL, ""),
    "a replaced last paragraph": ("Thank you for reading.", "## Contact\n\n- By post"),
    "a split": ("day. Most", "day.\n\nMost"),
    "a split in an earlier insertion": ("quite definately", "quite\n\ndefinately"),
    "a join": ("noon.\n\nFees", "noon. Fees"),
    "a paragraph made a heading": ("Thank you", "## Thank you"),
    "an item made a paragraph": ("- Lock", "Lock"),
    "swapped sections": (USAGE + INSTALL, INSTALL + USAGE),
    "a moved paragraph with a link": (FEES + USAGE, USAGE + FEES),
}


def edited(name):
    return TEXT.replace(*EDITS[name])


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def test_the_text_shows_headings_lists_tables_notes_and_earlier_insertions():
    assert REPORT.text == TEXT


@pytest.mark.parametrize("name", EDITS)
def test_accepting_gives_the_edited_text_and_rejecting_gives_the_original(name):
    data = REPORT.pack(edited(name), ())
    assert word.text_of(word.settled(data, accept=True)) == edited(name)
    assert word.content(word.settled(data, accept=False)) == word.content(REPORT.data)
    assert word.comments(data)
    assert data == REPORT.pack(edited(name), ())


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_accepts_and_rejects_every_kind_of_edit(tmp_path):
    files = [REPORT.data, *(REPORT.pack(edited(name), ()) for name in EDITS)]
    (_, original), *results = word.settled_in_libreoffice(files, tmp_path)
    wrong = {}
    for name, (accepted, rejected) in zip(EDITS, results, strict=True):
        for got, wanted in (accepted, edited(name)), (rejected, word.text_of(original)):
            if word.text_of(got) != wanted:
                wrong[name, got is accepted] = set(lines(word.text_of(got))) ^ set(lines(wanted))
    assert wrong == {}


def test_only_the_changed_words_are_tracked_and_each_keeps_its_formatting():
    data = REPORT.pack(TEXT.replace("recieve parcels", "receive boxes"), ())
    assert (word.tracked(data, "del"), word.tracked(data, "ins")) == (["recieve", "parcels"], ["receive", "boxes"])
    opening = docx.Document(io.BytesIO(word.settled(data, accept=True))).paragraphs[1]
    assert [each.text for each in opening.runs if each.bold] == ["boxes"]


def test_a_moved_paragraph_keeps_its_style_its_emphasis_and_its_link():
    text = TEXT.replace(FEES + USAGE + INSTALL, INSTALL.replace("sign", "sign it") + USAGE + FEES)
    paragraphs = docx.Document(io.BytesIO(word.settled(REPORT.pack(text, ()), accept=True))).paragraphs
    assert (paragraphs[2].text, paragraphs[2].style.name) == ("Install", "Heading 2")
    assert [each.text for each in paragraphs[3].runs if each.italic] == ["first"]
    [fees] = [each for each in paragraphs if each.text.startswith("Fees")]
    assert fees._p.xpath(".//w:instrText/text()") == ['HYPERLINK "https://example.org/"']


def test_words_in_an_empty_cell_take_the_font_that_was_set_for_it():
    document = docx.Document()
    small = f'<w:pPr {nsdecls("w")}><w:rPr><w:sz w:val="16"/></w:rPr></w:pPr>'
    document.add_table(1, 1).cell(0, 0).paragraphs[0]._p.append(parse_xml(small))
    data = WordFile.read(word.saved(document)).pack("| Cheap |\n| --- |\n", ())
    cell = docx.Document(io.BytesIO(word.settled(data, accept=True))).tables[0].cell(0, 0)
    assert [(each.text, each.font.size.pt) for each in cell.paragraphs[0].runs if each.text] == [("Cheap", 8)]


def test_other_parts_keep_their_bytes():
    before, after = word.parts(REPORT.data), word.parts(REPORT.pack(edited("a word in a cell"), ()))
    assert {name for name in after if after[name] != before.get(name)} == {"word/document.xml", "word/comments.xml"}


def test_each_change_has_the_comment_of_its_own_finding():
    causes = [(Span(*re.search(typo, TEXT).span()), f"{typo}\0?") for typo in ("recieve", "Most", "seperate")]
    text = (
        TEXT.replace("recieve", "receive").replace("Most", "All").replace("seperate", "new").replace("Thank", "Bless")
    )
    assert word.comments(REPORT.pack(text, causes)) == ["recieve ?", "Most ?", "seperate ?", "Revised by Burnish."]


def test_a_result_can_be_refined_again():
    first = WordFile.read(REPORT.pack(TEXT.replace("recieve", "receive new"), ()))
    second = first.pack(first.text.replace("receive new", "take new"), ())
    assert word.text_of(word.settled(second, accept=True)) == TEXT.replace("recieve", "take new")
    assert word.content(word.settled(second, accept=False)) == word.content(REPORT.data)


@pytest.mark.parametrize("wanted", ["Vans run daily.\n\nWrite to us.\n", "## Vans run daily.\n"])
def test_a_second_run_can_edit_where_the_first_deleted_the_last_paragraph(wanted):
    original = word.plain("Vans run daily.", "Thank you.")
    second = WordFile.read(WordFile.read(original).pack("Vans run daily.\n", ())).pack(wanted, ())
    assert word.text_of(word.settled(second, accept=True)) == wanted
    assert word.content(word.settled(second, accept=False)) == word.content(original)


def test_chinese_is_tracked_by_character():
    package = WordFile.read(word.plain("我们每天收到包裹。"))
    assert word.tracked(package.pack("我们每周收到包裹。", ()), "ins") == ["周"]


@pytest.mark.parametrize(
    ("old", "new"), [("كَتَبَ", "كُتِبَ"), ("סֵפֶר", "סָפַר"), ("👍🏽", "👍🏿"), ("🇩🇪", "🇩🇰"), ("👩\u200d🔬", "👩\u200d🏫")]
)
def test_a_word_with_vowel_signs_or_an_emoji_is_tracked_whole(old, new):
    data = WordFile.read(word.plain(f"Say {old} now.")).pack(f"Say {new} now.\n", ())
    assert (word.tracked(data, "del"), word.tracked(data, "ins")) == ([old], [new])


def test_a_marker_that_was_typed_stays_text():
    package = WordFile.read(word.plain("1. First teh step", "2. Second step"))
    data = package.pack("1. First the step\n\n2. Second step\n\n3. Third step\n", ())
    assert word.tracked(data, "ins") == ["the", "3. Third step"]


def test_a_paragraph_that_comes_to_open_with_a_date_is_no_item_of_a_list():
    document = docx.Document()
    document.add_paragraph("Der Feiertag ist der 3. Oktober.")
    document.add_paragraph("Das ist zu tun:")
    document.add_paragraph("Laden schließen", style="List Number")
    package = WordFile.read(word.saved(document))
    text = package.text.replace("Der Feiertag ist der 3. Oktober.", "3. Oktober ist der Feiertag.")
    assert word.text_of(package.pack(text, ())) == text


def test_a_comment_keeps_the_joiners_of_its_script():
    message = "می\u200cخواهم"
    data = WordFile.read(word.plain("Say teh word.")).pack("Say the word.\n", [(Span(4, 7), f"{message}\x1b")])
    assert word.comments(data) == [f"{message} "]


def test_typed_numbers_can_be_corrected():
    package = WordFile.read(word.plain("1. First step", "3. Second step"))
    assert word.tracked(package.pack("1. First step\n\n2. Second step\n", ()), "ins") == ["2"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("daily.[^1]", "daily.", r"\[\^1\] deleted"),
        ("[figure]\n\n", "", r"\[figure\] deleted"),
        ("noon.", "noon.[^2]", r"\[\^2\] added"),
        ("[^1]: Except on teh holidays.\n\n", "", "each footnote"),
        ("page 1", "page 2", "field that Word fills in"),
        ("box |\n", "box |\n| Max | Big |\n", "rows and columns"),
        ("| Basic | A seperate box |\n", "", "rows and columns"),
        ("Basic |", "Basic | Cheap |", "rows and columns"),
        ("| Basic", "Between.\n| Basic", "rows and columns"),
        ("in the price list for", "online-only;", "lose the link"),
        ("price list", "price\n\nlist", "within a link"),
        ("noon", "no\x0bon", "U\\+000B"),
        ("noon", "**noon**", "Markdown"),
    ],
)
def test_an_edit_that_cannot_be_written_is_refused_with_its_reason(old, new, reason):
    with pytest.raises(PackageError, match=reason):
        REPORT.require_writable(TEXT.replace(old, new))


WORDS = st.sampled_from(["", " ", "the", " new words ", "\n\n", "\n\n## ", "\n\n- ", "<br>", "&<é😀", "\t", " ¶ ", "."])
SPLICES = st.lists(st.tuples(st.integers(0, len(TEXT)), st.sampled_from([0, 0, 1, 3, 8, 40]), WORDS), max_size=4)
MOVES = st.lists(st.tuples(st.integers(0, 13), st.none() | st.integers(0, 13)), max_size=2)


@given(SPLICES, MOVES)
def test_any_edit_is_either_refused_beforehand_or_written_faithfully(splices, moves):
    text = TEXT
    for start, size, new in splices:
        text = text[:start] + new + text[start + size :]
    blocks = text.rstrip().split("\n\n")
    for source, target in moves:
        block = blocks.pop(source % len(blocks))
        if target is not None:
            blocks.insert(target, block)
    text = "\n\n".join(blocks)
    try:
        REPORT.require_writable(text)
    except PackageError:
        return
    data = REPORT.pack(text, ())
    assert word.content(word.settled(data, accept=False)) == word.content(REPORT.data)
    assert words_of(word.text_of(word.settled(data, accept=True))) == words_of(text)


def words_of(text):
    """Its lines' words. A footnote is always shown after its paragraph, and a table's rule in one way."""
    found = [re.findall(r"[^\s|¶]+", line) for line in lines(text) if line.strip("|-: \t")]
    return sorted(found, key=lambda words: words[:1] == ["[^1]:"])
