"""Sources as people have them, and what the critic does with them."""

import datetime
import io
import json
import re

import openpyxl
import pytest

from burnish.core.errors import UsageError
from burnish.workspace.files import sources

from support import word
from support.server import by_kind, replacing, reviewing


def pdf(*pages, trailer=""):
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    for text in pages:
        shown = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET" if text else ""
        objects.append(f"<< /Length {len(shown)} >>\nstream\n{shown}\nendstream")
        page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 400 99] /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< {page} /Contents {len(objects)} 0 R >>")
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Takings"
    book.active.append(["Day", "Sum"])
    book.active.append([datetime.date(2024, 5, 1), 0.1 + 0.2])
    book.create_sheet("Pay").append(["private"])
    book["Pay"].sheet_state = "hidden"
    book.save(stream)
    return stream.getvalue()


def read(path, notices=None):
    return sources.read_sources([path], (), None, (notices if notices is not None else []).append)


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.pdf", pdf("Takings fell.", "By a tenth."), "# Page 1\n\nTakings fell.\n\n# Page 2\n\nBy a tenth."),
        ("a.xlsx", workbook(), "# Sheet Takings\n\nDay | Sum\n2024-05-01 | 0.3"),
        (
            "a.html",
            '<meta charset="cp1252"><style>p {}</style><p><a href="x">Café</a> <script>1</script>'.encode("cp1252"),
            "Café",
        ),
    ],
)
def test_a_source_is_read_as_its_text(project, name, data, text):
    assert read(project.write(name, data))[name].text.strip() == text


LOCKED = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >> /ID [(a) (a)]"
UNREAD = {
    "scan.pdf": (pdf(""), "scanned"),
    "locked.pdf": (pdf("So.", trailer=LOCKED), "encrypted"),
    "torn.pdf": (b"%PDF-1.4\n", "damaged"),
    "long.pdf": (pdf("a", "b", "c"), "the limit is 2"),
    "torn.xlsx": (workbook()[:500], "damaged"),
    "empty.txt": (b" \n", "is empty"),
    "text.odt": (word.zipped({"mimetype": "text"}), "OpenDocument text; save it as .docx"),
}


@pytest.mark.parametrize("name", UNREAD)
def test_a_source_with_no_text_is_an_error_if_named_and_a_notice_in_a_folder(project, monkeypatch, name):
    monkeypatch.setattr(sources, "MOST_PAGES", 2)
    (data, why), notices = UNREAD[name], []
    with pytest.raises(UsageError, match=f"{name} .*{why}"):
        read(project.write(f"notes/{name}", data))
    project.write("notes/agenda.md", "Agenda\n")
    assert list(read("notes", notices)) == ["notes/agenda.md"]
    assert [re.search(f"{name} .*{why}", notice.text) is not None for notice in notices] == [True]


def test_a_large_workbook_is_refused_and_a_page_with_no_text_is_named(project, monkeypatch):
    monkeypatch.setattr(sources, "LARGEST_WORKBOOK", 1000)
    with pytest.raises(UsageError, match="past the limit"):
        read(project.write("a.xlsx", workbook()))
    read(project.write("a.pdf", pdf("So.", "")), notices := [])
    assert notices[0].text.endswith("no text that can be read: 2.")


@pytest.mark.parametrize(("quoted", "is_shown"), [("Revenue was down 4%.", True), ("Revenue halved.", False)])
def test_the_critic_searches_a_long_source_and_the_report_shows_its_words(project, quoted, is_shown):
    project.write("a.md", "Takings rose.\n")
    project.write(
        "s.pdf", pdf(*[f"Takings are counted on day {n}, as ever." for n in range(700)], "Revenue was down 4%.")
    )

    def critic(call):
        verdicts = [{"criterion": name, "pass": True} for name in ("c1", "c2", "c3")]
        if "Takings rose" in call.prompt and "What you have asked to read" not in call.prompt:
            return '<search text="revenue"/>'
        if "Takings rose" in call.prompt and "Revenue was down" in call.prompt:
            verdicts[1] |= {"pass": False, "quote": "Takings rose.", "problem": "They fell.", "source": quoted}
        return json.dumps({"verdicts": verdicts})

    script = by_kind(critic=critic, revise=replacing("rose", "fell"), review=reviewing())
    [fixed] = project.refine("a.md", "--rubric", "faithful", "--source", "s.pdf", script=script).json["fixed"]
    assert fixed["source_place"] == ("s.pdf, Page 701" if is_shown else None)
    for name in ("report.html", "report.md"):
        project.run("report", "--output", name)
        assert (quoted in project.read(name)) == is_shown
