"""Write the API reference: an autodoc directive for every public name."""

import inspect
import re
from pathlib import Path

import edm_widgets as edm
from edm_widgets.backends.bqplot.exportable import ExportableWidget
from edm_widgets.widgets.core.explorer import Explorer

COMMON_WIDGET_MEMBERS = "result, caption, stages, update, wait, link, save, record, close"


def write_pages(output_directory: Path) -> None:
    """Create `output_directory`, with one reStructuredText page for each section and each public module."""
    exports = {name: getattr(edm, name) for name in edm.__all__}
    functions = [name for name, value in exports.items() if inspect.isfunction(value)]
    classes = {name: value for name, value in exports.items() if inspect.isclass(value)}
    exceptions = [name for name, cls in classes.items() if issubclass(cls, Exception)]
    widgets = [name for name, cls in classes.items() if issubclass(cls, ExportableWidget)]
    results = [name for name in classes if name not in exceptions + widgets]
    pages = {
        "Functions": [_format_directive("function", name) for name in functions],
        "Results": [_format_result_directive(classes[name]) for name in results],
        "Widgets": [
            *(_format_directive("class", name, ":members:") for name in widgets),
            _format_heading("Common members", "-"),
            _format_directive(
                "class",
                "Explorer",
                f":members: {COMMON_WIDGET_MEMBERS}",
                ":inherited-members:",
                module=Explorer.__module__,
            ),
        ],
        "Exceptions": [_format_directive("exception", name) for name in exceptions],
    }
    for name, module in exports.items():
        if inspect.ismodule(module):
            pages[f"edm.{name}"] = [
                f"{module.__doc__}\n",
                *(_format_directive("function", member, module=module.__name__) for member in module.__all__),
            ]
    output_directory.mkdir()
    for page_number, (title, blocks) in enumerate(pages.items(), 1):
        filename = f"{page_number}-{title.lower().removeprefix('edm.')}.rst"
        (output_directory / filename).write_text("\n".join([_format_heading(title, "="), *blocks]), "utf-8")


def convert_footnotes(docstring: str) -> str:
    """Convert numbered footnotes to list items, and references to them to plain text.

    Each NumPy docstring numbers its References from 1, but footnote labels must be unique on a page.
    """
    docstring = re.sub(
        r"^\.\. (\[\d+\] .*(?:\n +\S.*)*)",
        lambda match: "- " + " ".join(match[1].split()),
        docstring,
        flags=re.MULTILINE,
    )
    return re.sub(r"(\[\d+\])_", r"\1", docstring)


def _format_heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}\n"


def _format_directive(object_type: str, name: str, *options: str, module: str = "edm_widgets") -> str:
    lines = [f".. currentmodule:: {module}", "", f".. auto{object_type}:: {name}"]
    return "\n".join([*lines, *(f"   {option}" for option in options), ""])


def _format_result_directive(result_class: type) -> str:
    """Hide the constructor's signature, and a named tuple's "Alias for field number" entries."""
    options = [":members:"]
    if field_names := getattr(result_class, "_fields", ()):
        options.append(f":exclude-members: {', '.join(field_names)}")
    return _format_directive("class", f"{result_class.__name__}()", *options)
