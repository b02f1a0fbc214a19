import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.audio import pcm
from tonemood import Recognizer, TonemoodError
from tonemood.text.model import KEY, TEXT_MODEL_PATH, TextModel
from tonemood.text.transcript import MAX_TEXT_CHARS

FORMAT_1 = Path(__file__).parent / "format-1.onnx"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("stop", "neutral"),
        ("cancel my alarm", "neutral"),
        ("play sad songs", "neutral"),
        ("kill the lights", "neutral"),
        ("turn off the bedside lamp", "neutral"),
        ("turn off the zorbly lamp", "neutral"),
        ("turn off the damn lamp", "angry"),
        ("this is the third time I've asked", "angry"),
        ("Thank you so much, that's wonderful!", "happy"),
        ("I'm so scared", "fearful"),
        ("I miss her so much", "sad"),
        ("That is disgusting", "disgusted"),
        ("Wow, I am shocked", "surprised"),
        ("I'm angry", "angry"),
        ("I'm not angry, just asking", "neutral"),
        ("I was scared, but I'm fine now", "neutral"),
        ("I was fine, but I'm scared now", "fearful"),
        ("Thank you, set a timer", "neutral"),
        ("What the **** is wrong with you", "angry"),
        ("My card ends in **** 1234", "neutral"),
    ],
)
def test_labels(nano, text, label):
    mood = nano.classify_text(text)
    assert mood.label == label
    assert sum(mood.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "typed",
    [
        "I'VE ASKED 3 TIMES, IT'S USELESS!",
        "I\u2019ve asked 3 times \u2014 it\u2019s useless\u2026",
        "ive asked 3 times its useless",
        "\ufeff  \u201cI've asked\u00a0\uff13 times;\r\nit`s useless.\u201d ",
    ],
)
def test_case_quotes_and_punctuation_change_nothing(nano, typed):
    assert nano.classify_text(typed) == nano.classify_text("I've asked 3 times. It's useless.")


@pytest.mark.parametrize(
    ("written", "said"),
    [("This is f***ing useless", "This is fucking useless"), ("(scary music) What time is it", "What time is it")],
)
def test_masks_and_tags_change_nothing(nano, written, said):
    assert nano.classify_text(written) == nano.classify_text(said)


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        " \n",
        "?!",
        "42",
        "[BLANK_AUDIO]",
        "(sad music)",
        "Das ist die Hölle",
        "No me gusta nada",
        "これはひどい",
    ],
)
def test_no_opinion_without_english_words(nano, text):
    assert nano.classify_text(text) is None


@given(st.text())
def test_any_text_gives_scores_or_none(nano, text):
    mood = nano.classify_text(f"{text} it is")
    assert mood is None or sum(mood.scores.values()) == pytest.approx(1)


def test_long_text_is_averaged_up_to_a_limit(nano):
    text = "turn on the light " * (MAX_TEXT_CHARS // 18 - 2) + "I hate this"
    assert nano.classify_text(text).label == "neutral"
    with pytest.raises(TonemoodError, match="limit is 20,000"):
        nano.classify_text(text * 2)


def test_text_must_be_a_string(nano):
    with pytest.raises(TonemoodError, match="must be a str, not bytes"):
        nano.classify_text(b"hello")


def test_the_file_is_small():
    assert TEXT_MODEL_PATH.stat().st_size < 4_000_000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 3}, "Upgrade tonemood"),
        ({"vocabulary": []}, "damaged"),
        ({"vocabulary": {"hello": "3"}}, "damaged"),
        ({"format": 2}, "'swear_words' is missing"),
        ({"format": 2, "swear_words": [1]}, "damaged"),
        ({"labels": ["a", "b"]}, "does not fit"),
    ],
)
def test_bad_metadata_is_named(tmp_path, changes, message):
    graph = onnx.load(FORMAT_1)
    onnx.helper.set_model_props(graph, {KEY: json.dumps(json.loads(graph.metadata_props[0].value) | changes)})
    onnx.save(graph, tmp_path / "text.onnx")
    with pytest.raises(TonemoodError, match=message):
        Recognizer("nano", text_model=tmp_path / "text.onnx").classify_text("why does this never work")


def test_a_model_of_format_1_gives_the_scores_that_it_gave_when_it_was_made():
    model = TextModel(FORMAT_1)
    recorded = json.loads(FORMAT_1.with_suffix(".json").read_text("utf-8"))
    for text, scores in recorded.items():
        mood = model.classify(text)
        assert (mood and mood.scores) == (scores and pytest.approx(scores, abs=1e-5)), text


def test_a_pickled_model_needs_no_file(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    model = TextModel(path)
    path.unlink()
    assert pickle.loads(pickle.dumps(model)).classify("this is useless") == model.classify("this is useless")


def test_an_audio_model_is_no_text_model(nano):
    with pytest.raises(TonemoodError, match="no text model"):
        Recognizer("nano", text_model=nano.model.path)


def test_audio_alone_loads_neither_the_text_model_nor_asyncio(sentence):
    program = """
import sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
import tonemood
assert tonemood.Recognizer("nano").classify(sys.stdin.buffer.read(), 16_000)
print([name for name in opened if name.endswith("text.onnx")], "asyncio" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", program], input=pcm(sentence), capture_output=True, check=True)
    assert result.stdout.strip() == b"[] False"
