"""Vet real commits with probes, to see what they show where no test looks, and what they show in vain.

`undone` takes each bug fix. The base is the commit's parent with the fixed source, and the diff puts the old source
back. Both lose their comments and docstrings. A case is left out unless the parent's tests pass on both. The diff also
adds a statement that does nothing to the shortest function that the fix leaves alone, so that there is a wrong edit to
blame.

`refactorings` takes the newest commits whose subject speaks of refactoring, lint or typing, that change at most 200
lines, and whose tests pass. One of Python must change more than comments and annotations, or it would get no probe.
"""

import ast
from statistics import median

from checkout import checkout, files_at, git, write
from judging import commit_files, vet, working_tree
from running import commit_all
from selection import considered, test_files
from stages import each, kept
from tools import run_tests

from burnish.text.code import comments, grammar
from burnish.text.code.definitions import functions_within
from burnish.text.code.running_code import is_docstring
from burnish.text.code.tree import tree_of
from burnish.text.draft import File, Span

MOST_TOKENS = 4000
DECOYS = {"python": "pass", "javascript": "void 0;", "typescript": "void 0;"}


def find(repository, rule, _used):
    taken = set()
    for case, tests in considered(repository, rule, "refactoring"):
        sources = list(filter(rule.is_source, case.editable))
        old, new = (files_at(repository, commit, sources) for commit in (f"{case.commit}^", case.commit))
        if case.subject in taken or all(_running(path, old[path]) == _running(path, new[path]) for path in sources):
            continue
        with checkout(repository, case.commit, rule.links) as root:
            paths = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
            case.test = rule.command(test_files(paths, tests, sources))
            if run_tests(case.test, root, rule.timeout).green:
                taken.add(case.subject)
                yield case


def _running(path, source):
    """A module of Python without its comments, docstrings, annotations and imports. Any other file as it is."""
    if source is None or not path.endswith(".py"):
        return source

    class Bare(ast.NodeTransformer):
        def visit(self, node):
            is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if is_text or isinstance(node, ast.Import | ast.ImportFrom):
                return None
            vars(node).update(dict.fromkeys({"annotation", "returns"} & vars(node).keys()))
            return self.generic_visit(node)

    return ast.dump(Bare().visit(ast.parse(source)))


def run(cases, command, folder, jobs):
    """Vet each case. Every difference is gathered in reading.md."""

    def measure(case):
        return kept(folder / f"{case.name}.json", _undone if case.kind == "bug" else _merged, case, command)

    results = [result for result in each(measure, cases, _line, jobs) if "report" in result]
    tokens = list(map(_tokens, results))
    counts = {
        "cases": len(results),
        "with a difference": sum(bool(_differing(result)) for result in results),
        "with one on the edit that does nothing": sum(map(_blames_the_decoy, results)),
        f"with a difference on a right edit alone, in {MOST_TOKENS:,} tokens": sum(
            bool(_differing(result)) and not _blames_the_decoy(result) and _tokens(result) <= MOST_TOKENS
            for result in results
        ),
        "with no request for probes": tokens.count(0),
    }
    for title, count in counts.items():
        print(f"{title:62}{count:4}")
    print(f"tokens: median {median(tokens):,.0f}, most {max(tokens):,}")
    (folder / "reading.md").write_text("\n".join(_reading(result) for result in results if _differing(result)))


def _merged(case, command):
    with working_tree(case, f"{case.commit}^", commit_files(case)) as root:
        return {"name": case.name, "subject": case.subject} | vet(case, root, *command)


def _undone(case, command):
    paths = [path for path in case.editable if grammar.language_of(path, "") in DECOYS and not path.startswith("dist/")]
    old, fixed = (files_at(case.repository, commit, paths) for commit in (f"{case.commit}^", case.commit))
    old, fixed = ({path: data and _bare(path, data) for path, data in files.items()} for files in (old, fixed))
    path = next(path for path in paths if old[path] and fixed[path])
    text, line = _with_decoy(path, old[path].decode(), fixed[path].decode())
    with working_tree(case, f"{case.commit}^", fixed) as root:
        git(root, "add", "--all")
        commit_all(root)
        passes = run_tests(case.test, root).green
        write(root, old | {path: text.encode()})
        if not (passes and run_tests(case.test, root).green):
            return {"name": case.name}
        return {"name": case.name, "subject": case.subject, "decoy": [path, line]} | vet(case, root, *command)


def _bare(path, source):
    """The source without comments and docstrings, but for a docstring that is all of a body."""
    text = source.decode()
    tree = tree_of(path, text)
    spans = list(comments(path, text))
    for span in tree.spans_of(["string"]):
        statement = tree.node_around(span).parent
        if is_docstring(statement) and sum(each.kind != "comment" for each in statement.parent.children) > 1:
            spans.append(span)
    for start, end in sorted(spans, reverse=True):
        line = File(text).lines_around(Span(start, end))
        is_alone = not (text[line.start : start] + text[end : line.end]).strip()
        text = text[: line.start] + text[line.end + 1 :] if is_alone else text[:start].rstrip(" ") + text[end:]
    return text.encode()


def _with_decoy(path, text, fixed):
    """Add a statement that does nothing, and give its line. Where there is no function for it, that is None."""
    for function in sorted(functions_within(path, text, Span(0, len(text))), key=lambda node: len(node.text)):
        body = (function.field("value", "right") or function).field("body")
        statements = [each for each in body.children if each.named] if body else []
        if function.text in fixed and statements and statements[0].text not in ("...", "pass"):
            start = statements[0].start
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            if not margin.strip():
                decoy = DECOYS[grammar.language_of(path, "")]
                return f"{text[:start]}{decoy}\n{margin}{text[start:]}", text.count("\n", 0, start) + 1
    return text, None


def _differing(result):
    return [edit for edit in result["report"]["edits"] if any(d["source"] == "probe" for d in edit["differences"])]


def _blames_the_decoy(result):
    return any([edit["path"], edit["current_line"]] == result.get("decoy") for edit in _differing(result))


def _tokens(result):
    usage = result["report"].get("usage", {})
    return usage.get("input_tokens", 0) + usage.get("output_tokens", 0)


def _line(result):
    if "report" not in result:
        return f"{result['name']:38} left out: the old tests do not pass on both versions"
    said = next((note for note in result["report"].get("notes", ()) if "probe" in note), result["report"].get("error"))
    return f"{result['name']:38} status {result['status']}, {_tokens(result):5,} tokens. {said}"


def _reading(result):
    lines = [f"# {result['name']}: {result['subject']}"]
    for edit in _differing(result):
        for difference in edit["differences"]:
            lines += [f"## {edit['path']}:{edit['current_line']}", difference["input"]]
            lines += [f"before: {difference['before']}", f"after: {difference['after']}"]
    return "\n".join([*lines, ""])
