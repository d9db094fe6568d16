"""Names given in one case arrive in the next as suggestions, on the right items."""

import json
import zipfile

import numpy as np
import pytest

from medclust_gui import UserError, like, open_study, save_scheme, save_study
from medclust_gui.cli.main import main
from medclust_gui.eeg.labelling import Span
from medclust_gui.workflows.eeg.review import labelled, review_of
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of
from tests.exported import read_rows
from tests.workflows.taught_cases import (
    GROUPS,
    names_by_row,
    true_names,
    write_cohort,
    write_recording,
)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    truth = write_cohort(folder / "first.csv", 0)
    study = open_study(folder / "first.csv").with_settings(clusters=3, algorithm="fcm", where=["age>1"]).analysed()
    save_study(study.named(true_names(study, truth)).signed("Dr Secret"), folder / "first.medclust")
    (folder / "first.csv").unlink()  # an example needs no data
    return folder / "first.medclust"


@pytest.fixture(scope="module")
def seizure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seizure")
    study = open_study(write_recording(folder / "first.edf", 0, seizure=(10, 30))).with_settings(clusters=3).analysed()
    save_study(labelled(study, [Span(10, 30)], "Seizure"), folder / "first.medclust")
    return folder / "first.medclust"


def next_cohort(folder, groups=GROUPS, seed=1):
    truth = write_cohort(folder / f"next{seed}.csv", seed, groups)
    return open_study(folder / f"next{seed}.csv"), truth


def test_subgroups_arrive_with_their_settings_and_colours_but_unconfirmed(cohort, tmp_path):
    study, truth = next_cohort(tmp_path, dict(reversed(GROUPS.items())))
    taught = like(study, cohort).analysed()
    assert (taught.state.settings.algorithm, taught.state.settings.where) == ("fcm", ())
    assert names_by_row(taught).tolist() == truth.tolist()
    assert all(not each.confirmed and each.fit > 0.9 for each in taught.partition.clusters)
    assert {each.name: each.slot for each in taught.partition.clusters} == taught.state.scheme.slots


def test_a_taught_subgroup_is_one_cluster_however_many_the_run_finds(cohort, tmp_path):
    study, truth = next_cohort(tmp_path)
    taught = like(study, cohort).with_settings(clusters=5).analysed()
    for each in (taught, taught.all_confirmed()):
        assert sorted(cluster.name for cluster in each.partition.clusters) == sorted(GROUPS)
        assert names_by_row(each).tolist() == truth.tolist()


def test_a_cohort_that_lacks_a_subgroup_is_not_given_it(cohort, tmp_path):
    study, truth = next_cohort(tmp_path, {name: GROUPS[name] for name in ("Old", "Diabetic")})
    assert names_by_row(like(study, cohort).analysed()).tolist() == truth.tolist()


def test_what_resembles_nothing_stays_unnamed_until_a_correction_teaches_it(cohort, tmp_path):
    groups = GROUPS | {"Unnamed": (40, 25.0)}
    study, truth = next_cohort(tmp_path, groups)
    taught = like(study, cohort).analysed()
    assert names_by_row(taught).tolist() == truth.tolist()
    confirmed = taught.all_confirmed()
    (strange,) = [at for at, each in enumerate(confirmed.partition.clusters) if not each.confirmed]
    third, truth = next_cohort(tmp_path, groups, seed=2)
    names = names_by_row(like(third, cohort, confirmed.named({strange: "Ketotic"})).analysed())
    assert names.tolist() == np.char.replace(truth, "Unnamed", "Ketotic").tolist()


def test_suggestions_are_stored_and_follow_a_new_run(cohort, tmp_path):
    study, truth = next_cohort(tmp_path)
    save_study(like(study, cohort).analysed().signed("A reader"), tmp_path / "next.medclust")
    reopened = open_study(tmp_path / "next.medclust")
    assert names_by_row(reopened).tolist() == truth.tolist()
    assert names_by_row(reopened.with_settings(clusters=2).analysed()).tolist() == truth.tolist()


def test_a_scheme_is_small_names_nobody_and_teaches_the_same(cohort, tmp_path):
    scheme = tmp_path / "names.medscheme"
    save_scheme(scheme, cohort, kind="table")
    text = zipfile.ZipFile(scheme).read("project.json").decode()
    assert scheme.stat().st_size < 5000
    assert not [
        word
        for word in ("Person", "Secret", "first", str(cohort.parent), "age>1")
        if word in text.replace('"first"', "")
    ]
    study, truth = next_cohort(tmp_path)
    assert names_by_row(like(study, scheme).analysed()).tolist() == truth.tolist()


def test_a_folder_teaches_by_its_reviewed_projects_alone(cohort, seizure, tmp_path):
    study, truth = next_cohort(tmp_path)
    save_study(study.analysed(), tmp_path / "unreviewed.medclust")
    (tmp_path / "other kind.medclust").write_bytes(seizure.read_bytes())
    with pytest.raises(UserError, match="holds no example"):
        like(study, tmp_path)
    (tmp_path / "reviewed.medclust").write_bytes(cohort.read_bytes())
    assert names_by_row(like(study, tmp_path).analysed()).tolist() == truth.tolist()


