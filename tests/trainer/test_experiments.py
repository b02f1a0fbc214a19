import base64
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from support.audio import save
from tonemood import TonemoodError
from tonemood_trainer.cli import main
from tonemood_trainer.corpora import read_corpus
from tonemood_trainer.corpora.clip import Clip
from tonemood_trainer.evaluation.metrics import confusion
from tonemood_trainer.experiments import trials
from tonemood_trainer.experiments.candidates import candidate, parse_grid, sweep, tuned
from tonemood_trainer.experiments.comparison import Comparison
from tonemood_trainer.experiments.experiment import Experiment, run
from tonemood_trainer.experiments.papers import PAPERS, experiments_of
from tonemood_trainer.experiments.protocols import EMOBOX_ACTORS, PROTOCOLS, make_folds, thinned

HOSTILE = "<img src=x onerror=alert(1)> $_ 怒"


def listed(corpus="ravdess", speakers=24, labels="abc", takes=5):
    return [
        Clip(Path(f"{corpus}-{speaker}-{label}-{take}"), label, corpus, f"{speaker:02}")
        for speaker in range(1, speakers + 1)
        for label in labels
        for take in range(takes)
    ]


def invoke(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)


@pytest.mark.parametrize(
    ("protocol", "count", "shared"),
    [("speakers", 5, False), ("leave-one-speaker-out", 24, False), ("emobox", 6, False), ("stratified", 10, True)],
)
def test_each_clip_is_tested_once_and_never_by_a_fold_that_learns_it(protocol, count, shared):
    clips = listed()
    folds = make_folds(protocol, clips)
    assert len(folds) == count
    assert sorted(str(clip) for fold in folds for clip in fold.test) == sorted(map(str, clips))
    for fold in folds:
        assert set(fold.training) == set(clips) - set(fold.test)
        assert fold.shares_speakers == shared
        assert len({sum(clip.label == label for clip in fold.test) for label in "abc"}) == 1


def test_emobox_tests_its_published_actors():
    tested = [" ".join(sorted({clip.speaker for clip in fold.test})) for fold in make_folds("emobox", listed())]
    assert tested == list(EMOBOX_ACTORS)


def test_a_label_of_few_speakers_is_spread_over_the_folds():
    clips = listed(speakers=12, labels="ab") + listed(speakers=3, labels="c")
    for seed in range(5):
        for fold in make_folds("speakers", clips, 3, seed):
            assert sum(clip.label == "c" for clip in fold.test) == 5


def test_60_20_20_has_three_parts_and_repeats_differ():
    first, second = make_folds("60-20-20", listed(), 2)
    assert [len(part) for part in (first.training, first.validation, first.test)] == [216, 72, 72]
    assert len({*first.training, *first.validation, *first.test}) == 360
    assert first.shares_speakers
    assert set(first.test) != set(second.test)


def test_across_corpora_only_common_labels_count():
    folds = make_folds("corpora", listed("one") + listed("two", labels="bcd"))
    assert [{(clip.corpus, clip.label) for clip in fold.test} for fold in folds] == [
        {(corpus, "b"), (corpus, "c")} for corpus in ("one", "two")
    ]
    assert not any(fold.shares_speakers for fold in folds)


def test_unknown_speakers_may_be_shared():
    assert make_folds("speakers", [replace(clip, speaker=None) for clip in listed()])[0].shares_speakers


@pytest.mark.parametrize(
    ("protocol", "clips", "count", "cure"),
    [
        ("speakers", listed(speakers=1), None, "--protocol stratified"),
        ("corpora", listed(), None, "too few speakers, corpora"),
        ("corpora", listed() + listed("other", labels="cd"), None, "labels in common"),
        ("emobox", listed("emodb"), None, "RAVDESS alone"),
        ("emobox", listed(), 3, "Leave out --folds"),
        ("leave-one-speaker-out", [replace(clip, speaker=None) for clip in listed()], None, "no speaker"),
        ("leave-one-speaker-out", listed(speakers=201, takes=1), None, "200 is the most"),
    ],
)
def test_a_protocol_that_does_not_fit_says_why(protocol, clips, count, cure):
    with pytest.raises(TonemoodError, match=cure):
        make_folds(protocol, clips, count)


def test_a_learning_curve_grows_by_adding_clips():
    quarter, half = thinned(listed(), 0.25), thinned(listed(), 0.5)
    assert (len(quarter), len(half)) == (90, 180)
    assert set(quarter) < set(half)


def test_a_grid_is_read_as_typed():
    grid = parse_grid(["count = 10..30..10, 13, 10", "kernel=rbf,linear,", "cost=1e-2,.5", "residual=True"])
    assert grid == {"count": [10, 20, 30, 13], "kernel": ["rbf", "linear"], "cost": [0.01, 0.5], "residual": [True]}
    assert parse_grid(["units=[8,5], [4], 3", "base='a,b'"]) == {"units": [[8, 5], [4], 3], "base": ["a,b"]}


