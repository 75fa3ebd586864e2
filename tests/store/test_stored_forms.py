"""What is stored changes only where a form is changed."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.batch.fingerprint import SETTINGS
from burnish.core.chat import Reply
from burnish.core.findings.finding import Finding
from burnish.run.options.config import RunConfig
from burnish.run.options.serialize import CONFIG, config_from, serialize
from burnish.store import calls, checkpoints, rounds
from burnish.store.forms import Form, Key
from burnish.store.migrations.old_request_keys import old_request_key

from support import specimens
from support.project import ROOT

RELEASED = json.loads((ROOT / "tests/store/samples/release/forms.json").read_text())
FORMS = {
    "serialize.CONFIG": CONFIG,
    "fingerprint.SETTINGS": SETTINGS,
    "calls.MESSAGE": calls.MESSAGE,
    "calls.PROMPT": calls.PROMPT,
    "calls.REPLY": calls.REPLY,
    "calls.USAGE": calls.USAGE,
    "checkpoints.ATTEMPT": checkpoints.ATTEMPT,
    "checkpoints.CHECKPOINT": checkpoints.CHECKPOINT,
    "rounds.DEFECT": rounds.DEFECT,
    "rounds.BIRTH": rounds.BIRTH,
    "rounds.rejection_form": rounds.rejection_form(rounds.DefectTable()),
    "rounds.edit_form": rounds.edit_form(rounds.DefectTable()),
    "rounds.step_form": rounds.step_form(rounds.DefectTable()),
    **{f"rounds.FINDINGS[{kind}]": form for kind, form in rounds.FINDINGS.items()},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_field_is_either_stored_or_left_out_on_purpose(name):
    form = FORMS[name]
    decided = [*(key.attribute for key in form.keys), *form.unstored]
    assert sorted(decided) == sorted(field.name for field in fields(form.kind)), f"add a Key to {name}"


def test_every_kind_of_finding_has_a_form_or_is_stored_as_its_parent_on_purpose():
    kinds = [Finding]
    for kind in kinds:
        kinds += [child for child in kind.__subclasses__() if child.__module__.startswith("burnish.")]
    formless = set(kinds) - {form.kind for form in rounds.FINDINGS.values()}
    assert {kind.__name__ for kind in formless} == {"Miss", "Vanished"}


def test_a_fingerprint_leaves_out_every_setting_that_is_at_its_default():
    assert SETTINGS.write(RunConfig()) == {}


def test_the_replies_and_the_batch_results_of_the_release_are_still_found(project):
    """The release wrote forms.json from the same specimens."""
    assert [old_request_key("openai:scripted", prompt) for prompt in specimens.PROMPTS] == RELEASED["request keys"]
    assert specimens.fingerprints() == RELEASED["fingerprints"]


def test_a_round_of_the_release_is_read_whole():
    assert json.dumps(rounds.step_record(rounds.step_from(json.loads(RELEASED["step"])))) == RELEASED["step"]
    assert json.dumps(rounds.step_record(specimens.STEP)) == RELEASED["step"]


@pytest.mark.parametrize("name", ["finished.db", "stopped.db"])
def test_a_checkpoint_of_the_release_is_written_back_in_the_same_bytes(name, tmp_path):
    copy = shutil.copy(ROOT / "tests/store/samples/release" / name, tmp_path)
    with closing(sqlite3.connect(copy)) as database:
        [(stored,)] = database.execute("SELECT checkpoint FROM runs")
    form = checkpoints.CHECKPOINT
    assert json.dumps(form.write(form.read(json.loads(stored)))) == stored


def test_a_recipe_of_the_release_is_read_whole(project):
    released = json.loads(RELEASED["recipe"])
    config = config_from(released, Path.cwd(), None)
    assert json.loads(json.dumps(serialize(config, None, Path.cwd() / ".burnish"))) == released


@given(st.builds(Reply, st.text(), st.booleans(), st.integers(), st.integers(), st.none() | st.floats(0, 9)))
def test_a_reply_is_read_as_it_was_written(reply):
    assert calls.reply_from(calls.reply_json(reply)) == reply


@dataclass(frozen=True)
class Note:
    wording: str
    tags: tuple[str, ...] = ()


NOTE = Form(Note, Key("text", field="wording"), Key("tags", absent=()))


def test_a_renamed_field_and_an_added_one_leave_an_old_record_as_it_was():
    assert NOTE.read({"text": "old"}) == Note("old")
    assert NOTE.write(Note("old")) == NOTE.write(replace(Note("old"), tags=[])) == {"text": "old"}


def test_an_added_field_is_stored_once_it_is_set():
    note = Note("new", ("a", "b"))
    assert NOTE.read(json.loads(json.dumps(NOTE.write(note)))) == note


def test_a_record_that_lacks_a_required_key_is_refused():
    with pytest.raises(TypeError):
        NOTE.read({"tags": []})
