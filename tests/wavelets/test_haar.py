import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.wavelets.haar import haar_transform, inverse_haar_transform


def test_the_papers_example():
    transform = haar_transform([2, 4, 9, 19, 38, 150, 190, 267])
    assert transform.tolist() == [84.875, -76.375, -5.5, -67.25, -1, -5, -56, -38.5]


def test_rows_are_padded_to_a_power_of_two_and_transformed_apart():
    assert haar_transform([[2, 4, 9], [4, 8, 18]]).tolist() == [[3.75, -0.75, -1, 4.5], [7.5, -1.5, -2, 9]]


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=40))
def test_nothing_is_lost(counts):
    assert np.array_equal(inverse_haar_transform(haar_transform(counts), len(counts)), counts)
