"""`burnish init --hook NAME`."""

import json
import subprocess

import pytest

CLAUDE = ".claude/settings.json"
THEIRS = {
    "permissions": {"allow": ["Bash(make:*)"]},
    "env": {"GREETING": "Grüß dich"},
    "hooks": {
        "Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "notify-send done"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}],
    },
}


def ours(timeout=1800):
    return {"hooks": [{"type": "command", "command": "burnish hook", "timeout": timeout}]}


@pytest.fixture(autouse=True)
def _settings(project):
    project.write("burnish.toml", 'check = ["! grep -Hn wrong notes.md"]\n')
    project.write("notes.md", "right\n")
    project.commit()


def init(project, *names):
    return project.run("init", "--json", *(word for name in names for word in ("--hook", name)))


@pytest.mark.parametrize(
    ("name", "file", "stop", "timeout"),
    [
        ("claude", CLAUDE, "Stop", 1800),
        ("@Codex", ".codex/hooks.json", "Stop", 1800),
        ("gemini", ".gemini/settings.json", "AfterAgent", 1_800_000),
    ],
)
def test_each_agent_gets_its_own_file_events_and_unit_of_time(project, name, file, stop, timeout):
    assert init(project, name).json["written"] == [file]
    assert json.loads(project.read(file)) == {"hooks": {"SessionStart": [ours(timeout)], stop: [ours(timeout)]}}


def test_the_command_that_it_writes_blocks_harm(project):
    init(project, "claude")
    for event, (group,) in json.loads(project.read(CLAUDE))["hooks"].items():
        given = json.dumps({"hook_event_name": event})
        done = subprocess.run(group["hooks"][0]["command"], shell=True, input=given, capture_output=True, text=True)
        project.write("notes.md", "wrong\n")
    assert json.loads(done.stdout)["decision"] == "block"


def test_it_takes_several_agents_and_says_what_each_needs(project):
    ran = project.run("init", "--hook", "codex", "--hook", "gemini", "--hook", "codex")
    assert (ran.status, ran.out.count("has the hook"), "/hooks" in ran.out) == (0, 2, True)


def test_from_a_subfolder_it_writes_at_the_root(project, monkeypatch):
    monkeypatch.chdir(project.write("docs/a.md", "").parent)
    assert init(project, "claude").json["written"] == [f"../{CLAUDE}"]


@pytest.mark.parametrize(
    ("indent", "newline", "mark"), [(2, "\n", ""), (4, "\r\n", ""), ("\t", "\n", ""), (2, "\r\n", "\ufeff")]
)
def test_other_hooks_and_settings_stay_with_their_order_and_layout(project, indent, newline, mark):
    def saved(settings):
        return mark + f"{json.dumps(settings, indent=indent, ensure_ascii=False)}\n".replace("\n", newline)

    project.write(CLAUDE, saved(THEIRS))
    init(project, "claude")
    hooks = THEIRS["hooks"] | {"Stop": [*THEIRS["hooks"]["Stop"], ours()], "SessionStart": [ours()]}
    assert project.read(CLAUDE) == saved(THEIRS | {"hooks": hooks})


@pytest.mark.parametrize("text", ["", " \n", "{}", '{"hooks": {"Stop": []}}', '{"a": "\\ud83d"}'])
def test_a_file_with_no_hooks_gets_them(project, text):
    project.write(CLAUDE, text)
    init(project, "claude")
    hooks = {"SessionStart": [ours()], "Stop": [ours()]}
    assert json.loads(project.read(CLAUDE)) == json.loads(text.strip() or "{}") | {"hooks": hooks}


def test_a_second_time_changes_nothing(project):
    init(project, "claude")
    compact = json.dumps(json.loads(project.read(CLAUDE)))
    project.write(CLAUDE, compact)
    assert (init(project, "claude").json["written"], project.read(CLAUDE)) == ([], compact)


@pytest.mark.parametrize(
    ("command", "is_ours"),
    [
        ("uv run burnish hook", True),
        ('"$CLAUDE_PROJECT_DIR/.venv/bin/burnish" hook', True),
        ("python -m burnish  hook", True),
        ("echo burnish hooks are next", False),
        ("burnish vet", False),
    ],
)
def test_the_hook_is_known_however_the_user_starts_it(project, command, is_ours):
    theirs = {"hooks": [{"type": "command", "command": command}]}
    project.write(CLAUDE, json.dumps({"hooks": {"Stop": [theirs]}}))
    init(project, "claude")
    stop = [theirs] if is_ours else [theirs, ours()]
    assert json.loads(project.read(CLAUDE))["hooks"] == {"Stop": stop, "SessionStart": [ours()]}


def test_a_linked_file_stays_a_link_with_its_permissions(project):
    shared = project.write("shared.json", "{}")
    shared.chmod(0o600)
    (project.folder / ".claude").mkdir()
    (project.folder / CLAUDE).symlink_to(shared)
    init(project, "claude")
    assert ("burnish hook" in shared.read_text(), shared.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  // mine\n  "theme": "dark"\n}\n', "not plain JSON"),
        ('{"theme": "dark",}', "not plain JSON"),
        ('{"hooks": {"Stop": []}, "hooks": {}}', '"hooks" twice'),
        ("[]", "unknown shape"),
        ('{"hooks": []}', "unknown shape"),
        ('{"hooks": {"Stop": "notify-send done"}}', "unknown shape"),
    ],
)
def test_a_file_that_cannot_be_kept_whole_is_refused_and_nothing_is_written(project, text, cause):
    project.write(CLAUDE, text)
    ran = init(project, "codex", "claude")
    assert (ran.status, cause in ran.err, "add `burnish hook`" in ran.err) == (2, True, True)
    assert (project.read(CLAUDE), (project.folder / ".codex").exists()) == (text, False)


def test_an_unknown_agent_is_refused(project):
    ran = init(project, "cursor")
    assert (ran.status, "claude, codex or gemini, not 'cursor'" in ran.err) == (2, True)
