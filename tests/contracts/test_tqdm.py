"""What runtime/progress.py assumes of tqdm's notebook bar."""

import IPython.display
import tqdm.notebook

from edm_widgets.runtime import progress


def test_the_bar_is_a_widget_that_tqdm_does_not_display_itself(monkeypatch):
    displayed = []
    monkeypatch.setattr(progress, "_is_in_notebook", lambda: True)
    monkeypatch.setattr(
        IPython.display,
        "display",
        lambda data, **_: displayed.append(data) or IPython.display.DisplayHandle(),
    )
    with progress.show_progress_bar("surrogates", total=10, completed=0) as bar:
        assert isinstance(bar, tqdm.notebook.tqdm)
        bar.update(4)
        bar.refresh()
        assert bar.container.children[1].value == 4
        assert displayed[0]["application/vnd.jupyter.widget-view+json"]["model_id"] == bar.container.model_id
        assert not bar.displayed
