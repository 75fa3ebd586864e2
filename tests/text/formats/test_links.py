import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.text.formats import links, outline_of
from burnish.text.formats.links import Broken, Outside, broken

from support.hunks import draft_from


def reported(old, changes, outside=("forms/recieve.md", "logo.png")):
    draft = draft_from(old)
    return broken(draft, draft.with_texts(changes), Outside(outside.__contains__))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "See [the form](forms/recieve.md)."),
        ("a.md", "> - See ![the\r\n>   form](<forms/recieve.md> 'Title')."),
        ("a.md", "See [the form][f].\n\n[f]: forms/recieve.md\n"),
        ("a.md", 'See <a href="forms/recieve.md">the form</a>.'),
        ("a.md", "| a |\n| - |\n| [![b](logo.png)](forms/recieve.md) |\n"),
        ("a.md", "A note.[^1]\n\n[^1]: [Form](forms/recieve.md)\n"),
        ("a.html", "<p><a class=x href='forms/recieve.md'>Form</a>"),
        ("a.rst", "See `the form <forms/recieve.md>`_."),
        ("a.rst", "See form_.\n\n.. _form: forms/recieve.md\n"),
        ("a.rst", ".. image:: forms/recieve.md\n"),
    ],
)
def test_a_link_that_is_respelt_to_a_missing_file_is_broken(path, text):
    changes = {path: text.replace("recieve", "receive")}
    assert reported({path: text}, changes) == [Broken(path, "forms/receive.md")]
    assert reported({path: text}, changes, outside=["forms/recieve.md", "forms/receive.md"]) == []
    assert reported({path: text}, changes, outside=[]) == []


@pytest.mark.parametrize(
    ("path", "link", "target", "name"),
    [
        ("a.md", "[x](#our-old-api--more)", "## Our *old* `API` & more", "#our-old-api--more"),
        ("a.md", "[x](#caf%C3%A9-old)", "Café old\n---", "#caf%C3%A9-old"),
        ("a.md", "[x](#old-1)", "# old\n# old", "#old-1"),
        ("a.md", "[x](#old)", '<a name="old"></a>', "#old"),
        ("a.md", "[x](#old)", "# Title {#old}", "#old"),
        ("a.md", "[x][Old]", "[old]: https://example.org", "Old"),
        ("a.md", "[Old]", "[old]: https://example.org", "Old"),
        ("a.md", "x[^old]", "[^old]: A note.", "^old"),
        ("a.md", "x[^old]", "[^old]: Ibid.", "^old"),
        ("a.md", "{ref}`x <old>`", "(old)=\n# Title", "old"),
        ("a.rst", "`The\nold way`_", "The old way\n===========", "The\nold way"),
        ("a.rst", "See old_.", ".. _old: https://example.org", "old"),
        ("a.rst", "See [#old]_.", ".. [#old] A note.", "old"),
        ("a.rst", ":ref:`x <old>`", ".. _old:", "old"),
        ("a.html", '<a href="#old">x</a>', '<h2 id="old">Title</h2>', "#old"),
    ],
)
def test_a_link_whose_target_is_renamed_or_removed_is_broken(path, link, target, name):
    old = {path: f"{link}\n\n{target}\n"}
    assert reported(old, {path: f"{link}\n\n{target.replace('old', 'new')}\n"}) == [Broken(path, name)]
    assert reported(old, {path: f"{link}\n"}) == [Broken(path, name)]
    assert reported(old, {path: old[path].replace("old", "new").replace("Old", "New")}) == []
    assert reported(old, {path: "Nothing.\n"}) == []


def test_a_link_from_an_unchanged_file_is_broken_with_its_heading_or_file():
    old = {"docs/a.md": "[x](../my%20b.md#use) [y](../c.py#L3)", "my b.md": "# Use\n", "c.py": ""}
    assert reported(old, {"my b.md": "# Usage\n"}) == [Broken("docs/a.md", "../my%20b.md#use")]
    assert reported(old, {"c.py": None}, outside=["c.py"]) == [Broken("docs/a.md", "../c.py#L3")]


def test_a_page_that_is_named_without_its_ending_is_broken_with_its_source():
    assert reported({"a.rst": ":doc:`b`", "b.rst": ""}, {"b.rst": None}) == [Broken("a.rst", "b")]


def test_a_label_may_move_to_another_file():
    old = {"a.rst": ":ref:`here`", "b.rst": ".. _here:\n"}
    assert reported(old, {"b.rst": ""}) == [Broken("a.rst", "here")]
    assert reported(old, {"b.rst": "", "c.rst": ".. _here:\n"}) == []


