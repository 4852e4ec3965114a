import inspect
import pydoc

import numpy as np
import pytest

import facecore
from facecore import FacecoreError
from facecore.aging.option_kinds import Colour, Mask
from facecore.aging.options import OPTIONS, Options


@pytest.mark.parametrize("call", ["reage", "age_study", "timeline"])
def test_help_shows_every_option_with_its_default(call):
    function = getattr(facecore, call)
    shown, parameters = pydoc.render_doc(function), inspect.signature(function).parameters
    for name, option in OPTIONS.items():
        assert option.kind.help in shown
        assert parameters[name].default == getattr(Options(), name)


@pytest.mark.parametrize("name", [name for name, option in OPTIONS.items() if option.default is not None])
def test_none_is_refused_unless_it_is_the_default(name):
    with pytest.raises(FacecoreError):
        Options(**{name: None})


@pytest.mark.parametrize("name", OPTIONS)
def test_every_option_refuses_a_value_of_no_kind(name):
    with pytest.raises(FacecoreError):
        Options(**{name: object()})


@pytest.mark.parametrize("hairline", [-0.1, 1.1, np.nan, "far"])
def test_a_hairline_out_of_range_is_named(hairline):
    with pytest.raises(FacecoreError, match="hairline"):
        Options(hairline=hairline)


def test_a_group_refuses_what_belongs_to_one_face(example_face):
    face = example_face("woman")
    with pytest.raises(FacecoreError, match="not father"):
        facecore.reage_group([face], 30, father=face)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (None, None),
        ("#2B1D14", "#2b1d14"),
        ("2b1d14", "#2b1d14"),
        ("#f00", "#ff0000"),
        (" Black ", "#000000"),
        ("Dark Brown", "#2b1d14"),
        ("saddle brown", "#8b4513"),
        ("rgb(43, 29, 20)", "#2b1d14"),
        ("rgba(42.71, 29.2, 19.999999999999996, 1)", "#2b1d14"),
        ("hsl(0, 100%, 50%)", "#ff0000"),
    ],
)
def test_a_hair_colour_is_held_in_one_form(given, read):
    assert Options(hair_colour=given).hair_colour == read


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        *((Colour, value) for value in ("", "#12", "mousy", "rgb(-5, 0, 0)", "rgb(300, 0, 0)", 5, (1, 2, 3))),
        *(
            (Mask, value)
            for value in (
                [],
                np.ones((2, 2, 3)),
                [[0, 2]],
                [[0, 256e3]],
                [[-1, 1]],
                [[np.nan, 1]],
                [["a"]],
                [[1], [1, 0]],
            )
        ),
    ],
)
def test_a_bad_colour_or_mask_is_named(kind, value):
    with pytest.raises(FacecoreError, match="tint"):
        kind("", "").checked("tint", value)
