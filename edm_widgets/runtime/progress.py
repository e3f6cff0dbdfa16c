"""Progress notices and bars, in a notebook cell or on the terminal.

Whether one appears depends on the speed of the machine. So in a notebook it is a widget with no
text/plain output, removed when the work ends, which leaves nothing for nbval to compare.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ipywidgets import DOMWidget
    from tqdm import tqdm as ProgressBar


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _display_temporarily(widget: DOMWidget) -> Iterator[None]:
    """Display `widget` while the block runs, then clear the output and close the widget's models."""
    from IPython.display import display

    view = {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}
    handle = display({"application/vnd.jupyter.widget-view+json": view}, raw=True, display_id=True)
    try:
        yield
    finally:
        handle.update({"text/plain": ""}, raw=True)
        for component in (widget, *getattr(widget, "children", ())):
            component.layout.close()
            getattr(component, "style", component).close()
            component.close()


@contextmanager
def show_notice(text: str) -> Iterator[None]:
    """Show a line of text while the block runs."""
    if not _is_in_notebook():
        print(text, file=sys.stderr, flush=True)
        yield
    elif threading.current_thread() is threading.main_thread():
        from ipywidgets import Label

        with _display_temporarily(Label(text)):
            yield
    else:  # a worker thread has no output cell; the widget that started it shows a busy indicator
        yield


@contextmanager
def show_progress_bar(label: str, total: int, completed: int) -> Iterator[ProgressBar]:
    """Show a tqdm bar while the block runs. It is disabled if stderr is a pipe or a file."""
    options = {"desc": label, "total": total, "initial": completed, "leave": False}
    if _is_in_notebook():
        from tqdm.notebook import tqdm as notebook_bar

        bar = notebook_bar(display=False, delay=0, **options)  # with a delay, tqdm displays the bar itself
        with _display_temporarily(bar.container), bar:
            yield bar
    else:
        from tqdm import tqdm

        with tqdm(disable=None, **options) as bar:
            yield bar
