"""Plan how a Word document becomes an edited text, or raise `PackageError` with the reason why it cannot.

Lines that are the same stay. Of the others, those that are alike are reworded, split or joined, and the rest are
deleted and inserted. Blank lines, and the numbers of a list's items, count for nothing.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rapidfuzz import fuzz, process

from burnish.text.draft import PackageError, Span
from burnish.text.line_ends import with_line_feeds
from burnish.text.packaged.word.alignment import HEAVY, differences, links
from burnish.text.packaged.word.blocks import NEXT_IN_CELL, ROW, RULE, Block, Paragraph, Piece, Row
from burnish.text.packaged.word.markers import Markers
from burnish.text.packaged.word.parsing import Document
from burnish.text.packaged.word.rewording import Splice, Styled, refuse_fixed, refuse_unfit, restyled, splices

MOVED_LIKENESS = 70
_TABLE_SHAPE = "must keep its tables' rows and columns as they are; only the text in a cell can change"
_NOTES = (
    "must keep each footnote, with its mark, after its paragraph, and can get no new note, text box, header or footer"
)


@dataclass(frozen=True)
class Form:
    """A paragraph's formatting: copied from another, a heading of a level that the document lacks, or plain."""

    like: Paragraph | None = None
    heading: int = 0


@dataclass(frozen=True)
class Reworded:
    splices: Sequence[Splice]


@dataclass(frozen=True)
class Reformed:
    paragraph: Paragraph
    form: Form


@dataclass(frozen=True)
class Replaced:
    """Whole paragraphs go, and others come in their place: after the block `beside`, or else before it."""

    deleted: Sequence[Paragraph]
    inserted: Sequence[tuple[Form, Styled]]
    beside: Block | None
    after: bool
    place: Span


Step = Reworded | Reformed | Replaced
Group = tuple[list[int], list[int]]
"""The indexes of blocks, and of the lines that they become."""


def plan(document: Document, text: str) -> list[Step]:
    lines = [line.rstrip() for line in with_line_feeds(text).split("\n") if line.strip()]
    lines = [
        line
        for line in lines
        if document.markers.split(line)[1] or not line.startswith(("[header", "[footer", "[text box"))
    ]
    return list(_Planner(document.blocks, lines, document.markers).steps())


def _key(line: str, typed: Collection[str], markers: Markers) -> Hashable:
    """The key by which lines are compared. A marker counts as formatting, except in the `typed` lines."""
    if line.strip() in typed:
        return line.strip()
    if ROW.fullmatch(line):
        return "rule" if RULE.fullmatch(line) else tuple(cell.strip() for cell in line.strip().split("|"))
    return markers.split(line)


