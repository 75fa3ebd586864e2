"""What damages a file of each format, what is only doubted, and what must get through."""

import csv
import io

import pytest
from docutils.parsers.rst import roles
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.core.edits.hunks import apply
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.core.guards import certain
from burnish.revisers.passages.choosing import span_around
from burnish.text.draft import File, Span
from burnish.text.formats import damage, document, is_document
from burnish.text.line_ends import plain

from support.hunks import cut
from support.plain import decide, flagging, kept
from support.server import replacing

FILES = {
    "a.md": "---\ntitle: Notice of Pricing\ntags:\n  - Plain talk\n---\n"
    "# Plans\n\nIt is noted that $x^2$ grows.\n\n"
    "{{< note >}}\nMind the gap.\n{{< /note >}}\n\n```sh\nls\n```\n\n"
    "| Plan | Use |\n|---|---|\n| Basic | home use |\n\n"
    "<details>\nMore.\n</details>\n\n$$\ny = 2\n$$\n\n```sh\npwd\n```\n",
    "b.md": '+++\ntitle = "Notice of Pricing"\n+++\nText.\n',
    "a.mdx": 'import Tabs from "./tabs"\n\nIt is noted that few came.\n\n'
    '<Tabs items={["a"]} label="First">\nHi.\n</Tabs>\n',
    "a.rst": "Plans\n=====\n\nIt is noted that :ref:`setup` and ``ls`` help.\n\n.. note::\n\n   Mind the gap.\n\n"
    "+------+-----+\n| home | use |\n+------+-----+\n\n====  ===\nwork  fun\n====  ===\n",
    "a.html": '<div class="box">\n<p>It is noted that <a href="https://example.com/a">we</a> ship. '
    "It is <b>fast</b>.</p>\n"
    '<img src="a.png" alt="A box">\n<p>Hello {{ name }}.</p>\n</div>\n<script>if (a < b) go({x});</script>\n',
    "a.tex": "\\newenvironment{note}{\\begin{quote}}{\\end{quote}}\n\\section{Plans}\\label{s_1}\n"
    "It is noted that $x_1$ grows by 5\\% a year \\cite{lee}. See \\ref{s_1} on \\emph{research} costs. % check\n\n"
    "\\begin{itemize}\n\\item Mind the gap.\n\\end{itemize}\n$$a_1$$ $b$$c$ \\verb|{| \\url{http://a.b/%20_}\n",
    "a.po": 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n != 1;\\n"\n\n'
    'msgid "Hello %(name)s"\nmsgstr "Sehr geehrter %(name)s"\n\n'
    '#, c-format\nmsgid "%s has %d"\nmsgstr "%s besitzt %d"\n\n'
    'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d Datei"\nmsgstr[1] "%d Dateien"\n\n'
    'msgid "Bye {who}"\nmsgstr ""\n',
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nIt is noted that we ship.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n<i>Mind the gap.</i>\n\n3\n00:00:05,000 --> 00:00:06,000\nBye.\n",
    "a.vtt": "WEBVTT\n\nNOTE by the editor\n\nopening\n00:01.000 --> 00:02.000 line:0\n"
    "<v Ann>It is noted that we ship.\n\n00:03.000 --> 00:04.000\nMind the gap.\n",
    "a.typ": '#set text(font: "Libertinus")\n= Plans <plans>\n\nIt is noted that $x_1$ grows, as @plans says.\n\n'
    'Mind *the gap* in snake_case, #link("https://a.b/c_d")[here].\n\n```sh\nls *\n```\n',
    "a.adoc": "= Plans\n\n[[safety]]\n== Safety\n\nIt is noted that <<safety>> helps.\n\n----\nls\n----\n\n"
    "====\nMind the gap.\n====\n",
    "a.org": "* Plans\nIt is noted that [[*Plans][this]] helps.\n\n#+begin_quote\nMind the gap.\n#+end_quote\n",
    "a.Rmd": "It is noted that `r 1 + 1` is small.\n\n| a | b |\n|---|---|\n| or | x |\n\n> [!NOTE]\n> Mind the gap.\n",
    "a.csv": 'id,text,price\n1,It is noted that it works,39\n2,"Mind the gap, please",49\n3,Bye for now,=A1\n',
    "b.csv": "Prices\nid;text;price\n1;It is noted that it works;3,5\n2;Mind the gap;4\n",
    "a.tsv": 'id\ttext\n1\tIt is noted that it works\n2\t"Mind" the gap\n',
}