def test_a_reference_that_is_respelt_without_its_definition_is_broken():
    old = "See [recieve].\n\n[recieve]: https://example.org\n"
    assert reported(old, {"a.md": old.replace("recieve", "receive", 1)}) == [Broken("a.md", "receive")]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", "[x](https://example.org/recieve)", "[x](https://example.org/receive)"),
        ("a.md", "[x](logo.png)", "[x](https://example.org/logo.png)"),
        ("a.md", "[x](logo.png)", "[x]({{ site.url }}/logo.png)"),
        ("a.md", "[x](logo.png)", "[x](/static/logo.png)"),
        ("a.md", "[x](forms/recieve.md)", "[x](forms/recieve.html)"),
        ("a.md", "[x](logo.png)", "[x](logo.png?raw=true)"),
        ("a.md", "[x](logo.png)", "[x](logo.png) and [y](planned.md)"),
        ("a.md", "See [the logo](logo.png).", "Read [our plans](todo.md)."),
        ("a.md", "[x](logo.png) [x](dead.md)", "[x](logo.png) [x](gone.md)"),
        ("a.md", "`[x](logo.png)`\n```\n[x](logo.png)\n```", "`[x](no.png)`\n```\n[x](no.png)\n```"),
        ("a.md", "<!-- <img src='logo.png'> -->", "<!-- <img src='logos.png'> -->"),
        ("a.md", "[x](#use)\n\n## Use\n", "[x](#use)\n\n<h2>Use</h2>\n"),
        ("a.md", "[x](#use)\n\n## Use\n", "[x](#use)\n\n### *USE*!\n"),
        ("a.md", "[x](#use)\n\n## Use\n", "[x](#use-cafe)\n\n## Use & café\n"),
        ("a.md", "[x](#use)\n\n## Use\n", "[x](?plain=1#L3)\n\n## Use\n"),
        ("a.md", "[x]\n\n[x]: logo.png\n", "[x](logo.png)\n"),
        ("a.md", "[x]: logo.png\n", "[x]: logos.png\n"),
        ("a.rst", "``old_`` and::\n\n  old_\n\n.. _old: logo.png\n", "``old_`` and::\n\n  old_\n"),
        ("a.rst", ".. include:: x\n\nold_\n\n.. _old: logo.png\n", ".. include:: x\n\nolder_\n"),
        ("a.html", "<script>'<img src=logo.png>'</script>", "<script>'<img src=logos.png>'</script>"),
        ("a.py", "# [x](logo.png)", "# [x](logos.png)"),
    ],
)
def test_what_is_not_surely_a_broken_link_is_not_reported(path, old, new):
    assert reported({path: old}, {path: new}) == []


def test_a_change_to_code_reads_no_document(monkeypatch):
    monkeypatch.setattr(links, "outline_of", None)
    assert reported({"a.md": "[x](b.py)", "b.py": "x = 1"}, {"b.py": "x = 2"}) == []


def test_a_very_long_text_is_not_read_and_links_into_it_are_trusted():
    old = {"a.md": "[x](b.md#use)", "b.md": "# Use\n"}
    assert reported(old, {"b.md": "# Usage\n" + "x" * links.LONGEST_TEXT}) == []


BITS = [*'[]()`*_<>|#!^:\\"\0\t\r', "\n", "\n\n", "\r\n", " ", "a", "é", "```", "---", "====", "- ", "> ", "~~", "::"]
BITS += ["<a href=", "</a>", "<!--", "-->", "[a]: b\n", "[a](#a)", "[^a]", ".. _a:", "`a`_", "| a |\n| - |\n"]


@given(
    st.lists(st.sampled_from(BITS)).map("".join),
    st.sampled_from(["a.md", "a.rst", "a.html", "a.txt", "a.typ", "a.adoc", "a.org", "a.tex"]),
)
def test_every_place_in_an_outline_lies_in_the_text_and_added_text_breaks_no_link(text, path):
    outline = outline_of(path, text)
    spans = [each.span for each in (*outline.links, *outline.targets, *outline.tables)]
    spans += [*outline.headings, *outline.code, *outline.items, *(end for pair in outline.pairs for end in pair[1:])]
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert reported({path: text}, {path: f"{text}\n\nMore.\n"}) == []


def test_a_link_from_a_page_outside_the_draft_must_go_on_working(project):
    project.write("docs/a.md", "# Kilns\n\n## Safty\n\nIt is hot.\n")
    project.write("docs/b.md", "See [the rules](a.md#safty).\n")
    flags = "--check", "! grep -Hn Safty docs/a.md", "--agent", "sed -i 's/Safty/Safety/; s/safty/safety/' docs/*.md"
    alone = project.run("refine", "docs/a.md", *flags, "--rounds", "1", "--json")
    assert (alone.status, "name docs/b.md too" in alone.json["edits"][0]["reason"]) == (1, True)
    assert project.run("refine", "docs", *flags).status == 0
