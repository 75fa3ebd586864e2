"""A Word file as its reader sees it: numbers, references to them, and what lies outside the body."""

import io
import shutil

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.report.places import place_in_word
from burnish.text.draft import Draft, File, PackageError
from burnish.text.packaged.word import WordFile

from support import word
from support.server import by_kind, judging, replacing, reviewing

CLAUSES = [
    (0, "Rent"),
    (1, "The tenant pays, subject to clauses 2 (Repairs) and 3.1(a), and to section 2 of the Housing Act."),
    (2, "Late rent bears interest."),
    (0, "Repairs"),
    (1, "The owner mends the roof, save under clause {end=3.1}."),
    (0, "Ending"),
    (1, "{end}Either side may end this."),
    (2, "Notice is in writing."),
    (0, "Law"),
]
LEASE = WordFile.read(word.contract(*CLAUSES))
TEXT = """1. Rent

  1.1 The tenant pays, subject to clauses 2 (Repairs) and 3.1(a), and to section 2 of the Housing Act.

    (a) Late rent bears interest.

2. Repairs

  2.1 The owner mends the roof, save under clause 3.1.

3. Ending

  3.1 Either side may end this.

    (a) Notice is in writing.

4. Law
"""
WITH_PETS = TEXT.replace("2. Repairs", "2. Pets\n\n2. Repairs")
REPAIRS = TEXT[TEXT.index("2. Repairs") : TEXT.index("3. Ending")]


def approved(package, text):
    return package.renumbered(package.text, package.without_renumbering(package.text, text))


@pytest.mark.parametrize("linked", [False, True])
def test_numbers_are_shown_as_word_prints_them(linked):
    assert word.text_of(word.contract(*CLAUSES, linked=linked)) == TEXT


def test_a_list_counts_on_through_tables_and_starts_again_where_it_is_told_to():
    document = docx.Document(io.BytesIO(word.contract((0, "One"))))
    restart = '<w:abstractNumId w:val="90"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    document.part.numbering_part.element.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="92">{restart}</w:num>'))
    paragraphs = [document.add_table(1, 1).cell(0, 0).paragraphs[0], document.add_heading(), document.add_paragraph()]
    for paragraph, number in zip(paragraphs, (90, 92, 92), strict=True):
        paragraph.add_run("Next")
        paragraph._p.get_or_add_pPr().append(
            parse_xml(f'<w:numPr {nsdecls("w")}><w:numId w:val="{number}"/></w:numPr>')
        )
    assert word.text_of(word.saved(document)) == "1. One\n\n| 2. Next |\n| --- |\n\n# 7. Next\n\n8. Next\n"


@pytest.mark.parametrize(
    "text",
    [
        WITH_PETS,
        WITH_PETS.replace("clauses 2", "clauses 3"),
        WITH_PETS.replace("2. Repairs", "3. Repairs").replace("2.1 The", "3.1 The").replace("3.1(a)", "9.9(z)"),
    ],
)
def test_numbers_and_references_follow_a_new_clause_whatever_the_reviser_did_to_them(text):
    result = approved(LEASE, text)
    assert "clauses 3 (Repairs) and 4.1(a), and to section 2 of the Housing Act" in result
    assert "2. Pets\n\n3. Repairs\n\n  3.1 The owner mends the roof, save under clause 4.1." in result
    data = LEASE.pack(result, ())
    assert word.text_of(word.settled(data, accept=True)) == result
    assert word.content(word.settled(data, accept=False)) == word.content(LEASE.data)


def test_a_new_reference_goes_by_the_numbers_that_the_reviser_saw():
    assert "Pets, as in clause 5" in approved(LEASE, WITH_PETS.replace("Pets", "Pets, as in clause 4"))


def test_references_follow_clauses_whose_numbers_are_typed():
    package = WordFile.read(word.plain("1. Rent is due.", "2. Roofs are mended.", "See section 2."))
    text = "1. Rent is due.\n\n2. Pets are banned.\n\n3. Roofs are mended.\n\nSee section 2.\n"
    assert approved(package, text) == text.replace("section 2", "section 3")


def test_a_reference_may_be_corrected_but_not_in_a_field_that_word_would_fill_in_again():
    assert "clauses 4 (Law)" in approved(LEASE, TEXT.replace("2 (Repairs)", "4 (Law)"))
    with pytest.raises(PackageError, match="another number"):
        LEASE.require_writable(TEXT.replace("clause 3.1", "clause 1.1"))


