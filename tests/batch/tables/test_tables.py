import codecs
import csv
import io
import json
import random
import signal
import threading

import pytest

import burnish
from burnish.batch.cells import kept_as_text, typed

from support.project import wait_until
from support.server import Raw, by_kind, editing, replacing

FIX = replacing("teh", "the")
NO_TEH = "--check", "! grep -Hn teh {files}"
STATUS = "burnish_status,burnish_changed,burnish_message"
NOTES = "sku,text\n007,teh cat\n008,a dog\n009,teh hen\n"
ORDER = {
    "type": "object",
    "required": ["size", "price"],
    "properties": {"name": {"type": "string"}, "size": {"type": "integer"}, "price": {"type": "number"}},
}
WHOLE_ROW = "--whole-row", "--schema", "order.json"


def batch(project, content, *flags, script=FIX, source="in.csv", output="out.csv", stdin=b""):
    if content is not None:
        project.write(source, content)
    project.write("order.json", json.dumps(ORDER))
    project.server.script = script
    return project.run("batch", source, "--output", output, "--json", *project.model, *flags, stdin=stdin)


def column(project, name):
    return [row[name] for row in csv.DictReader(io.StringIO(project.read("out.csv"), newline=""))]


def no_teh(text):
    return [burnish.Finding("teh ==> the", line=1)] if "teh" in text else []


def library(project, items, script=FIX, output="out.csv", check=no_teh, **arguments):
    project.server.script = script
    model = {"model": "openai:scripted", "base_url": project.server.url}
    return burnish.refine_batch(items, output=output, checks=[check], **model, **arguments)


def test_only_the_refined_cells_change_and_the_status_is_added(project):
    given = '\ufeffsep=;\r\nSpring "list\r\n\r\nSKU;Text;Sum\r\n'
    given += '"007";teh cat;=A1\r\n;;\r\n008;"a\ndog";1,50\n\r\n9;"teh";5"'
    ran = batch(project, given, *NO_TEH)
    assert (ran.status, ran.json["output"]) == (0, "out.csv")
    assert project.read("out.csv") == (
        f'\ufeffsep=;\r\nSpring "list\r\n\r\nSKU;Text;Sum;{STATUS.replace(",", ";")}\r\n'
        '"007";the cat;=A1;passed;Text;\r\n;;;;;\r\n008;"a\ndog";1,50;passed;;\n\r\n9;"the";5";passed;Text;'
    )
    assert [json.loads(line)["burnish"]["format"] for line in project.read("out.csv.jsonl").splitlines()] == [1] * 3


