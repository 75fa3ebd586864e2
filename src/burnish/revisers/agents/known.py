"""The coding agents that `--agent @NAME` stands for: how to start each, and how to read what it reports."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from burnish.checks.output.base import dig
from burnish.core.chat import Reply
from burnish.core.errors import UsageError


@dataclass(frozen=True)
class AgentReport:
    reply: Reply
    """The agent's last message, with the tokens and cost that it used."""
    failure: str | None = None
    out_of_budget: bool = False


@dataclass(frozen=True)
class KnownAgent:
    line: str
    """The command line. It makes the agent read the request on stdin, edit without asking, and report in JSON."""
    read: Callable[[str], AgentReport | None]
    cost_flag: str | None = None
    """The flag that tells the agent how many dollars are left. An agent without one reports no cost either."""
    variables: Mapping[str, str] = field(default_factory=dict)
    has_sandbox: bool = False
    """Whether the agent has its own sandbox, which keeps its writes within the folder that it runs in."""


def _objects(output: str) -> Iterator[dict[str, Any]]:
    """Read each JSON object that starts a line, alone or in a list. An agent may print warnings between them."""
    decoder, at = json.JSONDecoder(), 0
    while at < len(output):
        if output[at] in "{[":
            with suppress(ValueError, RecursionError):
                value, at = decoder.raw_decode(output, at)
                yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict))
        at = output.find("\n", at) + 1 or len(output)


def _tokens(usage: object, *names: str) -> int:
    return sum(max(0, dig(usage, int, name) or 0) for name in names)


def _claude(output: str) -> AgentReport | None:
    results = [each for each in _objects(output) if each.get("type") == "result" or "total_cost_usd" in each]
    if not results:
        return None
    result = results[-1]
    cost = result.get("total_cost_usd")
    input_tokens, output_tokens = _claude_tokens(result)
    reply = Reply(
        dig(result, str, "result") or "",
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost=float(cost) if isinstance(cost, int | float) and cost >= 0 else None,
    )
    errors = "; ".join(map(str, dig(result, list, "errors") or ()))
    failure = (reply.text or errors or str(result.get("subtype"))) if result.get("is_error") else None
    return AgentReport(reply, failure, out_of_budget=result.get("subtype") == "error_max_budget_usd")


def _claude_tokens(result: dict[str, Any]) -> tuple[int, int]:
    """Return the input and output tokens, from `modelUsage` if present: `usage` omits the request that hit the cap."""
    if models := (dig(result, dict, "modelUsage") or {}).values():
        return (
            sum(_tokens(each, "inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens") for each in models),
            sum(_tokens(each, "outputTokens") for each in models),
        )
    usage = result.get("usage")
    return (
        _tokens(usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"),
        _tokens(usage, "output_tokens"),
    )


def _codex(output: str) -> AgentReport | None:
    events = list(_objects(output))
    if not events:
        return None
    items = [event.get("item") for event in events if event.get("type") == "item.completed"]
    messages = [dig(item, str, "text") or "" for item in items if dig(item, str, "type") == "agent_message"]
    turns = [event.get("usage") for event in events if event.get("type") == "turn.completed"]
    failures = [dig(event, str, "error", "message") for event in events if event.get("type") == "turn.failed"]
    reply = Reply(
        messages[-1] if messages else "",
        input_tokens=sum(_tokens(usage, "input_tokens") for usage in turns),
        output_tokens=sum(_tokens(usage, "output_tokens") for usage in turns),
    )
    return AgentReport(reply, (failures[-1] or "its turn failed") if failures else None)


def _gemini(output: str) -> AgentReport | None:
    results = [each for each in _objects(output) if each.keys() & {"response", "stats", "error"}]
    if not results:
        return None
    result = results[-1]
    counts = [dig(model, dict, "tokens") for model in (dig(result, dict, "stats", "models") or {}).values()]
    reply = Reply(
        dig(result, str, "response") or "",
        input_tokens=sum(_tokens(each, "prompt", "tool") for each in counts),
        output_tokens=sum(_tokens(each, "candidates", "thoughts") for each in counts),
    )
    return AgentReport(reply, dig(result, str, "error", "message"))


KNOWN_AGENTS = {
    "claude": KnownAgent("claude -p --output-format json --permission-mode acceptEdits", _claude, "--max-budget-usd"),
    "codex": KnownAgent("codex exec --json --sandbox workspace-write --skip-git-repo-check", _codex, has_sandbox=True),
    # In a folder that it was not told to trust, Gemini CLI refuses to run without a terminal.
    "gemini": KnownAgent(
        "gemini --output-format json --approval-mode auto_edit",
        _gemini,
        variables={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
    ),
}


def known_agent(line: str | None) -> KnownAgent | None:
    """Give the agent that a line such as `@claude --model opus` names, or None for a plain command."""
    if not (line or "").strip().startswith("@"):
        return None
    name = str(line).split()[0]
    if name[1:].lower() not in KNOWN_AGENTS:
        raise UsageError(f"--agent knows {', '.join(f'@{each}' for each in KNOWN_AGENTS)}, but not {name}")
    return KNOWN_AGENTS[name[1:].lower()]


def require_installed(agent: KnownAgent) -> None:
    program = agent.line.split()[0]
    if shutil.which(program) is None:
        raise UsageError(f"--agent @{program} needs the program `{program}`, which is not on the PATH")
