"""The parts of a page. All text passes through `escape` here, and nowhere else is markup written."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TypeAlias

from tonemood.storage import replacing
from tonemood.writers import printable
from tonemood_trainer.evaluation.report import Table


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: bytes


@dataclass(frozen=True)
class Shaded:
    """A table of counts, each shaded by its share of its row."""

    table: Table


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Section:
    """One that is `folded` opens on a click."""

    title: str
    blocks: list["Block"]
    folded: bool = False


Block: TypeAlias = str | Caution | Table | Shaded | Plot | Section


def write_page(title: str, blocks: Iterable[Block], path: Path) -> None:
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{_text(title)}</title>
<style>{Path(__file__).with_name("style.css").read_text("utf-8")}</style>
<h1>{_text(title)}</h1>
{_render(blocks, 2)}
</html>
"""
    with replacing(path) as partial:
        partial.write_text(page, "utf-8")


def _render(blocks: Iterable[Block], level: int) -> str:
    return "\n".join(_block(block, level) for block in blocks)


def _block(block: Block, level: int) -> str:
    match block:
        case str():
            return f"<p>{_text(block)}</p>"
        case Caution(text):
            return f'<p class="caution">{_text(text)}</p>'
        case Table():
            return _table(block, shaded=False)
        case Shaded(table):
            return _table(table, shaded=True)
        case Plot(caption, svg):
            # As an image, an SVG can run nothing, and its ids cannot clash with another's.
            image = f'<img alt="{_text(caption)}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
            return f"<figure><figcaption>{_text(caption)}</figcaption>{image}</figure>"
        case Section(title, blocks, folded):
            if folded:
                return f"<details><summary>{_text(title)}</summary>{_render(blocks, level + 1)}</details>"
            return f"<section><h{level}>{_text(title)}</h{level}>{_render(blocks, level + 1)}</section>"


def _table(table: Table, *, shaded: bool) -> str:
    header, *body = table.rows
    lines = ["".join(f'<th scope="col">{_text(cell)}</th>' for cell in header)]
    for name, *cells in body:
        styles = [_shade(int(cell) / sum(map(int, cells))) if shaded else "" for cell in cells]
        data = "".join(f"<td{style}>{_text(cell)}</td>" for cell, style in zip(cells, styles, strict=True))
        lines.append(f'<th scope="row">{_text(name)}</th>{data}')
    rows = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<figure><figcaption>{_text(table.caption)}</figcaption><table>{rows}</table></figure>"


def _shade(share: float) -> str:
    return f' style="background:rgb(0 114 178/{0.6 * share:.2f})"'


def _text(text: str) -> str:
    return escape(printable(text))