def changed(path, old, new):
    assert old in FILES[path]
    return FILES[path].replace(old, new, 1)


def reasons(path, new, *checks):
    return [edit.reason for edit in decide(FILES[path], new, *checks, path=path)[0].edits if not edit.kept]


@pytest.mark.parametrize("path", FILES)
def test_each_sample_is_a_well_formed_document(path):
    assert is_document(path, FILES[path])
    assert document(path, FILES[path]).faults == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "old", "new", "advice"),
    [
        ("a.md", "Notice of Pricing", "Pricing: the gist", "in quotes"),
        ("a.md", "Notice of Pricing", "Our #1 plan", "in quotes"),
        ("a.md", "Plain talk", "Note: talk", "in quotes"),
        ("a.md", "Notice of Pricing", "#1 plan", "in quotes"),
        ("a.md", "tags:", "seo:\n  title: Our #1 plan\ntags:", "in quotes"),
        ("a.md", "---\n# Plans", "# Plans", "very top"),
        ("b.md", "Notice of", 'The "best"', "escape"),
        ("a.md", "ls\n```", "ls", "fence"),
        ("a.md", "pwd\n```", "pwd", "```"),
        ("a.md", "{{< /note >}}", "", "pair up"),
        ("a.md", "{{< note >}}", "{{< note }}", "not closed"),
        ("a.md", "home use", "home | work", "\\|"),
        ("a.md", "home use", "home\nuse", "one line"),
        ("a.md", "grows.", "grows.\n\n> | a |\n> |---|\n> | b | c |", "\\|"),
        ("a.md", "</details>", "", "</details>"),
        ("a.md", "2\n$$", "2", "$$"),
        ("a.mdx", "few", "<5", "&lt;"),
        ("a.mdx", "few", "few<br>", "not closed"),
        ("a.mdx", "few", "{ few", "\\{"),
        ("a.mdx", "</Tabs>", "", "</Tabs>"),
        ("a.mdx", "First", 'The "first"', "quotes"),
        ("a.mdx", 'import Tabs from "./tabs"\n\n', "", "import"),
        ("a.rst", "Plans", "Our plans", "underline too short"),
        ("a.rst", "Plans", "计划书", "underline too short"),
        ("a.rst", "`setup`", "`setup", "close its markup"),
        ("a.rst", "``ls``", "``ls`", "without end-string"),
        ("a.rst", "note::", "note:", "no directive"),
        ("a.rst", "``ls`` help", "``ls``es help", "without end-string"),
        ("a.rst", "and ``ls`` help", "和``ls`` 有用", "put a space"),
        ("a.rst", "Plans\n", ".. _plans:\nOur plans\n", "blank line"),
        ("a.rst", "   Mind", "Mind", "Content block expected"),
        ("a.rst", "home", "at home", "Malformed table"),
        ("a.rst", "work  fun", "working  fun", "Malformed table"),
        ("a.rst", "that :ref:", "that *:ref:", "without end-string"),
        ("a.rst", "   Mind the gap.", "   - Mind\n   the gap.", "unexpected unindent"),
        ("a.typ", "gap*", "gap", "not closed"),
        ("a.typ", "grows", "costs $5", "not closed"),
        ("a.typ", "grows", "is C# code", "\\#"),
        ("a.typ", "grows", "is #winning", "\\#"),
        ("a.typ", "grows", "is ann@mail.org", "\\@"),
        ("a.typ", "[here]", "[here", "not closed"),
        ("a.typ", " <plans>", "", "leads nowhere"),
        ("a.adoc", "gap.\n====", "gap.", "not closed"),
        ("a.adoc", "[[safety]]\n", "", "leads nowhere"),
        ("a.org", "#+end_quote\n", "", "not closed"),
        ("a.org", "* Plans", "* Aims", "leads nowhere"),
        ("a.Rmd", "[!NOTE]", "[!HINWEIS]", "never translated"),
        ("a.vtt", "WEBVTT\n\n", "", "WEBVTT"),
        ("a.vtt", "<v Ann>", "", "<v Ann>"),
        ("a.vtt", "Mind the gap.", "", "no text"),
        ("a.vtt", "00:03.000", "00:03,000", "00:00:01.000"),
        ("a.po", "%d Dateien", "", "half translated"),
        ("a.html", "</b>", "", "</b>"),
        ("a.html", "A box", 'A "big" box', "&quot;"),
        ("a.html", 'class="box"', 'class="box', "quote"),
        ("a.html", "we</a> ship. It is <b>fast", "<b>we</a> ship. It is fast", "inner"),
        ("a.html", "</script>", "", "end tag"),
        ("a.html", "{{ name }}", "you", "slot"),
        ("a.tex", "{research}", "{research", "not closed"),
        ("a.tex", "5\\%", "5%", "\\%"),
        ("a.tex", "5\\%", "five %", "\\%"),
        ("a.tex", "research", "R&D", "\\&"),
        ("a.tex", "the gap", "my_gap", "\\_"),
        ("a.tex", "the gap", "the $5", "\\$"),
        ("a.tex", "the gap", "$5 or $10", "\\$"),
        ("a.tex", "the gap", "the 9%", "\\%"),
        ("a.tex", "the gap", "9 % of it", "\\%"),
        ("a.tex", "the gap", "9\\,% of it", "\\%"),
        ("a.tex", "\\end{itemize}", "", "itemize"),
        ("a.tex", "\\label{s_1}", "", "leads nowhere"),
        ("a.po", "Sehr geehrter %(name)s", "Hallo du", "%(name)s"),
        ("a.po", "geehrter %(name)s", "geehrter %(Name)s", "%(name)s"),
        ("a.po", "%s besitzt %d", "%d hat %s", "%s %d"),
        ("a.po", "Sehr geehrter", '"Hallo"', '\\"'),
        ("a.po", "Hello", "Hi", "only msgstr"),
        ("a.po", "besitzt %d", "hat %d % mehr", "%%"),
        ("a.po", "Sehr geehrter", "\\nHallo", "start with \\n"),
        ("a.po", "%d Datei", "Datei", "%d"),
        ("a.po", 'msgstr[1] "%d Dateien"\n', "", "msgstr[1]"),
        ("a.po", '}"\nmsgstr ""', '}"\nmsgstr "Tschüss {wer}"', "{who}"),
        ("a.po", '\nmsgid "Bye {who}"\nmsgstr ""\n', "", "msgid"),
        ("a.srt", "00:00:03,000 -->", "00:00:03,000 ->", "form"),
        ("a.srt", "noted that we", "noted.\n\nWe", "blank line"),
        ("a.srt", "\n2\n", "\n7\n", "in order"),
        ("a.srt", "\n2\n", "\n", "its number"),
        ("a.srt", "</i>", "", "</i>"),
        ("a.csv", "It is noted that it", "Hey, it", "double quotes"),
        ("a.csv", "Mind the gap", 'Mind the "gap"', '""'),
        ("a.csv", "It is noted that it works", "=SUM(A1)", "formula"),
        ("a.csv", "noted that it works,39", "so,3\n9", "cells"),
        ("a.csv", "id,text,price\n", "", "header"),
        ("b.csv", "It is noted that it", "Hey; it", "semicolon"),
        ("a.tsv", "noted that", "so\tthat", "tab"),
    ],
)
def test_damage_is_refused_whatever_is_allowed_and_the_reason_says_how_to_do_it(path, old, new, advice, line_end):
    before, after = (text.replace("\n", line_end) for text in (FILES[path], changed(path, old, new)))
    decision = decide(before, after, path=path, allow={"facts"})[0]
    assert decision.best.draft.saved_texts() == {path: before}
    assert advice in decision.edits[0].reason


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        *((path, "It is noted that", "So") for path in FILES if "It is noted" in FILES[path]),
        ("a.md", "Notice of Pricing", '"Pricing: the gist"'),
        ("a.md", "home use", "home \\| work"),
        ("a.md", "grows.", "grows as $$a +\nb$$"),
        ("a.md", "grows.", "grows. Ask <a.lee@example.com>."),
        ("a.md", "# Plans\n", "# Plans\n\n## New\n\nIt costs $5, or $$ for <name> and `<div>`.\n"),
        ("a.mdx", "few", "a < b, `<5` and \\{"),
        ("a.mdx", "few", "few<br />"),
        ("a.rst", "Plans\n=====", "Our plans\n========="),
        ("a.rst", "``ls`` help", "``ls``\\ es (``ls``) help"),
        ("a.rst", "help.", "help.\n\n>>> f(**options)\n1"),
        ("a.rst", "help.", "help.\n\n.. py:function:: f(a, **options)\n\n   Does it."),
        ("a.rst", "help.", "help.\n\n.. click:run::\n\n   def f(*a):\n       pass\n   f()"),
        ("a.rst", "help.", "help :any-role:`x`.\n\n.. versionadded:: 2\n\n   So."),
        ("a.typ", "grows", "grows [sic] by \\$5 (or #calc.pow(2, 3))"),
        ("a.Rmd", "| x |", "| `|` |"),
        ("a.vtt", "gap.", "gap.\n\n00:05.000 --> 00:06.000\nBye."),
        ("a.html", "A box", "A &quot;big&quot; box"),
        ("a.html", "</div>", "<ul><li>One<li>Two</ul><br></div>"),
        ("a.html", "</div>", "{% if a %}<i>{% else %}<i>{% endif %}x</i></div>"),
        ("a.tex", "research", "R\\&D"),
        ("a.tex", "the gap", "$5$ or $10$ in 2020%\n\\footnote{So.}"),
        ("a.tex", "\\end{itemize}", "\\end{itemize}\n\\begin{tabular}{ll}\na & $b_1$ \\\\\n\\end{tabular}"),
        ("a.po", "%s besitzt %d", "%2$d gehören %1$s"),
        ("a.po", "besitzt %d", "hat %d %% mehr"),
        ("a.po", "Sehr geehrter", '\\"Hallo\\"'),
        ("a.po", '}"\nmsgstr ""', '}"\nmsgstr "Tschüss {who}"'),
        ("a.csv", "It is noted that it works", '"Hey, it ""works"""'),
        ("a.csv", "It is noted that it works", "- it works (mostly)"),
        ("b.csv", "It is noted that it", "Hey, it"),
        ("a.tsv", "It is noted", '"Hey" I said'),
    ],
)
def test_a_sound_edit_is_kept(path, old, new):
    assert reasons(path, changed(path, old, new)) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", "x^2", "y^2"),
        ("a.rst", ":ref:", ":doc:"),
        ("a.html", "example.com/a", "example.com/b"),
        ("a.tex", "x_1", "y_1"),
        ("a.typ", "x_1", "y_1"),
        ("a.typ", "@plans", "the plan"),
        ("a.adoc", "<<safety>>", "safety"),
        ("a.org", "[[*Plans][this]]", "this"),
        ("a.Rmd", "1 + 1", "1 - 1"),
        ("a.tex", "{lee}", "{li}"),
        ("a.srt", "02,000", "02,500"),
        ("a.csv", "39", "93"),
    ],
)
def test_a_fact_that_changes_beside_a_fix_is_doubted(path, old, new):
    after = changed(path, old, new).replace("It is noted that", "So")
    check = flagging("noted", "'It is noted that' is wordy")
    assert "--allow facts" in reasons(path, after, check)[0]
    assert kept(FILES[path], after, check, path=path, allow={"facts"}) == after


