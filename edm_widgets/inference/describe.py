"""`describe`: a report of the data diagnostics, to read before any analysis."""

from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.groups import drop_text_columns, find_group_columns
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table_builder import build_tables
from edm_widgets.inference.diagnostics import run_diagnostics
from edm_widgets.results.base import Result

_FIRST_TOPICS = ("length", "constant")  # each variable's findings start with one of these


class Finding(NamedTuple):
    """One diagnostic of one variable. `DataDescription` documents the fields."""

    variable: str
    topic: str
    problem: bool
    found: str
    meaning: str


class DataDescription(Result):
    """The result of `describe`.

    Attributes
    ----------
    findings : tuple of named tuples
        One for each variable and topic, with the fields `variable`, `topic`, `problem` (whether it needs
        attention), `found` (what was observed) and `meaning` (its consequence for the analysis).
    problems : tuple of named tuples
        The findings whose `problem` is True.
    account : tuple of str
        What `read_table` did to the file, and which missing-value codes were masked.

    References
    ----------
    Cobey, S. & Baskerville, E. B. (2016). Limits to causal inference with state-space reconstruction for
    infectious disease. PLOS ONE 11: e0169050.
    """

    findings: tuple[Finding, ...]
    account: tuple[str, ...] = ()

    @property
    def problems(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.problem)

    def to_frame(self) -> pd.DataFrame:
        """Return the findings, indexed by variable and topic."""
        return pd.DataFrame(self.findings).set_index(["variable", "topic"])

    def __repr__(self) -> str:
        lines = ["The file", *(f"    {line}" for line in self.account)] if self.account else []
        for finding in self.findings:
            if finding.topic in _FIRST_TOPICS:
                lines.append(finding.variable)
            flag = "!" if finding.problem else " "
            lines.append(f"  {flag} {finding.topic}: {finding.found} {finding.meaning}".rstrip())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def format_row(finding: Finding) -> str:
            topic = f"<b>⚠ {finding.topic}</b>" if finding.problem else finding.topic
            name = f"<b>{escape(finding.variable)}</b>" if finding.topic in _FIRST_TOPICS else ""
            cells = name, topic, escape(finding.found), escape(finding.meaning)
            return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"

        account = f"<p>{escape(' '.join(self.account))}</p>" if self.account else ""
        table = f"<table>{''.join(map(format_row, self.findings))}</table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{account}{table}</div>'


def describe(x: DataLike, *, groups: GroupsLike = None) -> DataDescription:
    """Diagnose each variable, and say what each finding implies for empirical dynamic modelling.

    The diagnostics cover length, gaps, missing-value codes, filled gaps, ties, zeros, replicates, trend,
    seasonality, skew and outliers.

    Parameters
    ----------
    x : array_like, Series or DataFrame
        One or more time series. Columns that hold only text are skipped.
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them.

    Returns
    -------
    DataDescription
        The findings, which print as a report.

    References
    ----------
    Cobey, S. & Baskerville, E. B. (2016). Limits to causal inference with state-space reconstruction for
    infectious disease. PLOS ONE 11: e0169050.

    Hsieh, C., Anderson, C. & Sugihara, G. (2008). Extending nonlinear analysis to short ecological time
    series. American Naturalist 171: 71-80.

    Examples
    --------
    >>> [finding.topic for finding in edm.describe(edm.datasets.co2()).problems]
    ['trend', 'season']
    """
    x = to_pandas(x)
    varying, constant_findings = _drop_constant_columns(drop_text_columns(x, groups), groups)
    (table,) = build_tables(groups, x=varying, allow_time_columns=True)
    findings = [
        Finding(name, topic, bool(is_problem), observation, advice if is_problem else note)
        for index, name in enumerate(table.names)
        for topic, is_problem, observation, advice, note in run_diagnostics(table.take_column(index))
    ]
    account = (*getattr(x, "attrs", {}).get("account", ()), *table.notes)
    return DataDescription((*findings, *constant_findings), account)


def _drop_constant_columns(data: DataLike, groups: GroupsLike) -> tuple[DataLike, list[Finding]]:
    """Return `data` without its constant columns, and a finding for each of those.

    A constant column, such as a station's number, would otherwise raise an error for the whole table.
    """
    if not isinstance(data, pd.DataFrame):
        return data, []
    is_label = data.columns.isin(find_group_columns(data, groups))
    is_constant = np.array([column.nunique() == 1 for _, column in data.items()], bool) & ~is_label
    if (is_constant | is_label).all():
        return data, []
    advice = "It has no dynamics. Leave it out."
    return data.loc[:, ~is_constant], [
        Finding(str(name), "constant", True, f"Always {column.dropna().iloc[0]}.", advice)
        for name, column in data.loc[:, is_constant].items()
    ]
