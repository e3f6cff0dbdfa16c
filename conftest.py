import numpy as np
import pytest
from hypothesis import settings

import edm_widgets as edm

pytest_plugins = ["tests.suite_plugin", "tests.course.exercise_plugin"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("release", settings.get_profile("seeded"), max_examples=400)
settings.load_profile("seeded")


@pytest.fixture
def fewer_repetitions(monkeypatch):
    """Lower the default numbers of surrogates and backtest origins, for tests that check neither."""
    for function in edm.nonlinearity_test, edm.causality_test:
        monkeypatch.setitem(function.__kwdefaults__, "count", 39)
    monkeypatch.setattr(edm.backtest, "__defaults__", (4, *edm.backtest.__defaults__[1:]))


@pytest.fixture(autouse=True)
def populate_doctest_namespace(doctest_namespace):
    doctest_namespace.update(edm=edm, np=np)