@pytest.mark.parametrize(
    ("path", "old", "flagged", "new"),
    [
        ("a.csv", "id,age\n1,-4\n2,7\n", "-4", "id,age\n1,4\n2,7\n"),
        ("a.csv", "id,age\r\n1,\r\n2,7\r\n", "1,\r", "id,age\r\n1,40\r\n2,7\r\n"),
        ("a.csv", 'id,text\n1,"so\n2,a,b\n', '"so', "id,text\n1,so\n2,a,b\n"),
        ("a.csv", "id,text\n1,so, then\n2,x\n", "1,so", 'id,text\n1,"so, then"\n2,x\n'),
        ("a.html", '<p align="left" style="margin: 0 auto; color: red">Hi.</p>\n', "align", "<p>Hi.</p>\n"),
        ("a.html", '<img src="a.png">\n', 'png">', '<img src="a.png" alt="A box" width="40">\n'),
        ("a.html", "<div><b>Hi.</div>\n", ".</div>", "<div><b>Hi.</b></div>\n"),
        ("a.html", "<p>Hi.</p>\n</div>\n", "</div>", "<p>Hi.</p>\n"),
        ("a.srt", "1\n00:00:05,000 --> 00:00:02,000\nHi.\n", ":05", "1\n00:00:01,000 --> 00:00:02,000\nHi.\n"),
        ("a.md", "---\na: b: c\n---\nIt is bad.\n", "bad", "---\na: b: c\n---\nIt is good.\n"),
    ],
)
def test_a_fix_that_a_check_asks_for_is_kept(path, old, flagged, new):
    assert kept(old, new, flagging(flagged), path=path) == new


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("a.csv", "id,age\n1,-4\n2,7\n", "id,age\n2,7\n"), ("a.html", '<p>Hi.</p>\n<img src="-4.png">\n', "<p>Hi.</p>\n")],
)
def test_a_check_is_not_passed_by_deleting_the_row_or_the_image(path, old, new):
    assert kept(old, new, flagging("-4"), path=path) == old


