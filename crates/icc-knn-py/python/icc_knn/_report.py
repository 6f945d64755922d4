"""A page about a model, an evaluation or a clustering, and a picture from one."""

import html
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any


@dataclass(frozen=True, repr=False)
class Report:
    """One self-contained HTML page, which a notebook shows in place.

    Attributes
    ----------
    html : str
        The page.
    summary : dict
        Its figures, with the keys that the command line's `--json` prints.
    """

    html: str
    summary: dict[str, Any]

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the page."""
        Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return "<icc_knn.Report: .save(path) writes the page, and .summary holds its figures>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        return (
            f'<iframe sandbox title="icc-knn report" srcdoc="{html.escape(self.html)}" '
            'style="width:100%;height:48rem;border:0"></iframe>'
        )


@dataclass(frozen=True, repr=False)
class Picture:
    """One chart of a page as SVG, which a notebook shows in place."""

    svg: str

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the SVG file."""
        Path(path).write_text(self.svg, encoding="utf-8")

    def __repr__(self) -> str:
        return "<icc_knn.Picture: .save(path) writes it as SVG>"

    def _repr_svg_(self) -> str:
        return self.svg
