"""The edm-widgets side of each job in benchmarks.peers. Input validation is included in the time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import edm_widgets as edm
from edm_widgets.forecasting.smap import THETA_GRID

from .skill import compute_correlation


class Job(NamedTuple):
    """One analysis, prepared on one data set of shape (rows, columns)."""

    run: Callable
    compute_rho: Callable  # converts any library's result to comparable skills
    peer_arguments: tuple  # for the function of the same name in worker/jobs.py


def _embed_states(x, E=3):
    """Return the complete delay vectors in float32, as FastCCM takes them."""
    return edm.embed(x, E=E)[E - 1 :].astype(np.float32)


def prepare_simplex(data):
    x = data[:, 0].copy()
    return Job(
        lambda: edm.simplex(x, E=3, theiler=0).predicted,
        lambda result: compute_correlation(result, x),
        (x, _embed_states(x)),
    )


def prepare_scan_E(data):
    x = data[:, 0].copy()
    skill = edm.scan(x, E=range(1, 11), theiler=0).rho
    return Job(
        lambda: edm.scan(x, E=range(1, 11), theiler=0).best,
        lambda result: skill[result - 1],  # kEDM returns only the best E, so compare the skill at that E
        (x, [_embed_states(x, E) for E in range(1, 11)]),
    )


def prepare_smap(data):
    x = data[:, 0].copy()
    return Job(
        lambda: edm.smap(x, E=3, theta=2, theiler=0).predicted,
        lambda result: compute_correlation(result, x),
        (x, _embed_states(x)),
    )


def prepare_scan_theta(data):
    x = data[:, 0].copy()
    return Job(
        lambda: edm.scan(x, E=3, theta=THETA_GRID, theiler=0).rho,
        lambda result: result[1:10],  # 0 < theta <= 4: at theta 0, kEDM keeps the query in its library
        (x, _embed_states(x), list(THETA_GRID)),
    )


def prepare_ccm(data):
    x, y = data[:, 0].copy(), data[:, 1].copy()
    sizes = np.linspace(10, len(x) - 5, 20).astype(int).tolist()
    return Job(
        lambda: edm.ccm(x, y, E=3, sizes=sizes, samples=100, theiler=0).to_frame().to_numpy().T,
        lambda result: result[:, 1:],
        (x, y, _embed_states(x), _embed_states(y), sizes),
    )


def prepare_ccm_matrix(data):
    is_off_diagonal = ~np.eye(data.shape[1], dtype=bool)
    return Job(
        lambda: edm.ccm_matrix(data, E=3, theiler=0).to_numpy(),
        lambda result: result[is_off_diagonal],
        (data, [_embed_states(x) for x in data.T]),
    )


def prepare_multiview(data):
    return Job(
        lambda: edm.multiview(data, theiler=0).predicted,
        lambda result: compute_correlation(result, data[:, 0]),
        (data,),
    )


def prepare_surrogate_test(data):
    x, y = data[:, 0].copy(), data[:, 1].copy()

    def compute_statistics():
        result = edm.surrogate_test(x, y, kind="phase", count=999, E=3, theiler=0)
        return result.statistic, result.null_statistics

    return Job(compute_statistics, lambda result: result[0], (x, y))  # the surrogates are random
