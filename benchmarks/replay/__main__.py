"""Offer real commits to Burnish as the candidate, and compare each result with what the author wrote.

    python benchmarks/replay find REPOSITORY --source 'src/*.py' --test 'PYTHONPATH=src pytest -q {deselect}' \
        --lint 'ruff check --output-format concise --select {rules:E,F,B} {files}'
    python benchmarks/replay run LABEL [--burnish PROGRAM]
    python benchmarks/replay hidden|merged LABEL [--burnish PROGRAM] [--only WORD] [--jobs N]
    python benchmarks/replay undone LABEL --model SPEC --base-url URL
    python benchmarks/replay jobs FOLDER [--count N]

`find` saves the cases in the cache folder, by the rule in selection.py. `run` replays them, and continues where a
run with the same label stopped. `hidden` and `merged` measure `vet` on whole suites; the module of each
name has its rule, and `find` takes their cases only when asked. `undone` measures `vet --probe`, as probing.py says.
All run the repository's own code, with your rights.
"""

import argparse
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import cases
import hidden
import jobs
import merged
import probing
import running
import selection
import stages
import table
from replies import remembered

FINDERS = {"hidden": hidden.find, "merged": merged.find}


def find(options):
    repository = options.repository.resolve()
    limits = options.depth, options.timeout, options.harm
    rule = selection.Rule(options.source, options.test, options.lint, *limits, options.link, options.start)
    name = f"{repository.name}.json"
    if options.bugs or options.lints:
        found = (selection.find(repository, rule, *each) for each in (("bug", options.bugs), ("lint", options.lints)))
        _save(chain(*found), options.cache / "cases" / name, Counter())
    for kind, finder in FINDERS.items():
        if wanted := getattr(options, kind):
            folder = options.cache / "cases" / kind
            used = Counter(case.way for case in cases.load(folder) if case.repository != str(repository))
            _save(islice(finder(repository, rule, used), wanted), folder / name, used)


def _save(found, path, used):
    """Save the cases as they come, and count the ways that they use."""
    saved = []
    for case in found:
        print(" ".join(filter(None, [case.name, case.way, case.subject])), flush=True)
        used[case.way] += 1
        saved.append(case)
        cases.save(saved, path)


def chosen(options, kind=""):
    found = cases.load(options.cache / "cases" / kind)
    return [case for case in found if not options.only or any(word in case.name for word in options.only)]


def run(options):
    folder = options.cache / "results" / options.label
    items = [(case, variant) for case in chosen(options) for variant in case.variants]
    items = [(case, variant) for case, variant in items if not options.kind or variant in options.kind]
    results = stages.each(lambda item: running.cached(*item, options.burnish, folder), items, table.line, options.jobs)
    print(table.totals(results))


def vet_hidden(options):
    folder = options.cache / "hidden" / options.label
    hidden.run(chosen(options, "hidden"), options.burnish, folder, options.jobs, options.all_ways)


def vet_merged(options):
    names = [case.name for case in cases.load(options.cache / "cases" / "merged")]
    again = names[:: options.again] if options.again else []
    folder = options.cache / "merged" / options.label
    merged.run(chosen(options, "merged"), options.burnish, folder, options.jobs, again)


def vet_with_probes(options):
    found = [case for case in chosen(options) if case.kind == "bug"]
    with remembered(options.base_url, options.cache / "replies") as url:
        command = options.burnish, "--probe", "--model", options.model, "--base-url", url
        probing.run(found, command, options.cache / "undone" / options.label, options.jobs)


def lay_out_jobs(options):
    bugs = [case for case in cases.load(options.cache / "cases") if case.kind == "bug"]
    jobs.lay_out(bugs, options.count, options.folder)


def parser():
    shared = argparse.ArgumentParser(add_help=False)
    cache = Path(__file__).parents[2] / ".benchmarks" / "replay"
    shared.add_argument("--cache", type=lambda path: Path(path).resolve(), default=cache, help="for cases and results")
    top = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = top.add_subparsers(required=True)

    finder = commands.add_parser("find", parents=[shared], help="find the cases in a repository's history")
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
    finder.add_argument("--hidden", type=int, default=0, help="how many fixes to take for `hidden`")
    finder.add_argument("--merged", type=int, default=0, help="how many commits to take for `merged`")
    finder.add_argument(
        "--link",
        action="append",
        default=[],
        type=lambda path: str(Path(path).resolve()),
        metavar="FOLDER",
        help="a folder such as node_modules, to link into each checkout; repeats",
    )
    finder.add_argument("--start", default="HEAD", metavar="REF", help="the newest commit to look at")
    finder.add_argument("--depth", type=int, default=1000, help="how many commits to look at")
    finder.add_argument("--timeout", type=float, default=30, help="seconds for one run of the suite")
    finder.add_argument(
        "--no-harm", dest="harm", action="store_false", help="look for no harmful edits, which is quicker"
    )

    measured = argparse.ArgumentParser(add_help=False, parents=[shared])
    measured.add_argument("label", help="names the folder of results")
    measured.add_argument("--burnish", default="burnish", metavar="PROGRAM", help="the command to measure")
    picked = argparse.ArgumentParser(add_help=False, parents=[measured])
    picked.add_argument("--only", action="append", metavar="WORD", help="only cases with this in their name; repeats")
    picked.add_argument("--jobs", type=int, default=1, help="how many cases to measure side by side")

    runner = commands.add_parser("run", parents=[picked], help="replay the cases, and print the totals")
    runner.set_defaults(stage=run)
    runner.add_argument("--kind", action="append", choices=cases.VARIANTS, help="only these; repeats")

    hider = commands.add_parser("hidden", parents=[picked], help="vet undone fixes whose tests are disabled")
    hider.set_defaults(stage=vet_hidden)
    hider.add_argument("--all-ways", action="store_true", help="disable each case's tests in all five ways")

    merger = commands.add_parser("merged", parents=[picked], help="vet accepted commits, and count the CPU time")
    merger.set_defaults(stage=vet_merged)
    merger.add_argument("--again", type=int, default=4, metavar="N", help="vet every Nth case twice; 0 for none")

    prober = commands.add_parser("undone", parents=[picked], help="vet undone fixes with probes")
    prober.set_defaults(stage=vet_with_probes)
    prober.add_argument("--model", required=True, metavar="SPEC")
    prober.add_argument("--base-url", required=True, metavar="URL")

    layer = commands.add_parser("jobs", parents=[shared], help="lay out some of the bugs for with_and_without.py")
    layer.set_defaults(stage=lay_out_jobs)
    layer.add_argument("folder", type=Path)
    layer.add_argument("--count", type=int, default=5)
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    arguments.stage(arguments)
