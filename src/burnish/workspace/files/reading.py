"""Read users' files so that writing them back gives the same bytes. No encoding is ever guessed."""

import codecs
import io
import os
import re
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.text import packaged
from burnish.text.draft import Draft, File, PackageError
from burnish.text.file_types import ending_of
from burnish.text.packaged.notebook import Notebook
from burnish.workspace.files.scope import Scope
from burnish.workspace.files.secret_files import is_secret_file

LARGEST_FILE, LARGEST_IN_A_FOLDER = 50 << 20, 5 << 20
MOST_FILES, LARGEST_DRAFT = 200_000, 1 << 30
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
OPENING = 8192
_UNMARKED_UTF16 = re.compile(rb"(?:[\t\n\r -\xff]\0){8}|(?:\0[\t\n\r -\xff]){8}")
_WORD_LOCK = "~$"
_ARCHIVES = {
    ".odt": "an OpenDocument text; save it as .docx",
    ".ods": "an OpenDocument spreadsheet; save it as .csv, or as .xlsx for a --source",
    ".xlsx": "a workbook, which can only be a --source; save a sheet as .csv",
    **dict.fromkeys([".odp", ".pptx"], "a presentation; save it as a PDF for a --source"),
    ".epub": "an e-book; give the pages within it",
}
_DECLARED = re.compile(rb"\A(?:#.*\n)?#.*?coding[:=] *([\w-]+)|\A<\?xml[^>]*encoding=[\"']([\w-]+)")


def codec(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"{name!r} is not a text encoding; try one such as cp1252 or utf-16-le") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def byte_order_mark(data: bytes) -> tuple[bytes, str | None]:
    """The mark that the data begins with, and the encoding that it stands for."""
    return next(((bom, marked) for bom, marked in _BOMS if data.startswith(bom)), (b"", None))


def decode(data: bytes, name: str, encoding: str | None = None, flag: str | None = "--encoding") -> File:
    """Decode bytes by their byte-order mark, else `encoding`, else the encoding that they declare, else as UTF-8.

    `flag` is the option that an error suggests for naming the encoding. It is None for a rubric, a schema or settings.
    """
    bom, marked = byte_order_mark(data)
    chosen = marked or codec(encoding or _declared(data) or "utf-8")
    if b"\0" in data and not chosen.startswith(("utf-16", "utf-32")):
        advice = f"give {flag} utf-16-le" if flag else "save it as UTF-8"
        hint = f" (if it is UTF-16 text, {advice})" if 3 * data[:OPENING].count(0) > len(data[:OPENING]) else ""
        raise UsageError(f"{name} is a binary file{hint}")
    try:
        file = File(data[len(bom) :].decode(chosen), chosen, bom)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = f"name its encoding, as in {flag} cp1252" if flag else "save it as UTF-8"
        raise UsageError(f"{name} is not valid {chosen} at line {line}; {advice}") from None
    if file.encode() != data:
        raise UsageError(f"{name} would not keep its bytes as {chosen}; give a more exact --encoding")
    return file


def file_of(data: bytes, name: str, encoding: str | None = None, flag: str | None = "--encoding") -> File:
    """Read a Word file or a notebook as the text that it holds, and any other file as text."""
    kind, base = packaged.kind_of(name), Path(name).name
    if data.startswith(b"%PDF-"):
        raise UsageError(f"{name} is a PDF, which can only be a --source; give the file that it was made from")
    if data.startswith(b"\xd0\xcf\x11\xe0") and base.lower().endswith(".doc"):
        raise UsageError(f"{name} is in Word's old .doc format; save it as .docx")
    if kind is None and data.startswith(b"PK\3\4"):
        what = _ARCHIVES.get(ending_of(name), "a zip archive; give the files within it")
        raise UsageError(f"{name} is {what}")
    if kind is None:
        return decode(data, name, encoding, flag)
    if base.startswith(_WORD_LOCK):
        raise UsageError(f"{name} is the lock file that Word keeps beside an open document, not the document")
    try:
        return packaged.unpack(kind, data)
    except PackageError as error:
        raise UsageError(f"{name} {error}") from None


