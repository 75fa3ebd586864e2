"""What a strong model is shown of a document."""

import json

from hypothesis import given
from hypothesis import strategies as st

from burnish.text.draft import Draft, File
from burnish.text.overview import chapters, overview

from support.project import SPELL
from support.server import PASSAGE, by_kind, edit, in_turn, judging, replacing, reviewing, tagged

USAGE, INSTALL = "## Usage\n\nRun it daily, with care.", "## Install\n\nUnpack it first, then read on."


def manual(parts, sentence="Pump {n} needs oil on day {day}. "):
    bodies = ("".join(sentence.format(n=n, day=day) for day in range(30)).strip() for n in range(parts))
    return "".join(f"## Part {n}\n\n{body}\n\n" for n, body in enumerate(bodies))


def faulting(is_faulty, **verdict):
    def script(call):
        fields = {"pass": False, "problem": "It will not do.", **verdict} if is_faulty(call.judged) else {"pass": True}
        return json.dumps({"verdicts": [{"criterion": "c1", **fields}]})

    return script


def by_rubric(project, text, criterion, critic, revise):
    project.write("a.md", text)
    project.write("r.md", f"- {criterion}\n")
    return project.refine("a.md", "--rubric", "r.md", script=by_kind(critic=critic, revise=revise, review=reviewing()))


def revisions(server):
    return [call for call in server.calls if call.kind == "revise"]


def is_misordered(text):
    return text.find("## Install") > text.find("## Usage")


SWAP = replacing(f"{USAGE}\n\n{INSTALL}", f"{INSTALL}\n\n{USAGE}")


def test_a_finding_about_order_gets_a_short_draft_whole_at_once(project):
    critic = faulting(is_misordered, quote="## Install", intent="move")
    ran = by_rubric(project, f"# Tool\n\n{USAGE}\n\n{INSTALL}\n", "Install comes before Usage.", critic, SWAP)
    assert (ran.outcomes, project.read("a.md")) == (["kept"], f"# Tool\n\n{INSTALL}\n\n{USAGE}\n")


def test_without_an_intent_one_failure_widens_the_passage_to_its_section(project, server):
    text = f"{manual(20)}## Last\n\nIt ends here.\n\nGo away.\n"
    by_rubric(project, text, "It is polite.", judging(c1="Go away"), replacing())
    assert [call.passages for call in revisions(server)] == [["Go away."], ["## Last\n\nIt ends here.\n\nGo away."]]


def test_in_a_long_draft_it_gets_the_outline_and_the_sections_concerned(project, server):
    text = f"# Tool\n\n{manual(50)}{USAGE}\n\n{INSTALL}\n\n{manual(50).replace('Part', 'Annex')}"
    critic = faulting(is_misordered, quote="## Install", intent="move")
    ran = by_rubric(project, text, "Install comes before Usage.", critic, SWAP)
    assert (ran.status, project.read("a.md")) == (0, text.replace(f"{USAGE}\n\n{INSTALL}", f"{INSTALL}\n\n{USAGE}"))
    (asked,) = revisions(server)
    assert (len(asked.prompt) < len(text) / 3, "## Annex 31" in asked.prompt) == (True, True)


def test_a_section_can_be_moved_far_and_a_missing_one_added_by_edits(project):
    text = f"# Tool\n\n{USAGE}\n\n{manual(50)}{INSTALL}\n"
    reply = edit("a.md", f"\n\n{INSTALL}", "") + edit("a.md", "## Usage", f"{INSTALL}\n\n## Usage")
    ran = by_rubric(
        project, text, "Install comes first.", faulting(is_misordered, quote="## Install", intent="move"), reply
    )
    moved = project.read("a.md")
    assert (ran.status, moved.count(INSTALL), moved.startswith(f"# Tool\n\n{INSTALL}\n\n{USAGE}")) == (0, 1, True)
    reply = edit("a.md", "## Part 0\n", "## Contact\n\nWrite to us.\n\n## Part 0\n")
    ran = by_rubric(project, moved, "It has a Contact section.", faulting(lambda text: "Contact" not in text), reply)
    assert (ran.status, project.read("a.md").count("## Contact")) == (0, 1)


