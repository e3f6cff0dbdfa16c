"""Each "Try" prompt has a browser test function, whose docstring quotes the lesson verbatim."""

import inspect

from tests.browser.tries import get_try_functions
from tests.course.lessons import find_try_prompts, parametrize_lessons, read_cells


@parametrize_lessons
def test_each_try_has_a_function_that_quotes_it(path):
    assert len(get_try_functions(path)) == len(list(find_try_prompts(path))) > 0
    for function, (cell_index, prompt) in zip(get_try_functions(path), find_try_prompts(path), strict=True):
        assert read_cells(path)[cell_index].cell_type == "code"
        quotations = inspect.getdoc(function).splitlines()
        assert [quotation for quotation in quotations if quotation not in prompt] == [], function.__name__
