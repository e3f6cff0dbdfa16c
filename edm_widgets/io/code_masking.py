"""Replace conventional missing-value codes, such as -999, with NaN in a parsed table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from edm_widgets.data.column_names import is_replicate_name
from edm_widgets.data.missing_codes import KEEP_CODES, find_missing_codes, is_conventional_code
from edm_widgets.io.formatting import format_list

CODE_NOTES = "code_notes"  # the key of `attrs` that lists the masked codes, if there are any


@dataclass(frozen=True)
class MissingCodeMasker:
    """Replaces codes with NaN and records them in `account`. It does nothing if `keep_codes` is true."""

    keep_codes: bool
    account: list[str]
    notes: list[str] = field(default_factory=list)  # the entries of `account` that are about codes

    def get_attrs(self) -> dict[str, bool | list[str]]:
        """Return the `attrs` of the masked frame."""
        optional: dict[str, bool | list[str]] = {KEEP_CODES: self.keep_codes, CODE_NOTES: self.notes}
        return {"account": self.account, **{key: value for key, value in optional.items() if value}}

    def mask_columns(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Mask the codes in each numeric column separately, except in replicate labels."""
        for name, dtype in frame.dtypes.items():
            if dtype.kind in "if" and not is_replicate_name(name):
                frame = self.mask_variable(frame, [name])
        return frame

    def mask_variable(self, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        """Mask the codes of one variable that spans the columns `names`. A code in one applies to all."""
        if self.keep_codes:
            return frame
        # A code is an extreme of its column, so the other columns need no sorting.
        candidate_names = [name for name in names if _has_code_as_extreme(frame[name])]
        if not candidate_names:
            return frame
        samples = [frame[name] for name in candidate_names] + [frame[names]] * (len(names) > 1)
        codes = sorted({code for sample in samples for code in find_missing_codes(sample.to_numpy(float))})
        if not codes:
            return frame
        is_code = frame[names].isin(codes)
        cell_count = is_code.to_numpy().sum()
        self.notes.append(
            f"Taken as a code for a missing value: {format_list(f'{code:.10g}' for code in codes)} in"
            f" {format_list(map(repr, is_code.columns[is_code.any()]))}"
            f" ({cell_count:,} cell{'s' * int(cell_count > 1)})."
        )
        self.account.append(self.notes[-1])
        masked = frame.copy(deep=False)
        masked[names] = frame[names].mask(is_code)
        return masked


def _has_code_as_extreme(column: pd.Series) -> bool:
    return is_conventional_code(column.min()) or is_conventional_code(column.max())
