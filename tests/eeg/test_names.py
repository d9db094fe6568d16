import pytest

from medclust_gui.eeg.names import band_of, precedence, reassures


@pytest.mark.parametrize(("hertz", "band"), [(3.62, "delta"), (3.96, "theta"), (7.62, "theta"), (12.6, "alpha")])
def test_a_band_agrees_with_the_frequency_shown_beside_it(hertz, band):
    assert band_of(hertz) == band


def test_seizures_and_spikes_lead_however_they_are_worded():
    names = ("Focal seizure", "Ictal", "Left temporal spikes", "Post-ictal", "Post ictal", "Interictal", "Eye")
    assert list(map(precedence, names)) == [-2, -2, -1, 0, 0, 0, 1]


@pytest.mark.parametrize("name", ["Abnormal", "Seizure from sleep", "Rhythmic alpha", "Evolving theta with muscle"])
def test_a_name_that_speaks_of_a_run_does_not_reassure(name):
    assert not reassures(name)
