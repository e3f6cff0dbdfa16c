"""The Workbench's report: a summary for a methods section, the results as a table, and a script."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.results.base import Result
from edm_widgets.widgets.workbench import sections
from edm_widgets.widgets.workbench.analysis import Analysis
from edm_widgets.widgets.workbench.load_state import LoadState
from edm_widgets.widgets.workbench.menus import format_menu_message
from edm_widgets.widgets.workbench.sections import ReportRow, Section

type SectionBuilder = Callable[[Analysis], Section]


class WorkbenchReport(Result):
    """The complete analysis of a `Workbench`, which is its `result`. It prints as `summary`.

    Attributes
    ----------
    summary : str
        The methods and results in prose, with a paragraph for each analysis.
    code : str
        A Python script that reproduces `results`. For an upload or a DataFrame, it contains the values of
        the selected columns.
    results : mapping
        The engine's results, by their variable names in `code`, such as "simplex" and "forecast".
    rows : tuple of tuple
        The (analysis, subject, quantity, value) of each reported number or verdict.
    csv : str
        `to_frame()` as CSV. Text that a spreadsheet would evaluate as a formula starts with an apostrophe.

    References
    ----------
    Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
    measurement error in time series. Nature 344, 734-741.
    """

    summary: str
    code: str
    results: Mapping[str, Any]
    rows: tuple[ReportRow, ...]

    def to_frame(self) -> pd.DataFrame:
        """Return `rows` as a table.

        Returns
        -------
        DataFrame
            With the columns `analysis`, `subject`, `quantity` and `value`.
        """
        return pd.DataFrame(self.rows, columns=["analysis", "subject", "quantity", "value"])

    @property
    def csv(self) -> str:
        return self.to_frame().map(_escape_csv_formula).to_csv(index=False, lineterminator="\n")

    def __repr__(self) -> str:
        return self.summary


def _escape_csv_formula(cell: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula (CSV injection)."""
    is_formula = isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in ("\t", "\r"))
    return f"'{cell}" if is_formula else cell


def build_report(analysis: Analysis) -> WorkbenchReport:
    """Run every analysis. The paragraph of one that rejects the data states the error."""
    paragraphs, display_claims = [], analysis.variables.get_display_claims()
    rows: list[ReportRow] = []
    load_state = LoadState(indexed_frame=analysis.variables.loaded.frame)
    for title, build_section in _list_section_builders(analysis):
        try:
            text, section_rows = build_section(analysis)
        except InvalidInputError as error:
            text, section_rows = f"{title} could not be done. {format_menu_message(error, load_state)}", []
        paragraphs.append(text)
        rows += [
            (analysis_name, display_claims.get(subject, subject), quantity, value)
            for analysis_name, subject, quantity, value in section_rows
        ]
    summary = "\n\n".join(filter(None, paragraphs))
    return WorkbenchReport(summary, _format_script(analysis), dict(analysis.results), tuple(rows))


def _list_section_builders(analysis: Analysis) -> list[tuple[str, SectionBuilder]]:
    """Return the sections in order, each with the title that its error message uses."""
    builders: list[tuple[str, SectionBuilder]] = [
        ("The description", sections.build_data_section),
        (analysis.forecaster.title, sections.build_skill_section),
        ("The test of nonlinearity", sections.build_nonlinearity_section),
        ("The test for chaos", sections.build_chaos_section),
        ("The estimate of stability", sections.build_stability_section),
        ("The S-map", sections.build_interaction_section),
    ]
    if analysis.covariates:
        build_links = (
            sections.build_network_section if analysis.is_network else sections.build_causality_section
        )
        builders += [
            ("The test of links", build_links),
            ("The cross-map matrix", sections.build_ccm_matrix_section),
        ]
    builders += [
        ("The forecast", sections.build_forecast_section),
        ("The backtest", sections.build_backtest_section),
    ]
    builders += [
        (f"The scenario for {name}", partial(sections.build_scenario_section, driver=name))
        for name in analysis.covariates
    ]
    return builders


def _format_script(analysis: Analysis) -> str:
    """Return a script that repeats and prints each recorded call."""
    names = sorted(analysis.results, key=partial(_get_sort_key, analysis))
    lines = [
        "import pandas as pd\n\nimport edm_widgets as edm\n",
        *analysis.variables.format_code_lines(),
        "",
        *(f"{analysis.code_lines[name]}\nprint({name})" for name in names),
        "",
    ]
    return "\n".join(lines)


def _get_sort_key(analysis: Analysis, result_name: str) -> tuple[int, int]:
    """Return the position of a result in the script, which must not depend on the order of the calls."""
    order = [
        "description",
        "skill",
        analysis.forecaster.function.__name__,
        "linear",
        "nonlinearity",
        "chaos",
        "stability",
        "thetas",
        "interactions",
        "causality",
        "network",
        "matrix",
        "forecast",
        "backtest",
        "scenario",
    ]
    stem = result_name.rstrip("_0123456789")  # a result for one covariate has its number as a suffix
    return order.index(stem), int(result_name[len(stem) + 1 :] or 0)
