import json
import shutil
from random import Random

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import save_file

from support.moods import mood_of
from tonemood import Recognizer, TonemoodError
from tonemood.text.model import TEXT_MODEL_PATH
from tonemood.text.transcript import plain_words
from tonemood_trainer.cli import main
from tonemood_trainer.corpora import read_corpus
from tonemood_trainer.evaluation.report import Report
from tonemood_trainer.text.evaluation import add_text_alone, words_of
from tonemood_trainer.text.goemotions import Sentence, read_goemotions
from tonemood_trainer.text.lexicon import read_word_vectors, starting_vectors
from tonemood_trainer.text.masking import STYLES
from tonemood_trainer.text.patterns import Patterns
from tonemood_trainer.text.requests import Requests, read_requests
from tonemood_trainer.text.scoring import f1_by_label, top_label
from tonemood_trainer.text.trials import trials
from tonemood_trainer.text.written import held_out

FLAT = mood_of("neutral", 0.9)
NAMES = ["annoyance", "disgust", "fear", "gratitude", "neutral", "sadness", "surprise"]
KEYWORDS = ["grr", "blech", "eek", "yippee", "meh", "sob", "whoa"]


@pytest.fixture
def corpus(tmp_path):
    tmp_path /= "goemotions"
    tmp_path.mkdir()
    (tmp_path / "labels.txt").write_text("\n".join(NAMES))
    rows = "".join(f"well {word} {word}\t{number}\tid\n" for number, word in enumerate(KEYWORDS))
    (tmp_path / "train.tsv").write_text(rows * 60)
    (tmp_path / "dev.tsv").write_text(rows)
    (tmp_path / "vocab.txt").write_text("\n".join(KEYWORDS) + "\n")
    save_file({"embeddings.word_embeddings.weight": torch.eye(7)}, tmp_path / "model.safetensors")
    return tmp_path


def train(corpus, *options):
    arguments = ["train-text", str(corpus), "--vectors", str(corpus), "--out", str(corpus / "text.onnx"), *options]
    return CliRunner().invoke(main, arguments)


def test_the_command_trains_a_model_that_the_sdk_runs(corpus):
    (corpus.parent / "requests").mkdir()
    (corpus.parent / "requests" / "train.tsv").write_text("first\tdo\n" + "frobnicate the sprocket\tdo\n" * 9)
    (corpus.parent / "requests" / "dev.tsv").write_text("second\tdo\n")
    assert train(corpus).exit_code == 0
    recognizer = Recognizer("nano", text_model=corpus / "text.onnx")
    labels = [recognizer.classify_text(f"Well, {word}, {word}!").label for word in KEYWORDS]
    assert labels == ["angry", "disgusted", "fearful", "happy", "neutral", "sad", "surprised"]
    assert recognizer.classify_text("Frobnicate the sprocket").label == "neutral"


def test_gpt2_pieces_are_spelt_as_berts_and_a_word_gets_the_mean_of_its_pieces(tmp_path):
    (tmp_path / "vocab.json").write_text(json.dumps({"\u0120Play": 2, "ing": 1, "\u0120play": 0}))
    save_file({"wte.weight": torch.eye(3)}, tmp_path / "model.safetensors")
    vectors = read_word_vectors(str(tmp_path))
    assert list(vectors) == ["play", "##ing"]
    assert vectors["play"].argmax() == 0
    assert torch.allclose(starting_vectors(["playing"], vectors)[1], (vectors["play"] + vectors["##ing"]) / 2)


def test_a_file_of_another_kind_is_not_replaced(corpus, nano):
    shutil.copy(nano.model.path, corpus / "text.onnx")
    result = train(corpus)
    assert (result.exit_code, (corpus / "text.onnx").read_bytes()) == (1, nano.model.path.read_bytes())
    assert "is not a text model" in result.output


def test_a_failed_run_names_the_cause_and_keeps_the_old_model(corpus):
    shutil.copy(TEXT_MODEL_PATH, corpus / "text.onnx")
    (corpus / "vocab.txt").unlink()
    result = train(corpus)
    assert (result.exit_code, (corpus / "text.onnx").read_bytes()) == (1, TEXT_MODEL_PATH.read_bytes())
    assert "--vectors" in result.output


