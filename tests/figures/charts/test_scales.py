import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.figures.charts.chart import Axis, Bars, Chart, Intervals, Line, Series
from medclust_gui.figures.charts.scales import full_spans, ticks


def texts(axis, span, room):
    return [text for _, text in ticks(axis, span, room)]


def test_ticks_are_round_and_plainly_written():
    assert texts(Axis(), (-0.25, 0.45), 4) == ["−0.2", "0.0", "0.2", "0.4"]
    assert texts(Axis(whole=True), (1.8, 4.2), 20) == ["2", "3", "4"]
    assert texts(Axis(tick_format=".0%"), (0, 1), 2) == ["0%", "50%", "100%"]
    assert texts(Axis(log=True), np.log10([0.4, 6]), 6) == ["0.5", "1", "2", "5"]
    assert texts(Axis(log=True), (-2, 2), 4) == ["0.01", "0.1", "1", "10", "100"]
    assert texts(Axis(categories=list("abcdef")), (5.5, -0.5), 3) == ["a", "c", "e"]


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.floats(0, 30))
def test_every_tick_says_where_it_stands(low, extent, room):
    marks = ticks(Axis(), (low, low + extent), room)
    assert 2 <= len(marks) <= max(room, 5) + 2
    for place, text in marks:
        assert float(text.replace(",", "").replace("−", "-")) == pytest.approx(place, abs=extent * 1e-3)


def test_bars_stand_on_zero_and_stacks_fit():
    bars = Bars([Series([3, np.nan]), Series([4, 5])], stacked=True)
    assert full_spans(Chart([bars], x=Axis(categories=["a", "b"]))) == ((-0.5, 1.5), (0, pytest.approx(7.35)))


def test_what_cannot_be_placed_does_not_stretch_an_axis():
    forest = Chart([Intervals([1, 10], [0, 1], [np.inf, 100])], x=Axis(log=True), y=Axis(categories=["a", "b"]))
    assert full_spans(forest) == (pytest.approx((-0.1, 2.1)), (1.5, -0.5))


@pytest.mark.parametrize("values", [[], [np.nan], [0], [5, 5], [1e300, 1e300]])
def test_an_axis_always_has_a_length(values):
    for low, high in full_spans(Chart([Line(values, values)])):
        assert high > low
