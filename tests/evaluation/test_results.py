import json
import math

import numpy as np
import pytest

from facecore import FacecoreError
from facecore.evaluation.charts import chart
from facecore.evaluation.recognition_curves import chart_points
from facecore.evaluation.results import PUBLISHED, Figure, bundle_id, read, record


def test_recording_replaces_one_section_and_keeps_the_others(tmp_path):
    path, kept = tmp_path / "results.json", [Figure("a", np.float32(0.5), np.int64(3), chart="c", x="12")]
    record(path, "first", "one", [Figure("old", 1, 1)])
    record(path, "second", "two", kept)
    record(path, "first", "three", [Figure("new", math.nan, 0, most=1)])
    first, second = read(path).sections.values()
    assert (second.command, second.figures, second.bundle) == ("two", kept, bundle_id())
    assert [(figure.name, figure.met) for figure in first.figures] == [("new", False)]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"format_version": 2, "sections": {}}'])
def test_a_file_that_holds_something_else_is_refused_and_left_alone(tmp_path, content):
    (path := tmp_path / "results.json").write_bytes(content)
    with pytest.raises(FacecoreError, match="not a results file"):
        record(path, "section", "command", [])
    assert path.read_bytes() == content


@pytest.mark.parametrize(("value", "met"), [(0.9, False), (1, True), (2, True), (2.1, False)])
def test_a_goal_includes_its_bounds(value, met):
    figure = Figure("a", value, 1, least=1, most=2)
    assert (figure.met, "MISSED" in str(figure)) == (met, not met)


def test_the_published_commands_name_no_folder():
    commands = [section.command for section in read(PUBLISHED).sections.values()]
    assert commands
    assert [command for command in commands if "/" in command or not command.startswith("facecore ")] == []


@pytest.mark.parametrize("x", [3, "work"])
def test_a_logarithmic_chart_leaves_out_what_it_cannot_show(x):
    spec = chart([Figure("a", value, 1, x=x) for value in (0, math.nan, math.inf, 5)], log=True)
    assert [row["value"] for row in spec["data"]["values"] if "value" in row] == [5]
    json.dumps(spec, allow_nan=False)


def test_match_curves_count_the_probes_within_each_rank():
    yaws, ranks = np.array([0, -45, 45, 45, 45]), np.array([1, 1, 2, 7, np.inf])
    points = list(chart_points("Set", {("pca", False): ranks}, yaws, people=20))

    def line(title, series):
        return {point.x: point.value for point in points if (point.chart, point.series) == (title, series)}

    assert line("Rank 1 by angle: Set", "PCA") == {-45: 100, 0: 100, 45: 0}
    assert line("Match curves: Set, ±45°", "PCA") == {1: 25, 2: 50, 3: 50, 5: 50, 7: 75, 10: 75}
    assert line("Match curves: Set, ±45°", "Chance")[10] == 50