@pytest.mark.parametrize(
    ("path", "good", "bad"),
    [
        ("a.csv", ("Mind the", "See the"), ("It is noted that it", "Hey, it")),
        ("a.csv", ("Mind the", "See the"), ("It is noted that it", '"Hey it')),
        ("a.po", ("besitzt", "hat"), ("Sehr geehrter %(name)s", "Hallo")),
        ("a.srt", ("Mind the", "See the"), ("noted that we", "noted.\n\nWe")),
        ("a.html", ("is noted that", "is said that"), ("fast</b>", "quick")),
        ("a.tex", ("is noted that", "is said that"), ("research", "R&D")),
    ],
)
def test_a_damaged_edit_does_not_cost_its_neighbour(path, good, bad):
    sound = changed(path, *good)
    assert kept(FILES[path], sound.replace(*bad), path=path) == sound


@pytest.mark.parametrize("markup", ["\\newpage", "{\\an8}", "@fig-1", "[!TIP]", "<<a>>", ":smile:", "#+TOC", "&amp;"])
def test_markup_is_a_fact_in_a_document_of_any_format(markup):
    old = f"It is noted that we deliver parcels {markup} daily.\n"
    assert kept(old, "We deliver parcels daily.\n", flagging("noted"), path="a.txt") == old
    assert kept(old, f"We deliver parcels {markup} daily.\n", flagging("noted"), path="a.txt") != old


