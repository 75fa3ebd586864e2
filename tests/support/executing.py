"""A fake test runner that really runs a draft's Python, in this process, with coverage and with modules that fail."""

import ast
import builtins
import sys
from collections import defaultdict
from types import SimpleNamespace

from burnish.core.findings.coverage import Coverage, Statement
from burnish.core.findings.finding import Failure, Suite

from support.suite import Check


def executing(*, coverage=True, seconds=0, each=0):
    """Runs the `test_` functions of `test_*.py`. A test may `read` a file of the draft. Each is said to take `each`."""

    def report(run):
        recorder, passed, failures, gaps = _Recorder(run.draft), [], [], []
        for path in (path for path in sorted(run.draft.files) if path.startswith("test_") and path.endswith(".py")):
            if run.only is not None and not any(name.startswith(path) for name in run.only):
                continue
            if error := recorder.call(None, recorder.load, path.removesuffix(".py")):
                gaps.append(path)
                failures.append(Failure(f"{path}: {error}", rule=path))
                continue
            for name, test in vars(recorder.load(path.removesuffix(".py"))).items():
                name = f"{path}::{name}"
                if "::test_" in name and (run.only is None or name in run.only):
                    if error := recorder.call(name, test):
                        failures.append(Failure(f"{name}: {error}", rule=name))
                    else:
                        passed.append(name)
        return Suite(
            failures,
            cases=passed,
            selectable=True,
            complete=not gaps,
            loaded=not gaps,
            gaps=tuple(gaps),
            seconds=dict.fromkeys(passed, each),
            coverage=recorder.coverage() if coverage and run.traced and run.only is None else None,
        )

    return Check("tests", report, seconds)


def same(actual, expected):
    assert actual == expected, f"{actual!r} != {expected!r}"


class _Recorder:
    def __init__(self, draft):
        self._draft, self._modules, self._ran = draft, {}, defaultdict(set)

    def load(self, module, *_):
        if module not in self._modules:
            path = f"{module}.py"
            if path not in self._draft.files:
                raise ImportError(f"No module named {module!r}")
            given = {"__import__": self.load, "same": same, "read": self._draft.text}
            names = {"__builtins__": vars(builtins) | given}
            exec(compile(self._draft.text(path), path, "exec"), names)
            self._modules[module] = SimpleNamespace(**names)
        return self._modules[module]

    def call(self, test, function, *arguments):
        """Give the error that the function raises, or None."""

        def trace(frame, event, argument):
            if event == "line":
                self._ran[frame.f_code.co_filename, frame.f_lineno].add(test)
            return trace if frame.f_code.co_filename in self._draft.files else None

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            function(*arguments)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        finally:
            sys.settrace(earlier)
        return None

    def coverage(self):
        paths = (path for path in self._draft.files if path.endswith(".py") and not path.startswith("test_"))
        return Coverage({path: list(self._statements(path)) for path in paths})

    def _statements(self, path):
        for node in ast.walk(ast.parse(self._draft.text(path))):
            if isinstance(node, ast.stmt):
                tests = self._ran[path, node.lineno]
                end = node.lineno if hasattr(node, "body") else node.end_lineno
                yield Statement(node.lineno, end, bool(tests), None if None in tests else frozenset(tests))
