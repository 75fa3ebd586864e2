"""Offer real commits to Burnish as the candidate, and compare each result with what the author wrote.

    python benchmarks/replay find REPOSITORY --source 'src/*.py' --test 'PYTHONPATH=src pytest -q {deselect}' \
        --lint 'ruff check --output-format concise --select {rules:E,F,B} {files}'
    python benchmarks/replay run LABEL [--burnish PROGRAM]
    python benchmarks/replay requests LABEL [--burnish PROGRAM]
    python benchmarks/replay vet LABEL [--burnish PROGRAM] [--slopcut PROGRAM]
    python benchmarks/replay solve LABEL --model SPEC [--base-url URL] [--count N]

`find` saves the cases in the cache folder, by the rule in selection.py. `run` replays them, and continues where a
run with the same label stopped. `requests` measures what a model is shown, `vet` has each bug fix judged as a
diff, and `solve` has a real model fix some of the bugs. All run the repository's own code, with your rights.
"""

import argparse
from pathlib import Path

import cases
import first_request
import running
import selection
import solving
import table
import vetting


def find(options):
    repository = options.repository.resolve()
    rule = selection.Rule(options.source, options.test, options.lint, options.depth, options.timeout, options.harm)
    found = []
    for kind, wanted in (("bug", options.bugs), ("lint", options.lints)):
        for case in selection.find(repository, rule, kind, wanted):
            print(f"{case.name} {case.subject}", flush=True)
            found.append(case)
    cases.save(found, options.cache / "cases" / f"{repository.name}.json")


def run(options):
    results = []
    for case in cases.load(options.cache / "cases"):
        if options.only and not any(word in case.name for word in options.only):
            continue
        for variant in case.variants:
            if options.kind and variant not in options.kind:
                continue
            result = running.cached(case, variant, options.burnish, options.cache / "results" / options.label)
            print(table.line(result), flush=True)
            results.append(result)
    print(f"\n{table.totals(results)}")


def requests(options):
    bugs = [case for case in cases.load(options.cache / "cases") if case.kind == "bug"]
    first_request.run(bugs, options.burnish, options.cache / "requests" / options.label)


def vet(options):
    bugs = [case for case in cases.load(options.cache / "cases") if case.kind == "bug"]
    vetting.run(bugs, options.burnish, options.slopcut, options.cache / "vets" / options.label)


def solve(options):
    bugs = [case for case in cases.load(options.cache / "cases") if case.kind == "bug"]
    model = ["--model", options.model, *(["--base-url", options.base_url] if options.base_url else [])]
    solving.run(bugs, options.count, model, options.cache / "solved" / options.label)


def parser():
    shared = argparse.ArgumentParser(add_help=False)
    cache = Path(__file__).parents[2] / ".benchmarks" / "replay"
    shared.add_argument("--cache", type=lambda path: Path(path).resolve(), default=cache, help="for cases and results")
    top = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    stages = top.add_subparsers(required=True)

    finder = stages.add_parser("find", parents=[shared], help="find the cases in a repository's history")
    finder.set_defaults(stage=find)
    finder.add_argument("repository", type=Path, help="a git repository; its folder's name names the project")
    finder.add_argument("--source", action="append", required=True, metavar="GLOB", help="the source files; repeats")
    finder.add_argument(
        "--test",
        required=True,
        metavar="CMD",
        help="runs the suite. {tests} becomes the test files that concern the commit, "
        "and {deselect} becomes pytest's flags for the tests that fail both before and after it",
    )
    finder.add_argument(
        "--lint",
        action="append",
        default=[],
        metavar="CMD",
        help="prints path:line: message; repeats. {files} becomes the changed source files, "
        "and {rules:A,B} becomes those rules under A and B whose findings the commit reduced",
    )
    finder.add_argument("--bugs", type=int, default=7, help="how many bug fixes to take")
    finder.add_argument("--lints", type=int, default=6, help="how many lint and typing fixes to take")
    finder.add_argument("--depth", type=int, default=1000, help="how many commits to look at")
    finder.add_argument("--timeout", type=float, default=30, help="seconds for one run of the suite")
    finder.add_argument(
        "--no-harm", dest="harm", action="store_false", help="look for no harmful edits, which is quicker"
    )

    runner = stages.add_parser("run", parents=[shared], help="replay the cases, and print the totals")
    runner.set_defaults(stage=run)
    runner.add_argument("label", help="names the folder of results")
    runner.add_argument("--burnish", default="burnish", metavar="PROGRAM", help="the command to measure")
    runner.add_argument("--kind", action="append", choices=cases.VARIANTS, help="only these; repeats")
    runner.add_argument("--only", action="append", metavar="WORD", help="only cases with this in their name; repeats")

    asker = stages.add_parser("requests", parents=[shared], help="see what a model is first shown of each bug")
    asker.set_defaults(stage=requests)
    asker.add_argument("label", help="names the folder of results")
    asker.add_argument("--burnish", default="burnish", metavar="PROGRAM", help="the command to measure")

    vetter = stages.add_parser("vet", parents=[shared], help="vet each bug fix, alone and with harm mixed in")
    vetter.set_defaults(stage=vet)
    vetter.add_argument("label", help="names the folder of results")
    vetter.add_argument("--burnish", default="burnish", metavar="PROGRAM", help="the command to measure")
    vetter.add_argument("--slopcut", metavar="PROGRAM", help="also count this minimiser's runs of the suite")

    solver = stages.add_parser("solve", parents=[shared], help="have a model fix bugs that are drawn by seed")
    solver.set_defaults(stage=solve)
    solver.add_argument("label", help="names the folder of results")
    solver.add_argument("--model", required=True, metavar="SPEC")
    solver.add_argument("--base-url", metavar="URL")
    solver.add_argument("--count", type=int, default=5)
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    arguments.stage(arguments)
