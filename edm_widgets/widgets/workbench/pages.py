"""The text and the figures of each step of the Workbench.

Each page builder takes the analysis and `other_variable`, the second variable of interest, which may be None.
"""

import base64
from collections.abc import Callable
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np

from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.inference.causality import LinkResult
from edm_widgets.inference.messages import format_p_value
from edm_widgets.inference.verdict import Verdict
from edm_widgets.scene.elements import Scene
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.explorers.attractor_viewer.widget import AttractorViewer
from edm_widgets.widgets.explorers.common.variable_pair import DIRECTION_COLOURS
from edm_widgets.widgets.explorers.forecast_explorer.widget import ForecastExplorer
from edm_widgets.widgets.explorers.interaction_explorer.widget import InteractionExplorer
from edm_widgets.widgets.explorers.network_explorer.widget import NetworkExplorer
from edm_widgets.widgets.explorers.skill_explorer.widget import SkillExplorer
from edm_widgets.widgets.explorers.stability_explorer.widget import StabilityExplorer
from edm_widgets.widgets.explorers.theta_slider.widget import ThetaSlider
from edm_widgets.widgets.workbench.analysis import Analysis
from edm_widgets.widgets.workbench.evidence import EvidenceFigure
from edm_widgets.widgets.workbench.figures import (
    StaticFigure,
    build_backtest_scene,
    build_forecast_scene,
    build_overview_scene,
)
from edm_widgets.widgets.workbench.report import build_report
from edm_widgets.widgets.workbench.sections import format_backtest_method, format_forecast_method

MAX_DISPLAYED_CODE_LENGTH = 6_000  # characters

type FigureFactory = Callable[..., Explorer]  # takes display options, such as `background`


class Page(NamedTuple):
    """The content of one step. It holds factories, since a page is built on a worker thread and cached.

    `downloads_html` and `code_html` may contain the data, so a saved notebook keeps only `text_html`.
    """

    text_html: str
    figure_factories: list[FigureFactory]
    downloads_html: str = ""
    code_html: str = ""

    @property
    def html(self) -> str:
        return self.downloads_html + self.text_html + self.code_html


def _format_paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _format_banner(claim: str, verdict: str, details: str) -> str:
    """Return a paragraph that is coloured by `verdict`."""
    heading = f"<b>{escape(claim)}: {verdict}</b>"
    return f'<p class="edm-verdict edm-{verdict}">{heading}{escape(details)}</p>'


def _format_verdict(test: Verdict) -> str:
    return _format_banner(test.claim, test.verdict, f"{test.statistics_suffix}. {test.reason}")


def _bind_explorer(
    explorer_class: FigureFactory, analysis: Analysis, columns: str | list[str], **traits: object
) -> FigureFactory:
    """Return a factory for an explorer of the transformed `columns`."""
    variables = analysis.variables
    return partial(explorer_class, variables.get_display_frame(columns), groups=variables.groups, **traits)


def _bind_static_figure[**P](
    build_scene: Callable[P, Scene], *args: P.args, **kwargs: P.kwargs
) -> FigureFactory:
    """Return a factory for a figure of `build_scene(*args, **kwargs)`."""
    return partial(StaticFigure, partial(build_scene, *args, **kwargs))


def _build_data_page(analysis: Analysis, other_variable: str | None) -> Page:
    variables, rows = analysis.variables, ""
    for problem in analysis.run_description().problems:
        cells = variables.display_names[problem.variable], problem.topic, problem.found, problem.meaning
        rows += "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"
    if rows:
        header = "<tr><th>variable</th><th>watch out for</th><th>found</th><th>what it means</th></tr>"
        html = f"<table>{header}{rows}</table>"
    else:
        html = _format_paragraph(
            "No trouble found with length, gaps, codes, ties, zeros, trend, season, skew or outliers."
        )
    return Page(html, [_bind_static_figure(build_overview_scene, variables.table, variables.display_names)])


def _build_embedding_page(analysis: Analysis, other_variable: str | None) -> Page:
    text = (
        "Do the states trace a shape, or fill a cloud? A shape means that the recent past says much about"
        " what comes next."
    )
    E = analysis.requested_E or max(2, analysis.select_dimension())
    return Page(_format_paragraph(text), [_bind_explorer(AttractorViewer, analysis, analysis.target, E=E)])


