"""A playbook's rules: which lessons a run is given, how its outcome scores them, and when two are duplicates.

Every update is a small delta to single lessons. None is ever deleted here, and none is reworded.

The counts are evidence and not proof, since the lessons of one run are tried together. A run that was cut short changes
none. Lessons that differ by a swapped or negated word stay apart, since that may reverse a rule.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from burnish.text.prose.quotes import quoted

ROOM = 4000
"""Characters of a prompt that the lessons may take."""
LONGEST = 1000
LEAST_HARM = 3
_FILLER = frozenset(
    re.split(
        " ", "a an the always please should must be is are to it its that you your make sure remember every each time"
    )
)
_WEIGHTY = re.compile(
    r"\d|\b(?:no|not|never|avoid|without|only|unless|except|if|when|dont|cannot|stop|rarely|seldom)\b|n't|[^\w\s]"
)


@dataclass(frozen=True)
class Lesson:
    """A piece of advice in a playbook, with its record of use."""

    text: str
    id: int = 0
    """0 until it is stored."""
    helped: int = 0
    harmed: int = 0
    retired: bool = False
    causes: frozenset[str] = frozenset()
    """The findings that it was learnt from."""
    baseline: int = 0
    """How many blockers the first try had, in the run that it was learnt from."""
    topic: str = ""
    """What that run was about."""


@dataclass(frozen=True)
class Trial:
    """How a run went, told by the causes of its blockers at the start and at the end."""

    first: Sequence[str]
    """The causes of the blockers after the model's first try."""
    left: Collection[str]
    passed: bool
    own_faults: bool = True
    """The model wrote the draft, or made it worse. Otherwise a fault that stays was there before any lesson."""


def tidy(text: str) -> str:
    return " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())


def chosen(lessons: Sequence[Lesson], topic: str) -> list[Lesson]:
    """Choose the lessons for a run. If not all fit, prefer those that helped and share rare words with the topic."""
    live = [lesson for lesson in lessons if not lesson.retired]
    words = {lesson.id: set(_words(f"{lesson.text} {lesson.topic}")) for lesson in live}
    spread, wanted = Counter(word for some in words.values() for word in some), set(_words(topic))
    relevance = {number: sum(1 / spread[word] for word in sorted(some & wanted)) for number, some in words.items()}
    most = max(relevance.values(), default=0) or 1

    def worth(lesson: Lesson) -> tuple[float, int]:
        return 2 * (lesson.helped + 1) / (lesson.helped + lesson.harmed + 2) + relevance[
            lesson.id
        ] / most / 2, lesson.id

    room, taken = ROOM, set()
    for lesson in sorted(live, key=worth, reverse=True):
        if (size := len(f"- {lesson.text}\n")) <= room:
            room -= size
            taken.add(lesson.id)
    return [lesson for lesson in live if lesson.id in taken]


def counted(given: Sequence[Lesson], trial: Trial) -> list[Lesson]:
    """Give the lessons whose helped or harmed count this run raises, updated.

    A run cannot tell which of several lessons did the harm, so it retires one at most.
    """
    helpful, harmful = [], []
    for lesson in given:
        averted = bool(lesson.causes) and lesson.causes.isdisjoint(trial.first)
        if not trial.first or (averted and len(trial.first) < lesson.baseline):
            helpful.append(replace(lesson, helped=lesson.helped + 1))
        elif not trial.passed and (lesson.causes & {*trial.left} or (trial.own_faults and not _proven(lesson))):
            harmful.append(replace(lesson, harmed=lesson.harmed + 1))
    worst = max(
        (lesson for lesson in harmful if lesson.harmed >= LEAST_HARM and lesson.harmed > 2 * lesson.helped),
        key=lambda lesson: (lesson.harmed - lesson.helped, not lesson.causes.isdisjoint(trial.left), lesson.id),
        default=None,
    )
    return [*helpful, *(replace(lesson, retired=True) if lesson is worst else lesson for lesson in harmful)]


def _proven(lesson: Lesson) -> bool:
    return bool(lesson.helped and lesson.causes)


def merged(lessons: Iterable[Lesson], new: Lesson) -> Lesson:
    """Merge `new` into the lesson that says the same, or return `new` if none does. A retired lesson stays retired."""
    twin = next((lesson for lesson in lessons if alike(lesson.text, new.text)), None)
    if twin is None:
        return new
    causes = twin.causes | frozenset(sorted(new.causes - twin.causes)[: max(0, 20 - len(twin.causes))])
    return replace(twin, helped=max(twin.helped, new.helped), harmed=max(twin.harmed, new.harmed), causes=causes)


def alike(one: str, other: str) -> bool:
    """Whether two lessons differ in a few added words at most. A swapped, moved or negated word may reverse a rule."""
    short, long = sorted((_words(one), _words(other)), key=len)
    if 4 * len(short) < 3 * len(long) or not short:
        return one == other
    rest = iter(long)
    if not all(word in rest for word in short) or quoted(one) != quoted(other):
        return False
    return not _WEIGHTY.search(" ".join(Counter(long) - Counter(short)))


def _words(text: str) -> list[str]:
    found = re.findall(r"\w+(?:'t)?|[^\w\s.,;:!'\"`“”‘’()-]|(?<=\s)[.,;:!-]", text.casefold().replace("’", "'"))
    return [word.removesuffix("s") if word[3:] else word for word in found if word not in _FILLER]
