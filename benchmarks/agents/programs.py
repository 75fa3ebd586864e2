"""For each agent: how to point it at the scripted model with its telemetry off, and how that model edits a file."""

import json
import shlex

from scripted import Tool

KEY = "a-dummy-key"


class Claude:
    name = "claude"
    reports_cost = True
    keeps_cd = True
    hosting = "claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash"
    resuming = f"{hosting} --continue"
    with_hooks = ""
    """What it needs, besides Burnish's own flags, to run a new project's hooks."""

    def set_up(self, home, project, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_MODEL": "sonnet",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def write(self, name, text):
        return [Tool("Read", {"file_path": name}), Tool("Write", {"file_path": name, "content": text})]

    def shell(self, line):
        return [Tool("Bash", {"command": line})]


class Codex:
    name = "codex"
    keeps_cd = False
    reports_cost = False
    with_hooks = "--dangerously-bypass-hook-trust"
    hosting = f"codex exec --sandbox danger-full-access {with_hooks}"
    resuming = f"{hosting} resume --last -"

    def set_up(self, home, project, url):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeedback.enabled = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nenv_key = "SCRIPTED_KEY"\n'
            f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n'
        )
        return {"CODEX_HOME": str(home / ".codex"), "SCRIPTED_KEY": KEY}

    def write(self, name, text):
        return self.shell(f"printf %s {shlex.quote(text)} > {name}")

    def shell(self, line):
        return [Tool("exec_command", {"cmd": line, "login": False})]


class Gemini:
    name = "gemini"
    keeps_cd = False
    reports_cost = False
    hosting = "gemini --approval-mode yolo"
    resuming = f"{hosting} --resume latest"
    with_hooks = ""

    def set_up(self, home, project, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_MODEL": "gemini-2.5-pro"}

    def write(self, name, text):
        return [Tool("write_file", {"file_path": name, "content": text})]

    def shell(self, line):
        return [Tool("run_shell_command", {"command": line})]


AGENTS = {each.name: each for each in (Claude(), Codex(), Gemini())}