def test_feedback_reaches_all_of_a_long_document_and_each_part_is_told_of_the_rest(project, server):
    text = manual(40, "It is hereby noted that pump {n} needs oil on day {day}. ")
    project.write("a.md", text)
    script = by_kind(revise=replacing("It is hereby noted that pump", "Pump"), critic=judging(), review=reviewing())
    ran = project.refine("a.md", "--feedback", "too formal", script=script)
    assert (ran.outcomes, project.read("a.md")) == (["kept"], manual(40))
    assert all("## Part 39" in call.prompt and call.prompt.count("too formal") == 1 for call in revisions(server))


def test_parts_that_need_no_change_are_left_out_of_the_reply(project):
    def revise(call):
        changed = [tagged(text.replace("$39", "$49"), n) for n, text in PASSAGE.findall(call.prompt) if "$39" in text]
        return "\n".join(changed) or "none"

    text = f"{manual(40)}## Price\n\nIt costs $39.\n"
    project.write("a.md", text)
    script = by_kind(revise=revise, critic=judging(), review=reviewing())
    ran = project.refine("a.md", "--feedback", "Preis: 49", script=script)
    assert (ran.outcomes, project.read("a.md")) == (["kept"], text.replace("$39", "$49"))


def test_the_reviser_sees_the_other_side_of_a_contradiction_and_its_question_is_passed_on(project, server):
    text = f"The warranty lasts 24 months.\n\n{manual(30)}Your warranty lasts 12 months.\n"
    critic = judging(c1="Your warranty lasts 12 months.")
    ran = by_rubric(project, text, "No contradictions.", critic, '<note passage="1">Is it 12 or 24 months?</note>')
    (asked,) = revisions(server)
    assert ("24 months" in asked.prompt, "do not guess" in asked.messages[0]) == (True, True)
    assert (ran.status, project.read("a.md"), "Is it 12 or 24 months?" in ran.json["notes"][0]) == (1, text, True)


@given(st.lists(st.sampled_from(["# A", "B", "===", "", " ", "```", "Go on. Stop.", "\\section{C}"])), st.booleans())
def test_chapters_lose_no_text_and_an_overview_keeps_to_its_budget(lines, crlf):
    file = File(("\r\n" if crlf else "\n").join(lines))
    for path in ("a.md", "a.tex", "a.rst"):
        assert "".join("".join(span.of(file.text).split()) for span in chapters(path, file)) == "".join(
            file.text.split()
        )
        assert sum(map(len, overview(Draft({path: file}), [], "stop", 40))) <= 40


def test_a_section_moves_with_a_typo_in_it_which_is_then_fixed(project):
    usage = USAGE.replace("with care", "with teh usual care")
    text = f"# Tool\n\n{usage}\n\n{INSTALL}\n"
    revise = in_turn(replacing(f"{usage}\n\n{INSTALL}", f"{INSTALL}\n\n{usage}"), replacing("teh", "the"))
    project.write("a.md", text)
    project.write("r.md", "- Install comes first.\n")
    script = by_kind(critic=faulting(is_misordered, intent="move"), revise=revise, review=reviewing())
    ran = project.refine("a.md", "--rubric", "r.md", "--check", SPELL, script=script)
    assert (ran.outcomes, project.read("a.md")) == (
        ["kept"] * 2,
        f"# Tool\n\n{INSTALL}\n\n{usage}\n".replace("teh", "the"),
    )


def test_a_missing_heading_is_asked_for_in_the_same_request_as_a_move(project, server):
    def critic(call):
        faults = {"c1": ("## Install", "move"), "c2": ("## Part 3", "add")}
        verdicts = [{"criterion": c, "pass": False, "quote": q, "intent": intent} for c, (q, intent) in faults.items()]
        return json.dumps({"verdicts": verdicts})

    by_rubric(
        project, f"{manual(20)}{INSTALL}\n", "Install is first.\n- Parts have a title.", critic, "<note>No.</note>"
    )
    (asked,) = revisions(server)
    assert ("Install is first" in asked.prompt, "Parts have a title" in asked.prompt) == (True, True)