class _Planner:
    """Plans the steps that turn the blocks of the body, or of one table cell, into the new lines."""

    def __init__(self, blocks: Sequence[Block], lines: Sequence[str], markers: Markers) -> None:
        self._blocks, self._lines, self._markers, self._split = blocks, lines, markers, markers.split
        typed = {block.line for block in blocks if isinstance(block, Paragraph) and not block.marker}
        self._old = [_key(block.line, typed, markers) for block in blocks]
        self._new = [_key(line, typed, markers) for line in lines]
        weights = Counter({key: HEAVY for key, block in zip(self._old, blocks, strict=True) if block.is_fixed})
        self._changes = differences(self._old, self._new, weights)
        gone = [index for change in self._changes for index in range(*change.old)]
        come = {self._new[index] for change in self._changes for index in range(*change.new)}
        self._moved = {self._old[index] for index in gone if not blocks[index].is_fixed} & come
        self._gone = {blocks[index]: blocks[index].line for index in gone if isinstance(blocks[index], Paragraph)}

    def steps(self) -> Iterator[Step]:
        for change in self._changes:
            i, j = change.old.start, change.new.start
            for old, new in self._groups(range(*change.old), range(*change.new)):
                yield from self._unlike(range(i, old[0]), range(j, new[0]))
                yield from self._reworded([self._blocks[index] for index in old], new)
                i, j = old[-1] + 1, new[-1] + 1
            yield from self._unlike(range(i, change.old.end), range(j, change.new.end))

    def _groups(self, old: range, new: range) -> Iterator[Group]:
        """Find the blocks and lines that are alike. Several form one group where a split or a join makes them."""
        before = ["" if self._old[i] in self._moved else self._blocks[i].line for i in old]
        after = ["" if self._new[j] in self._moved else self._lines[j] for j in new]
        sizes = {(old[i], new[j]): size for (i, j), size in links(before, after).items()}
        chains: list[list[tuple[int, int]]] = []
        for i, j in sizes:
            if not self._may_become(i, j):
                continue
            if chains and (i == chains[-1][-1][0] or j == chains[-1][-1][1]):
                chains[-1].append((i, j))
            else:
                chains.append([(i, j)])
        for chain in chains:
            group = list(range(chain[0][0], chain[-1][0] + 1)), list(range(chain[0][1], chain[-1][1] + 1))
            if self._is_one_flow(*group):
                yield group
            else:
                yield from self._strongest(chain, sizes)

    def _strongest(self, chain: list[tuple[int, int]], sizes: dict[tuple[int, int], int]) -> list[Group]:
        """Choose those links of a chain that pair one block with one line."""
        chosen: list[tuple[int, int]] = []
        for i, j in sorted(chain, key=lambda link: -sizes[link]):
            if all(i != other[0] and j != other[1] for other in chosen):
                chosen.append((i, j))
        return [([i], [j]) for i, j in sorted(chosen)]

    def _may_become(self, i: int, j: int) -> bool:
        block, line = self._blocks[i], self._lines[j]
        if bool(ROW.fullmatch(block.line)) != bool(ROW.fullmatch(line)):
            return False
        roles = self._split(block.line)[0], self._split(line)[0]
        return roles[0] == roles[1] or not any(role.startswith("[") for role in roles)

    def _is_one_flow(self, old: list[int], new: list[int]) -> bool:
        blocks = [block for index in old if isinstance(block := self._blocks[index], Paragraph)]
        roles = {self._split(self._lines[index])[0] for index in new} | {block.role for block in blocks}
        if len(blocks) < len(old) or len(roles) > 1 or any(ROW.fullmatch(self._lines[index]) for index in new):
            return False
        if len(old) > 1 and len(old) == len(new):
            return False
        return all(one.joins_next and one.element.getnext() is other.element for one, other in pairwise(blocks))

    def _reworded(self, blocks: Sequence[Block], new: Sequence[int]) -> Iterator[Step]:
        first = blocks[0]
        if isinstance(first, Row):
            yield from _row(first, self._lines[new[0]], self._markers)
            return
        role, _ = self._split(self._lines[new[0]])
        bodies = [self._split(self._lines[index])[1] for index in new]
        if role != first.role and first.role and role == self._split(first.line)[0]:  # a heading with a typed number
            bodies[0] = Markers().split(self._lines[new[0]])[1]
        elif role != first.role:
            form, bodies[0] = self._form_for(self._lines[new[0]], first)
            line = self._lines[new[0]].strip()
            was_typed, has_no_like = self._split(first.line)[0] == role, bodies[0] == line
            if not first.role and (was_typed or has_no_like or self._opens_with_a_figure(new[0])):
                bodies[0] = line
            else:
                yield Reformed(first, form)
        if planned := splices([block for block in blocks if isinstance(block, Paragraph)], "\n".join(bodies)):
            yield Reworded(planned)

    def _opens_with_a_figure(self, j: int) -> bool:
        """Whether a line such as "3. Oktober" is no list item: it is not numbered 1, and no item is next to it."""
        roles = [self._split(line)[0].strip() for line in self._lines[max(j - 1, 0) : j + 2]]
        role = self._split(self._lines[j])[0]
        return role == "1." and roles.count(role) == 1 and not self._lines[j].startswith(("1.", "1)"))

    def _unlike(self, old: range, new: range) -> Iterator[Step]:
        """Pair off what was rewritten in its place, from either end, and replace the rest."""
        while old and new and self._was_rewritten(old[0], new[0]):
            yield from self._reworded([self._blocks[old[0]]], [new[0]])
            old, new = old[1:], new[1:]
        last: list[Step] = []
        while old and new and self._was_rewritten(old[-1], new[-1]):
            last[:0] = self._reworded([self._blocks[old[-1]]], [new[-1]])
            old, new = old[:-1], new[:-1]
        if old or new:
            yield self._replaced(old, new)
        yield from last

    def _was_rewritten(self, i: int, j: int) -> bool:
        if not self._may_become(i, j) or not self._moved.isdisjoint((self._old[i], self._new[j])):
            return False
        source = self._source_of(self._lines[j])
        if source and source is not self._blocks[i] and not self._blocks[i].is_fixed:
            return False
        return not self._blocks[i].line or self._split(self._blocks[i].line)[0] == self._split(self._lines[j])[0]

    def _source_of(self, line: str) -> Paragraph | None:
        """The paragraph that this line was moved from, perhaps with changes."""
        found = process.extractOne(line, self._gone, scorer=fuzz.ratio, score_cutoff=MOVED_LIKENESS)
        return found[2] if found and isinstance(found[2], Paragraph) else None

    def _replaced(self, old: range, new: range) -> Replaced:
        deleted = [_deletable(self._blocks[index]) for index in old]
        earlier, later = self._blocks[: old.start], self._blocks[old.stop :]
        above = next((block for block in reversed([*earlier, *deleted]) if not block.is_note), None)
        below = next((block for block in later if not block.is_note), None)
        if new and isinstance(above, Row) and isinstance(below, Row) and above.table is below.table:
            raise PackageError(_TABLE_SHAPE)
        if new and isinstance(above, Paragraph) and above.ends_in_field and _goes_on_in_field(below):
            refuse_fixed(above.pieces)
        inserted = [self._inserted(self._lines[index], above or below) for index in new]
        start = earlier[-1].start + len(earlier[-1].line) if earlier else 0
        place = Span(start, later[0].start if later else start + 2)
        if deleted:
            place = Span(deleted[0].start, deleted[-1].start + len(deleted[-1].line))
        if inserted and not (above or below):
            raise PackageError("has no text to edit")
        return Replaced(deleted, inserted, above or below, above is not None, place)

    def _inserted(self, line: str, near: Block | None) -> tuple[Form, Styled]:
        role, body = self._split(line)
        source = self._source_of(line)
        if ROW.fullmatch(line) and not source:
            raise PackageError(_TABLE_SHAPE)
        if role.startswith("["):
            raise PackageError(_NOTES)
        refuse_unfit(source.whole if source and not source.is_fixed else "", line)
        # A numbered paragraph is set like its new peers, since it may have moved to another list.
        if source and not source.is_fixed and source.role == role and not self._markers.numbered(line):
            return Form(source), restyled(source, body)
        form, body = self._form_for(line, near)
        if source and not source.is_fixed:
            return form, restyled(source, body)
        return form, [(body, _usual_piece(form.like) if form.like else None)]

    def _form_for(self, line: str, near: Block | None) -> tuple[Form, str]:
        """Set a line like the nearest paragraph of its role. Also give its text, with any marker that must be typed."""
        role, body = self._split(line)
        if self._is_in_a_new_list(line):
            return self._form_for("", near)[0], line.strip()
        paragraphs = [block for block in self._blocks if isinstance(block, Paragraph) and not block.ends_in_field]
        alike = [each for each in paragraphs if self._split(each.line)[0] == role and not each.is_title]
        usual = Counter[str]()
        for each in alike:
            usual[each.style] += len(each.line)
        at = near.start if near else 0
        if not role:  # the nearest may be a caption or a quotation
            alike = [each for each in alike if usual[each.style] == max(usual.values())]
        like = min(alike, key=lambda each: abs(each.start - at), default=None)
        if like is None and role.startswith("#"):
            return Form(heading=role.count("#")), body
        if like and like.role and like.role != role:  # a heading with a typed number
            body = Markers().split(line)[1]
        return Form(like), body if like and like.role else line.strip()

    def _is_in_a_new_list(self, line: str) -> bool:
        """Whether its list starts at 1 under a heading that had none. Word would count it on with another list."""
        role = self._split(line)[0]
        if role not in ("1.", "1)"):
            return False
        above = list(takewhile(_is_no_heading, reversed(self._lines[: self._lines.index(line) + 1])))
        first = next(each for each in reversed(above) if self._split(each)[0] == role)
        heading = self._lines[: self._lines.index(line) + 1 - len(above)][-1:]
        old = [block.line for block in self._blocks]
        if heading:
            old = old[old.index(heading[0]) + 1 :] if heading[0] in old else []
        had_one = any(self._split(each)[0] == role for each in takewhile(_is_no_heading, old))
        return first.startswith(role) and not had_one and not self._source_of(first)


