"""Sections of prose, tables and charts as one HTML page that needs no network and has no script."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from breakeven.engine.printable import printable
from breakeven.engine.render import documents, figures
from breakeven.engine.render.parts import Chart, Code, Table


class Heading(NamedTuple):
    """A heading within a section."""

    text: str


class Finding(NamedTuple):
    """An answer, and the smaller print that goes with it."""

    about: str
    text: str
    details: Sequence[str] = ()


class Caveat(NamedTuple):
    """A warning that stands out from the prose."""

    text: str


Part = str | Table | list[Chart] | Code | Heading | Finding | Caveat  # charts stand side by side where there is room


class Section(NamedTuple):
    """A titled part of the page."""

    title: str
    parts: list[Part]


class Picture(NamedTuple):
    """A chart as the page embeds it."""

    source: str
    caption: str
    is_wide: bool


def page(title: str, made: str, sections: Sequence[Section]) -> str:
    """Write the page. `made` says when and with what."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=printable, picture=_picture, kind=lambda part: type(part).__name__)
    return environment.get_template("report.html").render(title=title, made=made, sections=sections, markup=documents)


def _picture(chart: Chart) -> Picture:
    """As an image, a figure shares no ids with the page and can run no script."""
    image = figures.image_of(chart, "svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.content).decode()}"
    return Picture(source, image.caption, is_wide=round(image.width) > figures.SINGLE_COLUMN)
