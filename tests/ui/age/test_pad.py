import json

import pytest

from facecore import FacecoreError
from facecore.ui.age.pad import MOST_POINTS, strokes_in


def sent(**changes):
    return json.dumps({"me": [{"brush": "erase", "width": 5, "points": [[1, 2]], **changes}]})


def test_strokes_are_read_for_their_owner_alone():
    assert [line.width for line in strokes_in(sent(), "me", ["erase"], "sketch")] == [5]
    assert strokes_in(sent(), "another", ["erase"], "sketch") == []


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"me": null}',
        sent(brush="spray"),
        *(sent(width=width) for width in (None, 0, float("nan"), 1e30)),
        *(sent(points=points) for points in ([], [[1, None]], [[1, 2]] * (MOST_POINTS + 1))),
    ],
    ids=lambda text: text[-40:],
)
def test_strokes_that_the_pad_could_not_have_sent_are_refused(text):
    with pytest.raises(FacecoreError, match="sketch"):
        strokes_in(text, "me", ["erase"], "sketch")
