from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.jobs.settings import Settings
from medclust_gui.workflows.batch.inputs import Input
from medclust_gui.workflows.batch.names import telling_names


def names_of(paths):
    return dict(zip(paths, telling_names([Input(Path("/data", path), Settings()) for path in paths]), strict=True))


@pytest.mark.parametrize(
    "expected",
    [
        {"p1/ct.nii": "ct-p1", "p2/ct.nii": "ct-p2", "p2/mri.nii": "mri"},
        {"p1/day0/ct.nii": "ct-p1-day0", "p1/day2/ct.nii": "ct-day2", "p2/day0/ct.nii": "ct-p2"},
        {f"{who}/{day}/ct.nii": f"ct-{who}-{day}" for who in ("p1", "p2") for day in ("day0", "day2")},
        {"notes.csv": "notes-csv", "notes.txt": "notes-txt"},
    ],
)
def test_namesakes_add_what_differs_in_their_paths(expected):
    assert names_of(list(expected)) == expected


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=3).map(lambda parts: "/".join([*parts, "ct.nii"])), unique=True)
)
def test_names_differ_and_do_not_depend_on_the_order(paths):
    names = names_of(paths)
    assert len(set(names.values())) == len(paths) and names == names_of(paths[::-1])


def test_an_id_cannot_lead_out_of_the_results_folder():
    assert telling_names([Input(Path("ward"), Settings(), name="ward-12/../34")]) == ["ward-12_.._34"]
