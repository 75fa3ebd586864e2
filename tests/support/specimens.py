"""Objects with every field of the first release set. store/samples/release/forms.json pins their stored forms."""

from burnish import checks
from burnish.batch.fingerprint import fingerprint
from burnish.core.budget import Usage
from burnish.core.chat import Message, Prompt
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Feedback, Finding, Gap, Miss, Verdict, Violation
from burnish.core.history import Birth, Rejection, RoundRecord
from burnish.run.options.config import RunConfig, score_checks
from burnish.text.draft import Span

PLACE = {"check": "c", "rule": "r", "path": "a.md", "line": 1, "column": 2, "quote": "q", "hint": "h", "amount": 1.5}
DEFECTS = (
    Defect(Finding("plain", severity="suggestion", **PLACE), Span(1, 2), ("the", "ten")),
    Defect(Failure("failure", source="unstored", clues="unstored")),
    Defect(Gap("gap", maximize=True)),
    Defect(Miss("miss", given="unstored", expected="unstored")),
    Defect(Violation("violation", pointer=("a", 0), span=(3, 4))),
    Defect(Verdict("verdict", priority=2, section=(0, 9), verified=False)),
    Defect(Feedback("feedback")),
)
STEP = RoundRecord(
    outcome="trimmed",
    loss=1.0,
    candidate="c",
    best="b",
    worked_on=DEFECTS[:3],
    failed=DEFECTS[:1],
    fixed=DEFECTS[3:4],
    raised=DEFECTS[4:5],
    worse=True,
    heard=True,
    cut_short=True,
    rejections=[Rejection(reason="why", defects=DEFECTS[6:], text="what", dropped="b.md")],
    trades=[(DEFECTS[0], DEFECTS[5])],
    usage=Usage(calls=1, input_tokens=2, output_tokens=3, estimated=True, cost=None, seconds=4.0),
    birth=Birth("parent", "child", 2.0, 0.5),
)
PROMPTS = (
    Prompt((Message("user", "One."),), 10),
    Prompt((Message("system", 'It\'s "é"\n'), Message("user", "\ud800")), 20, 0.7, 2, ("<a>", "</a>"), "{}", 5, 1),
)
SETTINGS = {
    **dict.fromkeys(("paths", "within", "protect", "ignore", "expose", "feedback", "keep", "models"), ("local",)),
    **dict.fromkeys(("task", "output", "name", "encoding", "since", "rubric", "strategy", "critic"), "local"),
    **dict.fromkeys(("agent", "playbook", "suite", "holdout"), "word"),
    **dict.fromkeys(("strict", "sandbox", "shared_context", "review", "no_write"), True),
    **dict.fromkeys(("check_timeout", "agent_timeout", "max_cost", "max_seconds", "seed_seconds"), 2.5),
    **dict.fromkeys(("focus", "rounds", "max_total_tokens", "attempts", "patience", "first_attempt", "seed"), 7),
    "companions": {"b.md": "text"},
    "base_url": "http://127.0.0.1:1/v1",
    "price": (1.0, 2.0),
    "checks": [checks.command("true"), checks.arithmetic(), *score_checks("echo 1", None, 3.0)],
}


def fingerprints():
    """Call it in an empty folder."""
    configs = {"defaults": RunConfig(), "all": RunConfig(**SETTINGS)}
    configs["schema"] = RunConfig(checks=[checks.schema({"type": "object"})])
    return {name: fingerprint(config) for name, config in configs.items()}
