"""Review labelled differences of behaviour with their pull request's title as the task, and count the verdicts.

The differences are Testora's ground truth for a project (michaelpradel/Testora, MIT), which its authors labelled.
Their outputs are taken as recorded there. The critic also gets the start of the pull request's diff, as the edit.
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from pathlib import Path

from replay.checkout import git

from burnish.checks.critic.change_review import DifferenceReviewer
from burnish.core.budget import Budget
from burnish.core.judge.probing.examination import LONGEST_EDIT
from burnish.core.judge.probing.results import result_of
from burnish.core.review import DifferenceReview, ProposedChange
from burnish.models.metering.meter import Meter
from burnish.run.options.config import RunConfig
from burnish.run.resources import Resources
from burnish.text.draft import Draft, Span
from burnish.tracing import Tracer

from common import ROOT, Replies


def pull_request(repository, number):
    """The title of a pull request, and the changed lines of its source, from the commit that merged it."""
    log = git(repository, "log", "-1", "-E", f"--grep=pull request #{number} |\\(#{number}\\)", "--format=%H%n%s%n%b")
    commit, subject, body = [*log.decode().split("\n"), ""][:3]
    diff = git(repository, "diff", "-U0", f"{commit}^", commit, "--", "src").decode()
    lines = [line for line in diff.split("\n") if re.match(r"[-+](?![-+]{2})", line)]
    return body if subject.startswith("Merge") else subject.removesuffix(f" (#{number})"), "\n".join(lines)


def label_of(entry):
    """Its label. A program that does not compile is counted apart: Burnish would show no difference for it."""
    try:
        compile(entry["test"]["test_code"], "probe", "exec")
    except SyntaxError:
        return f"{entry['label']} but does not compile"
    return entry["label"]


def change(test, edit):
    old, new = (f"{test['test_code']}\nIt prints:\n{result_of(test[key])}" for key in ("old_output", "new_output"))
    return ProposedChange("", Span(0, 0), old, new, made_by=edit[:LONGEST_EDIT])


async def measure(options):
    def quiet(event):
        pass

    resources, counts = Resources(RunConfig(base_url=options.base_url), quiet), Counter()
    client = resources.client(Meter(Budget(), None, Tracer(), quiet), options.model)
    for path in sorted(options.labels.glob("*.json")):
        record = json.loads(path.read_text())
        title, edit = pull_request(options.repository, record["pr_number"])
        labelled = [(label_of(each), change(each["test"], edit)) for each in record["differentiating_tests"]]
        request = DifferenceReview(Draft({}), (), list(dict.fromkeys(each for _, each in labelled)))
        review = await DifferenceReviewer(client, title, {}, quiet).review(request)
        said = {each: "asked" if opinion.accepts else "unasked" for each, opinion in review.items()}
        own = Counter((label, said.get(each, "unread")) for label, each in labelled)
        print(f"#{record['pr_number']} {title}: {dict(own)}", flush=True)
        counts += own
    await resources.close()
    for (label, verdict), count in sorted(counts.items()):
        print(f"{label}, called {verdict}: {count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a project's folder under Testora's data/ground_truth")
    parser.add_argument("repository", type=Path, help="that project's git repository")
    parser.add_argument("--model", required=True, metavar="SPEC")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--cache", type=Path, default=ROOT / ".benchmarks" / "intent")
    options = parser.parse_args()
    Replies(options.cache)
    asyncio.run(measure(options))


if __name__ == "__main__":
    main()