def test_the_corpus_may_be_saved_by_a_spreadsheet(corpus):
    (corpus / "dev.tsv").write_bytes('\ufeffOh no\t"0, 5"\r\n\t\t\r\nfine\t4\r\n'.encode())
    assert read_goemotions(corpus, "dev") == [Sentence("Oh no", {"angry", "sad"}), Sentence("fine", {"neutral"})]


@pytest.mark.parametrize(("content", "message"), [(b"a\t0\nb\t7\n", "Line 2"), (b"", "empty"), (b"\xff\t0", "UTF-8")])
def test_a_bad_corpus_is_named(corpus, content, message):
    (corpus / "dev.tsv").write_bytes(content)
    with pytest.raises(TonemoodError, match=message):
        read_goemotions(corpus, "dev")


def test_a_second_true_label_counts_as_missed():
    truth = np.array([[True, True], [True, False], [False, True]])
    assert f1_by_label(top_label(np.array([[0.6, 0.4], [0.1, 0.9], [0.2, 0.8]])), truth) == pytest.approx(
        [2 / 3, 1 / 2]
    )


@pytest.mark.parametrize(
    "content", ["stop\tcancel\nhi\tgreeting\n", '\ufefftext\tintent\r\n"stop"\tcancel \r\n\t\r\nhi\tGreeting\t\r\n']
)
def test_requests_leave_out_small_talk_and_train_on_nothing_that_is_scored(tmp_path, content):
    (tmp_path / "train.tsv").write_text("first\ta\nsecond\ta\nFirst!\ta\nStop.\tcancel\n")
    (tmp_path / "dev.tsv").write_bytes(content.encode())
    assert read_requests(tmp_path) == Requests(train=["second"], development=["first"], test=["stop"])


@pytest.mark.parametrize("line", ["stop,cancel", "cancel\tstop that"])
def test_a_request_without_its_intent_is_named(tmp_path, line):
    (tmp_path / "train.tsv").write_text(f"stop\tcancel\n{line}\n")
    with pytest.raises(TonemoodError, match=r"Line 2 of .* a tab"):
        read_requests(tmp_path)


def test_a_held_out_sentence_is_never_drawn():
    def drawn(requests):
        sentences = Patterns([Sentence("some words", frozenset())], requests, Random(0)).draw(2000)
        return [sentence.text for sentence in sentences]

    first = drawn(Requests())
    assert set(first[:100]).isdisjoint(drawn(Requests(test=[text.upper() for text in first[:100]])))
    assert not any(mark in text for text in first for mark in "(){}|")


def test_the_held_out_sets_are_apart():
    development, test = ({tuple(plain_words(text)) for text in held_out(test=which).texts()} for which in (False, True))
    assert len(test) >= 600
    assert development.isdisjoint(test)


def test_held_out_sentences_in_a_flat_voice(nano):
    """The floors guard the figures of docs/text.md."""
    figures = {
        name: np.mean(list(shares.values())) for name, shares in trials(nano, [FLAT], held_out(test=True), ["stop"])
    }
    assert figures["awkward requests that get a prompt line"] <= 0.05
    assert figures["frustration called angry"] >= 0.9
    assert figures["complaints called angry"] >= 0.82
    assert figures["a denied or past emotion is not reported"] >= 0.9
    assert figures["a stressed emotion is reported"] >= 0.9
    assert min(figures[f"swearing masked as {style} counts the same"] for style in STYLES) >= 0.9
    assert figures["keywords do not mislead"] >= 0.97
    assert figures["other languages change nothing"] == 1


def test_real_requests_seldom_get_a_prompt_line(nano, data):
    requests = read_requests(data / "requests").test
    assert np.mean([bool(nano.with_text(FLAT, text).prompt()) for text in requests]) < 0.012


def test_the_bundled_model_reaches_its_macro_f1(nano, data):
    report = Report("", nano.labels)
    add_text_alone(report, nano, data / "goemotions", test=True)
    assert report.figures["GoEmotions, as published, macro-F1"].value >= 0.58
    assert report.figures["GoEmotions, top label, macro-F1"].value >= 0.579


def test_the_corpora_own_sentences_change_no_label(nano, data):
    sentences = {words_of(clip) for corpus in ("cremad", "ravdess") for clip in read_corpus(data / corpus)}
    assert len(sentences) == 14
    assert {nano.with_text(mood_of("neutral", 0.5), text).label for text in sentences} == {"neutral"}
