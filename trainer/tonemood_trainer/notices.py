"""Lists of clips or rows that the user should look at, kept short."""

from collections.abc import Sequence

from tonemood.cli.console import note

_LISTED = 20


def note_list(title: str, lines: Sequence[str]) -> None:
    """Tell the user of the first few, and how many more there are."""
    more = [f"and {len(lines) - _LISTED} more"] * (len(lines) > _LISTED)
    note("\n  ".join([title, *lines[:_LISTED], *more]))