def _build_skill_page(analysis: Analysis, other_variable: str | None) -> Page:
    theiler, E = analysis.run_one_step_forecast().settings["theiler"], analysis.select_dimension()
    text = (
        f"The report uses E {E} and a Theiler window of {theiler}. To change its E, use the menu above; the"
        " controls below are for exploring. Skill counts only where it beats persistence."
    )
    return Page(_format_paragraph(text), [_bind_explorer(SkillExplorer, analysis, analysis.target, E=E)])


def _build_nonlinearity_page(analysis: Analysis, other_variable: str | None) -> Page:
    test = analysis.run_nonlinearity_test()
    traits = {name: value for name, value in test.settings.items() if name != "count"}
    html = _format_verdict(test) + _format_paragraph(
        "The test rescales the values, so the picture below, of the values themselves, may differ a little."
    )
    return Page(html, [_bind_explorer(ThetaSlider, analysis, analysis.target, **traits)])


def _build_interaction_page(analysis: Analysis, other_variable: str | None) -> Page:
    text = (
        "Slopes describe the fit. They are effects only for variables that really drive the target: see"
        " Causality."
    )
    columns, target = list(analysis.variables.names), analysis.variables.display_names[analysis.target]
    traits = analysis.run_interaction_smap().settings
    figure = _bind_explorer(InteractionExplorer, analysis, columns, target=target, **traits)
    return Page(_format_paragraph(text), [figure])


def _build_causality_page(analysis: Analysis, other_variable: str | None) -> Page:
    if other_variable is None:
        return Page(_format_paragraph("Causality needs a second variable. Choose one more under Data."), [])
    if analysis.is_network:
        return _build_network_page(analysis, other_variable)
    result, target = analysis.run_causality_test(), analysis.target
    links = {(other_variable, target): result.x_drives_y, (target, other_variable): result.y_drives_x}
    figures = [
        _bind_evidence_figure(analysis, *pair, link, colour)
        for (pair, link), colour in zip(links.items(), DIRECTION_COLOURS, strict=True)
        if link.settings
    ]
    return Page("".join(map(_format_verdict, links.values())), figures)


def _build_network_page(analysis: Analysis, other_variable: str) -> Page:
    """Show both links between the target and `other_variable`, selecting that with the lower p-value."""
    links = analysis.run_network_test().links
    pair = {other_variable, analysis.target}
    pair_links = links[links.cause.isin(pair) & links.effect.isin(pair)].sort_values("p_value", kind="stable")
    html = _format_paragraph(
        f"All {len(links)} directions are tested together, each allowing for the other variables. For cross"
        " mapping of one pair, choose only those two under Data."
    )
    for link in pair_links.itertuples():
        q_text = "" if np.isnan(link.q_value) else f" ({format_p_value(link.q_value, 'q')})"
        html += _format_banner(f"{link.cause} drives {link.effect}", link.verdict, f"{q_text}. {link.reason}")
    if links.p_value.isna().all():
        return Page(html, [])
    names = analysis.variables.display_names
    tested_pairs = ((names[link.cause], names[link.effect]) for link in pair_links.dropna().itertuples())
    return Page(
        html, [_bind_explorer(NetworkExplorer, analysis, list(names), link_shown=next(tested_pairs, None))]
    )


def _bind_evidence_figure(
    analysis: Analysis, cause: str, effect: str, link: LinkResult, colour: str
) -> FigureFactory:
    """Return a factory for the figure of `link`, at the settings and with the cause that its test used."""
    table, settings = analysis.variables.table, link.settings
    return partial(
        EvidenceFigure,
        table.select_column(effect),
        target=table.select_column(cause).with_values(link.tested.copy()),
        colour=colour,
        E=settings["E"],
        tau=settings["tau"],
        tp=settings["tp"],
        theiler=settings["theiler"],
        best_rho_by_lag=link.best_rho_by_lag,
    )


def _build_chaos_page(analysis: Analysis, other_variable: str | None) -> Page:
    test = analysis.run_chaos_test()
    html = _format_banner(test.claim, test.verdict, f"{test.statistics_suffix}. {test.full_reason}")
    return Page(html, [_bind_explorer(StabilityExplorer, analysis, analysis.target)] if test.settings else [])


