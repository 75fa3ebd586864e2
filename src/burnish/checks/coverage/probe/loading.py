"""Have each traced file run with its marks, whether it is imported or is the script. Importing this module does that.

Python's own cache of compiled files is neither read nor written for them. A traced file that gets to run in any other
way is written down as unseen, so that nobody takes it for code that never ran.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from zlib import crc32

from .recorder import SHARED_MARKS, recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NAMES = {os.path.basename(path) for path in recorder.files}
_get_code = SourceFileLoader.get_code
_marked: dict[int, CodeType] = {}
"""The code that was given marks, by its `id`."""


def _entry(path: object) -> tuple[int, int] | None:
    if not isinstance(path, (str, os.PathLike)) or os.path.basename(path) not in _NAMES:
        return None
    return recorder.files.get(os.path.realpath(path))


def _marked_code(path: str) -> CodeType | None:
    """The code of a traced file, with its marks. None for any other file, and where Python should meet the error."""
    try:
        entry = _entry(path)
        if entry is None:
            return None
        with open(path, "rb") as file:
            source = file.read()
        if crc32(source) != entry[1]:
            return None
        placeholder, compiled = _compiled(source, path, entry[0])
        code = _with_marks(compiled, os.fspath(path), placeholder)
    except Exception:
        return None
    _marked[id(code)] = code
    return code


def _compiled(source: bytes, path: str, slot: int) -> Any:
    """Compile a file once for all the processes of the run. Return the placeholder of its marks, and its code."""
    cache = os.path.join(recorder.folder, f"{slot}.{sys.implementation.cache_tag}-{sys.flags.optimize}")
    if os.path.exists(cache):
        with open(cache, "rb") as file:
            return marshal.loads(file.read())
    from .statements import PLACEHOLDER, Marked

    marked = Marked(source, slot)
    compiled = PLACEHOLDER, compile(marked.tree, path, "exec", dont_inherit=True)
    _save(os.path.join(recorder.folder, f"{slot}.statements"), repr(marked.statements).encode())
    _save(cache, marshal.dumps(compiled))
    return compiled


def _save(path: str, content: bytes) -> None:
    with open(f"{path}.{os.getpid()}", "wb") as file:
        file.write(content)
    os.replace(file.name, path)


def _with_marks(code: CodeType, path: str, placeholder: str) -> CodeType:
    """Make the marks a constant of the code. They then need no name in the module, and last as long as it does."""
    constants = list(code.co_consts)
    for index, constant in enumerate(constants):
        if isinstance(constant, CodeType):
            constants[index] = _with_marks(constant, path, placeholder)
        elif isinstance(constant, str) and constant == placeholder:
            constants[index] = recorder.marks
    return code.replace(co_consts=tuple(constants), co_filename=path)


class _GetCode:
    """Stands in for the loaders' `get_code`. It chooses before the call, and so shows in no traceback."""

    def __get__(self, loader: Any, kind: Any = None) -> Any:
        is_plain = loader is not None and type(loader).source_to_code is SourceFileLoader.source_to_code
        code = _marked_code(getattr(loader, "path", "")) if is_plain else None
        return (lambda fullname: code) if code else _get_code.__get__(loader, kind)


def _run_script(path: str) -> None:
    """If the script is a traced file, run it as Python would, and exit."""
    code = _marked_code(path)
    if code is None:
        return
    names = vars(sys.modules["__main__"])
    names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    try:
        exec(code, names)
    except Exception as error:
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    sys.exit()


def _note_unseen(code: object) -> None:
    if isinstance(code, CodeType) and id(code) not in _marked and (entry := _entry(code.co_filename)):
        recorder.touch(f"{entry[0]}.unseen")


def _follow_into(program: Any, given: Any) -> None:
    """Put the probe back on the import path of a Python that is started with an environment of its own."""
    env = os.environ if given is None else given
    paths = env.get("PYTHONPATH", "")
    if os.path.basename(os.fsdecode(program)).startswith("python") and recorder.folder not in paths:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [recorder.folder, paths]))
        if recorder.in_test:
            env[SHARED_MARKS] = recorder.marks_path


def _audit(event: str, arguments: Any) -> None:
    if event not in {"exec", "cpython.run_file", "subprocess.Popen"}:
        return
    if event == "cpython.run_file":
        _run_script(arguments[0])
        return
    try:
        if event == "exec":
            _note_unseen(arguments[0])
        else:
            _follow_into(arguments[0], arguments[3])
    except Exception:  # a test may have replaced anything, and must not fail for our sake
        return


SourceFileLoader.get_code = _GetCode()  # type: ignore[method-assign, assignment]
if _entry(sys.argv[0]):
    _audit.__cantrace__ = True  # type: ignore[attr-defined]  # the script runs within the hook
sys.addaudithook(_audit)
