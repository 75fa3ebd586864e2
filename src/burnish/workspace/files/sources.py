"""Read the user's sources as text. A PDF, a workbook and a saved web page each go through a library."""

import io
import os
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.text.draft import File
from burnish.text.file_types import ending_of
from burnish.workspace.files.reading import file_of, read_bytes
from burnish.workspace.files.references import LARGEST_SOURCES, StrPath, is_among, visible_files
from burnish.workspace.files.secret_files import is_secret_file

MOST_PAGES, LARGEST_WORKBOOK = 2_000, 50 << 20
"""A workbook's size is that of its parts, unpacked."""
MOST_NAMED = 10


def read_sources(
    paths: Sequence[StrPath], withheld: Sequence[StrPath], encoding: str | None, emit: Emit
) -> dict[str, File]:
    """Read `--source`. A named file must have text. In a folder, each file that has none is named in a notice.

    There dotfiles, links, keys and ignored files are no sources.
    """
    sources: dict[str, File] = {}
    for path in map(Path, paths):
        if is_among(path, withheld):
            raise UsageError(f"{path} holds cases with their answers, so it cannot be a --source")
        if path.is_dir():
            sources |= _in_folder(path, withheld, encoding, emit)
        else:
            sources[os.path.relpath(path)] = _read(os.fspath(path), encoding, emit)
    return sources


def _in_folder(folder: Path, withheld: Sequence[StrPath], encoding: str | None, emit: Emit) -> dict[str, File]:
    files, unread, size = {}, [], 0
    for name in (os.path.relpath(folder / each) for each in visible_files(folder.absolute())):
        if is_among(Path(name), withheld) or is_secret_file(name, ""):
            continue
        try:
            file = _read(name, encoding, emit)
        except UsageError as error:
            unread.append(str(error))
            continue
        if not is_secret_file(name, file.text):
            files[name] = file
        if (size := size + len(file.text)) > LARGEST_SOURCES:
            raise UsageError(f"the files for the model to read are over the limit, {LARGEST_SOURCES >> 20} MB")
    if not files:
        raise UsageError(f"the source {folder} holds no text file{f': {unread[0]}' if unread else ''}")
    for reason in unread[:MOST_NAMED]:
        emit(Notice(f"A source was not read: {reason}."))
    if unread[MOST_NAMED:]:
        emit(Notice(f"Nor were {len(unread) - MOST_NAMED:,} more in {folder}."))
    return files


def _read(name: str, encoding: str | None, emit: Emit) -> File:
    data = read_bytes(name)
    convert = _CONVERTERS.get(ending_of(name))
    file = File("\n\n".join(convert(data, name, emit))) if convert and data else file_of(data, name, encoding)
    if not file.text.strip():
        raise UsageError(f"{name} is empty")
    return file


def _pdf(data: bytes, name: str, emit: Emit) -> Iterator[str]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            if len(document) > MOST_PAGES:
                raise UsageError(f"{name} has {len(document):,} pages, and the limit is {MOST_PAGES:,}; split it")
            pages = [page.get_textpage().get_text_bounded() for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UsageError(f"{name} is encrypted; save a copy without a password") from None
        raise UsageError(f"{name} is a damaged PDF") from None
    blank = [str(number) for number, text in enumerate(pages, 1) if not text.strip()]
    if len(blank) == len(pages):
        raise UsageError(f"{name} has no text, as if it were scanned; have its text recognised first")
    if blank:
        listed = ", ".join(blank[:MOST_NAMED]) + ("…" if blank[MOST_NAMED:] else "")
        emit(Notice(f"These pages of the source {name} have no text that can be read: {listed}."))
    for number, text in enumerate(pages, 1):
        joined = text.replace("\r\n", "\n").replace("\2", "")  # which stands for a hyphen at the end of a line
        yield f"# Page {number}\n\n{joined}"


def _workbook(data: bytes, name: str, emit: Emit) -> Iterator[str]:
    """Yield each sheet that is not hidden, with a line for each row. A formula gives the value that was saved."""
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGEST_WORKBOOK:
            raise UsageError(f"{name} unpacks past the limit, {LARGEST_WORKBOOK >> 20} MB; save the sheets that matter")
        with warnings.catch_warnings(action="ignore"):  # of the features that it does not keep
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # many programs state them wrongly
                rows = (" | ".join(map(_cell, row)).rstrip(" |") for row in sheet.iter_rows())
                if sheet.sheet_state == "visible" and (text := "\n".join(filter(None, rows))):
                    yield f"# Sheet {sheet.title}\n\n{text}"
    except UsageError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, OSError, ParseError, SyntaxError):
        raise UsageError(f"{name} is damaged or encrypted; save it as a workbook without a password") from None


def _cell(cell: Any) -> str:
    """A cell's value, unrounded, in the unit that it is shown in."""
    value, form = cell.value, cell.number_format or ""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if type(value) in (int, float):
        digits = len(form) if set(form) == {"0"} else 1
        return f"{value * 100:.13g}%" if "%" in form else f"{value:0{digits}.15g}"
    return "" if value is None else " ".join(str(value).removesuffix(" 00:00:00").split())


def _web_page(data: bytes, name: str, emit: Emit) -> Iterator[str]:
    from markdownify import markdownify

    page: Any = data  # given bytes, it goes by the encoding that the page declares
    try:
        yield markdownify(
            page,
            strip=["a", "img"],
            sup_symbol="^",
            sub_symbol="~",
            heading_style="atx",
            escape_asterisks=False,
            escape_underscores=False,
        )
    except RecursionError:
        raise UsageError(f"{name} nests its elements too deeply; save it as text") from None


_CONVERTERS: dict[str, Callable[[bytes, str, Emit], Iterator[str]]] = {
    ".pdf": _pdf,
    **dict.fromkeys([".xlsx", ".xlsm"], _workbook),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _web_page),
}