def is_open_in_an_editor(name: str) -> bool:
    """Whether Word or LibreOffice has left its lock file beside this one. Word shortens a long name by up to two."""
    path = Path(name)
    locks = [f".~lock.{path.name}#", *(_WORD_LOCK + path.name[cut:] for cut in range(3))]
    return any(os.path.lexists(path.with_name(lock)) for lock in locks)


def _declared(data: bytes) -> str | None:
    found = _DECLARED.match(data[:300])
    try:
        return codec((found[1] or found[2]).decode()) if found else None
    except UsageError:
        return None


def read_at_most(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{name} is larger than the limit for one file, {LARGEST_FILE >> 20} MB")
    return data


def read_file(path: str | os.PathLike[str], encoding: str | None = None, flag: str | None = "--encoding") -> File:
    return file_of(read_bytes(os.fspath(path)), os.fspath(path), encoding, flag)


def read_bytes(name: str) -> bytes:
    if Path(name).is_dir():
        raise UsageError(f"{name} is a folder, not a file")
    try:
        with Path(name).open("rb") as stream:
            return read_at_most(stream, name)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None


def named(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[str], list[str]]:
    """Split paths into files and folders, relative to the current folder. Two names for one thing count once."""
    names: dict[Path, str] = {}
    for path in paths:
        if not os.fspath(path) or "\0" in os.fspath(path):
            raise UsageError(f"{os.fspath(path)!r} is not a path")
        try:
            mode = Path(path).stat().st_mode
        except OSError as error:
            raise UsageError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise UsageError(f"{os.fspath(path)} is not a regular file; use - to read standard input")
        real, name = Path(path).resolve(), os.path.relpath(path)
        # Dropping `link/..` from a path can make it another file's.
        names.setdefault(real, name if Path(name).resolve() == real else os.path.relpath(real))
    return [n for real, n in names.items() if not real.is_dir()], [n for real, n in names.items() if real.is_dir()]


def read_draft(
    scope: Scope, encoding: str | None, emit: Emit, *, may_be_empty: bool = False
) -> tuple[Draft, dict[str, str]]:
    """Read the scope's editable files. A named file must be text; in a folder, links and binaries are skipped.

    Also return the folders' other files that cannot be read, each with why, and what would make it readable.
    """
    files = {name: read_file(name, encoding) for name in scope.files if scope.holds(name) and not scope.protects(name)}
    linked = {os.path.relpath(Path(name).resolve()) for name in files}
    listed = [name for name in _listing(scope) if name not in files and name not in linked]
    editable = [name for name in listed if not scope.protects(name)]
    has_protected = len(files) < len(scope.files) or len(editable) < len(listed)
    in_folders, unread = _read_each(editable, encoding)
    keys = [name for name, file in in_folders.items() if is_secret_file(name, file.text)]
    files |= {name: file for name, file in in_folders.items() if name not in keys}
    if keys:
        more = f" and {len(keys) - 1} more" if keys[1:] else ""
        emit(Notice(f"Left out {keys[0]}{more}, which may hold keys. Name a file to have it edited."))
    if not files and not may_be_empty:
        why = "every file is protected; name one as a PATH to make it editable"
        why = next(iter(unread.values()), why if has_protected else "it holds no text file")
        raise UsageError(f"there is nothing to edit in {', '.join([*scope.files, *scope.folders])}: {why}")
    return Draft({name: replace(file, found_mode=mode_of(name)) for name, file in files.items()}), unread


def unread_beside(draft: Draft, scope: Scope, encoding: str | None) -> dict[str, str]:
    """The files that `read_draft` would return as unread, for a draft that was read earlier."""
    return _read_each([n for n in _listing(scope) if n not in draft.files and not scope.protects(n)], encoding)[1]


def _listing(scope: Scope) -> list[str]:
    names = list(dict.fromkeys(scope.listing()))
    if len(names) > MOST_FILES:
        raise UsageError(f"the folders hold {len(names):,} files, and the limit is {MOST_FILES:,}; name smaller ones")
    return list(filter(scope.holds, names))


def _read_each(names: Sequence[str], encoding: str | None) -> tuple[dict[str, File], dict[str, str]]:
    """Read files of a folder. Return those that are text, and for those that may be text, why they are unread."""
    files, unread, size = {}, {}, 0
    for name in names:
        if size > LARGEST_DRAFT:
            raise UsageError(
                f"the folders hold more text than the limit, {LARGEST_DRAFT >> 20:,} MB; name smaller ones"
            )
        data = plain_bytes(name)
        try:
            if data is None:
                data = _opening_of(name)
                raise UsageError(_too_large(name))
            files[name] = file_of(data, name, encoding)
            size += len(data)
        except UsageError as error:
            if data is not None and _may_be_for_checks(name, data):
                unread[name] = str(error)
        except OSError as error:
            if _may_be_for_checks(name, b""):
                unread[name] = f"{name} cannot be opened: {error.strerror}; change its permissions"
    return files, unread


def _opening_of(name: str) -> bytes | None:
    """The first bytes of a regular file, or None for anything else, such as a link or a file that is gone."""
    if Path(name).is_symlink() or not Path(name).is_file():
        return None
    with Path(name).open("rb") as stream:
        return stream.read(OPENING)


def _too_large(name: str) -> str:
    if packaged.kind_of(name):
        return f"{name} is larger than the limit for one file, {LARGEST_FILE >> 20} MB; split it"
    limit = f"the limit for a file in a folder, {LARGEST_IN_A_FOLDER >> 20} MB"
    return f"{name} is larger than {limit}; name it as a PATH, which allows {LARGEST_FILE >> 20} MB"


def _may_be_for_checks(name: str, data: bytes) -> bool:
    """Whether an unreadable file, which begins with `data`, may be text or a document, and is no key file."""
    if packaged.kind_of(name):
        return not Path(name).name.startswith(_WORD_LOCK)
    if data.startswith(b"%PDF-") or is_secret_file(name, data.decode(errors="replace")):
        return False
    if b"\0" not in data or byte_order_mark(data)[0] or _UNMARKED_UTF16.match(data):
        return True
    words = data[:OPENING].replace(b"\0", b" ").decode(errors="replace")[:-1].split()  # the last may be cut in two
    return bool(words) and all(word.isprintable() and "\ufffd" not in word for word in words)


def mode_of(path: str | os.PathLike[str]) -> int | None:
    """A file's permissions, or None where there is no such file."""
    try:
        return stat.S_IMODE(Path(path).stat().st_mode)
    except OSError:
        return None


def plain_bytes(name: str) -> bytes | None:
    """The bytes of a regular file that is not too large, or None for anything else, such as a link."""
    with suppress(OSError):
        status = os.lstat(name)
        largest = LARGEST_FILE if packaged.kind_of(name) else LARGEST_IN_A_FOLDER
        if stat.S_ISREG(status.st_mode) and status.st_size <= largest:
            return Path(name).read_bytes()
    return None


def read_tests(scope: Scope, name: str) -> File | None:
    """The file of tests that a reviser may add to under this name, empty if it is new; or None where it may not."""
    if not scope.takes_tests(name) or scope.refusal(name):
        return None
    path = scope.cwd / name
    if not path.exists():
        return File("", old_tests="")
    with suppress(UsageError):
        file = read_file(path)
        if file.text and not file.package and not is_secret_file(str(path), file.text):
            return replace(file, found_mode=mode_of(path), old_tests=file.saved_text)
    return None


def read_dotenv(path: str) -> list[tuple[str, str | None]]:
    """Every variable that a dotenv file sets, or none if it cannot be read."""
    if not Path(path).is_file():
        return []
    from dotenv.parser import parse_stream

    try:
        return [(each.key, each.value) for each in parse_stream(io.StringIO(read_file(path).text)) if each.key]
    except UsageError:
        return []


def holds_keys(path: Path) -> bool:
    return is_secret_file(str(path), (plain_bytes(str(path)) or b"").decode(errors="replace"))


def file_of_text(text: str) -> File:
    """Read a text that has no file. A notebook is read by its cells, so that its outputs go to no model."""
    if '"cells"' in text and '"cell_type"' in text:
        with suppress(PackageError):
            return packaged.unpack(Notebook, text.encode("utf-8", "replace"))
    return File(text)
