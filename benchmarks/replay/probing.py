"""Vet real commits with probes, to see what they show where no test looks.

It takes each bug fix. The base is the commit's parent with the fixed source, and the diff puts the old source
back. Both lose their comments and docstrings. A case is left out unless the parent's tests pass on both. The diff also
adds a statement that does nothing to the shortest function that the fix leaves alone, so that there is a wrong edit to
blame.
"""

from statistics import median

from checkout import files_at, git, write
from judging import vet, working_tree
from running import commit_all
from stages import each, kept
from tools import run_tests

from burnish.text.code import comments, grammar
from burnish.text.code.definitions import functions_within
from burnish.text.code.running_code import is_docstring
from burnish.text.code.tree import tree_of
from burnish.text.draft import File, Span

MOST_TOKENS = 4000
DECOYS = {"python": "pass", "javascript": "void 0;", "typescript": "void 0;"}


def run(cases, command, folder, jobs):
    """Vet each case. Every difference is gathered in reading.md."""

    def measure(case):
        return kept(folder / f"{case.name}.json", _undone, case, command)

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
