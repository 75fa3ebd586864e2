"""The report, in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import burnish
from burnish.report import run_page
from burnish.report.finding_lives import lives
from burnish.store import runs

from support.project import SPELL
from support.server import in_turn, replacing, tagged

BROWSER = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
HOSTILE = "</pre><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
NAME = "<b>a|`.md"


@pytest.fixture
def _run(project):
    project.write(NAME, f"{HOSTILE} teh ``` {'long' * 40}\n\nOne wich.\n\nWe recieve it.\n")
    script = in_turn(replacing("teh", "the", "recieve", "<i>got</i>"), replacing("wich", "which"))
    assert project.refine(NAME, "--check", SPELL, "--price", "2,10", script=script).status == 1


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
@pytest.mark.usefixtures("_run")
def test_it_tells_the_run_on_a_phone_in_both_schemes_and_users_text_stays_text(project):
    project.run("report", "--output", "report.html")
    address, requests, backgrounds = (project.folder / "report.html").as_uri(), [], set()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        for scheme in ("light", "dark"):
            # With its policy off, the page must be safe by its escaping alone.
            page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme, bypass_csp=True)
            page.on("request", lambda request: requests.append(request.url))
            page.goto(address)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert (page.title(), page.locator("script, img, i").count()) == (f"Burnish: {NAME}", 0)
        assert (page.evaluate("document.documentElement.scrollWidth"), set(requests), len(backgrounds)) == (
            360,
            {address},
            2,
        )
        changed = [page.locator(f"#changes {tag}").all_inner_texts() for tag in ("del", "ins")]
        assert changed == [["teh", "wich"], ["the", "which"]]
        assert page.locator("h2").all_inner_texts() == [
            *("What remains", "Good to know", "Changes", "Dropped edits"),
            *("Side by side", "Final text", "How the run went"),
        ]
        assert page.locator("#remaining mark").inner_text() == "recieve"
        assert "We <i>got</i> it." in page.inner_text("#dropped")
        assert "did not replace 'recieve'" in page.inner_text("#dropped")
        assert f"{HOSTILE} the" in page.inner_text("#final")
        first, second = page.locator("#changes .card").all_inner_texts()
        assert (HOSTILE in first, "teh ==> the" in first, "wich ==> which" in second, "teh" in second) == (
            True,
            True,
            True,
            False,
        )
        assert all(
            words in page.text_content("#findings") for words in ("Fixed in round 2", "Remains", "worked on in 1, 2, 3")
        )
        assert "did not replace 'recieve'" in page.text_content("#rejected")
        assert (page.locator("#rounds tr").count(), "Stopped (rounds)" in page.inner_text("#run")) == (5, True)
        page.emulate_media(media="print")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


@pytest.mark.usefixtures("_run")
def test_the_markdown_form_keeps_users_text_in_code(project):
    from markdown_it import MarkdownIt

    html = MarkdownIt("commonmark").enable("table").render(project.run("report", "--markdown").out)
    assert not any(tag in html for tag in ("<script", "<img", "<b>", "<i>"))
    assert (html.count("<table>"), "+One which." in html) == (5, True)


def test_like_findings_keep_their_own_lives_when_their_lines_shift(project):
    def check(text):
        lines = enumerate(text.split("\n"), 1)
        return [burnish.Finding("teh ==> the", line=number) for number, line in lines if "teh" in line]

    text = "Start.\nA teh.\nB teh.\nC teh.\n"
    first = text.replace("A teh.\n", "A the\nlonger line.\n")
    versions = iter([first, first.replace("B teh", "B the")])
    burnish.refine(text=text, checks=[check], reviser=lambda brief: next(versions), rounds=2, trim="never", store=True)
    run = runs.find(runs.existing(project.folder / ".burnish"), None)
    assert [(life.tried, life.fixed) for life in lives(run)] == [([1], 1), ([1, 2], 2), ([1, 2], None)]


def test_the_revisers_question_stands_above_the_changes_and_only_once(project):
    project.write("a.md", "Ask Josephine Tey.\n\nSee teh cat.\n")
    project.refine(
        "a.md", "--check", SPELL, script=tagged("See the cat.", 2) + '<note passage="1">Is it a name?</note>'
    )
    project.run("report", "--output", "r.html")
    for text in (project.read("r.html"), project.run("report", "--markdown").out):
        assert text.count("Is it a name?") == 1
        assert text.index("What remains") < text.index("Is it a name?") < text.index("See the cat.")


def test_a_large_run_fits_a_comment_and_a_large_group_hides_no_small_one(project, monkeypatch):
    monkeypatch.setattr(run_page, "MOST", 50)

    def check(text):
        lines = list(enumerate(text.split("\n"), 1))
        words = ("teh", "wich")
        return [
            burnish.Finding(f"Not {word}", line=n, quote=word) for word in words for n, line in lines if word in line
        ]

    text = (
        "".join(f"Entry {number} is about teh kiln{', and so on' * 40}.\n\n" for number in range(120)) + "One wich.\n"
    )
    fixed = text.replace("teh", "the").replace("wich", "which")
    burnish.refine(text=text, checks=[check], reviser=lambda brief: fixed, store=True)
    project.run("report", "--output", "r.html")
    page, comment = project.read("r.html"), project.run("report", "--markdown").out
    assert "This page leaves out 71 changes" in page
    assert len(comment) <= 65_536
    assert ("Not wich</bdi>" in page, "#### For `Not wich`" in comment) == (True, True)