def test_a_clause_cannot_go_while_something_refers_to_it():
    assert "still refer to 2" in LEASE.lost_reference(TEXT, approved(LEASE, TEXT.replace(REPAIRS, "")))
    both = TEXT.replace(REPAIRS, "").replace("clauses 2 (Repairs) and", "clause")
    assert (LEASE.lost_reference(TEXT, approved(LEASE, both)), "clause 2.1(a)" in approved(LEASE, both)) == (None, True)
    with pytest.raises(PackageError, match="cross-reference leads to it"):
        LEASE.require_writable(TEXT.replace("  3.1 Either side may end this.\n\n", ""))


def test_a_level_that_the_document_lacks_is_refused():
    with pytest.raises(PackageError, match="only the levels"):
        LEASE.require_writable(TEXT.replace("4. Law", "  - A point.\n\n4. Law"))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_prints_the_approved_numbers(tmp_path):
    texts = [
        approved(LEASE, text) for text in (WITH_PETS, TEXT.replace(REPAIRS, "").replace("4. Law", f"{REPAIRS}4. Law"))
    ]
    results = word.settled_in_libreoffice([LEASE.pack(text, ()) for text in texts], tmp_path, "txt")
    for text, both in zip(texts, results, strict=True):
        assert [each.decode("utf-8-sig").split() for each in both] == [text.split(), TEXT.split()]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(range(4)), st.integers(0, 4))
def test_in_any_order_of_clauses_a_reference_leads_to_the_same_one(order, place):
    package = WordFile.read(
        word.contract(*((0, f"{name}, see clause 2.") for name in ("Rent", "Roofs", "Keys", "Law")))
    )
    lines = [package.text.strip().split("\n\n")[at] for at in order]
    result = approved(package, "\n\n".join([*lines[:place], "9. No animals at all", *lines[place:]]))
    [number] = [line[0] for line in result.split("\n") if "Roofs" in line]
    assert result.count(f"see clause {number}.") == 4


def test_headers_footers_and_text_boxes_are_read_and_edited():
    package = WordFile.read(word.leaflet())
    assert package.text == "Body.[figure]\n\n[text box]: A boxed tpyo\n\n[header]: DRAFT\n\n[footer]: We recieve it\n"
    text = package.text.replace("tpyo", "typo").replace("[header]: DRAFT\n\n", "").replace("recieve", "receive")
    package.require_writable(text)
    data = package.pack(text, ())
    assert (word.text_of(data), word.tracked(data, "ins")) == (text, ["typo", "typo", "receive"])
    assert word.text_of(word.settled(data, accept=False)) == package.text
    assert (len(word.comments(data)), b"comment" in word.parts(data)["word/footer1.xml"]) == (1, False)


@pytest.mark.parametrize(("then", "deleted", "inserted"), [("30", [], []), ("45", ["30"], ["45"])])
def test_a_second_run_leaves_a_redline_against_the_original(then, deleted, inserted):
    first = WordFile.read(word.plain("Pay in 30 days.", "End.")).pack("Pay in 60 days.\n\nNew.\n\nEnd.\n", ())
    second = WordFile.read(first).pack(f"Pay in {then} days.\n\nEnd.\n", ())
    assert (word.tracked(second, "del"), word.tracked(second, "ins")) == (deleted, inserted)
    assert bool(word.comments(second)) == bool(inserted)
    assert len(docx.Document(io.BytesIO(second)).paragraphs) == 2


def test_a_place_is_named_by_its_clause():
    drafts = [Draft({"a.docx": File(each.text, package=each)}) for each in (LEASE, WordFile.read(word.leaflet()))]
    assert [place_in_word(drafts[0], "a.docx", 5), place_in_word(drafts[1], "a.docx", 7)] == ["clause 1.1(a)", "footer"]


def test_a_clause_is_added_on_feedback_and_the_critic_sees_only_that(project, server):
    path = project.write("a.docx", word.contract(*CLAUSES, linked=True))
    script = by_kind(revise=replacing("2. Repairs", "2. Pets\n\n3. Repairs"), critic=judging(), review=reviewing())
    ran = project.refine("a.docx", "--feedback", "Add a clause on pets.", script=script)
    assert (ran.status, len(ran.json["edits"])) == (0, 1)
    assert word.text_of(path.read_bytes()) == approved(LEASE, WITH_PETS)
    assert "brought up to date" in server.calls[0].prompt
    assert "a.docx, clause 2" in project.run("report", "--markdown").out


