import pytest

from facecore.evaluation.results import IDEAL, PUBLISHED, Figure, read
from facecore.ui.evaluation.readings import READINGS, plain_title, start_of


def lines(**series):
    return [
        Figure("", value, 1, series=name, x=x, baseline=name in (IDEAL, "Chance"))
        for name, values in series.items()
        for x, value in zip((10, 70), values, strict=True)
    ]


@pytest.mark.parametrize(
    ("chart", "figures", "conclusion"),
    [
        ("Table 2: point error", [], ""),
        ("Judged age against target", lines(A=(30, 40), B=(14, 64), Ideal=(10, 70)), "B comes nearest, 5 years"),
        ("Table 2: point error", lines(A=(3, 5), B=(1, 3)), "B is nearest, 2% off on average; then come A 4."),
        ("Likeness when turned", lines(A=(9, 5)) + lines(B=(0, 6))[1:], "Our turns keep a likeness of 5"),
        ("Rank 1 by angle", lines(A=(90, 70), B=(9, 7), Chance=(1, 1)), "A does best, with 80% over these angles; B"),
        ("Rank 1 by angle", lines(A=(1, 1), Chance=(2, 2)), "Chance does best"),
    ],
)
def test_a_conclusion_follows_from_the_figures(chart, figures, conclusion):
    assert READINGS[chart].conclusion(figures).startswith(conclusion)


def test_every_published_chart_of_quality_has_a_plain_title_and_a_verdict():
    sections = (section for name, section in read(PUBLISHED).sections.items() if not name.startswith("speed"))
    titles = {figure.chart for section in sections for figure in section.figures if figure.chart}
    assert titles and [title for title in titles if not READINGS[start_of(title)].verdict] == []
    assert plain_title("Match curves: London, ±45°") == "Is the right person among the first few? London, ±45°"