def _is_no_heading(line: str) -> bool:
    return not line.startswith("#")


def _goes_on_in_field(block: Block | None) -> bool:
    wrapper = block.pieces[0].wrapper if isinstance(block, Paragraph) and block.pieces else None
    return wrapper is not None and wrapper.last is None


def _usual_piece(paragraph: Paragraph) -> Piece | None:
    """A piece in the formatting that most of the paragraph has."""
    plain = [piece for piece in paragraph.owners if not piece.wrapper and not piece.is_object]
    looks = Counter(piece.look for piece in plain)
    return max(plain, key=lambda piece: looks[piece.look], default=None)


def _deletable(block: Block) -> Paragraph:
    if isinstance(block, Row):
        raise PackageError(_TABLE_SHAPE)
    if block.marker.startswith("[^"):
        raise PackageError(_NOTES)
    if block.is_cited:
        raise PackageError(f'cannot have "{block.line[:40]}" deleted or moved, since a cross-reference leads to it')
    refuse_fixed(block.pieces)
    return block


def _row(row: Row, line: str, markers: Markers) -> Iterator[Step]:
    cells = line.strip()[1:-1].split("|")
    if len(cells) != len(row.cells) or RULE.fullmatch(line):
        raise PackageError(_TABLE_SHAPE)
    for paragraphs, cell in zip(row.cells, cells, strict=True):
        lines = [part.strip() for part in cell.split(NEXT_IN_CELL) if part.strip()]
        if lines != [paragraph.line for paragraph in paragraphs if paragraph.line]:
            yield from _CellPlanner(paragraphs, lines, markers).steps()


class _CellPlanner(_Planner):
    def _form_for(self, line: str, near: Block | None) -> tuple[Form, str]:
        """Format a line like its neighbour. In a cell, any marker but a number of Word's is typed as text."""
        if self._markers.numbered(line) and any(isinstance(each, Paragraph) and each.role for each in self._blocks):
            return super()._form_for(line, near)
        return Form(near if isinstance(near, Paragraph) else None), line.strip()
