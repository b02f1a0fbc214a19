"""What the commands that learn share: their corpora, and a folder from which an interrupted run resumes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tonemood import TonemoodError
from tonemood.cli.console import note

corpora_argument = click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep examples, checkpoints and finished fits here. By default they lie in the cache until the run succeeds.",
)


@contextmanager
def workspace(work: Path | None, out: Path, suffix: str) -> Iterator[Path]:
    """Make the folder of `out`, which must end in `suffix`, and yield the one to work in."""
    from tonemood_trainer.cache import cache_folder, digest

    if out.suffix.lower() != suffix:
        raise TonemoodError(f"This writes an {suffix} file, and {out} is none. Change --out.")
    folder = work or cache_folder() / "runs" / digest(str(out.resolve()))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TonemoodError(f"Cannot make {error.filename}: {error.strerror}. Choose another folder.") from error
    try:
        yield folder
    except KeyboardInterrupt:
        note("Interrupted. Run the same command again to resume.")
        raise
    if work is None:
        shutil.rmtree(folder, ignore_errors=True)
