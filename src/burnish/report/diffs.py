"""A unified diff on a screen. On a terminal the changed words stand out, and long lines are shortened."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from burnish.report.screen import Piece, Screen, inert
from burnish.text.diff import Change, word_changes
from burnish.text.draft import Span

MARGIN = 100


def show_diff(screen: Screen, diff: str) -> None:
    if not screen.fancy:
        screen.stream.write(inert(diff))
        return
    lines = [line.removesuffix("\r") for line in diff.split("\n")[:-1]]
    for changed, group in groupby(lines, lambda line: line[:1] in "-+"):
        block = list(group)
        if not changed:
            for line in block:
                screen.line((_shortened(line), "cyan" if line.startswith("@@") else "dim"))
        elif len(block) > 1 and block[-2].startswith("--- ") and block[-1].startswith("+++ "):
            _show_change(screen, block[:-2])
            screen.line((block[-2], "bold"))
            screen.line((block[-1], "bold"))
        else:
            _show_change(screen, block)


def _show_change(screen: Screen, block: Sequence[str]) -> None:
    old = "".join(f"{line[1:]}\n" for line in block if line[0] == "-")
    new = "".join(f"{line[1:]}\n" for line in block if line[0] == "+")
    changes = list(word_changes(old, new, Change(Span(0, len(old)), Span(0, len(new)))))
    _show_side(screen, "-", "red", old, [change.old for change in changes])
    _show_side(screen, "+", "green", new, [change.new for change in changes])


def _show_side(screen: Screen, sign: str, colour: str, text: str, changed: Sequence[Span]) -> None:
    """Show the removed or the added lines of a change, with the `changed` words highlighted."""
    line: list[Piece] = [(sign, colour)]
    for piece, marked in _pieces(text, changed):
        for part in piece.replace("\n", "\0\n\0").split("\0"):
            if part == "\n":
                screen.line(*line)
                line = [(sign, colour)]
            elif marked:
                line.append((part, f"reverse {colour}"))
            else:
                line.append((_shortened(part), colour))


def _pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    at = 0
    for span in spans:
        yield text[at : span.start], False
        yield span.of(text), True
        at = span.end
    yield text[at:], False


def _shortened(text: str) -> str:
    return text if len(text) < 3 * MARGIN else f"{text[:MARGIN]} […] {text[-MARGIN:]}"
