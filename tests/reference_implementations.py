"""Naive reference implementations of the kernels, written from the definitions in docs/engine.md."""

import numpy as np


def build_problem(
    x, E=2, tau=1, tp=1, target=None, library=None, predict=None, where=None, groups=None, scale=True
):
    """Return the states, targets, library rows, origins and groups.

    `library`, `predict` and `where` are boolean masks, and replicates must be contiguous.
    """
    x = np.asarray(x, float).reshape(len(x), -1)
    n = len(x)
    target = x[:, 0] if target is None else np.asarray(target, float)
    library, predict, where = (
        np.ones(n, bool) if mask is None else mask for mask in (library, predict, where)
    )
    groups = np.zeros(n) if groups is None else np.asarray(groups)
    scale_factors = np.nanstd(x[library], axis=0) if scale else np.ones(x.shape[1])

    def get_value(column, t, s):
        return column[s] if 0 <= s < n and groups[s] == groups[t] else np.nan

    states = np.array(
        [[get_value(c, t, t - i * tau) for c in (x / scale_factors).T for i in range(E)] for t in range(n)]
    )
    targets = np.array([get_value(target, t, t + tp) for t in range(n)])
    complete_rows = [t for t in range(n) if not np.isnan(states[t]).any()]
    rows = [
        s
        for s in complete_rows
        if not np.isnan(targets[s])
        and where[s]
        and library[s + tp]
        and all(library[s - i * tau] for i in range(E))
    ]
    return states, targets, rows, [t for t in complete_rows if predict[t]], groups


def select_library_rows(rows, t, theiler, groups, tp):
    """Return `rows` outside the Theiler window of origin `t`, or all if its target is past the end.

    Time is the index within a replicate.
    """
    if t + tp >= np.searchsorted(groups, groups[t], "right"):
        return np.array(rows, int)
    time = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return np.array([s for s in rows if abs(time[s] - time[t]) > theiler], int)


def compute_simplex_weights(distances, k):
    """Return a weight for each distance, normalised. Ties at the kth distance divide the remaining ranks."""
    if len(distances) < k:
        return np.full(len(distances), np.nan)
    nearest, kth = np.sort(distances)[[0, k - 1]]
    if nearest == 0:
        return (distances == 0) / np.sum(distances == 0)
    tied = np.abs(distances - kth) <= 1e-9 * kth
    closer = (distances < kth) & ~tied
    weights = np.exp(-distances / nearest) * (closer + tied * (k - closer.sum()) / tied.sum())
    return weights / weights.sum()


def predict_simplex(x, k=None, theiler=0, library_rows=None, **options):
    """Return the origins, forecasts and observed targets. `library_rows` overrides the library."""
    states, targets, rows, origins, groups = build_problem(x, **options)
    predicted = []
    for t in origins:
        eligible_rows = select_library_rows(
            rows if library_rows is None else library_rows, t, theiler, groups, options.get("tp", 1)
        )
        weights = compute_simplex_weights(
            np.linalg.norm(states[eligible_rows] - states[t], axis=1), k or states.shape[1] + 1
        )
        predicted.append(weights @ targets[eligible_rows] if len(eligible_rows) else np.nan)
    return np.array(origins), np.array(predicted), targets[origins]


def fit_weighted_regression(states, targets, weights, ridge=0.0):
    """Return the intercept and slopes of a weighted ridge regression.

    Centring excludes the intercept from the penalty and from the minimum norm.
    """
    state_mean, target_mean = np.average(states, 0, weights**2), np.average(targets, 0, weights**2)
    penalty = np.sqrt(ridge) * np.eye(states.shape[1])
    design = np.vstack([(states - state_mean) * weights[:, None], penalty])
    slopes = np.linalg.lstsq(
        design, np.r_[(targets - target_mean) * weights, np.zeros(len(penalty))], rcond=1e-12
    )[0]
    return np.r_[target_mean - slopes @ state_mean, slopes]


def predict_smap(x, theta, theiler=0, ridge=0.0, standard_errors=False, **options):
    """Return the origins, forecasts, and either the scaled states' slopes or their jackknife errors."""
    states, targets, rows, origins, groups = build_problem(x, **options)
    predicted, slopes = [], []
    for t in origins:
        eligible_rows = select_library_rows(rows, t, theiler, groups, options.get("tp", 1))
        distances = np.linalg.norm(states[eligible_rows] - states[t], axis=1)
        weights = np.exp(-theta * distances / (distances.mean() or 1))
        system, penalty = (states[eligible_rows], targets[eligible_rows], weights), ridge * np.sum(weights**2)
        fit = fit_weighted_regression(*system, penalty)
        predicted.append(fit[0] + fit[1:] @ states[t])
        if standard_errors:
            leave_one_out_fits = [
                fit_weighted_regression(*(np.delete(a, i, 0) for a in system), penalty)
                for i in range(len(eligible_rows))
            ]
            fit = np.sqrt(np.sum((leave_one_out_fits - fit) ** 2, axis=0))
        slopes.append(fit[1:])
    return np.array(origins), np.array(predicted), np.array(slopes)


def compute_rho(predicted, observed):
    is_complete = ~np.isnan(predicted + observed)
    return np.corrcoef(predicted[is_complete], observed[is_complete])[0, 1]
