"""The paper's Table 2, on FG-NET's manual points, leaving each person out; and whether more photos help."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from facecore.aging.predict.age_groups import at_age
from facecore.aging.predict.guide import ages_prediction, guided_prediction, known_groups
from facecore.aging.predict.patterns import PatternModel
from facecore.aging.predict.persistence import Persistence
from facecore.aging.predict.trend import age_basis
from facecore.appearance.model import SHAPE_MODES, Subspace, frontal_shape
from facecore.bundle import default_bundle
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure
from facecore.geometry.align import Frame
from facecore.geometry.mesh import Mesh
from facecore.training import datasets
from facecore.training.labels import read_labels

PUPILS, NOSE_TIP = [31, 36], 67
MOST_NOSE_OFFSET = 12  # % of the pupils' distance, from midway between them: a near-frontal photo
YOUNG_WITHIN, OLD_WITHIN = 2, 5  # years from a gap's start and end
REGIONS = {
    "contour": list(range(15)),
    "eyes": list(range(27, 37)),
    "nose": [*range(37, 48), 67],
    "mouth": list(range(48, 67)),
}
PAPER_RATIOS = {"5-30": 3.42 / 4.51, "10-40": 3.44 / 4.33, "20-50": 3.67 / 3.48}  # guided over AGES, all points
AGES_RIDGES = (1, 3, 10, 30, 100)  # the baseline gets whichever suits it best on the people trained on
ADULT_AGE, YEARS_AHEAD = 25, 10
TITLES = {"full": "Full", "guided": "Guided", "AGES": "AGES", "no change": "No change", "mean face": "Mean face"}
BASELINES = ("no change", "mean face")
ERROR_CHART, RATIO_CHART = "Table 2: point error", "Table 2: guided over AGES"


@dataclass(frozen=True)
class ManualShapes:
    shapes: np.ndarray  # with the pupils at (0, 0) and (100, 0)
    pose_expressions: np.ndarray  # pose and expression, as the product reads them from its mesh
    ages: np.ndarray
    people: np.ndarray
    female: np.ndarray

    @classmethod
    def read(cls, lab: Lab) -> "ManualShapes":
        mesh, records = default_bundle().model("mesh", Mesh), datasets.fgnet(lab.data)
        labels = read_labels(lab.data, lab.work, "fgnet")
        pose_expressions = {
            label.record: frontal_shape(label.mesh, mesh)[1] for label in labels if label.mesh is not None
        }
        usual = np.mean(list(pose_expressions.values()), axis=0)
        return cls(
            np.array([_by_pupils(datasets.manual_points(lab.data, record)) for record in records]),
            np.array([pose_expressions.get(record, usual) - usual for record in records]),
            *(
                np.array(column)
                for column in zip(*((r.age, r.person, r.sex == "female") for r in records), strict=True)
            ),
        )


class Predictor:
    """The product's own aging code, learnt without one person. The paper's has no notion of pose or expression."""

    def __init__(self, photos: ManualShapes, person: str, as_shipped: bool) -> None:
        self._photos, others = photos, photos.people != person
        vectors, pose_expressions = photos.shapes.reshape(len(others), -1), photos.pose_expressions * as_shipped
        self._space = Subspace.fit(
            vectors[others], pose_expressions[others], age_basis(photos.ages[others]), SHAPE_MODES
        )
        self._codes = self._space.encode(vectors, pose_expressions)
        self._peers = others & (photos.female == photos.female[~others][0])
        self._model, _ = PatternModel.fit(
            self._codes[self._peers], photos.ages[self._peers], photos.people[self._peers]
        )
        self._persistence = Persistence.fit(self._codes[others], photos.ages[others], photos.people[others])

    def mean_face(self, age: float) -> np.ndarray:
        return self._shape(self._model.means, age)

    def ages(self, young: int, age: float, ridge: float) -> np.ndarray:
        return self._shape(ages_prediction(self._known([young]), self._model, ridge), age)

    def guided(self, young: int, age: float) -> np.ndarray:
        return self._shape(guided_prediction(self._known([young]), self._model), age)

    def shipped(self, given: list[int], age: float) -> np.ndarray:
        known = self._known(given)
        return self._shape(
            self._persistence.faded(guided_prediction(known, self._model), self._model.means, list(known)), age
        )

    def _known(self, given: list[int]) -> dict[int, np.ndarray]:
        return known_groups(self._codes[given], self._photos.ages[given], self._model.means)

    def _shape(self, pattern: np.ndarray, age: float) -> np.ndarray:
        return _by_pupils((self._space.mean + self._space.change(at_age(pattern, age))).reshape(-1, 2))


def _by_pupils(points: np.ndarray) -> np.ndarray:
    return Frame.fit(points[PUPILS], np.array([[0, 0], [100, 0]])).outward(points)


def errors(guess: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Return the paper's ten columns, in % of the distance between the pupils."""
    plain, normalised, widths = {"all": np.linalg.norm(guess - truth, axis=1).mean()}, {}, []
    for name, points in REGIONS.items():
        ours, theirs = (shape[points] - shape[points].mean(0) for shape in (guess, truth))
        widths.append(np.ptp(theirs[:, 0]))
        plain[name] = np.linalg.norm(ours - theirs, axis=1).mean()
        normalised[f"n.{name}"] = np.linalg.norm(ours * widths[-1] / np.ptp(ours[:, 0]) - theirs, axis=1).mean()
    return plain | {"n.weighted": np.average(list(normalised.values()), weights=widths)} | normalised