def test_reading_rest_defines_no_role_and_reads_no_file(tmp_path):
    (tmp_path / "other.rst").write_text("*open")
    known = dict(roles._roles)
    text = f".. role:: ours\n\n.. default-role:: math\n\n.. include:: {tmp_path / 'other.rst'}\n\n:ours:`x`\n"
    assert (document("a.rst", text).faults, roles._roles) == ([], known)


def test_a_heading_of_rest_keeps_its_place_in_the_order_of_levels():
    old = "A\n====\n\nB\n----\n\nC\n~~~~\n\nD\n====\n\nE\n----\n"
    assert "level" in damage("a.rst", old, old.replace("E\n----", "E\n~~~~"))[0].reason


def test_only_the_result_is_read_for_damage_however_many_edits_are_tried_alone(monkeypatch):
    old = "".join(f"Parcel {n} is bad.\n\nSee {n}.\n\n" for n in range(30))
    read = []
    monkeypatch.setattr(certain, "damage", lambda *change: read.append(change) or [])

    def far_from_the_edit(text):
        return [Finding("It is bad.", quote=f"See {n}.") for n in range(30) if f"Parcel {n} is bad" in text]

    assert kept(old, old.replace("bad", "good"), far_from_the_edit, path="a.md") == old.replace("bad", "good")
    assert len(read) < 5