@pytest.mark.parametrize("seed", range(24))
def test_any_table_comes_back_as_it_would_have_been_saved(project, seed):
    chance = random.Random(seed)
    style = {
        "delimiter": chance.choice(",;\t|"),
        "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": "\r\n",
    }
    line_end, title = chance.choice(["\r\n", "\n", "\r"]), chance.choice(["", "Stock\n\n"])
    bom, encoding = chance.choice(
        [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")]
    )

    def saved(rows):
        text = title
        for row in rows:
            csv.writer(line := io.StringIO(newline=""), **style).writerow(row)
            text += line.getvalue().removesuffix("\r\n") + line_end
        return bom + text.encode(encoding)

    def noise(alphabet):
        return "".join(chance.choices(alphabet, k=chance.randrange(6)))

    given, wanted = [["id", "note", "text", "note"]], [["id", "note", "text", "note", *STATUS.split(",")]]
    for number in range(5):
        left, right = noise('a=,;|\t"\r\n é'), noise('0-,;|\t"\r\n €')
        text = chance.choice(["teh ", "one "]) + noise('a,;|" é') + "."
        given.append([number, left, text, right])
        wanted.append([number, left, text.replace("teh", "the"), right, "passed", "text" if "teh" in text else "", ""])
    library(project, project.write("in.csv", saved(given)), encoding=encoding)
    assert (project.folder / "out.csv").read_bytes() == saved(wanted)


def test_a_space_after_each_separator_is_kept(project):
    batch(project, 'sku, text, by\n1, "teh cat, too",  me\n', *NO_TEH)
    assert project.read("out.csv").splitlines()[1] == '1, "the cat, too",  me, passed, text, '


@pytest.mark.parametrize(
    ("source", "given", "output", "wanted"),
    [
        ("in.csv", "sep=;\nby;text\na\tb;teh\n", "out.tsv", 'sep=\t\nby\ttext\t*\n"a\tb"\tthe\tpassed\ttext\t\n'),
        ("in.tsv", "by\ttext\na,b\tteh\n", "OUT.CSV", 'by,text,*\n"a,b",the,passed,text,\n'),
        (
            "in.tsv",
            "text\nteh\na, b\nc\n",
            "out.tsv",
            "text\t*\nthe\tpassed\ttext\t\na, b\tpassed\t\t\nc\tpassed\t\t\n",
        ),
    ],
)
def test_the_outputs_name_can_ask_for_another_delimiter(project, source, given, output, wanted):
    batch(project, given, *NO_TEH, source=source, output=output)
    status = STATUS.replace(",", "\t") if output.endswith(".tsv") else STATUS
    assert project.read(output) == wanted.replace("*", status)


def test_bad_and_ragged_rows_keep_their_cells_and_their_place(project):
    ran = batch(project, b'id,text,by\n1,teh\n2,a,b,c\n3,caf\xe9,x\n4,ok,y,,\n5,"open,z\n6,teh,w\n', *NO_TEH)
    assert (ran.status, ran.json["bad"]) == (1, 3)
    rows = list(csv.reader(io.StringIO((project.folder / "out.csv").read_bytes().decode("latin-1"))))
    assert [row[:4] + row[6:] for row in rows[1:]] == [
        ["1", "the", "", "passed"],
        ["2", "a", "b", "bad", "c"],
        ["3", "café", "x", "bad"],
        ["4", "ok", "y", "passed"],
        ["5", '"open', "z", "bad"],
        ["6", "the", "w", "passed"],
    ]


def test_the_status_columns_never_take_a_name_of_the_users(project):
    batch(project, "text,text,,Burnish_Status\nteh,teh,x,mine\n", *NO_TEH)
    assert project.read("out.csv") == (
        "text,text,,Burnish_Status,burnish_status_2,burnish_changed_2,burnish_message_2\nthe,teh,x,mine,passed,text,\n"
    )


@pytest.mark.parametrize(
    ("given", "flags", "wanted"),
    [
        ("name\nPan\n", ("--task", "Sell a {name}"), f"name,text,{STATUS}\nPan,Fries.,passed,text,\n"),
        ("Text\nPan\n", ("--task", "Sell a {text}"), f"Text,burnish_text,{STATUS}\nPan,Fries.,passed,burnish_text,\n"),
        ("Ad,name\n,Pan\n", ("--task", "Sell", "--field", "ad"), f"Ad,name,{STATUS}\nFries.,Pan,passed,Ad,\n"),
    ],
)
def test_a_text_drafted_from_a_task_gets_a_cell(project, given, flags, wanted):
    batch(project, given, *NO_TEH, *flags, script=by_kind(draft="Fries."))
    assert project.read("out.csv") == wanted


def test_what_a_model_or_a_check_wrote_stays_text_in_a_spreadsheet(project):
    def check(text):
        return [burnish.Finding("=EVIL()", line=1)] if "teh" in text else []

    project.write("in.csv", "text\nteh one\n=A1\nteh two\nteh end\n")
    library(project, "in.csv", replacing("teh one", "=the one", "teh two", "- the two"), check=check)
    assert column(project, "text") == ["'=the one", "=A1", "'- the two", "teh end"]
    assert column(project, "burnish_message")[3] == "'=EVIL()"


@pytest.mark.parametrize("cell", ["=1", "+A1", "-1+2", "@SUM(1)", " =1", "\t=1", "\n=1", "- item", "-", "\uff1d1"])
def test_a_formula_gets_an_apostrophe(cell):
    assert kept_as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1", "+1.5e-3", "-1,234.50", "-5%", "a=1", ""])
def test_a_number_or_plain_text_gets_none(cell):
    assert kept_as_text(cell) == cell


@pytest.mark.parametrize(
    "given",
    [
        "name,size,price\nPan,12,17.25\nPot,3 cm,20\n",
        "NAME,SIZE,PRICE\nPan,12,17.25\nPot,3 cm,20\n",
        "name,size,price\nPan,1.2E+01,1.725E+01\nPot,3 cm,2.0E+01\n",
        '"name", "size", "price"\n"Pan", 12, 17.25\n"Pot", "3 cm", 20\n',
        "name;size;price\nPan;12,0;17,25\nPot;3 cm;+20\n",
    ],
)
def test_a_whole_row_is_the_same_however_it_was_saved(project, given):
    ran = batch(project, given, *WHOLE_ROW, script=replacing('"3 cm"', "3"))
    assert (ran.status, ran.json["usage"]["calls"]) == (0, 1)
    drafts = [{"name": "Pan", "size": 12, "price": 17.25}, {"name": "Pot", "size": 3, "price": 20}]
    texts = [json.loads(line)["text"] for line in project.read("out.csv.jsonl").splitlines()]
    assert texts == [json.dumps(draft, indent=2) for draft in drafts]
    for before, after in zip(given.splitlines(), project.read("out.csv").splitlines(), strict=True):
        assert after.startswith(before.replace("3 cm", "3"))


@pytest.mark.parametrize("cell", ["007", "1,250", "1e999", "nan", "1_0", "\u0661", "1.2.3"])
def test_a_cell_that_is_not_plainly_a_number_stays_text(cell):
    assert typed(cell, ["number"], decimal_comma=True) == cell


def test_a_mended_number_keeps_its_decimal_comma(project):
    batch(project, "size;price\n1;17,25 EUR\n", *WHOLE_ROW, script=replacing('"17,25 EUR"', "17.25"))
    assert project.read("out.csv").splitlines()[1] == "1;17,25;passed;price;"


def test_a_field_that_is_added_gets_a_column_and_one_that_is_removed_is_emptied(project):
    batch(project, "a,b\n1,2\n3,teh\n", "--whole-row", *NO_TEH, script=replacing('"b": "teh"', '"=c": [1]'))
    assert project.read("out.csv") == f'a,b,\'=c,{STATUS}\n1,2,,passed,,\n3,,[1],passed,"b, =c",\n'


def test_json_lines_and_records_become_a_table(project):
    items = [{"text": "teh cat", "tags": ["a"]}, {"ok": True, "text": "=dog", "tags": None}]
    wanted = f'text,tags,ok,{STATUS}\r\nthe cat,"[""a""]",,passed,text,\r\n\'=dog,,true,passed,,\r\n'
    result = library(project, iter(items), output="a.csv")
    assert (project.read("a.csv"), [row["text"] for row in result.rows()]) == (wanted, ["the cat", "=dog"])
    project.write_lines("in.jsonl", [*items, "{"])
    batch(project, None, *NO_TEH, source="in.jsonl")
    assert project.read("out.csv").startswith(wanted + ",,,bad,,line 3: ")


def test_a_table_on_standard_input_comes_back(project):
    batch(project, None, *NO_TEH, source="-", stdin=b"n|text\n1|teh\n")
    assert project.read("out.csv").splitlines()[1] == "1|the|passed|text|"


def test_a_value_that_the_encoding_cannot_hold_is_reported_and_kept_for_later(project):
    given, flags = "text\ncafé teh\n", (*NO_TEH, "--encoding", "cp1252")
    ran = batch(project, given.encode("cp1252"), *flags, script=replacing("teh", "→"))
    assert (ran.status, ran.json["passed"], ran.json["bad"], "U+2192" in ran.err) == (1, 0, 1, True)
    assert b"\ncaf\xe9 teh,bad,," in (project.folder / "out.csv").read_bytes()
    assert batch(project, given.encode("utf-8-sig"), *flags).status == 0
    assert ("café →,passed" in project.read("out.csv"), len(project.server.calls)) == (True, 1)


def test_a_limit_a_cap_and_a_retry_each_leave_a_whole_table(project):
    batch(project, NOTES, *NO_TEH, "--max-total-tokens", "1")
    assert (column(project, "burnish_status")[0], column(project, "sku")) == ("waiting", ["007", "008", "009"])
    batch(project, None, *NO_TEH, "--limit", "1", script=Raw(400, {"error": "no"}))
    assert column(project, "burnish_status")[::2] == ["error", "waiting"]
    batch(project, None, *NO_TEH, script=editing(str))
    assert column(project, "burnish_status") == ["error", "passed", "blocked"]
    batch(project, None, *NO_TEH, "--retry-failed")
    assert column(project, "text") == ["the cat", "a dog", "the hen"]
    table = project.read("out.csv")
    assert batch(project, None, *NO_TEH, "--baseline", script=by_kind(draft="Other.")).json["baseline"]["items"] == 3
    assert project.read("out.csv") == table


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_after_a_signal_it_goes_on_and_pays_for_no_item_twice(project, how):
    released = threading.Event()

    def script(call):
        if "hen" in call.passages[0]:
            released.wait(60)
        return FIX(call)

    project.write("in.csv", NOTES)
    project.server.script = script
    process = project.spawn("batch", "in.csv", "--output", "out.csv", *NO_TEH, "--concurrency", "1", *project.model)
    wait_until(lambda: len(project.server.calls) == 2)
    process.send_signal(how)
    process.communicate()
    released.set()
    if how == signal.SIGTERM:
        assert column(project, "burnish_status") == ["passed", "passed", "waiting"]
    assert batch(project, None, *NO_TEH).json["reused"] == 2
    assert (column(project, "text"), len(project.server.calls)) == (["the cat", "a dog", "the hen"], 3)


@pytest.mark.parametrize("name", ["out.csv", "out.csv.jsonl"])
def test_a_file_that_burnish_did_not_write_is_refused_before_any_call(project, name):
    project.write(name, "mine\n")
    ran = batch(project, NOTES, *NO_TEH)
    assert (ran.status, project.read(name), project.server.calls) == (2, "mine\n", [])
    assert sorted(path.name for path in project.folder.glob("*out*")) == [name]


def test_an_edited_table_is_refused_and_once_renamed_is_written_again_for_nothing(project):
    batch(project, NOTES, *NO_TEH)
    table = project.read("out.csv")
    edited = project.write("out.csv", table + "mine\n")
    ran = batch(project, None, *NO_TEH)
    assert (ran.status, "has been edited" in ran.err, project.read("out.csv")) == (2, True, table + "mine\n")
    edited.rename("mine.csv")
    assert batch(project, None, *NO_TEH).status == 0
    assert (project.read("out.csv"), len(project.server.calls)) == (table, 2)


def test_edits_made_while_the_batch_runs_are_neither_overwritten_nor_mixed_in(project):
    def editing_file(name):
        def script(call):
            project.write(name, "mine\n")
            return FIX(call)

        return script

    batch(project, NOTES, *NO_TEH, "--limit", "1", script=editing_file("in.csv"))
    assert column(project, "text") == ["the cat", "a dog", "teh hen"]
    ran = batch(project, NOTES, *NO_TEH, script=editing_file("out.csv"))
    assert (ran.status, "edited while the batch ran" in ran.err, project.read("out.csv")) == (3, True, "mine\n")
    assert len(project.read("out.csv.jsonl").splitlines()) == 3


def test_a_table_keeps_its_permissions_and_its_link(project):
    real = project.write("shared/table.csv", "")
    real.chmod(0o600)
    (project.folder / "out.csv").symlink_to(real)
    batch(project, NOTES, *NO_TEH)
    assert (real.stat().st_mode & 0o777, "the cat" in real.read_text()) == (0o600, True)


@pytest.mark.parametrize(("given", "flags"), [("", ()), ("sku,text\n", ()), (NOTES, ("--encoding", "utf-16"))])
def test_a_table_with_no_readable_row_leaves_no_output(project, given, flags):
    assert batch(project, given, *NO_TEH, *flags).status == 2
    assert not list(project.folder.glob("*out*"))
