"""A DataFrame result that prints remarks, such as the automatically selected settings."""

from collections.abc import Mapping
from copy import deepcopy
from html import escape

import pandas as pd


class AnnotatedFrame(pd.DataFrame):
    """A DataFrame that prints `attrs["remarks"]` below the table. Of derived frames, only copies do too."""

    def copy(self, deep: bool = True) -> AnnotatedFrame:
        """Return a copy that keeps the class and `attrs`. `copy.copy` and `copy.deepcopy` call this too."""
        duplicate = AnnotatedFrame(super().copy(deep))
        duplicate.attrs = deepcopy(self.attrs)
        return duplicate

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.attrs.get("remarks", [])])

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        remarks = escape(" ".join(self.attrs.get("remarks", [])))
        return table and f'{table}<p class="tex2jax_ignore mathjax_ignore">{remarks}</p>'


def annotate_frame(frame: pd.DataFrame, remarks: list[str], theiler: int | Mapping[str, int]) -> pd.DataFrame:
    """Return `frame` with `attrs` replaced by `remarks` and the Theiler window, and printing any remarks."""
    frame = AnnotatedFrame(frame) if remarks else frame
    frame.attrs = {"theiler": theiler, "remarks": remarks}
    return frame