def test_each_point_of_a_sweep_is_another_recipe():
    points = sweep("mpeg7-lstm", {"steps": [1, 400]})
    assert [point.recipes[""].learner.schedule.steps_over(1000) for point in points] == [1, 400]
    for grid in ({"steps": [1, 2], "epochs": [3]}, {"features": ["mfcc"], "augmentation": [True, {}]}):
        with pytest.raises(TonemoodError, match=r"only one|the same recipe"):
            sweep("lstm", grid)


@pytest.mark.parametrize("learner", ["'lstm', unit = 4", "'mlp', activation = 'tahn'", "'whisper', layer = 2"])
def test_a_mistake_in_a_later_recipe_is_found_before_any_fit(corpus, tmp_path, fits, learner):
    (tmp_path / "bad.toml").write_text(f"learner = {{ classifier = {learner} }}")
    result = invoke("compare", corpus, "-m", "tree", "-m", tmp_path / "bad.toml", "-o", tmp_path / "report.html")
    assert (result.exit_code, fits) == (1, [])
    assert re.search("has no option|'tahn'", result.stderr)


@pytest.mark.parametrize("texts", [["cost"], ["units=[8,5"], ["=1"], ["k=9..1"], ["k=1..999999999"], ["k=1", "k=2"]])
def test_a_wrong_grid_is_refused(texts):
    with pytest.raises(TonemoodError):
        parse_grid(texts)


def test_each_setting_finds_its_place_in_the_recipe():
    recipe = candidate("lstm", count=13, rate=0.5, units=7, noise=0.25, seed=3).recipes[""]
    assert (recipe.front_end.settings, recipe.learner.options) == ({"count": 13}, {"units": 7})
    assert (recipe.learner.schedule.rate, recipe.augmentation.noise, recipe.seed) == (0.5, 0.25, 3)
    both = candidate("ensemble", members=[{}, {"learner": {"classifier": "svm"}}], **{"members.1.learner.cost": 2})
    assert both.recipes[""].members[1].learner.options == {"cost": 2}
    points = sweep("svm", {"count": [5], "features": ["mfcc-flat", "mpeg7"]})
    assert [point.recipes[""].front_end.name for point in points] == ["mfcc-flat", "mpeg7"]


@pytest.fixture
def fits(monkeypatch):
    """The clips and the recipe of every fit."""
    calls, fit = [], trials.fit

    def recorded(speech, labels, recipe, **options):
        calls.append(({item.clip for item in speech}, recipe))
        return fit(speech, labels, recipe, **options)

    monkeypatch.setattr(trials, "fit", recorded)
    return calls


def test_a_grid_is_chosen_without_the_test_speakers_and_a_second_run_resumes(corpus, tmp_path, fits):
    fold = make_folds("speakers", read_corpus(corpus))[0]
    # Sixteen neighbours are all that an inner fold has, so that they always tie.
    experiment = Experiment("", "speakers", [fold], [tuned("knn", {"k": [16, 3]})], examine=False)
    (outcome,) = run(experiment, tmp_path)
    assert outcome.results[0].chosen == "k 3"
    assert [len({clip.speaker for clip in clips}) for clips, _ in fits] == [2] * 6 + [3]
    assert all(clips <= set(fold.training) for clips, _ in fits)

    fits.clear()
    (resumed, _) = run(replace(experiment, candidates=[*experiment.candidates, candidate("tree")]), tmp_path)
    assert resumed == outcome
    assert [recipe.learner.classifier for _, recipe in fits] == ["tree"]


def test_silence_is_wrong_but_copies_and_unreadable_files_are_not_scored(corpus, tmp_path, capsys):
    folder = shutil.copytree(corpus, tmp_path / "corpus")
    shutil.copy(folder / "deep/person1/0.wav", folder / "deep/person0/copy.wav")
    save(folder / "deep/person0/silent.wav", np.zeros(16_000))
    (folder / "deep/person0/broken.wav").write_text("no audio")
    folds = make_folds("leave-one-speaker-out", read_corpus(folder))[:1]
    (outcome,) = run(Experiment("", "speakers", folds, [candidate("svm")], examine=False), tmp_path)
    assert len(outcome.predictions) == 9
    assert [p.clip.path.name for p in outcome.predictions if not p.right] == ["silent.wav"]
    assert re.search(r"broken\.wav.*copy\.wav repeats", capsys.readouterr().err, re.DOTALL)


def test_a_base_that_saw_the_corpus_is_marked(corpus, tmp_path):
    clips = [replace(clip, corpus="cremad") for clip in read_corpus(corpus)]
    models = [candidate("head", base="nano"), candidate("tree")]
    experiment = Experiment("", "speakers", make_folds("speakers", clips, 2), models, examine=False)
    comparison = Comparison(experiment, run(experiment, tmp_path))
    assert list(comparison.to_dict()["models"]) == ["head (base saw cremad)", "tree"]
    assert "say nothing of new speakers" in comparison.to_text()


