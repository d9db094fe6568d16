import numpy as np
import pytest

from medclust_gui import UserError, open_demo, save_study
from medclust_gui.ct.finder.network import OWN_WEIGHTS, load_network
from medclust_gui.ct.labels import Label
from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ct.settings import CtSettings
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.results import findings_of
from tests.ct.heads import BASAL_GANGLIA, analyse, phantom, slab
from training.cases import BLOOD, OLD, RECENT, deal_folds
from training.examples import examples_of
from training.generated import generated_cases
from training.projects import signed_cases

torch = pytest.importorskip("torch")

from training.__main__ import main  # noqa: E402
from training.fit import fit  # noqa: E402
from training.loss import loss_of  # noqa: E402
from training.network import Network  # noqa: E402
from training.sampling import Sampler  # noqa: E402
from training.weights import load_weights  # noqa: E402


@pytest.fixture(scope="module")
def examples():
    return examples_of(next(generated_cases(1)))


def test_a_few_steps_on_generated_heads_lower_the_loss(examples):
    torch.manual_seed(0)
    network, batch = Network(), next(Sampler(examples, torch.device("cpu")).batches(16, at_once=1))

    def loss():
        with torch.no_grad():
            return loss_of(network.train()(torch.cat([batch.excess, batch.share], 1)), batch)

    before = loss()
    fit(network, examples, steps=16, batch_size=4)
    assert loss() < 0.9 * before


def test_the_command_is_seeded_and_its_weights_load_with_a_setting(examples, tmp_path):
    examples.save(tmp_path / "examples.npz")
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        flags = ["--examples", str(tmp_path / "examples.npz"), "--steps", "2", "--batch", "2", "--seed", seed]
        assert main([*flags, "--start", str(OWN_WEIGHTS), "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()
    analysis = analyse(slab(phantom("fresh").volume, BASAL_GANGLIA), CtSettings(weights=str(tmp_path / "a")))
    assert "site weights" in analysis.finder
    assert (analysis.infarcts[0].side, analysis.infarcts[0].confidence) == ("left", "")


def test_opencv_gives_what_pytorch_does_and_a_mirror_gives_the_mirror(monkeypatch):
    monkeypatch.setattr("medclust_gui.ct.finder.network.DOUBTFUL_LOGITS", (-np.inf, np.inf))
    cells = np.random.default_rng(0).uniform(0.1, 1, (1, 2, 64, 80)).astype("f4")
    cells[:, 0] *= 20
    expected = np.mean([each(torch.tensor(cells)).detach().numpy() for each in load_weights(OWN_WEIGHTS)], axis=0)
    np.testing.assert_allclose(load_network().logits(cells), expected, atol=2e-3)
    np.testing.assert_allclose(load_network().logits(cells[..., ::-1])[..., ::-1], expected, atol=2e-3)


@pytest.mark.parametrize("content", [b"", b"not weights at all"])
def test_a_file_that_holds_no_weights_is_named(tmp_path, content):
    path = tmp_path / "site.weights"
    path.write_bytes(content)
    with pytest.raises(UserError, match=r"site\.weights: it holds no weights"):
        analyse(slab(phantom().volume, BASAL_GANGLIA), CtSettings(weights=str(path)))
    assert main(["--start", str(path), "-o", str(tmp_path / "out.weights")]) == 2


def test_a_signed_project_teaches_what_was_signed_and_a_draft_nothing(tmp_path):
    study = open_demo("ct").analysed()
    save_study(study, tmp_path / "draft.medclust")
    signed = decisions.judge(study, findings_of(study)[0].finding, Verdict.ACCEPTED).signed("Reader")
    save_study(signed, tmp_path / "signed.medclust")
    (case,) = signed_cases(tmp_path)
    assert np.array_equal(case.masks[RECENT], signed.labels == Label.INFARCT)
    assert not (case.masks[OLD].any() or case.masks[BLOOD].any())
    taught = examples_of(case).truth[:, RECENT]
    assert taught.sum() * 1.25**2 * 5 / 1000 == pytest.approx(findings_of(signed)[0].volume_ml, rel=0.05)
    assert taught[..., taught.shape[2] // 2 :].sum() == taught.sum()  # the patient's left


def test_every_patient_lies_in_one_fold_and_a_sixth_are_set_aside():
    folds = deal_folds({f"p{number}" for number in range(36)})
    assert np.bincount(list(folds.values())).tolist() == [6, 10, 10, 10]
