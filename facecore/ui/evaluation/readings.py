"""What each chart is called on the page, how to read it, and its conclusion, which is worked out from its figures."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from facecore.evaluation.charts import has_lines, number
from facecore.evaluation.results import IDEAL, Figure
from facecore.ui.widgets.samples import sample_life, sample_turns

GLOSSARY = (
    "Similarity, or likeness, is a face recogniser's score for two pictures: 1 for the same one, about 0 for two "
    "strangers. A probe is a photo that is looked for in a gallery, and rank 1 means that the right person comes first."
)
LIKENESS = "Likeness is a face recogniser's score: 1 for the photo itself, about 0 for a stranger."
LIKENESS_AXIS = "Likeness to the photo"


def _mean(figures: Sequence[Figure]) -> float:
    return fmean(figure.value for figure in figures)


def _distance_from_ideal(figures: Sequence[Figure]) -> float:
    return fmean(abs(figure.value - float(figure.x or 0)) for figure in figures)


def _reach(figures: Sequence[Figure]) -> float:
    places = [float(figure.x or 0) for figure in figures]
    return max(places) - min(places) or math.nan


@dataclass(frozen=True)
class Reading:
    """`verdict` may name the `best` and `worst` series by `score`, and their scores: `best_score`, `worst_score`.

    It may also give the scores of the `first` and the `last` series, and list the `others` after the best. Series are
    compared at the places that all of them share, if there are any.
    """

    title: str = ""
    verdict: str = ""
    explanation: str = ""
    score: Callable[[Sequence[Figure]], float] = _mean
    lower_is_better: bool = False
    unit: str = ""
    x_unit: str = ""
    pictures: Callable[[], str] = str

    def relabelled(self, figures: Sequence[Figure]) -> list[Figure]:
        return [replace(each, unit=self.unit or each.unit, x_unit=self.x_unit or each.x_unit) for each in figures]

    def conclusion(self, figures: Sequence[Figure]) -> str:
        """A baseline may be named as the best, but as the worst only where there is no other."""
        figures = [figure for figure in figures if math.isfinite(figure.value) and figure.series != IDEAL]
        if not (self.verdict and figures):
            return _extremes(figures)
        series = defaultdict(list)
        for figure in figures:
            series[figure.series + f" ({figure.variant.lower()})" * bool(figure.variant)].append(figure)
        shared = set.intersection(*({figure.x for figure in own} for own in series.values()))
        compared = {name: [each for each in own if each.x in shared] or own for name, own in series.items()}
        scores = {name: score for name, own in compared.items() if math.isfinite(score := self.score(own))}
        if len(scores) < 2:
            return _extremes(figures)
        best, *rest = sorted(scores, key=scores.__getitem__, reverse=not self.lower_is_better)
        worst = ([name for name in rest if not series[name][0].baseline] or rest)[-1]
        first, *_, last = scores
        named = {"best_score": best, "worst_score": worst, "first": first, "last": last}
        others = ", ".join(f"{name} {number(scores[name])}" for name in rest)
        numbers = {key: number(scores[name]) for key, name in named.items()}
        return self.verdict.format(best=best, worst=worst, others=others, **numbers)


def _extremes(figures: Sequence[Figure]) -> str:
    """Return what can be said of any chart."""

    def described(figure: Figure) -> str:
        place = f"{figure.series}, {figure.x_unit.lower()}: {figure.x:,g}" if has_lines(figures) else figure.x
        return f"{number(figure.value)} {figure.unit} ({place})"

    ordered = sorted((figure for figure in figures if not figure.baseline), key=lambda figure: figure.value)
    return f"From {described(ordered[0])} to {described(ordered[-1])}." if ordered else ""


READINGS = {  # by how a chart's title starts, in the order shown
    "Judged age against target": Reading(
        "Does it look the age that was asked for?",
        "{best} comes nearest, {best_score} years from the target on average; {worst} is {worst_score} years off.",
        "The nearer to the ideal line, the better. The age is judged by someone else's age estimator. Full is what "
        "this app does; Guided and AGES are its simpler methods. All three are drawn some years past the target.",
        _distance_from_ideal,
        lower_is_better=True,
        pictures=sample_life,
    ),
    "Age against identity": Reading(
        "Is it still the same person?",
        "{best} can move a face across {best_score} judged years, and {worst} across only {worst_score}: a line that "
        "is high but short keeps the likeness by changing little.",
        f"{LIKENESS} A point's number is its target. FRAN and HRFAE are other programs, judged on their published "
        "pictures of other people, so they are a rough guide only.",
        _reach,
        unit=LIKENESS_AXIS,
    ),
    "Table 2: point error": Reading(
        "How near is it to the real later face?",
        "{best} is nearest, {best_score}% off on average; then come {others}.",
        "Shorter is better. Points on the predicted face are set against the person's real later photo, as in Table 2 "
        "of Tsai, Liao and Lin (2013). Guided is here just as that paper has it. The mean face is hard to beat, so "
        "this says little about likeness.",
        lower_is_better=True,
    ),
    "Table 2: guided": Reading(
        "Does Guided beat AGES, as in the paper?",
        "Guided's error is {first} times that of AGES here, and {last} times in the paper, on average.",
        "Below 1, Guided is the nearer to the real later face. The paper's figures are from its own pairs of photos.",
        unit="Guided's error, divided by that of AGES",
    ),
    "Angle reached": Reading(
        "Does the head turn as far as was asked?",
        "On average our turns measure {first}° from the angle asked for, and real photos at that angle {last}°.",
        "Someone else's face tracker measures both, and reads large turns too low. So the line to match is that of "
        "the real photos.",
        _distance_from_ideal,
        pictures=sample_turns,
    ),
    "Likeness when turned": Reading(
        "Is it still the same person?",
        "Our turns keep a likeness of {first} at the angle where real photos keep {last}.",
        LIKENESS,
        unit=LIKENESS_AXIS,
    ),
    "Point error when turned": Reading(
        "Do the features land where they really would?",
        "{best} is nearest, {best_score}% off on average; then come {others}.",
        "Shorter is better. Points predicted from a photo from the front are set against a real turned photo. "
        "Regression is the method of Asthana et al. (2009).",
        lower_is_better=True,
    ),
    "Rank 1 by angle": Reading(
        "Is the right person first when the head is turned?",
        "{best} does best, with {best_score}% over these angles; {worst} has {worst_score}%.",
        "Higher is better. One photo of each person from the front is enrolled, alone or with views turned from it.",
        unit="Right person first, %",
        x_unit="Turn of the head in the photo looked for, degrees",
    ),
    "Match curves": Reading(
        "Is the right person among the first few?",
        "{best} does best, with {best_score}% on average; {worst} has {worst_score}%.",
        "Higher is better. These are the curves of Figure 4 in Asthana et al. (2009).",
        unit="Right person listed, %",
        x_unit="People listed",
    ),
    "Beside the peers": Reading(
        explanation="Median times, on a logarithmic axis, as in every chart here. The convolution baseline is a "
        "stand-in for a re-aging network: it has that network's arithmetic, with random weights."
    ),
    "": Reading(),
}


def start_of(title: str) -> str:
    """Return the key of a chart's reading."""
    return next(filter(title.startswith, READINGS))


def plain_title(title: str) -> str:
    start = start_of(title)
    if not READINGS[start].title:
        return title
    _, _, data_set = title.removeprefix(start).partition(": ")
    return f"{READINGS[start].title} {data_set}".strip()