def test_compare_writes_a_page_that_stands_alone_and_keeps_text_as_text(corpus, tmp_path):
    folder = shutil.copytree(corpus, tmp_path / "corpus")
    (folder / "deep").rename(folder / HOSTILE)
    preset = tmp_path / "small.toml"
    preset.write_text('augmentation = false\nlearner = { classifier = "cnn", schedule = { steps = 2 } }')
    out = tmp_path / "new" / "report.html"
    result = invoke("compare", folder, "-m", "svm:mfcc-stats", "-m", preset, "--folds", 2, "--curves", "-o", out)
    assert "Friedman's test of accuracy over 4 speakers" in result.stdout

    (experiment,) = json.loads(out.with_suffix(".json").read_text())["experiments"]
    svm, network = experiment["models"].values()
    assert not experiment["shares_speakers"]
    assert (svm["UA"], svm["mean AUC"], svm["clips"]) == (100, 1, 32)
    assert [clips for clips, _ in svm["curve"]] == [12, 16]
    assert 0 < svm["MB"] < network["MB"]
    assert svm["ms"] > 0
    assert [step for step, *_ in network["history"]] == [1, 2]

    page = out.read_text("utf-8")
    assert "<img src=x" not in page
    assert "&lt;img src=x" in page
    assert not re.search(r"<script|<link|https?:", page)
    images = re.findall(r'<img alt="[^"]*" src="data:image/svg\+xml;base64,([^"]+)"', page)
    texts = ["".join(ElementTree.fromstring(base64.b64decode(image)).itertext()) for image in images]
    assert len(texts) == page.count("<img") == 5
    assert "$_ 怒" in texts[2]


def test_a_sweep_scores_each_point_and_the_nested_choice(corpus, tmp_path):
    options = ("--protocol", "60-20-20", "-o", tmp_path / "sweep.html")
    result = invoke("sweep", corpus, "-m", "tree", "-v", "count=5,10", *options)
    assert "share speakers" in result.stdout
    assert "share speakers" in (tmp_path / "sweep.html").read_text("utf-8")
    models = json.loads((tmp_path / "sweep.json").read_text())["experiments"][0]["models"]
    assert list(models) == ["count 5", "count 10", "chosen in each fold"]
    (chosen,) = models["chosen in each fold"]["chosen"]
    assert models["chosen in each fold"]["UA"] == models[chosen]["UA"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "-m", "mine.onnx"], "use evaluate"),
        (["compare", "-m", "svm:logmel"], "cannot learn from logmel"),
        (["compare", "-m", "svm", "-o", "report.json"], "Change --out"),
        (["sweep", "-m", "knn", "-v", "kk=1,2"], "It takes: k"),
        (["sweep", "-m", "knn", "-v", "k=1..30", "-v", "count=1..30"], "500 is the most"),
        (["sweep", "-m", "knn", "-v", "learner.classifier.x=1"], "no place"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(corpus, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = invoke(*arguments, corpus)
    assert (result.exit_code, list(tmp_path.glob("report.*"))) == (1, [])
    assert message in result.stderr


def test_reproduce_names_every_missing_corpus(tmp_path):
    result = invoke("reproduce", "cnn", "--data", tmp_path)
    assert result.exit_code == 1
    assert "lacks ravdess/ and tess/" in result.stderr


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_is_rerun_under_the_protocols_that_it_names(paper, data):
    experiments = experiments_of(paper, data, quick=False)
    assert all(each.protocol in PROTOCOLS for each in experiments)
    for each in experiments:
        assert each.shares_speakers == (each.protocol in ("stratified", "60-20-20"))
    assert not experiments[-1].shares_speakers


@pytest.mark.parametrize(
    ("paper", "sizes", "model", "figure", "least"),
    [
        ("mpeg7", [5, 4, 5, 1], "SVM", "UA", 30),
        ("cnn", [4, 8, 2, 1, 1], "count 20, kernel linear", "UA", 13),
        # Of 48 clips, each moves the UA by two points. Without its head on `nano`, the ensemble's AUC is 0.67.
        ("best", [3, 3], "both", "mean AUC", 0.75),
    ],
)
def test_a_quick_reproduction_runs_every_experiment(data, tmp_path, paper, sizes, model, figure, least):
    assert invoke("reproduce", paper, "--data", data, "--quick", "-o", tmp_path / "quick.html").exit_code == 0
    experiments = json.loads((tmp_path / "quick.json").read_text())["experiments"]
    assert [len(each["models"]) for each in experiments] == sizes
    assert next(each["models"][model][figure] for each in experiments if model in each["models"]) > least


def test_a_dask_cluster_does_the_fits_and_gives_the_same_figures(corpus, tmp_path):
    distributed = pytest.importorskip("distributed")
    command = ["compare", corpus, "-m", "knn", "--folds", 2, "-o", tmp_path / "report.html"]
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        assert invoke(*command, "--dask", cluster.scheduler_address).exit_code == 0
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 2
    figures = json.loads((tmp_path / "report.json").read_text())["experiments"][0]["confusions"]["knn"]
    folds = make_folds("speakers", read_corpus(corpus), 2)
    (local,) = run(Experiment("", "speakers", folds, [candidate("knn")], examine=False), tmp_path)
    assert figures == confusion(local.predictions, ("deep", "shrill"))
