"""Sphinx configuration. Formulas become MathML, which browsers render without scripts or network access."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from scripts.site.reference import convert_footnotes

project = html_title = "edm-widgets"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.githubpages"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

default_role = "code"
add_module_names = False
autodoc_typehints = "none"  # the docstrings give the types
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_theme_options = {"top_of_page_buttons": []}
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("player.js", {"type": "text/javascript", "defer": "defer"})]
html_favicon = "static/icon.svg"
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False


def _visit_math(translator: HTML5Translator, node: nodes.Element) -> None:
    translator.body.append(
        convert(node.astext(), display="block" if node.tagname == "math_block" else "inline")
    )
    raise nodes.SkipNode


def _process_docstring(
    app: Sphinx, object_type: str, name: str, documented_object: object, options: object, lines: list[str]
) -> None:
    lines[:] = convert_footnotes("\n".join(lines)).split("\n")


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _process_docstring)
    app.add_html_math_renderer("mathml", (_visit_math, None), (_visit_math, None))
