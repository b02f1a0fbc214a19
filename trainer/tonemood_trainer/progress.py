"""Progress of long work: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tonemood.cli.console import ProgressBar, note

_LOG_EVERY_S = 15
_bars = ContextVar("bars", default=True)


@contextmanager
def lines_only() -> Iterator[None]:
    """For a part of some larger work, which has the terminal's one bar."""
    token = _bars.set(False)
    try:
        yield
    finally:
        _bars.reset(token)


@contextmanager
def track(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number done."""
    as_bar = sys.stderr.isatty() and _bars.get()
    logged_s = time.monotonic()

    def report(done: int) -> None:
        nonlocal logged_s
        if as_bar:
            bar.update(description, done, total)
        elif time.monotonic() > logged_s + _LOG_EVERY_S:
            logged_s = time.monotonic()
            note(f"{description}: {done:,} of {total:,}")

    with ProgressBar() as bar:
        yield report