def _build_forecast_page(analysis: Analysis, other_variable: str | None) -> Page:
    """Build the page of the extrapolation and, if there are enough rows, its backtest."""
    forecast = analysis.run_extrapolation()
    method_text = format_forecast_method(analysis)
    if analysis.forecast_model.forecaster is not None:
        method_text += " Set E to auto for the automatic forecast."
    series = analysis.variables.raw_table.select_column(analysis.target)
    html = _format_paragraph(f"{method_text} The intervals assume that the system goes on as it has.")
    figures = [_bind_static_figure(build_forecast_scene, series, forecast)]
    try:
        backtest = analysis.run_backtest()
    except InsufficientDataError:
        html += _format_paragraph("The record is too short to test these forecasts on its own past.")
    else:
        figures.append(_bind_static_figure(build_backtest_scene, backtest, format_backtest_method(analysis)))
    return Page(html, figures)


def _build_scenario_page(analysis: Analysis, other_variable: str | None) -> Page:
    text = "Move the origin back to see what would have been forecast then, and what happened."
    variables, columns, nudge = analysis.variables, [analysis.target], None
    if other_variable is not None:
        columns.append(other_variable)
        nudge = analysis.get_scenario_change(other_variable)
        text += (
            f" The nudge is added to {other_variable}. Its effect is real only if that drives"
            f" {analysis.target}: see"
            " Causality."
        )
    if variables.transforms.keys() & columns:
        text += " All values here are untransformed, in their original units."
    figure = partial(
        ForecastExplorer,
        variables.raw_frame[columns],
        steps=analysis.steps,
        groups=variables.groups,
        nudge=nudge,
    )
    return Page(_format_paragraph(text), [figure])


def _build_report_page(analysis: Analysis, other_variable: str | None) -> Page:
    report = build_report(analysis)
    files = {
        "summary.txt": report.summary,
        "results.csv": "\ufeff" + report.csv,  # the byte order mark tells Excel that it is UTF-8
        "analysis.py": report.code,
    }
    links = "".join(_format_download_link(name, text) for name, text in files.items())
    code = report.code
    if len(code) > MAX_DISPLAYED_CODE_LENGTH:
        calls = code[code.rindex("\ngroups = ") :]
        code = f"{code[:600].rpartition(',')[0]},\n\n# … the download has all the values …\n{calls}"
    html = "".join(map(_format_paragraph, report.summary.split("\n\n")))
    return Page(html, [], f"<p>{links}</p>", f"<pre>{escape(code)}</pre>")


def _format_download_link(file_name: str, text: str) -> str:
    data_url = "data:application/octet-stream;base64," + base64.b64encode(text.encode()).decode()
    return f'<a download="edm-{file_name}" href="{data_url}">Download {file_name}</a>'


PAGE_BUILDERS = {
    "Data": _build_data_page,
    "Embedding": _build_embedding_page,
    "Skill": _build_skill_page,
    "Nonlinearity": _build_nonlinearity_page,
    "Chaos": _build_chaos_page,
    "Interactions": _build_interaction_page,
    "Causality": _build_causality_page,
    "Forecast": _build_forecast_page,
    "What if": _build_scenario_page,
    "Report": _build_report_page,
}


def get_relevant_traits(step: str, variable_count: int) -> set[str]:
    """Return those of `target`, `other`, `E` and `steps` that affect the page of `step`."""
    is_multivariate = variable_count > 1
    relevance = {
        "target": is_multivariate,
        "other": step in ("Causality", "What if") and variable_count > 2,
        "E": step in ("Embedding", "Skill", "Forecast", "Report")
        or (step == "Interactions" and not is_multivariate),
        "steps": step in ("Forecast", "What if", "Report"),
    }
    return {trait for trait, is_relevant in relevance.items() if is_relevant and step != "Data"}


def build_page(step: str, analysis: Analysis, other_variable: str | None) -> Page:
    """Build the page of `step`. As one function serves all steps, a new page cancels the previous job."""
    return PAGE_BUILDERS[step](analysis, other_variable)
