"""Classify and parse one cell of a file: a formatted number, a date, a missing-value marker or text."""

import re
from collections.abc import Collection, Iterable
from datetime import date, time, timedelta

type Cell = str | int | float | bool | date | time | timedelta

UNCALCULATED_FORMULA = "uncalculated formula"  # replaces a formula cell that has no stored value
VALUE, TEXT, EMPTY = "v", "t", " "  # cell types: one character each, so that a row's types form a string
MISSING_MARKERS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "nat", "null", "none", "missing", "nd", "n.d.", r"\n"}
    | {"-", "--", "---", "–", "—", ".", "..", "...", "?", "#n/a", "#nv", "#div/0!", "#value!", "#num!"}
)
# Eurostat's quality flags, in alphabetical order: break, confidential, and so on.
_FLAG_LETTERS = "(?=[a-z])b?c?d?e?f?i?n?p?r?s?u?z?"
_FLAG = re.compile(rf"(?<=\d)( ?[*†#]+| {_FLAG_LETTERS}| ?\(?[pre]\)?| ?\[[a-z]\])$")
_PLACEHOLDER = re.compile(rf"\*+|-+|:( ?{_FLAG_LETTERS})?")
MONTH_ABBREVIATIONS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_PATTERN = (
    rf"(?<![a-z])({'|'.join(MONTH_ABBREVIATIONS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])"
)
TIME_OF_DAY_PATTERN = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?"
FOOTNOTE_PATTERN = r"(?<=\d) ?(\*+|[†#]|\(?[pre]\)?)$"  # a mark for provisional, revised or estimated
_DATE_PATTERNS = [
    r"\d{1,4}(?P<mark>[-/. ]) ?\d{1,2}(?P=mark) ?\d{1,4}",
    r"\d{4}[-/m–](\d\d?|\d{4})|\d\d?[-/]\d{4}|\d{4}-[0-3]\d\d",
    r"\d{4}[- ]?(q[1-4]|w\d\d?(-\d)?)|q[1-4][- ]?\d{4}|\d{4}-t[1-4]",
    rf"(\w+,? )?(\d+(st|nd|rd|th)?[-/. ]*)?{MONTH_PATTERN}[-/., ]*\d+((st|nd|rd|th)?[-/., ]+\d{{2,4}})?",
    rf"\d{{1,4}}[-/. ]*{MONTH_PATTERN}([-/. ]+\d\d?)?",
]
_TIME_ZONE_PATTERN = r"( ?[a-z]{1,5})?([+-][01]\d| ?[+-][01]\d:?(00|30|45))?"
_DATETIME = re.compile(
    rf"({'|'.join(_DATE_PATTERNS)})([ t,:]+{TIME_OF_DAY_PATTERN}{_TIME_ZONE_PATTERN})?|{TIME_OF_DAY_PATTERN}",
    re.IGNORECASE,
)
_NUMBER_BY_DECIMAL_MARK = {
    decimal: re.compile(
        rf"[+-]?(?=[{decimal}]?\d)(\d*|[1-9]\d{{0,2}}([{thousands} ']\d{{2,3}})*[{thousands} ']\d{{3}})"
        rf"([{decimal}]\d*)?(e[+-]?\d+)?",
        re.ASCII,
    )
    for decimal, thousands in (".,", ",.")
}
_TO_ASCII = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'", "E": "e"})
_TO_FLOAT_SYNTAX = {mark: str.maketrans(dict.fromkeys(".,' ", "") | {mark: "."}) for mark in ".,"}


def _normalise_number(cell: str) -> str:
    """Replace Unicode signs and spaces with ASCII, and strip currency and percent signs."""
    return cell.translate(_TO_ASCII).strip("%$€£ ").lstrip("'")


def get_valid_decimal_marks(cell: str) -> str:
    """Return the decimal marks with which `cell` parses as a number: "", ".", "," or ".,"."""
    text = _normalise_number(cell)
    return "".join(mark for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items() if pattern.fullmatch(text))


def parse_number(cell: str, decimal_mark: str) -> float:
    """Parse a number that may have thousands separators and a currency or percent sign."""
    return float(_normalise_number(cell).translate(_TO_FLOAT_SYNTAX[decimal_mark]))


def is_ambiguous_number(cell: str) -> bool:
    """Return whether the value of `cell` depends on the decimal mark, as that of 1,234 does."""
    return ("." in cell or "," in cell) and len(get_valid_decimal_marks(cell)) == 2


def is_date_like(cell: str) -> bool:
    """Return whether `cell` has the syntax of a date, a time of day or both. It need not be a valid date."""
    return len(cell) < 60 and bool(_DATETIME.fullmatch(cell))


def format_cell(cell: Cell) -> str:
    """Format a typed cell as a spreadsheet displays it."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def is_missing(text: str, missing_markers: Collection[str]) -> bool:
    """Return whether stripped `text` is in `missing_markers`, or is a placeholder such as *** or a colon."""
    return text.lower() in missing_markers or bool(_PLACEHOLDER.fullmatch(text))


def remove_flag(text: str) -> str:
    """Return a number without its footnote mark or quality flag, and any other text unchanged."""
    unflagged = _FLAG.sub("", text)
    return unflagged if unflagged == text or get_valid_decimal_marks(unflagged) else text


def is_number_like(cell: str) -> bool:
    """Return whether `cell` is a number, also if censored (<0.1), flagged (2004*) or not yet calculated."""
    return cell == UNCALCULATED_FORMULA or bool(get_valid_decimal_marks(_FLAG.sub("", cell.lstrip("<>≤≥= "))))


def classify_cell(cell: Cell | None, missing_markers: Collection[str]) -> str:
    """Return VALUE for a number or date, EMPTY for a missing value, and otherwise TEXT."""
    if not isinstance(cell, str):
        return TEXT if isinstance(cell, bool) else EMPTY if cell is None or cell != cell else VALUE
    cell = cell.strip()
    if not cell or (is_missing(cell, missing_markers) and not get_valid_decimal_marks(cell)):
        return EMPTY
    return VALUE if is_number_like(cell) or is_date_like(re.sub(FOOTNOTE_PATTERN, "", cell)) else TEXT


def has_only_date_characters(cells: Iterable[str]) -> bool:
    """Return whether all `cells` consist of digits and date separators. A fast path for large columns."""
    try:
        return not "".join(cells).encode().translate(None, b"0123456789-/:. T")
    except TypeError:  # a cell is NaN or None
        return False
