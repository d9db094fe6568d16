from dataclasses import dataclass, replace

import numpy as np
import pytest

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.jobs.errors import UserError
from medclust_gui.review.history import PREPARED_KEPT, History
from medclust_gui.review.naming import Naming
from medclust_gui.review.partition import resolve
from medclust_gui.review.run import Run
from medclust_gui.review.state import State, new_request

# Four pairs. The first two pairs are close, so three clusters join them, and two clusters also join the last two.
VALUES = np.array([0, 0.1, 2, 2.1, 20, 20.1, 27, 27.1])


@dataclass(eq=False)
class Items:
    space = VALUES[:, None]
    weights = None
    sizes = np.ones(len(VALUES))


def run_with(clusters):
    settings = ClusterSettings(algorithm="hcm", clusters=clusters)
    return Run(new_request(), settings, Items(), fit_cmeans(VALUES, settings), tuple("abcd"[:clusters]))


def naming(run, groups=()):
    return Naming(run, resolve(run, groups, lambda group: group.members), groups)


def names(run, groups):
    """Each item's name, in capitals once confirmed."""
    partition = naming(run, groups).partition
    shown = [cluster.name.upper() if cluster.confirmed else cluster.name for cluster in partition.clusters]
    return "".join(shown[label] for label in partition.labels)


def test_naming_merging_splitting_and_releasing():
    run = run_with(3)
    named = naming(run).name({1: "x"})
    assert names(run, named) == "aaaaXXcc"
    merged = naming(run, named).merge([0, 1])
    assert names(run, merged) == "XXXXXXcc"
    assert [cluster.size for cluster in naming(run, merged).partition.clusters] == [6, 2]
    assert names(run, naming(run, merged).release([0])) == "aaaabbcc"
    halves = naming(run, naming(run).split(0))
    assert names(run, halves.name({1: "y"})) == "aaYYbbcc"
    assert len({cluster.slot for cluster in halves.partition.clusters}) == 4


def test_a_name_passes_to_every_cluster_that_its_items_became():
    groups, finer = naming(run_with(3)).name({0: "x"}), run_with(4)
    assert names(finer, groups) == "XXXXccdd"
    assert len(naming(finer, groups).partition.clusters) == 4
    assert names(finer, naming(finer, groups).name({1: "y"})) == "XXYYccdd"


def test_a_name_that_fits_no_cluster_stays_on_its_items_and_is_reported():
    groups, coarser = naming(run_with(3)).name({0: "x", 2: "z"}), run_with(2)
    assert names(coarser, groups) == "XXXXbbZZ"
    assert [group.name for group in naming(coarser, groups).partition.misfits] == ["z"]
    assert not naming(run_with(3), groups).partition.misfits


def test_merges_and_splits_survive_a_new_run():
    assert naming(run_with(4), naming(run_with(3)).merge([1, 2])).partition.labels.tolist() == [0, 0, 1, 1, 2, 2, 2, 2]
    assert naming(run_with(2), naming(run_with(3)).split(0)).partition.labels.tolist() == [0, 0, 1, 1, 2, 2, 2, 2]


@pytest.mark.parametrize("name", ["", "  ", "x" * 65, "bell\a"])
def test_unusable_names_are_refused(name):
    with pytest.raises(UserError):
        naming(run_with(2)).name({0: name})


def test_a_gesture_undoes_as_one_and_a_new_step_ends_redo():
    history = History(State(ClusterSettings(), 0))
    for edits in (1, 2, 3):
        history.push("Slide", history.state.changed(edits=edits), gesture="drag")
    history.undo()
    assert (history.state.edits, history.undo_label, history.redo_label) == (0, "", "Slide")
    history.push("Other", history.state.changed(edits=9))
    history.redo()
    assert history.state.edits == 9


def test_the_run_that_a_project_came_with_is_never_let_go():
    stored = run_with(2)
    history = History(State(ClusterSettings(), 0, stored.request, stored))
    history.push("Decide", history.state.changed(edits=1))
    for _ in range(5):
        history.push("Correct", history.state.changed(request=new_request()))
        history.deliver(replace(run_with(2), request=history.state.request))
    while history.undo_label != "Decide":
        history.undo()
    assert history.state.run is stored


def test_old_steps_let_go_of_their_prepared_data():
    history = History(State(ClusterSettings(), 0))
    for step in range(10):
        history.push("Correct", history.state.changed(edits=step, request=new_request()))
        history.deliver(replace(run_with(2), request=history.state.request))
        assert not history.state.stale
    held, stale = set(), []
    while history.undo_label:
        held.add(history.state.run.prepared)
        stale.append(history.state.stale)
        history.undo()
    assert len(held) == PREPARED_KEPT
    assert stale == [False] * PREPARED_KEPT + [True] * (10 - PREPARED_KEPT)
