from tests.widget_registry import close_new_widgets  # noqa: F401