TERMS = [
    (0, "Terms"),
    (0, "Payment"),
    (1, "Pay monthly."),
    (2, "by card"),
    (2, "by cheque"),
    (1, "Late sums cost more."),
]
WITH_SERVICES = "2. Payment", "2. Services\n\n2. Payment"
WITH_CASH = "    (a) by card", "    (a) in cash\n\n    (a) by card"


def citing(sentence, *changes):
    """The last paragraph of the terms, as it is approved after these replacements, and the whole text."""
    package = WordFile.read(word.contract(*TERMS, (1, sentence)))
    text = package.text
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        text = text.replace(old, new)
    text = approved(package, text)
    package.require_writable(text)
    if reason := package.lost_reference(package.text, text):
        raise PackageError(reason)
    return text.splitlines()[-1].split(maxsplit=1)[1], package.left_alone(text)


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("Clauses 2.1-2.2; and 2.3 hold.", WITH_SERVICES, "Clauses 3.1-3.2; and 3.3 hold."),
        ("Under clause 2.2, 2 bills are sent.", WITH_SERVICES, "Under clause 3.2, 2 bills are sent."),
        ("These NDA Rules, or clause 2 of the Rules.", WITH_SERVICES, "These NDA Rules, or clause 3 of the Rules."),
        ("SECTION 2.2 SHALL HOLD.", WITH_SERVICES, "SECTION 3.2 SHALL HOLD."),
        ("Clause 2.1(a) and (b).", WITH_CASH, "Clause 2.1(b) and (c)."),
        ("Mind clause 2.1.", (*WITH_CASH, "clause 2.1", "clause 2.2"), "Mind clause 2.2."),
        (
            "All this outlasts the end. So does clause 2.2.",
            (*WITH_SERVICES, " So", "\n\n  2.4 So"),
            "So does clause 3.2.",
        ),
        (
            "Section 2 says what is owed.",
            ("2. Payment", "2. Services\n\n3. Payment", "Section 2", "Section 2 lists services, and Section 3"),
            "Section 2 lists services, and Section 3 says what is owed.",
        ),
    ],
)
def test_references_lead_where_they_are_meant_to(before, changes, after):
    assert citing(before, *changes) == (after, [])


@pytest.mark.parametrize(
    "sentence",
    [
        "Article 2 GDPR holds.",
        "Clause 2.1 and Clause 2.2 of the Model Terms hold.",
        "The Act and Section 2 thereof hold.",
        "Smith (2020). Kilns, Chapter 2.",
        "Es gilt § 2 BGB.",
    ],
)
def test_a_reference_to_another_work_is_left_alone_and_quoted(sentence):
    after, quoted = citing(sentence, *WITH_SERVICES)
    assert after == sentence
    assert quoted


@pytest.mark.parametrize(
    ("sentence", "changes", "reason"),
    [
        ("Mind clause 2.2.", ("Late sums cost more.", "Bills go by post.\n\n  2.3 Interest is owed."), "is gone"),
        (
            "Clauses 2.1 to 2.2 hold.",
            ("  2.2 Late sums cost more.\n\n", "", "  2.1 Pay", "  2.1 Late sums cost more.\n\n  2.1 Pay"),
            "range",
        ),
    ],
)
def test_an_edit_after_which_a_reference_is_in_doubt_is_refused(sentence, changes, reason):
    with pytest.raises(PackageError, match=reason):
        citing(sentence, *changes)


def test_a_new_list_does_not_count_on_with_another():
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading("Steps")
    document.add_paragraph("Hire.", "List Number")
    document.add_heading("Next")
    document.add_paragraph("That is all.")
    document.save(saved)
    package = WordFile.read(saved.getvalue())
    text = package.text + "\n1. Call.\n\n2. Write.\n"
    assert word.text_of(package.pack(approved(package, text), ())) == text


def test_clauses_that_all_have_one_heading_style_keep_the_levels_of_their_list():
    document = docx.Document(io.BytesIO(word.contract(*CLAUSES)))
    for number, paragraph in enumerate(document.paragraphs):
        paragraph.style = f"Heading {min(number + 1, 3)}"
    document.save(saved := io.BytesIO())
    file = WordFile.read(saved.getvalue())
    numbers = [part.number for part in file.clauses(file.text).numbered]
    assert numbers == ["1", "1.1", "1.1(a)", "2", "2.1", "3", "3.1", "3.1(a)", "4"]
    draft = Draft({"a.docx": File(file.text, package=file)})
    assert place_in_word(draft, "a.docx", 13) == "clause 3.1, under “Ending”"
