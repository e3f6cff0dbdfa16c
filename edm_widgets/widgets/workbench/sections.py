"""Format each analysis as a section of the report: a paragraph, and rows of the results table."""

import numpy as np

from edm_widgets import __version__
from edm_widgets.data.time_index import format_time
from edm_widgets.embedding.dimensions import RHO_TOLERANCE
from edm_widgets.forecasting.forecaster import TUNING_ORIGIN_COUNT
from edm_widgets.inference.messages import format_p_value
from edm_widgets.inference.verdict import SUPPORTED, UNSUPPORTED, Verdict
from edm_widgets.models.calibration import ALPHA
from edm_widgets.results.base import format_fixed
from edm_widgets.widgets.workbench.analysis import Analysis

type ReportRow = tuple[str, str, str, object]  # analysis, subject, quantity, value
type Section = tuple[str, list[ReportRow]]  # the paragraph may be ""

TRANSFORM_PARTICIPLES = {
    "log": "log-transformed",
    "difference": "differenced",
    "log difference": "log-differenced",
    "anomaly": "taken as anomalies",
    "standardise": "standardised, within any replicates",
}


def build_data_section(analysis: Analysis) -> Section:
    """Describe the variables, their transforms, their gaps and any problems."""
    variables, timeline = analysis.variables, analysis.target_table.timeline
    transforms, display_names = variables.transforms, variables.display_names
    names = ", ".join(
        f"{name} ({TRANSFORM_PARTICIPLES[transforms[name]]})" if name in transforms else name
        for name in variables.names
    )
    replicate_count = len(timeline.replicate_slices)
    extent = (
        f"in {replicate_count} replicates (by {' and '.join(variables.group_columns)})"
        if replicate_count > 1
        else f"from {timeline.format_row_time(0)} to {timeline.format_row_time(len(timeline) - 1)}"
    )
    text = (
        f"We analysed {names} over {len(timeline):,} evenly spaced times {extent}, with edm-widgets"
        f" {__version__}."
    )
    if any(
        kind.startswith("log") and variables.raw_frame[name].min() == 0 for name, kind in transforms.items()
    ):
        text += (
            " For variables with zeros, logs are of x + 1 for counts, and otherwise of x plus half its least"
            " positive value."
        )
    if transforms:
        text += (
            " Forecasts past the end, their backtest and scenarios are made from the untransformed variables,"
            " and are in the original units. All other results are for the transformed variables."
        )
    text += "".join(f" {note}" for note in variables.loaded.notes)
    if not variables.table.is_complete:
        incomplete_count = np.isnan(variables.table.values).any(axis=0).sum()
        text += (
            f" Values are missing at {incomplete_count:,} of those times. They were not filled in, and no"
            " state spans a gap."
        )
    description = analysis.run_description()
    for problem in description.problems:
        text += f" Caution for {display_names[problem.variable]}, {problem.topic}: {problem.found}"
    rows: list[ReportRow] = [("data", name, "transform", kind) for name, kind in transforms.items()]
    rows += [
        ("data", display_names[finding.variable], finding.topic, finding.found)
        for finding in description.findings
    ]
    return text, rows


def build_skill_section(analysis: Analysis) -> Section:
    """Report the scan of E, and the one-step skill against the baselines."""
    scan = analysis.adjust_for_replicate_means(analysis.run_dimension_scan())
    forecast = analysis.adjust_for_replicate_means(analysis.run_one_step_forecast())
    linear_forecast = analysis.adjust_for_replicate_means(analysis.run_autoregression())
    target, method_name = analysis.variables.display_names[analysis.target], analysis.forecaster.name
    has_replicates = analysis.variables.groups is not None
    dimension_source = (
        f"the smallest from 1 to {scan.values[-1]} within {RHO_TOLERANCE} of the best skill"
        if analysis.requested_E is None
        else "set by us"
    )
    theiler = f"{forecast.settings['theiler']}{', across the replicates' if has_replicates else ''}"
    text = (
        f"{analysis.forecaster.title} forecast {target} one step ahead with rho"
        f" {format_fixed(forecast.rho, 2)} (n {forecast.n:,}; E {analysis.select_dimension()},"
        f" {dimension_source}; leave-one-out, with a Theiler window of {theiler}). Persistence had rho"
        f" {format_fixed(forecast.persistence.rho, 2)}, and an in-sample autoregression of order"
        f" {linear_forecast.settings['order']} had {format_fixed(linear_forecast.rho, 2)}."
    )
    if analysis.has_distinct_replicate_means:
        text += (
            " The replicates differ in level, so every rho is measured within them. The RMSE was"
            f" {forecast.rmse:.3g}, against {forecast.mean.rmse:.3g} for each replicate's own mean."
        )
    rows: list[ReportRow] = [
        ("skill", target, f"rho at E {E}", rho) for E, rho in zip(scan.values, scan.rho.tolist(), strict=True)
    ]
    rows += [(method_name, target, setting, forecast.settings[setting]) for setting in ("E", "theiler")]
    for method, skill in (
        (method_name, forecast.skill),
        ("persistence", forecast.persistence),
        ("mean", forecast.mean),
        ("autoregression", linear_forecast.skill),
    ):
        rows += [(method, target, quantity, value) for quantity, value in skill._asdict().items()]
    for label, metrics in forecast.by_group().iterrows() if has_replicates else ():
        rows += [(method_name, f"{target} ({label})", quantity, value) for quantity, value in metrics.items()]
    return text, rows


