"""The widgets' stylesheet, with the palette as CSS variables."""

from pathlib import Path

from edm_widgets.scene.palette import COLOURS

DARK_THEME_SELECTOR = '[data-jp-theme-light="false"] .edm, .vscode-dark .edm, html[theme="dark"] .edm'


def build_stylesheet(extra_css: str = "") -> str:
    """Return a <style> element with both themes' colours, the rules of style.css, and `extra_css`."""
    light, dark = (
        ";".join(f"--edm-{name}:{pair[theme]}" for name, pair in COLOURS.items()) for theme in (0, 1)
    )
    rules = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")
    return f"<style>.edm{{{light}}} {DARK_THEME_SELECTOR}{{{dark}}} {rules} {extra_css}</style>"