def test_what_cannot_teach_is_refused_with_its_cause(cohort, seizure, tmp_path):
    study, _ = next_cohort(tmp_path)
    with pytest.raises(UserError, match=r"another kind of data \(EEG\)"):
        like(study, seizure)
    with pytest.raises(UserError, match="no confirmed name"):
        like(study, study.analysed())
    other = tmp_path / "other.csv"
    other.write_text(study.origin.path.read_text().replace("age,glucose", "weight,pulse"))
    with pytest.raises(UserError, match="lacks: age, glucose"):
        like(open_study(other), cohort)


def test_no_average_of_a_few_patients_is_learnt(tmp_path):
    write_cohort(tmp_path / "few.csv", 0, each=4)
    study = open_study(tmp_path / "few.csv").with_settings(clusters=3).analysed().all_confirmed()
    with pytest.raises(UserError, match="cluster of 5 or more"):
        save_scheme(tmp_path / "few.medscheme", study)


def test_the_command_proposes_a_patients_seizure_but_no_event(seizure, tmp_path):
    second = write_recording(tmp_path / "second.edf", 1, seizure=(45, 70), muscle=(10, 25))
    assert main(["eeg", str(second), "--like", str(seizure), "-o", str(tmp_path / "out")]) == 0
    rows = read_rows(tmp_path / "out/second/proposed.csv")
    assert [row["name"] for row in rows] == ["Unnamed", "Seizure"]
    spans = [float(row[edge]) for row in rows for edge in ("start_s", "end_s")]
    assert spans == pytest.approx([10, 25, 45, 70], abs=1.5)
    summary = json.loads((tmp_path / "out/second/summary.json").read_bytes())
    assert (summary["events"], summary["n_clusters"] >= 3) == ([], True)
    assert summary["taught"]["clusters"][0]["name_is"] == "unlike the examples"


def test_a_quiet_recording_gets_no_seizure(seizure, tmp_path):
    taught = like(open_study(write_recording(tmp_path / "quiet.edf", 2)), seizure).analysed()
    assert taught.run.taught.events == ()
    assert "Seizure" not in review_of(taught).names


def test_a_name_is_one_in_any_letter_case(tmp_path):
    first = open_study(write_recording(tmp_path / "first.edf", 0, seizure=(10, 40))).analysed()
    first = labelled(labelled(first, [Span(10, 25)], "Seizure"), [Span(25, 40)], "seizure")
    taught = like(open_study(write_recording(tmp_path / "second.edf", 1, seizure=(40, 70))), first).analysed()
    (event,) = taught.run.taught.events
    assert (event.start, event.end) == pytest.approx((40, 70), abs=2)
    assert [name.casefold() for name in taught.state.scheme.names] == ["seizure"]


def test_no_example_makes_a_rhythm_background(tmp_path):
    first = open_study(write_recording(tmp_path / "first.edf", 0, seizure=(10, 40))).analysed()
    second = open_study(write_recording(tmp_path / "second.edf", 1, seizure=(40, 70)))
    taught = like(second, labelled(first, [Span(0, 80)], "Background")).analysed()
    middles = taught.run.prepared.segments.middle
    background = np.array([each.name == "Background" for each in taught.partition.clusters])[taught.partition.labels]
    assert background[(middles > 40) & (middles < 70)].mean() < 0.1
    assert background[middles < 35].mean() > 0.8


def test_an_accepted_event_has_the_colour_of_its_name(seizure, tmp_path):
    taught = like(open_study(write_recording(tmp_path / "second.edf", 1, seizure=(45, 70))), seizure).analysed()
    review = review_of(labelled(taught, [Span(45, 70)], "Seizure"))
    colours = [colour for name, colour in zip(review.names, review.colours, strict=True) if name == "Seizure"]
    assert len(colours) > len(set(colours)) == 1
    assert colours[0] == review_of(open_study(seizure)).colours[-1]


def test_a_seizure_under_any_name_arrives_as_one_event(tmp_path):
    first = open_study(write_recording(tmp_path / "first.edf", 0, seizure=(10, 40))).analysed()
    second = open_study(write_recording(tmp_path / "second.edf", 1, seizure=(40, 70)))
    taught = like(second, labelled(first, [Span(10, 40)], "Anfall")).analysed()
    (event,) = taught.run.taught.events
    assert (event.name, event.start, event.end) == ("Anfall", pytest.approx(40, abs=2), pytest.approx(70, abs=2))
    assert [each.name for each in taught.state.scheme.examples[0].moments.members] == ["", "Anfall"]


def test_waves_of_a_rhythmic_seizures_size_and_pace_are_no_seizure_without_its_rhythm():
    def recording(seed, wave):
        samples = noise(6, 120, seed=seed)
        samples[:, 30 * 128 : 90 * 128] += wave
        return study_of(recording_of(samples, TEN_TWENTY[:6]), clusters=2)

    def proposed(study):
        taught = like(study, example).analysed()
        return {each.name for each in (*taught.run.taught.events, *taught.partition.clusters)}

    irregular = [noise(6, 60, seed=seed, sd=45) for seed in (5, 6)]
    example = labelled(recording(0, irregular[0] + sine(25, 3, 60)), [Span(30, 90)], "Seizure")
    assert "Seizure" in proposed(recording(1, irregular[1] + sine(25, 3, 60)))
    assert "Seizure" not in proposed(recording(1, irregular[1]))
