"""Floors a little under the bundled models' development figures, which a worse build would fall through."""

from tonemood_trainer.evaluation.protocol import evaluate_standard


def figures(recognizer, data, *parts):
    report = evaluate_standard(recognizer, data, test=False, only=parts)
    return {name: figure.value for name, figure in report.figures.items()}


def assert_ordinary_speech_stays_neutral(found):
    for history in ("", " after the same person", " after a crowd", " after another person"):
        assert found[f"ordinary speech called neutral{history}, %"] >= 90
        assert found[f"ordinary speech given a sure emotion{history}, %"] < 3


def test_default_holds_its_development_figures(recognizer, data):
    found = figures(recognizer, data, "strangers", "voices", "ordinary")
    assert found["unseen voices, UA"] >= 65
    assert found["unseen voices, after listening, UA"] > found["unseen voices, UA"]
    assert found["nEMO, after listening, UA"] >= 58
    assert found["nEMO, taught, UA"] >= 68
    assert_ordinary_speech_stays_neutral(found)


def test_nano_and_the_speech_check_hold_their_development_figures(nano, data):
    found = figures(nano, data, "voices", "ordinary", "stability", "speech")
    assert found["unseen voices, UA"] >= 62
    assert found["noisy room, UA"] >= 48
    assert found["noise that yields an utterance, %"] <= 3
    assert found["noisy-room clips in which speech is found, %"] >= 95
    assert found["clean clips in which speech is found, %"] >= 99
    assert found["same label at -20 dB, %"] >= 95
    assert_ordinary_speech_stays_neutral(found)
