"""`tonemood-trainer train-text` and `evaluate-text`"""

import os
from pathlib import Path

import click

from tonemood import Recognizer
from tonemood.cli.console import note
from tonemood.storage import FileKind, check_output
from tonemood_trainer.text.requests import Requests, read_requests

_folder = click.Path(exists=True, file_okay=False, path_type=Path)
_file = click.Path(dir_okay=False, path_type=Path)
_TEXT_MODEL = FileKind("a text model", rb"\x08", rb"\x0a\x0dtonemood\.text\x12")


def _requests_in(data: Path) -> Requests:
    if (data / "requests").is_dir():
        return read_requests(data / "requests")
    note(f"There is no {data / 'requests'}, so real requests are left out. docs/text.md says where to get them.")
    return Requests()


@click.command()
@click.argument("goemotions", type=_folder)
@click.option("--out", "-o", required=True, type=_file, help="The .onnx file to write.")
@click.option(
    "--vectors",
    default="openai-community/gpt2",
    show_default=True,
    help="The GPT-2 or BERT model whose word vectors to start from: a name on the Hugging Face hub, or a folder.",
)
@click.option("--epochs", type=click.IntRange(1), default=10, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
def train_text(goemotions: Path, out: Path, vectors: str, epochs: int, seed: int) -> None:
    """Rebuild the text model from a folder with GoEmotions' train.tsv, dev.tsv and labels.txt.

    Real requests are read from the folder `requests` beside it.
    """
    check_output(out, _TEXT_MODEL)
    from tonemood_trainer.text import build

    requests = _requests_in(Path(os.path.abspath(goemotions)).parent)  # noqa: PTH100 (a link is not followed)
    build.train_text(goemotions, requests, vectors=vectors, epochs=epochs, seed=seed, out=out)
    print(f"Use it with: tonemood.Recognizer(text_model={str(out)!r})")


@click.command()
@click.argument("model", default="default")
@click.option("--data", type=_folder, required=True, help="The folder of public corpora.")
@click.option("--text-model", type=_file, help="A text model other than the bundled one.")
@click.option("--test", is_flag=True, help="Use the test sets, not the development ones. Choose nothing on these.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate_text(model: str, data: Path, text_model: Path | None, test: bool, as_json: bool) -> None:
    """Score the text model, alone and fused with the audio MODEL (default, nano or a path)."""
    from tonemood_trainer.text import evaluation

    report = evaluation.evaluate_text(Recognizer(model, text_model=text_model), data, _requests_in(data), test=test)
    print(report.to_json() if as_json else report.to_text())