def test_the_value_of_a_jsx_attribute_is_no_slot():
    new = "<Tip>So.</Tip>\n"
    assert kept("<Tip wide={true}>So.</Tip>\n", new, path="a.mdx", allow={"facts"}) == new


@pytest.mark.parametrize("markup", ["See {meth}`~a.b`.", "```{note}\nSo.\n```", ":::{note}\nSo.\n:::"])
def test_a_role_or_directive_of_myst_is_no_slot(markup):
    assert kept(f"# A\n\n{markup}\n", "# A\n\nSo.\n", path="a.md", allow={"facts", "deletions"}) == "# A\n\nSo.\n"


def test_a_preamble_with_makeatletter_does_not_excuse_a_bare_ampersand():
    old = "\\makeatletter\\def\\a@b#1{#1}\\makeatother\nOn research costs.\n"
    assert kept(old, old.replace("research", "R&D"), path="a.tex") == old


@pytest.mark.parametrize("path", ["a.po", "a.pot"])
@pytest.mark.parametrize(("flag", "slot"), [("c", "%s"), ("c", "%.*s"), ("objc", "%@"), ("qt", "%1"), ("kde", "%1")])
def test_a_message_keeps_its_slot(path, flag, slot):
    translation = f"Sehr geehrter {slot}" if path == "a.po" else ""
    old = f'#, {flag}-format\nmsgid "Dear {slot}"\nmsgstr "{translation}"\n'
    words = translation or f"Dear {slot}"
    assert slot in damage(path, old, old.replace(words, "Hi"))[0].reason
    assert damage(path, old, old.replace(words, f"Hi {slot}")) == []


def test_the_branches_of_an_icu_plural_are_no_slots():
    old = 'msgid "{who}: {n, plural, one {file} other {files}}"\nmsgstr ""\n'
    new = old.replace('""', '"{who}: {n, plural, one {Datei} other {Dateien}}"')
    assert damage("a.po", old, new) == []
    assert damage("a.po", old, new.replace('msgstr "{who}', 'msgstr "{wer}'))


@pytest.mark.parametrize(
    "template",
    [
        "{% if a %}No.{% else %}TEXT{% endif %}",
        "{% for a in b %}No.{% else %}Yes.{% endfor %}TEXT",
        "{% if a %}No.{% else %}<div>{% if b %}TEXT{% endif %}</div>{% endif %}",
    ],
)
def test_a_long_or_nested_branch_of_a_template_can_be_reworded(template):
    old = template.replace("TEXT", '<div class="row"><b>It is noted that we ship.</b></div>\n' * 60)
    assert document("a.html", old).faults == []
    assert damage("a.html", old, old.replace("It is noted that we", "We", 1)) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_literal_block_keeps_its_two_colons(line_end):
    old = "You may run this::\n\n    ls\n\nSo.\n".replace("\n", line_end)
    old = File(old).text
    assert "::" in damage("a.rst", old, old.replace("You may run this::", "Run:"))[0].reason
    for words, other in [("You may run this::", "Run::"), ("You may run this::", ".. code:: sh"), ("ls", "ls -l")]:
        assert damage("a.rst", old, old.replace(words, other)) == []


