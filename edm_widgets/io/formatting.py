"""Format lists of cells and line numbers for the messages of `read_table`."""

from collections.abc import Iterable

MAX_LISTED_COUNT = 12


def format_list(items: Iterable[object]) -> str:
    """Join the first MAX_LISTED_COUNT `items` with commas, followed by the number of omitted items."""
    items = list(items)
    suffix = f" and {len(items) - MAX_LISTED_COUNT:,} more" if len(items) > MAX_LISTED_COUNT else ""
    return ", ".join(map(str, items[:MAX_LISTED_COUNT])) + suffix


def format_line_numbers(lines: Iterable[int]) -> str:
    """Format line numbers with consecutive runs as ranges, such as "lines 1 to 3, 7"."""
    runs: list[list[int]] = []
    for line in sorted(lines):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    ranges = format_list(f"{first}" if first == last else f"{first} to {last}" for first, last in runs)
    return f"line {ranges}" if ranges.isdigit() else f"lines {ranges}"


def format_cell_locations(cells: Iterable[tuple[int, str]]) -> str:
    """Format pairs of a line number and a description of its cell, such as "Line 3, 'x', line 7, 'y'"."""
    return "L" + format_list(f"line {line}, {description}" for line, description in cells)[1:]