def _build_verdict_section(analysis_name: str, test: Verdict, *attribute_names: str) -> Section:
    """Report a test's verdict, p-values and settings, and its attributes `attribute_names`."""
    rows: list[ReportRow] = [
        (analysis_name, test.claim, name, getattr(test, name))
        for name in ("verdict", "p_value", *attribute_names)
    ]
    rows += [(analysis_name, test.claim, name, value) for name, value in test.settings.items()]
    rows += [
        (analysis_name, test.claim, f"p_value of {name}", value) for name, value in test.p_values.items()
    ]
    return f"The claim that {test.claim} is {test.verdict}{test.statistics_suffix}. {test.reason}", rows


def _format_test_method(test: Verdict, first_component: str, second_component: str) -> str:
    """Return a sentence on the two components of `test`, or "" if it was not run."""
    surrogate_count = len(test.null_statistics)
    if not surrogate_count:
        return ""
    return (
        f" The test joins {first_component} and {second_component}, against {surrogate_count} IAAFT"
        f" surrogates of the normal scores, at an error rate of {ALPHA:.0%}."
    )


def build_nonlinearity_section(analysis: Analysis) -> Section:
    test = analysis.run_nonlinearity_test()
    text, rows = _build_verdict_section("nonlinearity", test, "gain")
    return text + _format_test_method(test, "an F test of curved terms", "the S-map's gain"), rows


def build_causality_section(analysis: Analysis) -> Section:
    """Report both directions of a pair."""
    result = analysis.run_causality_test()
    (forward_text, forward_rows), (reverse_text, reverse_rows) = (
        _build_verdict_section("causality", link, "rho", "lag", "sign", "improvement")
        for link in (result.x_drives_y, result.y_drives_x)
    )
    method_text = _format_test_method(result.x_drives_y, "forecast improvement", "cross mapping")
    return f"{forward_text} {reverse_text}{method_text}", forward_rows + reverse_rows


def build_network_section(analysis: Analysis) -> Section:
    """Report every link in the rows. The paragraph only counts the unsupported ones."""
    network = analysis.run_network_test()
    links = network.links
    text = (
        f"We tested all {len(links)} directions by forecast improvement, each allowing for the other"
        f" variables, at a false discovery rate of {100 * network.rate:g}% (Benjamini and Hochberg)."
    )
    for link in links[links.verdict != UNSUPPORTED].dropna().itertuples():
        sign_text = f"{'up' if link.sign > 0 else 'down'}; " if link.verdict == SUPPORTED else ""
        text += (
            f" The claim that {link.cause} drives {link.effect} is {link.verdict}"
            f" ({sign_text}{format_p_value(link.q_value, 'q')}). {link.reason}"
        )
    text += "".join(f" {reason}" for reason in links.reason[links.p_value.isna()].unique())
    if len(unsupported := links[links.verdict == UNSUPPORTED]):
        text += (
            f" Unsupported directions: {len(unsupported)}. A link that removes less than"
            f" {unsupported.detectable.median():.0%} of a forecast's squared error could well be missed."
        )
    links_by_claim = links.set_index(links.cause + " drives " + links.effect).drop(
        columns=["cause", "effect", "reason"]
    )
    return text, [
        ("network", claim, quantity, value)
        for claim, row in links_by_claim.iterrows()
        for quantity, value in row.items()
    ]


def build_interaction_section(analysis: Analysis) -> Section:
    """Report the skill and the median slopes of the multivariate S-map."""
    forecast = analysis.adjust_for_replicate_means(analysis.run_interaction_smap())
    target, settings = analysis.variables.display_names[analysis.target], forecast.settings
    transform_note = ", after transforms" if analysis.variables.transforms else ""
    tuning_note = (
        "" if analysis.tuning_rows is None else f" on the last {TUNING_ORIGIN_COUNT:,} complete rows"
    )
    slopes = forecast.coefficients.iloc[:, 1:].median()
    text = (
        f"An S-map (E {settings['E']}; theta {settings['theta']:g}, which had the lowest"
        f" error{tuning_note}; Theiler window {settings['theiler']}) forecast {target} with rho"
        f" {format_fixed(forecast.rho, 2)}. Its median slopes{transform_note and f'{transform_note},'} were:"
        f" {'; '.join(f'{name}, {value:z.3g}' for name, value in slopes.items())}."
    )
    if analysis.covariates:
        text += " A slope is an effect only if that variable drives the target."
    rows: list[ReportRow] = [
        ("S-map", target, "theta", settings["theta"]),
        ("S-map", target, "rho", forecast.rho),
    ]
    rows += [("S-map", f"{name}{transform_note}", "median", value) for name, value in slopes.items()]
    return text, rows


