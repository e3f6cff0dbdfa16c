"""Each kernel against its reference implementation, on seeded random problems."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from edm_widgets.embedding.libraries import RandomLibraries
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.embedding.search import NeighbourSearcher
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.forecasting import smap
from edm_widgets.kernels import kdtree, local_regression, simd, skill
from edm_widgets.kernels.matern import MaternCovariance
from tests import reference_implementations as reference

SAMPLERS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "counts": lambda random, shape: random.poisson(1.0, shape).astype(float),
    "zeros": lambda random, shape: random.exponential(size=shape) * (random.random(shape) < 0.2),
    "skewed": lambda random, shape: np.exp(3 * random.normal(size=shape)),
}


@st.composite
def draw_problem(draw, kinds=tuple(SAMPLERS)):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, columns = draw(st.integers(60, 220)), draw(st.integers(1, 3))
    x = SAMPLERS[draw(st.sampled_from(kinds))](random, (n, columns))
    x[random.random(x.shape) < draw(st.sampled_from([0, 0.03]))] = np.nan
    options = {
        "E": draw(st.integers(1, 4)),
        "tau": draw(st.integers(1, 2)),
        "tp": draw(st.integers(-3, 3)),
        "theiler": draw(st.sampled_from([0, 1, 7])),
    }
    optional = {
        "groups": np.sort(random.integers(0, 3, n)),
        "library": (np.arange(n) % 70) < 55,
        "predict": random.random(n) < 0.5,
        "where": random.random(n) < 0.8,
        "target": random.normal(size=n),
    }
    return x, options | {name: optional[name] for name in draw(st.sets(st.sampled_from(sorted(optional))))}


def call_or_reject(method, x, **options):
    """Call `method`, and discard the Hypothesis example if its data are insufficient."""
    try:
        return method(x, **options)
    except InsufficientDataError:
        reject()


@given(draw_problem(), st.sampled_from([None, 1, 2, 9, 25]), st.booleans())
def test_simplex_matches_reference(problem, k, scale):
    x, options = problem
    actual = call_or_reject(edm.simplex, x, k=k, scale=scale, **options)
    origins, predicted, observed = reference.predict_simplex(x, k=k, scale=scale, **options)
    assert_array_equal(actual.origin, origins)
    assert_array_equal(actual.observed, observed)
    assert_allclose(actual.predicted, predicted, rtol=1e-9, atol=1e-9)


@given(draw_problem(("normal", "counts")), st.sampled_from([0, 0.5, 3]), st.sampled_from([0, 0.05]))
def test_smap_matches_reference(problem, theta, ridge):
    x, options = problem
    actual = call_or_reject(edm.smap, x, theta=theta, ridge=ridge, **options)
    origins, predicted, slopes = reference.predict_smap(x, theta, ridge=ridge, **options)
    assert_array_equal(actual.origin, origins)
    assert_allclose(actual.predicted, predicted, atol=1e-8)
    assert_allclose(
        actual.coefficients.to_numpy()[:, 1:] * actual._setup.scale_factors.repeat(options["E"]),
        slopes,
        atol=1e-7,
    )


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_smap_standard_errors_match_jackknife(ridge):
    x = edm.systems.ricker(n=50).to_numpy()
    expected = reference.predict_smap(x, 2, ridge=ridge, standard_errors=True, E=2)[2] / x.std()
    assert_allclose(edm.smap(x, E=2, theta=2, ridge=ridge).standard_errors, expected, rtol=1e-7)


@pytest.mark.parametrize(("dt", "E", "theta"), [(0.01, 8, 2), (0.005, 6, 8), (0.05, 3, 30)])
def test_smap_is_accurate_on_nearly_collinear_lags(dt, E, theta):
    x = edm.systems.lorenz(400, dt=dt).x.to_numpy()
    assert_allclose(
        edm.smap(x, E=E, theta=theta, tp=3, theiler=0).predicted,
        reference.predict_smap(x, theta, E=E, tp=3)[1],
        atol=1e-6,
    )


def test_smap_matches_exact_arithmetic_at_large_theta():
    x = edm.systems.ricker(n=60).to_numpy()
    actual = edm.smap(x, E=1, theta=80, scale=False)
    for t in range(0, 59, 7):
        rows = np.delete(np.arange(59), t)
        distances = np.abs(x[rows] - x[t])
        w, a, b = (
            np.array([Fraction(v) for v in values])
            for values in (np.exp(-160 * distances / distances.mean()), x[rows], x[rows + 1])
        )
        a, target_mean = a - Fraction(x[t]), (w * b).sum() / w.sum()
        state_mean = (w * a).sum() / w.sum()
        slope = (w * (a - state_mean) * b).sum() / (w * (a - state_mean) ** 2).sum()
        assert actual.predicted[t] == pytest.approx(float(target_mean - slope * state_mean), abs=1e-7)


def test_singular_design_gets_minimum_norm_slopes():
    x = np.sin(0.3 * np.arange(120))
    actual = edm.smap(x, E=5, theta=2)
    assert_allclose(
        actual.coefficients.to_numpy()[:, 1:] * x.std(), reference.predict_smap(x, 2, E=5)[2], atol=1e-8
    )
    assert np.isinf(actual.standard_errors).all(axis=None)


@given(st.integers(0, 1000), st.sampled_from(sorted(SAMPLERS)), st.sampled_from([0, 4]))
def test_nested_libraries_match_separate_searches(seed, kind, theiler):
    x, y = SAMPLERS[kind](np.random.default_rng(seed), (2, 120))
    libraries = RandomLibraries(EmbeddingSetup.from_input(x, y).build_problem(2, 1, 0, theiler), seed)
    sizes = np.array([60, 12, 119])
    for size, actual in zip(sizes, libraries.compute_rho(sizes, 1)[0], strict=True):
        _, predicted, observed = reference.predict_simplex(
            x, target=y, tp=0, theiler=theiler, library_rows=libraries.draw_library(size)
        )
        if np.nanstd(predicted) > 1e-9:
            assert actual == pytest.approx(reference.compute_rho(predicted, observed), abs=1e-7)


@given(st.integers(0, 1000), st.sampled_from(sorted(SAMPLERS)), st.integers(2, 148))
def test_reported_neighbours_reproduce_forecast(seed, kind, origin):
    x = SAMPLERS[kind](np.random.default_rng(seed), 150)
    problem = EmbeddingSetup.from_input(x).build_problem(3, 1, 1, 2)
    neighbours = NeighbourSearcher(problem).find_neighbours(origin)
    assert neighbours.weights.sum() == pytest.approx(1)
    assert (np.abs(neighbours.rows - origin) > 2).all()
    assert neighbours.weights @ x[neighbours.rows + 1] == pytest.approx(
        edm.simplex(x, E=3, theiler=2).predicted[origin - 2]
    )
    assert_allclose(
        neighbours.distances,
        np.linalg.norm(problem.get_states(neighbours.rows) - problem.get_states(origin), axis=1),
    )


@given(st.integers(0, 1000), st.sampled_from(sorted(SAMPLERS)), st.integers(1, 11))
def test_kd_tree_bounding_boxes_are_tight(seed, kind, E):
    x = SAMPLERS[kind](np.random.default_rng(seed), 400)
    rows, offsets = np.arange(E, 400), -np.arange(E)
    forest = kdtree.build_kd_forest(x, offsets, rows, np.array([len(rows)]), x[:, None].copy())
    assert_array_equal(np.sort(forest.rows), rows)
    node_stack = [0]
    while node_stack:
        node = node_stack.pop()
        start, stop, child, _ = forest.nodes[node]
        states = x[forest.rows[start:stop, None] + offsets]
        assert_array_equal(forest.boxes[node, :2, :E], [states.min(axis=0), states.max(axis=0)])
        node_stack += [child, child + 1] if child > 0 else []


@given(st.integers(0, 1000))
def test_skill_metrics_match_reference(seed):
    random = np.random.default_rng(seed)
    predicted, observed = np.where(random.random((2, 50)) < 0.1, np.nan, random.normal(size=(2, 50)) + 1e6)
    error = predicted - observed
    expected = (
        reference.compute_rho(predicted, observed),
        np.nanmean(abs(error)),
        np.nanmean(error**2) ** 0.5,
        sum(error == error),
    )
    assert_allclose(skill.compute_skill_metrics(predicted[None], observed[None])[0], expected, rtol=1e-8)


def test_rho_of_constant_forecast_is_nan():
    assert np.isnan(skill.compute_skill_metrics(np.full((1, 30), 0.1), np.arange(30.0)[None])[0, skill.RHO])


def test_exp_negative_matches_math_exp():
    exp_negative = njit(lambda x: simd.extract_lane(simd.exp_negative(simd.broadcast(x)), 0))
    for x in np.r_[np.linspace(0, 3, 200), np.linspace(3, 299, 200)]:
        assert exp_negative(x) == pytest.approx(math.exp(-x), rel=1e-15, abs=0)
    assert exp_negative(math.inf) == 0


def test_strided_origins_compile_no_second_signature():
    problem = EmbeddingSetup.from_input(np.random.default_rng(0).normal(size=60)).build_problem(2, 1, 1, 0)
    all_origins = smap.fit_local_models(problem, [2.0])
    assert_array_equal(
        smap.fit_local_models(replace(problem, origins=problem.origins[::2]), [2.0]), all_origins[..., ::2]
    )
    assert len(local_regression._fit_blocks.signatures) == 1


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 5))
def test_matern_covariance_matches_formula(row_count, column_count, dimension):
    random = np.random.default_rng([row_count, column_count])
    row_states, column_states = (
        random.normal(size=(row_count, dimension)),
        random.normal(size=(column_count, dimension)),
    )
    covariance, negative_derivative = MaternCovariance(row_count, column_count).evaluate(
        row_states, column_states, 0.7
    )
    for i, j in np.ndindex(row_count, column_count):
        scaled_distance = math.sqrt(6) * math.dist(row_states[i], column_states[j])
        assert covariance[i, j] == pytest.approx(
            0.7 * (1 + scaled_distance + scaled_distance**2 / 3) * math.exp(-scaled_distance), rel=1e-12
        )
        assert negative_derivative[i, j] == pytest.approx(
            0.7 * (1 + scaled_distance) * math.exp(-scaled_distance), rel=1e-12
        )