def table2_pairs(photos: ManualShapes) -> list[tuple[str, int, int]]:
    """Return the gap and the two photos of each near-frontal pair of one person that spans one of the paper's gaps."""
    frontal, pairs = np.abs(photos.shapes[:, NOSE_TIP, 0] - 50) < MOST_NOSE_OFFSET, []
    same_person = photos.people[:, None] == photos.people
    for gap in PAPER_RATIOS:
        start, end = map(int, gap.split("-"))
        young = frontal & (np.abs(photos.ages - start) <= YOUNG_WITHIN)
        old = frontal & (np.abs(photos.ages - end) <= OLD_WITHIN)
        pairs += [(gap, first, later) for first, later in np.argwhere(np.outer(young, old) & same_person)]
    return pairs


def table2(lab: Lab) -> Iterator[Figure]:
    photos = ManualShapes.read(lab)
    pairs = table2_pairs(photos)
    guesses: list[tuple[str, str, np.ndarray, dict[str, np.ndarray], list[np.ndarray]]] = []
    for person in sorted({photos.people[young] for _, young, _ in pairs}):
        paper, product = Predictor(photos, person, False), Predictor(photos, person, True)
        for gap, young, old in (pair for pair in pairs if photos.people[pair[1]] == person):
            age = photos.ages[old]
            shapes = {
                "no change": photos.shapes[young],
                "mean face": paper.mean_face(age),
                "guided": paper.guided(young, age),
                "full": product.shipped([young], age),
            }
            guesses.append((gap, person, photos.shapes[old], shapes, [paper.ages(young, age, r) for r in AGES_RIDGES]))
    by_ridge = np.array([[errors(shape, truth)["all"] for shape in tried] for _, _, truth, _, tried in guesses])
    people, rows = np.array([guess[1] for guess in guesses]), defaultdict(list)
    for gap, person, truth, shapes, tried in guesses:
        for method, shape in (shapes | {"AGES": tried[by_ridge[people != person].mean(0).argmin()]}).items():
            rows[gap, method].append(errors(shape, truth))
    print(f"{'':<18}" + "".join(f"{column:>11}" for column in rows["5-30", "AGES"][0]))
    for (gap, method), scored in rows.items():
        print(
            f"{gap:<7}{method:<11}" + "".join(f"{np.mean([s[column] for s in scored]):>11.2f}" for column in scored[0])
        )
    overall = {key: float(np.mean([score["all"] for score in scored])) for key, scored in rows.items()}
    for gap, ratio in PAPER_RATIOS.items():
        count, ages = len(rows[gap, "AGES"]), f"From {gap.replace('-', ' to ')} years"
        bar = partial(Figure, "", count=count, unit="% of the distance between the pupils", chart=ERROR_CHART, x=ages)
        for method, title in TITLES.items():
            yield bar(overall[gap, method], series=title, baseline=method in BASELINES)
        bar = partial(bar, unit="Ratio of point errors", chart=RATIO_CHART)
        yield bar(overall[gap, "guided"] / overall[gap, "AGES"], series="Measured here")
        yield bar(ratio, count=0, series="Tsai et al., 2013", baseline=True)
        yield Figure(
            f"{gap}: guided over AGES (the paper has {ratio:.2f})", overall[gap, "guided"] / overall[gap, "AGES"], count
        )
        name = f"{gap}: Full's point error"
        yield Figure(name, overall[gap, "full"], count, most=overall[gap, "no change"], unit="%")
    shipped, mean_face = (float(np.mean([overall[gap, m] for gap in PAPER_RATIOS])) for m in ("full", "mean face"))
    name = "Full's average point error"
    yield Figure(name, shipped, len(pairs), most=mean_face, unit="%")


def more_photos(lab: Lab) -> Iterator[Figure]:
    """Predict each adult photo from the latest one, two and three photos that are ten or more years older."""
    photos, scores = ManualShapes.read(lab), []
    for person in np.unique(photos.people):
        own = np.flatnonzero(photos.people == person)
        cases = [
            (old, own[photos.ages[own] <= photos.ages[old] - YEARS_AHEAD][::-1])
            for old in own[photos.ages[own] >= ADULT_AGE]
        ]
        if cases := [(old, earlier) for old, earlier in cases if len(earlier) >= 3]:
            product = Predictor(photos, person, True)
            for old, earlier in cases:
                shapes = [product.shipped(list(earlier[:count]), photos.ages[old]) for count in (1, 2, 3)]
                scores.append([errors(shape, photos.shapes[old])["all"] for shape in shapes])
    for count, error in enumerate(np.mean(scores, axis=0), 1):
        yield Figure(
            f"Point error from {count} photo{'s' * (count > 1)}, % of the pupils' distance", error, len(scores)
        )
