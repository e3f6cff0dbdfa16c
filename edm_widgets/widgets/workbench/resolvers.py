"""The pipeline from a data source to an `Analysis`, as resolvers of the Workbench's settings.

Each stage is cached, so a file is read once, and a menu recomputes only the stages downstream of it.
"""

from dataclasses import replace

from edm_widgets.data.missing_codes import KEEP_CODES
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError, TableReadError
from edm_widgets.io.parser import parse_sheet, resolve_column_names
from edm_widgets.validation import to_value_list, validate_choice
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.specs import Resolver
from edm_widgets.widgets.workbench.analysis import Analysis
from edm_widgets.widgets.workbench.columns import classify_columns, infer_group_columns
from edm_widgets.widgets.workbench.data_source import DataSource
from edm_widgets.widgets.workbench.load_state import LoadState
from edm_widgets.widgets.workbench.loading import load_table, open_source_sheet, resample_table
from edm_widgets.widgets.workbench.pages import PAGE_BUILDERS
from edm_widgets.widgets.workbench.settings import WorkbenchSettings
from edm_widgets.widgets.workbench.variables import SelectedVariables

DEFAULT_VARIABLE_COUNT = 6  # at most


def read_source(settings: WorkbenchSettings) -> WorkbenchSettings:
    """Wrap the `data` trait in a DataSource."""
    source = DataSource.from_input(settings.data)
    return replace(settings, source=source, load_state=LoadState(source))


