"""The structure of the exercises. exercise_plugin.py grades their solutions and mistakes under nbval."""

import symtable

import pytest

import edm_widgets as edm
from tests.course.lessons import get_exercise_name, load_mistakes, parametrize_lessons, read_cells


def find_global_names(source):
    """Return the global names that `source` binds, and those that it reads without binding them."""
    module = symtable.symtable(source, "cell", "exec")
    bound = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_local()}
    scopes, read = [module], set()
    for scope in scopes:
        scopes += scope.get_children()
        read |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return bound, read - bound


def test_global_names_are_found_in_nested_scopes():
    assert find_global_names("import a\ndef f(x): return x + b\nc = (d for e in a)") == (
        {"a", "f", "c"},
        {"b", "d"},
    )


@parametrize_lessons
def test_no_cell_reads_a_name_that_only_an_exercise_binds(path):
    lesson_names, exercise_names = set(), set()
    for cell in read_cells(path, "code"):
        bound, read = find_global_names(cell.source)
        assert read & (exercise_names - lesson_names) == set(), cell.source
        (exercise_names if get_exercise_name(cell) else lesson_names).update(bound)


@parametrize_lessons
def test_each_exercise_lists_likely_mistakes(path):
    listed = {name for name, mistakes in load_mistakes(path).items() if mistakes}
    assert listed == set(filter(None, map(get_exercise_name, read_cells(path))))


def test_an_unknown_exercise_is_an_error():
    with pytest.raises(ValueError, match="no exercise"):
        edm.exercises.check("2.9", 1)