def build_ccm_matrix_section(analysis: Analysis) -> Section:
    """Report the cross-map skill of each ordered pair, in rows only."""
    rho_by_pair = analysis.run_ccm_matrix().stack().dropna()
    return "", [
        ("cross mapping", f"{cause} drives {effect}", "rho", rho)
        for (cause, effect), rho in rho_by_pair.items()
    ]


def build_forecast_section(analysis: Analysis) -> Section:
    """Report the forecast past the end of the record, with its intervals."""
    rows: list[ReportRow] = []
    for time, row in analysis.run_extrapolation().iterrows():
        replicate_label = f" ({row['group']})" if "group" in row else ""
        subject = f"{analysis.target} at {format_time(time)}{replicate_label}"
        quantities = [name for name in ("predicted", "lower", "upper", "median") if name in row]
        rows += [("forecast", subject, name, float(row[name])) for name in quantities]
    text = f"We forecast {analysis.target} {analysis.steps} steps past the end."
    return f"{text} {format_forecast_method(analysis)}", rows


def format_forecast_method(analysis: Analysis) -> str:
    """Return the sentences that state the forecast's method, inputs and units."""
    model, is_transformed = analysis.forecast_model, analysis.target in analysis.variables.transforms
    if model.forecaster is None:
        text = (
            f"The automatic forecast uses {model.format_inputs()}. It is the mean of simulated paths, with"
            " their median and 90% intervals."
            f" {analysis.run_extrapolation().attrs['remarks'][0]}"
        )
    else:
        text = (
            f"{model.forecaster.title} with E {analysis.requested_E} uses {model.format_inputs()}, with 90%"
            " intervals from leave-one-out errors."
        )
    if drivers := model.variables[1:]:
        text += f" Supported drivers in the forecast: {', '.join(drivers)}."
    if omitted := [name for name in analysis.driver_lags if name not in model.variables]:
        text += f" Supported drivers left out, as their latest values are missing: {', '.join(omitted)}."
    if is_transformed:
        text += f" The forecast is of {analysis.target} itself, in its original units."
    if is_transformed and analysis.requested_E is not None:
        text += (
            f" E sets its lags only, because {analysis.forecaster.name} cannot follow the trend, season or"
            " scale that the transform removes."
        )
    return text


def format_backtest_method(analysis: Analysis) -> str:
    """Return the sentences that state the backtest's design, and which selections used its test data."""
    origin_count = analysis.run_backtest().table.n.iloc[0]
    text = (
        f"With the same method and variables, each of the last {origin_count:,} values was forecast one step"
        " ahead, from the values before it."
    )
    if len(analysis.forecast_model.variables) > 1:
        text += " The drivers were selected on the whole record."
    return text


def build_backtest_section(analysis: Analysis) -> Section:
    result = analysis.run_backtest()
    metrics = result.table.stack().dropna()
    rows: list[ReportRow] = [
        ("backtest", method, quantity, value) for (method, quantity), value in metrics.items()
    ]
    return f"{format_backtest_method(analysis)} {result.format_summary()}", rows


def build_chaos_section(analysis: Analysis) -> Section:
    test = analysis.run_chaos_test()
    quantities = {
        "verdict": test.verdict,
        "exponent": test.exponent,
        "lower": test.interval[0],
        "upper": test.interval[1],
        f"horizon ({test.unit})": test.horizon,
        **test.settings,
    }
    text = (
        f"By the Lyapunov exponent of a Gaussian process, the claim that {test.claim} is"
        f" {test.verdict}{test.statistics_suffix}. {test.full_reason}"
    )
    return text, [("chaos", test.claim, quantity, value) for quantity, value in quantities.items()]


def build_stability_section(analysis: Analysis) -> Section:
    """Report the modulus of the local Jacobians' dominant eigenvalue."""
    if not analysis.run_chaos_test().settings:  # data that give no exponent give no Jacobians
        return "", []
    modulus = analysis.run_stability().modulus
    quantities = {"median modulus": float(np.median(modulus)), "share unstable": float(np.mean(modulus > 1))}
    text = (
        "The dominant eigenvalue of the local Jacobians had a median modulus of"
        f" {quantities['median modulus']:.2f}, and was above 1 at {np.sum(modulus > 1):,} of {len(modulus):,}"
        " times."
    )
    target = analysis.variables.display_names[analysis.target]
    return text, [("stability", target, quantity, value) for quantity, value in quantities.items()]


def build_scenario_section(analysis: Analysis, driver: str) -> Section:
    """Report the effect of changing `driver` if it is supported. For any other it would be an association."""
    if driver not in analysis.driver_lags:
        return "", []
    effects, change = analysis.run_scenario(driver), analysis.get_scenario_change(driver)
    if effects.outside.all():
        return f"No effect of {driver} is given: changing it leads outside the states that were observed.", []
    text = (
        f"We added {change:g} to {driver} in a model of it and {analysis.target}."
        f" {effects.attrs['remarks'][0]}"
    )
    quantities = {
        "median effect": effects.effect[~effects.outside].median(),
        "share outside": effects.outside.mean(),
    }
    return text, [
        ("scenario", f"{driver} {change:+g}", quantity, float(value))
        for quantity, value in quantities.items()
    ]
