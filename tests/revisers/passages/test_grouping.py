import random

from burnish.checks.classify import defects_of
from burnish.core.findings.finding import Finding
from burnish.core.history import Request
from burnish.revisers.passages.choosing import select
from burnish.revisers.passages.grouping import MOST_PASSAGES, USUAL_PASSAGES, groups_of
from burnish.text.draft import Draft, File


def grouped(messages, **fields):
    """The messages of each request, where each is a finding on a line of its own."""
    draft = Draft({"a.py": File("".join(f"use({n})\n\n" for n in range(len(messages))))})
    findings = [
        Finding(message, path="a.py", line=2 * n + 1, check="mypy", rule="attr-defined", **fields)
        for n, message in enumerate(messages)
    ]
    request = Request(draft, defects_of(findings, draft), {}, {}, 1)
    groups = groups_of(select(request, request.gradient), request)
    return [[passage.defects[0].finding.message for passage in group] for group in groups]


def lacks(kind, name):
    return f'"{kind}" has no attribute "{name}"'


def test_findings_about_one_type_share_a_request_wherever_they_stand():
    kinds = "Cart", "Order", "Price", "User"
    groups = grouped([lacks(kind, f"{kind.lower()}_{n % 3}") for n in range(12) for kind in kinds])
    assert [{message.split('"')[1] for message in group} for group in groups] == [{kind} for kind in kinds]


def test_a_name_that_all_mention_does_not_part_those_that_are_alike():
    messages = [lacks("None", name) for _ in range(20) for name in ("size", "total", "owner")]
    assert [len(set(group)) for group in grouped(messages)] == [1, 1, 1]


def test_findings_that_say_how_to_fix_them_go_in_order_of_place():
    messages = [f"`{name}` is unused" for _ in range(8) for name in ("os", "re")]
    assert grouped(messages, intent="remove") == [messages[:8], messages[8:]]


def test_every_passage_is_sent_once_within_the_bound_and_in_no_more_requests():
    rng = random.Random(1)
    for kinds in 1, 5, 30, 300:
        messages = [lacks(f"T{rng.randrange(kinds)}", f"a{rng.randrange(3 * kinds)}") for _ in range(100)]
        groups = grouped(messages)
        assert sorted(message for group in groups for message in group) == sorted(messages)
        assert max(map(len, groups)) <= MOST_PASSAGES
        assert len(groups) <= -(-len(messages) // USUAL_PASSAGES)