def _validate_step(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    return replace(settings, step=validate_choice("step", settings.step, PAGE_BUILDERS))


def _reset_load_state(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Discard the previous run's intermediate results, and default `keep_codes` from a frame's attrs."""
    source = settings.source
    if settings.keep_codes is None and not source.is_file and source.frame.attrs.get(KEEP_CODES):
        settings = replace(settings, keep_codes=True)
    return replace(settings, load_state=LoadState(source, source.sheet_names))


def _open_file(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    if not settings.source.is_file:
        return settings
    sheet = context.compute_required(open_source_sheet, settings.source, settings.sheet, settings.encoding)
    return settings.with_load_state(sheet=sheet)


def _reset_stale_labels(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Reset an inherited `labels` if parsing rejects it. The columns are unknown before parsing."""
    if "labels" in settings.inherited_traits and settings.labels is not None:
        try:
            _parse_file(settings, context)
        except TableReadError as error:
            if ("labels", None) in [suggestion[:2] for suggestion in error.suggestions]:
                return replace(settings, labels=None)
    return settings


def _parse_file(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    sheet, options = settings.load_state.sheet, settings.read_options
    if sheet is None:
        return settings
    parsed = context.compute_required(
        parse_sheet, sheet, options.header, options.decimal, options.missing, options.labels
    )
    return settings.with_load_state(parsed=parsed)


def _reset_stale_time_and_pivot(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    columns = settings.load_state.columns
    settings = settings.reset_if_stale("time", columns)
    time_columns = to_value_list("time", settings.time)
    return settings.reset_if_stale("pivot", [name for name in columns if name not in time_columns])


def _index_by_time(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Load the time-indexed table, and infer `groups` from it if that is None."""
    loaded = context.compute_required(
        load_table, settings.source, settings.load_state.parsed, settings.read_options
    )
    settings = settings.reset_if_stale("groups", loaded.frame)
    if settings.groups is None:
        settings = settings.with_automatic_value("groups", infer_group_columns(loaded.frame) or False)
    return replace(settings, loaded=loaded).with_load_state(
        indexed_frame=loaded.frame, has_codes=loaded.has_codes
    )


def _resolve_group_columns(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Match `groups` to column names. The pivot column is dropped, as pivoting removes it."""
    groups = [] if settings.groups is False else to_value_list("groups", settings.groups)
    if not all(isinstance(name, str) for name in groups) or len(groups) > 4:
        raise InvalidTypeError(
            "In the Workbench, groups must name up to four columns. Add the labels to the table."
        )
    names = [name for name in groups if name != settings.pivot]
    group_columns = resolve_column_names("groups", names or None, list(settings.loaded.frame))
    return settings.with_load_state(group_columns=group_columns)


def _reset_stale_resampling(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Reset an inherited calendar step for numeric times, and an inherited numeric step for dates."""
    state = settings.load_state
    is_calendar_step = isinstance(settings.resample, str)
    is_applicable = any(isinstance(step, str) == is_calendar_step for step in state.resampling_steps)
    if "resample" in settings.inherited_traits and not is_applicable:
        settings = replace(settings, resample=None)
    return settings.reset_if_stale("average_over", state.poolable_columns)


def _apply_resampling(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    loaded = settings.loaded
    if settings.resample is not None:
        groups, average_over = settings.load_state.group_columns, settings.get_hashable_value("average_over")
        loaded = context.compute_required(
            resample_table, loaded, settings.resample, tuple(groups), average_over
        )
    return replace(settings, loaded=loaded).with_load_state(frame=loaded.frame)


def _resolve_variables(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    """Default `variables` and `transforms`, and drop from inherited ones the columns that are gone."""
    exclusion_reasons, numeric_columns = context.compute_required(classify_columns, settings.loaded)
    numeric_columns = [name for name in numeric_columns if name not in settings.load_state.group_columns]
    measurements = [name for name in numeric_columns if not exclusion_reasons[name]]
    default_names = (measurements or numeric_columns)[:DEFAULT_VARIABLE_COUNT]
    if settings.variables is None:
        settings = settings.with_automatic_value("variables", default_names)
    settings = settings.with_defaults(transforms={})
    if "transforms" in settings.inherited_traits:
        transforms = {
            name: kind for name, kind in dict(settings.transforms).items() if name in numeric_columns
        }
        settings = replace(settings, transforms=transforms)
    names = [name for name in to_value_list("variables", settings.variables or None) if name is not None]
    if "variables" in settings.inherited_traits:
        names = [name for name in names if name in numeric_columns]  # one may have become a time or label
        if not names:
            settings, names = settings.with_automatic_value("variables", default_names), default_names
    return replace(settings, variables=names).with_load_state(
        exclusion_reasons=exclusion_reasons, numeric_columns=numeric_columns
    )


def _resolve_target(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    return _constrain_variable(settings, "target", settings.variables)


def _resolve_other(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    return _constrain_variable(
        settings, "other", [name for name in settings.variables if name != settings.target]
    )


def _constrain_variable(settings: WorkbenchSettings, trait: str, names: list[str]) -> WorkbenchSettings:
    """If `trait` is not in `names`, raise for the user's current choice, or else select the first name."""
    if (value := getattr(settings, trait)) in names:
        return settings
    if value is not None and trait not in settings.inherited_traits | settings.automatic_traits:
        raise InvalidInputError(f"{trait} must be one of {', '.join(map(repr, names))}, not {value!r}.")
    return settings.with_automatic_value(trait, next(iter(names), None))


def _create_analysis(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchSettings:
    names, groups = tuple(settings.variables), tuple(settings.load_state.group_columns)
    kinds = tuple(dict(settings.transforms).get(name, "none") for name in names)
    variables = context.compute_required(SelectedVariables, settings.loaded, names, kinds, groups)
    analysis = context.compute_inline(Analysis, variables, settings.target, settings.E, settings.steps)
    return replace(settings, analysis=analysis)


RESOLVERS: list[Resolver[WorkbenchSettings]] = [
    _validate_step,
    _reset_load_state,
    _open_file,
    _reset_stale_labels,
    _parse_file,
    _reset_stale_time_and_pivot,
    _index_by_time,
    _resolve_group_columns,
    _reset_stale_resampling,
    _apply_resampling,
    _resolve_variables,
    _resolve_target,
    _resolve_other,
    _create_analysis,
]
