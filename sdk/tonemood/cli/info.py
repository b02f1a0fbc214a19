"""`tonemood info`"""

import json
from collections.abc import Iterator
from itertools import chain

import click
import numpy as np

from tonemood import __version__
from tonemood.audio import SAMPLE_RATE
from tonemood.cli import options
from tonemood.recognizer import Recognizer
from tonemood.writers import printable


@click.command()
@options.model
@click.option("--json", "as_json", is_flag=True, help="Print all of the model's metadata as JSON.")
@click.option("--benchmark", is_flag=True, help="Also time the model on this device, which takes a few seconds.")
def info(model: str, as_json: bool, benchmark: bool) -> None:
    """Describe a model: its labels, front end, size and training data."""
    if as_json and benchmark:
        raise click.UsageError("--json prints the metadata alone. Leave out --json or --benchmark.")
    recognizer = Recognizer(model)
    loaded = recognizer.model
    metadata = loaded.metadata
    if as_json:
        print(json.dumps(json.loads(metadata.to_json()), indent=2))
        return
    rows = {
        "tonemood": __version__,
        "model": f"{metadata.name} ({metadata.fingerprint})",
        "file": f"{loaded.path} ({loaded.size_bytes / 1e6:.2f} MB)",
        "classifier": metadata.classifier,
        "front end": ", ".join(front_end.name for front_end in metadata.inputs.values()),
        "labels": ", ".join(metadata.labels),
        "uncertain": f"below {metadata.calibration.threshold:.0%} confidence",
        "trained on": metadata.trained_on.get("summary", "not recorded"),
    }
    for title, value in chain(rows.items(), _timings(recognizer) if benchmark else ()):
        print(f"{title:12}{printable(str(value))}")


def _timings(recognizer: Recognizer) -> Iterator[tuple[str, str]]:
    from tonemood.timing import HOST_WAIT_S, Timer, babble, quiet_room

    timer, speech = Timer(recognizer), babble(3)
    taken = timer.classify_s([speech] * 21)
    yield "classify", f"{1000 * taken:.1f} ms for 3 s of synthetic speech, on one thread: {3 / taken:,.0f}x real time"
    abrupt, paused = (timer.turn_end_s([np.append(speech, quiet_room(wait_s))] * 5) for wait_s in (0, HOST_WAIT_S))
    yield "turn.end()", f"{1000 * paused:.1f} ms after {HOST_WAIT_S} s of silence, {1000 * abrupt:.1f} ms without"
    idle = timer.load(recognizer.stream(SAMPLE_RATE).feed, quiet_room(120))
    talk = np.tile(np.append(speech, quiet_room(0.5)), 5)
    busy = timer.load(recognizer.stream(SAMPLE_RATE, interim=True).feed, talk)
    yield "stream", f"{idle:.2%} of a core in silence, {busy:.2%} in speech with interim moods"
