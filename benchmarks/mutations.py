"""The share of seeded mutations of the judge and the guards that their pure tests notice, and those that survive."""

import argparse
import ast
import copy
import importlib.util
import os
import random
import shutil
import signal
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest

# Each module in src/burnish/core, with its own tests in tests/core. Those run first, and then all the others.
MODULES = {
    "bisection.py": ["test_bisection_questions.py", "test_bisection.py"],
    "judge/trials.py": ["judge/test_trials.py"],
    "judge/harm.py": ["judge/test_harm.py"],
    "judge/blame.py": ["judge/test_blame.py"],
    "judge/credit.py": ["judge/test_credit.py"],
    "judge/ratchet/selection.py": [f"judge/ratchet/test_{name}.py" for name in ("selection", "trimming", "decide")],
    "judge/vet/harm_kinds.py": ["judge/vet/test_harm_kinds.py"],
    "judge/vet/verdicts.py": ["judge/vet/test_verdicts.py"],
    "guards/screening.py": ["guards/test_screening.py", "guards/test_guards.py"],
    "guards/certain.py": ["guards/test_certain.py"],
    "guards/cheats.py": ["guards/test_certain.py"],
    "guards/deletions.py": ["guards/test_deletions.py"],
    "guards/faithfulness.py": ["guards/test_faithfulness.py"],
}
ROOT = Path(__file__).parents[1]
SOURCE, TESTS = Path("src/burnish/core"), Path("tests/core")
TIMEOUT = 60
PAIRS = [
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
    (ast.And, ast.Or),
    (ast.BitAnd, ast.BitOr),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
]
SWAPS = dict(PAIRS) | {other: one for one, other in PAIRS} | {ast.FloorDiv: ast.Mult}


class Mutation(NamedTuple):
    module: str
    tree: ast.Module
    old: ast.AST
    new: ast.AST

    def source(self):
        """Copy the tree, with the new node standing in as the copy of the old."""
        return ast.unparse(ast.fix_missing_locations(copy.deepcopy(self.tree, {id(self.old): self.new})))

    def __str__(self):
        old, new = (" ".join(ast.unparse(node).split())[:140] for node in (self.old, self.new))
        return f"{self.module}:{self.old.lineno}: {old}  ->  {new}"


def changed(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def replacements(node):
    """Each way to mutate this node or its condition, as the old node and the new."""
    match node:
        case ast.Compare(ops=[first, *others]):
            yield node, changed(node, ops=[SWAPS[type(first)](), *others])
        case ast.BoolOp(op=operator) | ast.BinOp(op=operator) if type(operator) in SWAPS:
            # Sets have no `+`, so that swap of a difference would only crash. Dropping its right side does not.
            yield node, node.left if isinstance(operator, ast.Sub) else changed(node, op=SWAPS[type(operator)]())
        case ast.UnaryOp(op=ast.Not()):
            yield node, node.operand
        case ast.If(test=test) | ast.IfExp(test=test) | ast.comprehension(ifs=[test, *_]):
            yield from ((test, new) for new in (ast.UnaryOp(ast.Not(), test), ast.Constant(True), ast.Constant(False)))
        case ast.Constant(value=bool(value)):
            yield node, ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield node, ast.Constant(value + 1)
        case ast.Expr(value=ast.Call() | ast.YieldFrom()) | ast.AugAssign() | ast.Break() | ast.Continue():
            yield node, ast.Pass()
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            yield node, ast.Pass()


def nodes(node):
    """The node and all within it, but for annotations and decorators, which hold no rule."""
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from nodes(child)


def mutations(module):
    tree = ast.parse((SOURCE / module).read_text())
    return [Mutation(module, tree, *pair) for node in nodes(tree) for pair in replacements(node)]


def run_tests(first=()):
    """Run the tests in a fork, which imports Burnish afresh. Give pytest's status, or minus the signal that ends it."""
    files = dict.fromkeys([*first, *(file for own in MODULES.values() for file in own)])
    sys.stdout.flush()
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = pytest.ExitCode.INTERNAL_ERROR
    try:
        signal.alarm(TIMEOUT)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        status = pytest.main(["-xq", "--tb=no", "-p", "no:cacheprovider", *(str(TESTS / file) for file in files)])
    finally:
        os._exit(status)


def run_mutated(mutation):
    path = SOURCE / mutation.module
    original = path.read_text()

    def write(text):
        path.write_text(text)
        Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)

    write(mutation.source())
    status = run_tests(MODULES[mutation.module])
    write(original)
    return status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in ("src", "tests"):
            shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", folder)
        sys.path.insert(0, str(Path(folder, "src")))
        sys.dont_write_bytecode = False
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        importlib.import_module("hypothesis.strategies")
        if run_tests():
            sys.exit("The tests fail with no mutation.")
        possible = [mutation for module in MODULES for mutation in mutations(module)]
        chosen = random.Random(options.seed).sample(possible, min(options.count, len(possible)))
        statuses = []
        for mutation in chosen:
            statuses.append(run_mutated(mutation))
            if not statuses[-1]:
                print(f"survived: {mutation}")
    killed, late = sum(map(bool, statuses)), statuses.count(-signal.SIGALRM)
    print(f"Seed {options.seed}: {killed} of {len(chosen)} killed ({killed / len(chosen):.0%}), {late} by the timeout.")
    print(f"They were drawn from {len(possible):,} mutations of {len(MODULES)} modules.")


if __name__ == "__main__":
    main()
