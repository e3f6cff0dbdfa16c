"""Reset the Workbench's downstream traits when an upstream one changes."""

from collections.abc import Mapping
from dataclasses import replace

from edm_widgets.widgets.workbench.settings import WorkbenchSettings

# The traits of each stage depend on those of the stages before it.
TRAITS_BY_STAGE = (
    ("sheet",),
    ("encoding",),
    ("header",),
    ("decimal", "missing", "labels", "keep_codes"),
    ("time", "dayfirst", "yearfirst"),
    ("ago",),
    ("pivot",),
    ("groups",),
    ("resample", "average_over"),
    ("variables",),
    ("target",),
    ("other", "transforms", "E"),
)


def invalidate_downstream(
    settings: WorkbenchSettings, traits: Mapping[str, object]
) -> tuple[WorkbenchSettings, dict[str, object]]:
    """Return `settings` prepared for the assignment of `traits`, and `traits` with the implied resets.

    Automatic values are reset to None. The user's are marked as inherited, so that the resolvers reset those
    that have become invalid. Another sheet is another table, so it resets both.
    """
    changed = {name for name, value in traits.items() if repr(value) != repr(getattr(settings, name, None))}
    first_stage = next(
        (index for index, names in enumerate(TRAITS_BY_STAGE) if changed.intersection(names)), None
    )
    later_stages = () if first_stage is None else TRAITS_BY_STAGE[first_stage + 1 :]
    downstream = {name for names in later_stages for name in names} - traits.keys()
    resets = downstream & settings.automatic_traits
    if "variables" in changed:
        resets -= {"target", "other"}  # adding a variable does not change the subject of the analysis
    if "sheet" in changed and settings.load_state.sheet is not None:
        resets = downstream
    if "time" in changed and settings.load_state.indexed_frame is not None:
        resets |= downstream & {"ago"}  # it describes the previous time column
    assignments = {**dict.fromkeys(sorted(resets)), **traits}
    settings = replace(
        settings,
        automatic_traits=settings.automatic_traits - assignments.keys(),
        inherited_traits=(settings.inherited_traits | downstream) - assignments.keys(),
    )
    return settings, assignments
