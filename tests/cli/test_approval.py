"""`--review`, typed at a real terminal."""

import json
import os
import pty

from support.project import SPELL
from support.server import in_turn, replacing


def reviewed(project, dialogue, *arguments):
    keyboard, terminal = pty.openpty()
    command = "refine", "a.md", "--review", "--json", *project.model, *arguments
    with project.spawn(*command, stdin=terminal, stderr=terminal, env=os.environ | {"NO_COLOR": "1"}) as child:
        os.close(terminal)
        shown = ""
        for question, answer in dialogue:
            seen = len(shown)
            while question not in shown[seen:]:
                shown += os.read(keyboard, 4096).decode()
            os.write(keyboard, f"{answer}\n".encode())
        out = child.communicate(timeout=60)[0]
    os.close(keyboard)
    return json.loads(out), shown


def test_a_person_takes_one_hunk_drops_another_and_stops(project, server):
    project.write("a.md", "See teh cat.\n\nOne wich.\n")
    server.script = replacing("teh", "the", "wich", "which")
    result, shown = reviewed(
        project, [("Hunk 1 of 2", "y"), ("Hunk 2 of 2", "n"), ("Feedback", "stop")], "--check", SPELL
    )
    assert (result["stop"], result["rounds"][0]["outcome"], len(result["findings"])) == ("declined", "trimmed", 1)
    assert (project.read("a.md"), "+One which." in shown) == ("See the cat.\n\nOne wich.\n", True)


def test_a_person_alone_can_be_the_judge(project, server):
    project.write("a.md", "See the cat.\n")
    server.script = in_turn(replacing("cat", "big cat"), replacing("big cat", "dog"))
    round_ = [("take it?", ""), ("met?", "n"), ("Feedback", "")]
    last = [("take it?", ""), ("met?", "y"), ("Feedback", "")]
    result, _ = reviewed(project, [("Feedback", "Make it a dog."), ("Feedback", ""), *round_, *last])
    assert (result["stop"], project.read("a.md"), server.kinds) == ("passed", "See the dog.\n", ["revise"] * 2)
    assert "Make it a dog." in server.calls[1].prompt


def test_without_a_terminal_it_says_so(project):
    project.write("a.md", "Fine.\n")
    ran = project.refine("a.md", "--review")
    assert (ran.status, "needs a terminal" in ran.err) == (2, True)
