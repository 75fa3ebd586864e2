"""What a reviser is told besides the findings, where it searches freely: a prompt's successes, or an archive."""

from burnish.core.findings.finding import Miss
from burnish.core.findings.gradient import Measurement
from burnish.core.history import ArchiveView, Request
from burnish.prompts import render
from burnish.text.patch import unified_diff

MOST_SUCCESSES, MOST_TRIED, LONGEST_DIFF = 10, 5, 3_000


def is_open_ended(request: Request) -> bool:
    """Whether the best revision may be a large one, so that the reviser is not asked to change as little as it can."""
    return request.archive is not None or any(isinstance(each.finding, Miss) for each in request.gradient)


def background(request: Request) -> list[str]:
    """The paragraphs to add to a request. Most requests have none."""
    paragraphs = _of_archive(request.archive) if request.archive else []
    if request.successes and is_open_ended(request):
        cases = "".join(f"\n- {each.message}" for each in request.successes[:MOST_SUCCESSES])
        paragraphs.append(f"{len(request.successes):,} cases pass, and should go on passing. Among them:{cases}")
    return paragraphs


def _of_archive(view: ArchiveView) -> list[str]:
    def shown(variant: Measurement | str) -> str:
        if isinstance(variant, str):
            return f"it failed, since {variant}"
        diff = unified_diff(view.parent.draft, variant.draft).rstrip() or "(no change)"
        return f"{_standing(variant)}\n{diff[:LONGEST_DIFF]}{' […]' * (len(diff) > LONGEST_DIFF)}"

    return [
        render("bold.j2"),
        f"The best version so far has {_standing(view.best)}. The one to revise has {_standing(view.parent)}.",
        *[f"Try {number} from it: {shown(each)}" for number, each in enumerate(view.tried, 1)][-MOST_TRIED:],
        *(f"Another version, as a diff from it: {shown(each)}" for each in view.others),
    ]


def _standing(measured: Measurement) -> str:
    parts = [f"a score of {score.value:.10g}" for score in measured.scores.values() if score.value is not None]
    if measured.blockers or not parts:
        parts.append(f"{len(measured.blockers):,} finding{'s' * (len(measured.blockers) != 1)}")
    return " and ".join(parts)
