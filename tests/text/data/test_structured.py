"""The parsers that find values in JSON, YAML and TOML, and the edits made from them."""

import contextlib
import json
import subprocess
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.core.edits.hunks import Hunk, apply
from burnish.text.data.field_changes import field_edits
from burnish.text.data.structured import MalformedError, parse
from burnish.text.patch import unified_diff

from support.plain import draft_of

words = st.text("ab \"\\:,#[]{}='é\n", max_size=4)
scalars = st.one_of(st.booleans(), st.integers(), words)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3))
records = st.dictionaries(st.sampled_from("abcd") | words, values, max_size=4)
indents = st.sampled_from([None, 2, "\t"])


def leaves(value, pointer=(0,)):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*pointer, key))
    else:
        yield pointer, value


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {inline(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value)


@given(records, indents, st.sampled_from(["json", "yaml", "toml"]))
def test_every_value_is_found_where_it_stands(record, indent, form):
    text = {
        "json": json.dumps(record, indent=indent),
        "yaml": "".join(f"{json.dumps(key)}: {json.dumps(item)}  # note\n" for key, item in record.items()),
        "toml": "".join(f"{json.dumps(key)} = {inline(item)}  # note\n" for key, item in record.items()),
    }[form]
    tree = parse(text, form)
    for pointer, value in leaves(record):
        place = tree.places[pointer]
        assert json.loads(text[place.start : place.end]) == value


def test_toml_tables_arrays_and_strings_are_located():
    text = (
        'a.b = """x\n[not] = "table" """\r\n[[pot]]\nsize = 1\n[[pot]]\nsize = 2 # two\n'
        "[pot.lid]\nmade = 1979-05-27 07:32:00\nlist = [\n 'a', # first\n 'b',\n]\n"
    )
    tree = parse(text, "toml")
    pointers = (0, "pot", 1, "size"), (0, "pot", 1, "lid", "made"), (0, "pot", 1, "lid", "list", 1)
    assert [text[slice(*tree.places[p][1:])] for p in pointers] == ["2", "1979-05-27 07:32:00", "'b'"]
    assert tree.documents[0]["a"] == tomllib.loads(text)["a"]


@given(st.text("ab1 -:,#[]{}=\"'\n&*!|>?.\t", max_size=30), st.sampled_from(["json", "yaml", "toml"]))
@settings(max_examples=settings().max_examples * 4)
def test_no_text_crashes_a_parser(text, form):
    with contextlib.suppress(MalformedError):
        assert all(0 <= place.start <= place.end <= len(text) for place in parse(text, form).places.values())


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_deep_nesting_is_a_message(form):
    with pytest.raises(MalformedError, match="nested more deeply"):
        parse("[" * 1500 + "]" * 1500, form)


@given(records, records, indents, indents, st.randoms())
def test_any_subset_of_field_edits_is_valid_and_all_of_them_give_the_new_record(old, new, indent, other, chance):
    before, after = json.dumps(old, indent=indent), json.dumps(new, indent=other)
    hunks = [Hunk("a.json", *edit) for edit in field_edits(before, after, "json")]
    draft = draft_of(before, "a.json")
    assert json.loads(apply(draft, hunks).text("a.json")) == new
    some = json.loads(apply(draft, [hunk for hunk in hunks if chance.random() < 0.5]).text("a.json"))
    assert old.keys() & new.keys() <= some.keys()


lines = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "-- x\n", "d"]), max_size=20).map("".join)


@given(lines, lines)
@settings(max_examples=40)
def test_git_applies_the_unified_diff(tmp_path_factory, old, new):
    folder = tmp_path_factory.mktemp("patched")
    (folder / "a b.md").write_bytes(old.encode())
    diff = unified_diff(draft_of(old, "a b.md"), draft_of(new, "a b.md"))
    subprocess.run(["git", "apply", "--allow-empty"], input=diff.encode(), cwd=folder, check=True, capture_output=True)
    assert (folder / "a b.md").read_bytes() == new.encode()
