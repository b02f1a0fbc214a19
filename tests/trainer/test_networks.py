from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support.whisper import random_whisper
from tonemood import TonemoodError
from tonemood.runtime import open_session
from tonemood_trainer.classifiers import Learner
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.networks.frozen import frozen_graph
from tonemood_trainer.networks.pruning import least_squares, most_telling
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.training.heads import ridge_head
from tonemood_trainer.training.targets import targets


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return str(random_whisper(tmp_path_factory.mktemp("whisper"), heads=2))


def exported(network, features):
    graph = trace(network, torch.rand(1, 26, features.shape[2]), "features", ["logits", "embedding"])
    return open_session(graph.SerializeToString()).run(["embedding"], {"features": features.numpy()})[0]


def test_the_cnn_has_the_papers_parameters():
    network = Learner("cnn").build(13, 8)
    sizes = [layer.weight.numel() + layer.bias.numel() for layer in network.modules() if hasattr(layer, "weight")]
    assert sorted(sizes) == [320, 4104, 9248, 18_496, 36_928, 164_352]
    assert sum(parameter.numel() for parameter in network.parameters()) == 233_448


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("variant", [{}, {"batch_norm": True}, {"residual": True}, {"drop_connect": True}])
def test_each_form_of_the_cnn_exports_as_it_runs(dimensions, variant):
    network, window = Learner("cnn", {"dimensions": dimensions, **variant}).build(20, 3).eval(), torch.randn(1, 26, 20)
    assert exported(network, window) == pytest.approx(network(window)[1].detach().numpy(), abs=1e-4)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("attention", [False, True])
def test_an_lstm_ignores_padding_and_exports_at_another_length(bidirectional, attention):
    network = Learner("lstm", {"units": 8, "bidirectional": bidirectional, "attention": attention}).build(5, 2).eval()
    batch = torch.randn(2, 60, 5)
    padded = network(batch, torch.tensor([60, 41]))[1][1:].detach().numpy()
    assert exported(network, batch[1:, :41]) == pytest.approx(padded, abs=1e-5)


def test_pruning_keeps_the_units_that_matter_and_passes_over_a_twin():
    units = torch.randn(500, 6)
    units[:, 0] = units[:, 1]
    wanted = units[:, [1, 4]] @ torch.tensor([[3.0, 1], [-1, 2]]) + 5
    kept = most_telling(units, wanted, 2)
    assert kept.tolist() in ([0, 4], [1, 4])
    assert torch.allclose(least_squares(units[:, kept], wanted)(units[:, kept]), wanted, atol=0.01)
    assert most_telling(units, units[:, 2:4], 1, group=2).tolist() == [2, 3]


def test_a_whisper_is_smaller_and_further_from_the_whole_the_more_it_is_pruned(whisper):
    def built(**options):
        network = Learner("whisper", {"source": whisper, **options}).build(80, 2).eval()
        network.adapt(frames)
        return sum(parameter.numel() for parameter in network.parameters()), network.encode(probe, None)[0]

    frames, probe = torch.rand(8000, 80), torch.rand(1, 100, 80)
    whole = built()[1]
    sizes, states = zip(built(units=256), built(units=192), built(units=32, heads=1, channels=32), strict=True)
    errors = [float((state - whole).detach().std()) for state in states]
    assert sizes[0] > sizes[1] > sizes[2]
    assert errors[0] < 0.02 < errors[1] < errors[2]
    with pytest.raises(TonemoodError, match="heads must be"):
        built(heads=3)


def test_a_whisper_that_is_halved_at_once_has_the_mean_of_neighbouring_positions(whisper):
    whole, halved = (Learner("whisper", {"source": whisper, "halve_before": h}).build(80, 2) for h in ([], [0]))
    channels = whole.pretrained.channels(torch.rand(1, 200, 80))
    steps = whole.pretrained.steps(channels, None)[0]
    assert torch.allclose(halved.pretrained.steps(channels, None)[0], (steps[:, ::2] + steps[:, 1::2]) / 2, atol=1e-4)


@pytest.mark.parametrize("frames", [4, 6, 8])
def test_a_mobilenet_counts_its_steps_and_exports_at_another_length(frames):
    network, batch = Learner("mobilenet", {"frames": frames, "blocks": 3}).build(80, 2).eval(), torch.rand(1, 101, 80)
    states, steps = network.encode(batch, torch.tensor([101]))
    assert steps.tolist() == [states.shape[1]] == [-(-101 // frames) // 2]
    assert exported(network, batch) == pytest.approx(network(batch)[1].detach().numpy(), abs=1e-4)


def test_a_frozen_whisper_embeds_any_length(whisper):
    session = open_session(frozen_graph(whisper, 2).SerializeToString())
    for frames in (12, 333):
        assert session.run(["embedding"], {"features": torch.rand(1, frames, 80).numpy()})[0].shape == (1, 256)


def test_targets_hold_ordinary_speech_back_and_leave_out_what_a_corpus_lacks():
    store = SimpleNamespace(targets=np.array([0, 1, 2, 0, 1, 1, 2]), corpus_indices=np.array([0, 0, 0, 1, 1, -1, 2]))
    scores, lacking = targets(store, 3, Schedule(label_smoothing=0.3, ordinary_target=0.6), ())
    assert scores[[0, 3, 5]].numpy() == pytest.approx(np.array([[0.8, 0.1, 0.1], [8 / 9, 1 / 9, 0], [0.2, 0.6, 0.2]]))
    assert lacking.nonzero().tolist() == [[3, 2], [4, 2]]


def test_a_ridge_head_hears_the_tone_and_not_the_microphone():
    labels, ordinary = torch.tensor([0, 1, 1] * 100), torch.tensor([False, False, True] * 100)
    embeddings = torch.stack([labels + 0.5 * torch.randn(300), 10.0 * ordinary], dim=1)
    head = ridge_head(embeddings, torch.eye(2)[labels], torch.zeros(300, 2, dtype=torch.bool), ordinary, 0.01)
    assert head["weight"][1, 0] > 0.5
    assert head["weight"][:, 1].abs().max() < 0.03


def test_labels_that_no_corpus_has_together_stay_rivals():
    store = SimpleNamespace(targets=np.array([0, 1, 2, 3]), corpus_indices=np.array([0, 0, 1, 1]))
    assert not targets(store, 4, Schedule(), ())[1].any()


def test_the_papers_schedule_counts_epochs_and_decays_as_keras_does():
    schedule = Schedule(optimiser="rmsprop", epochs=500, batch=32, decay=1e-6)
    assert schedule.steps_over(864) == 13_500
    assert [schedule.share_of_rate(step, 13_500) for step in (0, 10_000)] == pytest.approx([1, 1 / 1.01])
