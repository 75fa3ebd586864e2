"""A rubric as checks: one for all the criteria that pass or fail, and one for each that is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from burnish.checks.base import Check, CheckContext
from burnish.checks.critic.model import Critic, Excerpt, whole_text
from burnish.checks.critic.rubrics import Criterion
from burnish.checks.critic.verdicts import Judgement, find_quote
from burnish.core.findings.finding import Report, Scored, Verdict
from burnish.core.findings.scores import Goal
from burnish.text.draft import Draft, File, Span
from burnish.text.sections import sections
from burnish.text.translations import paired

MOST_FAULTS = 20


def _named(criteria: Sequence[Criterion]) -> dict[str, Criterion]:
    return {f"c{number}": criterion for number, criterion in enumerate(criteria, 1)}


def rubric_checks(criteria: Sequence[Criterion], critic: Critic) -> list[Check]:
    named = _named(criteria)
    plain = {name: criterion for name, criterion in named.items() if criterion.target is None}
    scored = {name: criterion for name, criterion in named.items() if name not in plain}
    checks: list[Check] = [RubricCheck(plain, critic)] if plain else []
    return [*checks, *(CriterionScore(name, scored, critic) for name in scored)]


class CriterionScore:
    """A check whose score is a critic's, from 1 to 5. All the scored criteria share each request."""

    def __init__(self, name: str, scored: Mapping[str, Criterion], critic: Critic) -> None:
        self._id, self._scored, self._critic = name, tuple(scored.items()), critic
        self.name = scored[name].label(name)
        self.goal = Goal(target=scored[name].target, criterion=scored[name].text)

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        case = Excerpt(whole_text(draft), self._scored, sample=context.repeat)
        judgements = [
            judgement for judgement in (await self._critic.judge([case]))[case] if judgement.criterion == self._id
        ]
        said = [_in_words(judgement, case.text) for judgement in judgements[:MOST_FAULTS]]
        score = min(judgement.score for judgement in judgements if judgement.score is not None)
        return Scored(score=score, output="\n".join(filter(None, said)))


def _in_words(judgement: Judgement, text: str) -> str:
    """Describe what holds a score down, or return "" if the judgement's quote is not in the draft."""
    if judgement.quote and not find_quote(judgement.quote, text):
        return ""
    place = f'At "{judgement.quote[:200]}":' if judgement.quote else ""
    return " ".join(filter(None, (place, judgement.problem, judgement.fix)))


class RubricCheck:
    """A check of a rubric's pass-or-fail criteria. Each failure is a finding, placed by the critic's quote."""

    name = "rubric"

    def __init__(self, criteria: Mapping[str, Criterion], critic: Critic) -> None:
        self.criteria, self._critic = criteria, critic

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        units = self._units(draft)
        cases = [case for case, _ in units]
        unchanged = {case for case, _ in self._units(context.doubting)} if context.doubting else set(cases)
        judgements = await self._critic.judge(cases, afresh=[case for case in cases if case not in unchanged])
        return Report(
            [self._verdict(judgement, draft, section) for case, section in units for judgement in judgements[case]]
        )

    def _units(self, draft: Draft) -> list[tuple[Excerpt, tuple[str, Span] | None]]:
        """The excerpts to judge: the whole draft, and for local criteria each section with its place."""
        whole = tuple(item for item in self.criteria.items() if not item[1].local)
        local = tuple(item for item in self.criteria.items() if item[1].local)
        units: list[tuple[Excerpt, tuple[str, Span] | None]] = []
        if whole:
            units.append((Excerpt(whole_text(draft), whole), None))
        if local:
            for path, file in draft.files.items():
                spans = sections(path, file.text)
                units += (
                    (Excerpt(span.of(file.text), local, part=len(spans) > 1, is_section=True), (path, span))
                    for span in spans
                )
        return units

    def _verdict(self, judgement: Judgement, draft: Draft, section: tuple[str, Span] | None) -> Verdict:
        criterion = self.criteria[judgement.criterion]
        verdict = Verdict(
            f"{judgement.problem or 'It fails'} (criterion: {criterion.in_full})",
            severity=criterion.severity,
            rule=judgement.criterion,
            hint=judgement.fix or None,
            intent=judgement.intent,
            path=section[0] if section else None,
            priority=int(judgement.criterion[1:]),
            section=section[1] if section else None,
            source_quote=judgement.source or None,
            source_place=judgement.source_place or None,
        )
        whole_files = [(path, Span(0, len(file.text))) for path, file in draft.files.items()]
        for path, within in [section] if section else whole_files:
            file = draft.files[path]
            found = find_quote(judgement.quote, within.of(file.text))
            if found or (section and not judgement.quote):
                span = Span(within.start + found.start, within.start + found.end) if found else within
                line = file.line_at(span.start)
                column = span.start - file.line_starts[line - 1] + 1
                return replace(verdict, path=path, line=line, column=column, quote=span.of(file.text))
        if not judgement.quote:
            return verdict
        return replace(
            verdict,
            message=f'unverified, since "{judgement.quote[:80]}" is not in the draft: {verdict.message}',
            verified=False,
        )


class TranslationCheck(RubricCheck):
    """Judges each stretch of the draft beside the stretch of the sources that it translates."""

    def __init__(self, criteria: Sequence[Criterion], critic: Critic, sources: Mapping[str, File]) -> None:
        super().__init__(_named(criteria), critic)
        self._sources = sources

    def _units(self, draft: Draft) -> list[tuple[Excerpt, tuple[str, Span] | None]]:
        criteria, pairs = tuple(self.criteria.items()), list(paired(draft, self._sources))
        return [
            (Excerpt(part.text, criteria, part=len(pairs) > 1, translates=original), (part.path, part.span))
            for part, original in pairs
        ]


class AutoRubricCheck(RubricCheck):
    """Has the critic write the criteria for the first draft that it measures. They then stay as they are."""

    def __init__(self, critic: Critic) -> None:
        super().__init__({}, critic)

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        self.criteria = self.criteria or _named(await self._critic.write_rubric(whole_text(draft)))
        return await super().measure(draft, context)
