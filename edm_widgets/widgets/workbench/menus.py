"""The labels and entries of the Workbench's menus, and error messages that refer to them."""

import re
from collections.abc import Hashable, Iterable
from functools import partial

from edm_widgets.exceptions import InvalidInputError, SuggestedOption
from edm_widgets.scene.controls import AUTO
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.workbench.load_state import LoadState

type MenuEntries = dict[Hashable, str]  # labels by value

YEAR_FIRST = "year first"  # the entry of the `dayfirst` menu that sets `yearfirst`
CONTROL_LABELS = {
    "data": "or try",
    "sheet": "sheet",
    "encoding": "text",
    "header": "header line",
    "decimal": "decimals",
    "missing": "missing code",
    "labels": "keep as text",
    "keep_codes": "keep codes",
    "time": "time",
    "dayfirst": "dates",
    "ago": "time runs",
    "pivot": "one column for each",
    "groups": "replicates",
    "resample": "resample to",
    "average_over": "average over",
    "target": "target",
    "other": "other variable",
    "E": "E",
    "steps": "steps ahead",
}
STATIC_ENTRIES: dict[str, MenuEntries] = {  # of the menus that do not depend on the data
    "encoding": {
        AUTO: AUTO,
        "cp1252": "Western",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp932": "Japanese",
        "gb18030": "Chinese",
        "cp949": "Korean",
        "mac_roman": "old Mac",
    },
    "keep_codes": {False: "no", True: "yes"},
    "decimal": {AUTO: AUTO, ".": "point", ",": "comma"},
    "dayfirst": {AUTO: AUTO, True: "day first", False: "month first", YEAR_FIRST: YEAR_FIRST},
    "ago": {AUTO: AUTO, False: "forwards", True: "back from the present"},
}
TEXT_BOX_PLACEHOLDERS = {"header": AUTO, "missing": "none", "labels": "none"}
MAX_COLUMN_COUNTS = {"time": 5, "groups": 4, "average_over": 4}  # of the traits that take several columns
FILE_ONLY_OPTIONS = ("sheet", "encoding", "header", "decimal", "missing")


def build_entries(values: Iterable[Hashable]) -> MenuEntries:
    """Label each value with its shortened text."""
    return {value: shorten_name(str(value)) for value in values}


def get_special_entries(trait: str, state: LoadState) -> MenuEntries:
    """Return the entries that do not come from the data. The first stands for None."""
    time_label = f"auto ({shorten_name(state.time_name)})" if state.time_name else AUTO
    entries: dict[str, MenuEntries] = {
        "sheet": {AUTO: AUTO},
        "time": {AUTO: time_label, False: "row order"},
        "pivot": {AUTO: "none"},
        "groups": {False: "none"},
        "resample": {AUTO: "no step"},
        "average_over": {AUTO: "none"},
    }
    return (STATIC_ENTRIES | entries).get(trait, {})


def get_data_entries(trait: str, state: LoadState) -> MenuEntries:
    """Return the sheets, columns or resampling steps that the menu of `trait` lists."""
    attribute = {
        "sheet": "sheet_names",
        "time": "columns",
        "pivot": "columns",
        "groups": "label_columns",
        "resample": "resampling_steps",
        "average_over": "poolable_columns",
    }.get(trait)
    return build_entries(getattr(state, attribute)) if attribute else {}


def get_entries(trait: str, state: LoadState) -> MenuEntries:
    """Return all entries of the menu of a loading option."""
    return get_special_entries(trait, state) | get_data_entries(trait, state)


def format_menu_instruction(suggestion: SuggestedOption, state: LoadState) -> str:
    """Phrase `suggestion` as an action on a control, or return "" if no control offers it."""
    option, value = ("dayfirst", YEAR_FIRST) if suggestion.option == "yearfirst" else suggestion[:2]
    if option not in CONTROL_LABELS or (option in FILE_ONLY_OPTIONS and not state.is_file):
        return ""
    label = CONTROL_LABELS[option]
    if option in TEXT_BOX_PLACEHOLDERS:
        if value is ...:
            return f"fill in “{label}”"
        return f"empty the box “{label}”" if value is None else f"set “{label}” to “{format_text_box(value)}”"
    entries = get_entries(option, state)
    if value is ...:
        return f"make a choice under “{label}”" if len(entries) > 1 else ""
    keys = list(entries)[:1] if value is None else value if isinstance(value, list | tuple) else [value]
    if not keys or any(key not in entries for key in keys):
        return ""
    return f"set “{label}” to " + " and ".join(f"“{entries[key]}”" for key in keys)


def format_menu_message(error: InvalidInputError, state: LoadState) -> str:
    """Return the message of `error`, with its suggestions in terms of the controls."""
    message = error.format_message(partial(format_menu_instruction, state=state))
    if error.code == "size_limit" and error.suggestions and message == error.cause:
        return f"{message} Use fewer variables or rows."
    return message


def format_text_box(value: object) -> str:
    """Return a trait's value as the content of its text box."""
    if value is False:
        return "none"
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)


def parse_text_box(trait: str, text: str) -> str | list[str] | int | None:
    """Return the value of `trait`. Items are separated by semicolons, or by commas not before a digit."""
    items = [item for item in re.split(r"\s*(?:;|,(?!\d))\s*", text.strip()) if item]
    if not items or items == [AUTO]:
        return None
    if trait == "header":
        return int(items[0]) if items[0].isdigit() and int(items[0]) else False
    return items[0] if len(items) == 1 else items
