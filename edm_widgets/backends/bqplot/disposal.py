"""Close a tree of widgets. ipywidgets' own `close` leaves a box's children in the widget registry."""

from ipywidgets import Widget


def find_referenced_widgets(widget: Widget) -> list[Widget]:
    """Return the widgets in the synced traits of `widget`, such as its children, layout, marks and scales."""
    referenced = []
    pending = [getattr(widget, key) for key in widget.keys]
    while pending:
        value = pending.pop()
        if isinstance(value, Widget):
            referenced.append(value)
        elif isinstance(value, list | tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
    return referenced


def close_recursively(*widgets: Widget) -> None:
    """Close `widgets`, and every widget that they reference."""
    for widget in widgets:
        if widget.comm is not None:
            referenced = find_referenced_widgets(widget)
            widget.close()
            close_recursively(*referenced)
