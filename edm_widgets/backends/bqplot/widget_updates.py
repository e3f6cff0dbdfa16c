"""Update the traits, visibility and CSS classes of ipywidgets with few comm messages."""

from contextlib import nullcontext
from dataclasses import is_dataclass

import numpy as np
from ipywidgets import DOMWidget, Widget

from edm_widgets.backends.bqplot.message_batch import redirect_to_active_batch


def is_deeply_equal(old: object, new: object) -> bool:
    """Compare dataclasses, lists and tuples recursively, and arrays by their bytes, so NaN equals NaN."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        return (old.shape, old.dtype) == (new.shape, new.dtype) and old.tobytes() == new.tobytes()
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        return False
    if is_dataclass(new):
        return type(old) is type(new) and is_deeply_equal(list(vars(old).values()), list(vars(new).values()))
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(is_deeply_equal, old, new, strict=True))
    return bool(old == new)


def set_changed_traits(widget: Widget, **traits: object) -> None:
    """Set the traits whose values differ, in one message. It joins the active `MessageBatch`, if any."""
    changed = {
        name: value for name, value in traits.items() if not is_deeply_equal(getattr(widget, name), value)
    }
    if changed:
        # Sliders and figures must validate their bounds after all are set. Marks have none to validate.
        deferred_validation = (
            widget.hold_trait_notifications() if isinstance(widget, DOMWidget) else nullcontext()
        )
        with redirect_to_active_batch(widget), widget.hold_sync(), deferred_validation:
            for name, value in changed.items():
                setattr(widget, name, value)


def set_visible(widget: DOMWidget, is_visible: object) -> None:
    """Show `widget` if `is_visible` is truthy, and otherwise remove it from the page's layout."""
    widget.layout.display = None if is_visible else "none"


def add_classes[W: DOMWidget](widget: W, *css_classes: str) -> W:
    """Add CSS classes in one message, and return `widget`."""
    with widget.hold_sync():
        for css_class in css_classes:
            widget.add_class(css_class)
    return widget


def toggle_class(widget: DOMWidget, css_class: str, is_enabled: object) -> None:
    """Add `css_class` if `is_enabled` is truthy, and otherwise remove it."""
    (widget.add_class if is_enabled else widget.remove_class)(css_class)
