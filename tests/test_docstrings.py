"""The public docstrings follow the NumPy convention, as numpydoc validates it."""

import dataclasses
import inspect

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import edm_widgets as edm
from edm_widgets.results.base import Result

ERROR_CODES = {
    *("GL06", "GL07", "GL08", "SS01"),  # unknown or misordered sections; no docstring or summary
    *("PR01", "PR02", "PR03", "PR04", "PR07", "PR10"),  # parameters: missing, unknown, untyped or undescribed
    *("RT01", "RT03"),  # no description of the return value
}
PARAMETER_CODES = {code for code in ERROR_CODES if code.startswith("PR")}
WIDGET_METHODS = ("update", "wait", "link", "save", "record", "close")
WITHOUT_LITERATURE = {  # utilities that implement no published method
    *("read_table", "resample", "SideBySide", "InvalidInputError", "InsufficientDataError"),
    *("style.of", "style.subplots", "exercises.check", "exercises.mystery"),
}


def collect_public_objects():
    objects = {}
    for name in edm.__all__:
        value = getattr(edm, name)
        if inspect.ismodule(value):
            objects |= {f"{name}.{member}": getattr(value, member) for member in value.__all__}
        else:
            objects[name] = value
    return objects


def is_result_class(value):
    return inspect.isclass(value) and issubclass(value, Result)


def find_errors(value):
    return [
        error
        for error in validate(f"{value.__module__}.{value.__qualname__}")["errors"]
        if error[0] in ERROR_CODES
    ]


def get_section(value, title):
    return NumpyDocString(inspect.getdoc(value))[title]


PUBLIC_OBJECTS = collect_public_objects()
RESULT_CLASSES = {name: value for name, value in PUBLIC_OBJECTS.items() if is_result_class(value)}
CALLABLES = {name: value for name, value in PUBLIC_OBJECTS.items() if name not in RESULT_CLASSES}


@pytest.mark.parametrize("name", CALLABLES)
def test_function_or_widget_documents_parameters_references_and_examples(name):
    value = CALLABLES[name]
    assert find_errors(value) == []
    assert get_section(value, "Examples")
    assert name in WITHOUT_LITERATURE or get_section(value, "References")
    assert not inspect.isclass(value) or get_section(value, "Attributes")


@pytest.mark.parametrize("name", WIDGET_METHODS)
def test_widget_method_documents_parameters(name):
    assert find_errors(getattr(edm.ThetaSlider, name)) == []


@pytest.mark.parametrize("name", RESULT_CLASSES)
def test_result_documents_every_public_attribute(name):
    result_class = RESULT_CLASSES[name]
    assert [error for error in find_errors(result_class) if error[0] not in PARAMETER_CODES] == []
    assert get_section(result_class, "References")
    documented = {
        attribute.strip()
        for base in result_class.__mro__
        if is_result_class(base)
        for entry in get_section(base, "Attributes")
        for attribute in entry.name.split(",")
    }
    fields = {field.name for field in dataclasses.fields(result_class) if not field.name.startswith("_")}
    assert fields <= documented
    assert all(attribute in fields or hasattr(result_class, attribute) for attribute in documented)


def test_every_returned_result_class_is_public():
    annotations = [inspect.signature(value).return_annotation for value in CALLABLES.values()]
    assert set(filter(is_result_class, annotations)) <= set(RESULT_CLASSES.values())
    assert RESULT_CLASSES