@pytest.mark.parametrize("path", ["a.mdx", "a.qmd"])
def test_an_admonition_keeps_its_end(path):
    old = ":::note\nMind the gap.\n:::\n\nSo.\n"
    assert "pair up" in damage(path, old, old.replace("gap.\n:::", "gap."))[0].reason
    assert damage(path, old, "Mind the gap.\n\nSo.\n") == []


def test_a_new_column_is_one_edit():
    new = "a,b,c\n1,x,p\n2,y,q\n"
    [edit] = decide("a,b\n1,x\n2,y\n", new, path="a.csv")[0].edits
    assert edit.kept


def test_a_new_cue_is_one_edit_with_the_numbers_after_it():
    cue = "2\n00:00:02,100 --> 00:00:02,900\nSo.\n\n3\n"
    new = changed("a.srt", "\n3\n", "\n4\n").replace("\n2\n", f"\n{cue}")
    [edit] = decide(FILES["a.srt"], new, path="a.srt")[0].edits
    assert edit.kept


@pytest.mark.parametrize(
    ("path", "before", "unit", "after"),
    [
        ("a.csv", "a,b\n", '1,"One.\nHere it is."', "\n2,x\n"),
        ("a.po", 'msgid "a"\nmsgstr "b"\n\n', '#: m.c\nmsgid "c"\nmsgstr ""\n"Here"', "\n"),
        ("a.srt", "", "1\n00:00:01,000 --> 00:00:02,000\nOne.\nHere.", "\n\n2\n00:00:03,000 --> 00:00:04,000\nSo.\n"),
        ("a.html", "<p>One. ", '<a title="So. It is">Here</a> it is.</p>', "<p>Two.</p>"),
        ("a.tex", "One. ", "Here is $a. B$ too.", " Two."),
        ("a.rst", "One.\n\n", "Here\n====", "\n\nTwo.\n"),
    ],
)
def test_a_passage_is_a_whole_unit(path, before, unit, after):
    text = before + unit + after
    span = Span(text.index("Here"), text.index("Here") + 3)
    defect = Defect(Finding("x", path=path, quote="Here it"), span)
    assert span_around(defect, span, File(text), 0).of(text) == unit


SCRAPS = [*"\"'`$%&_{}<>|\\,;\t\r\n\0\ufeff。", "\n\n", "```", "</b>", "-->", "msgid ", "$$", "---\n", ". So ", "::"]


@st.composite
def mangled(draw, text):
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(SCRAPS)) + text[start + draw(st.sampled_from([0, 1, 9, 400])) :]
    return text


@pytest.mark.parametrize("path", FILES)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_text_is_read_and_cut_without_loss(path, data):
    old, new = data.draw(mangled(FILES[path])), data.draw(mangled(FILES[path]))
    assert apply(*cut(old, new, path)).saved_texts() == {path: new}
    old, new = plain(old), plain(new)
    assert "".join(document(path, old).split(new)) == new
    assert damage(path, old, old) == []
    assert all(loss.reason for loss in damage(path, old, new))
    assert all(document(path, old).facts(new))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,;"\n', min_size=1), min_size=4, max_size=4), st.sampled_from(",;"))
def test_a_table_that_a_csv_writer_wrote_is_never_damaged(cells, separator):
    def written(one, two):
        out = io.StringIO()
        csv.writer(out, delimiter=separator).writerows([["id", "text"], [1, one], [2, two]])
        return out.getvalue()

    assert damage("a.csv", written(*cells[:2]), written(*cells[2:])) == []


@pytest.mark.parametrize("rows_above", [0, 3, 200])
def test_a_row_is_shown_with_its_header_once(project, server, rows_above):
    def check(text):
        return [Finding("The summary is vague.", quote="some stuff")] if "some stuff" in text else []

    rows = "".join(f"{number},a plain cup,for hot tea\n" for number in range(rows_above))
    project.write("a.csv", f"sku,title,summary\n{rows}999,a tall jug,for some stuff\n")
    result = project.library(replacing("some stuff", "cold milk"), paths=["a.csv"], checks=[check])
    assert (result.passed, server.calls[0].prompt.count("sku,title,summary")) == (True, 1)
