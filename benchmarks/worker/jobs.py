"""The peers' side of benchmarks.jobs. Each `prepare_` function returns one call for each peer.

Input is converted to each peer's native form outside the timing: float32 for kEDM, delay
vectors for FastCCM, and a DataFrame for pyEDM.
"""

import kedm
import numpy as np
import pandas as pd
import pyEDM
from fastccm import PairwiseCCM

from benchmarks.skill import compute_correlation
from benchmarks.timing import time_call

FASTCCM_MODEL = PairwiseCCM()


def time_job(name, arguments, excluded_peers):
    """Return {peer: (time in seconds, result as an array)}."""
    calls = JOB_FACTORIES[name](*arguments)
    timings = {peer: time_call(call) for peer, call in calls.items() if peer not in excluded_peers}
    return {peer: (seconds, np.asarray(result)) for peer, (seconds, result) in timings.items()}


def run_job(name, arguments, peer):
    return np.asarray(JOB_FACTORIES[name](*arguments)[peer]())


def _build_frame(**columns):
    """Return pyEDM's input, and its options for using every row as library and prediction set."""
    n = len(next(iter(columns.values())))
    return pd.DataFrame({"time": np.arange(1, n + 1)} | columns), {"lib": f"1 {n}", "pred": f"1 {n}"}


def _run_fastccm(states, **options):
    return FASTCCM_MODEL.predict_matrix([states], [states[:, :1]], [states], tp=1, **options)


def prepare_simplex(x, states):
    x_float32, (frame, row_options) = x.astype(np.float32), _build_frame(x=x)
    return {
        "kEDM": lambda: kedm.simplex(x_float32, x_float32, E=3),
        "FastCCM": lambda: _run_fastccm(states),
        "pyEDM": lambda: pyEDM.Simplex(frame, "x", "x", E=3, **row_options).Predictions[1:],
    }


def prepare_scan_E(x, embeddings):
    x_float32, (frame, row_options) = x.astype(np.float32), _build_frame(x=x)
    return {
        "kEDM": lambda: kedm.edim(x_float32, 10),
        "FastCCM": lambda: (
            1 + np.argmax([compute_correlation(_run_fastccm(states), x) for states in embeddings])
        ),
        "pyEDM": lambda: (
            1
            + pyEDM.EmbedDimension(frame, "x", "x", numProcess=2, showPlot=False, **row_options).rho.argmax()
        ),
    }


def prepare_smap(x, states):
    x_float32, (frame, row_options) = x.astype(np.float32), _build_frame(x=x)
    return {
        "kEDM": lambda: kedm.smap(x_float32, x_float32, E=3, theta=2),
        "FastCCM": lambda: _run_fastccm(states, method="smap", theta=2.0),
        "pyEDM": lambda: pyEDM.SMap(frame, "x", "x", E=3, theta=2, **row_options)["predictions"].Predictions[
            1:
        ],
    }


def prepare_scan_theta(x, states, thetas):
    x_float32, (frame, row_options) = x.astype(np.float32), _build_frame(x=x)
    return {
        "kEDM": lambda: [
            compute_correlation(kedm.smap(x_float32, x_float32, E=3, theta=theta), x) for theta in thetas
        ],
        "FastCCM": lambda: [
            compute_correlation(_run_fastccm(states, method="smap", theta=theta), x) for theta in thetas
        ],
        "pyEDM": lambda: (
            pyEDM.PredictNonlinear(
                frame, "x", "x", thetas, E=3, numProcess=2, showPlot=False, **row_options
            ).rho
        ),
    }


def prepare_ccm(x, y, x_states, y_states, sizes):
    x_float32, y_float32 = x.astype(np.float32), y.astype(np.float32)
    frame, _ = _build_frame(x=x, y=y)

    def compute_skill_curve(effect, cause):
        def score_sample(size, seed):
            return FASTCCM_MODEL.score_matrix([effect], [cause[:, :1]], library_size=size, seed=seed).item()

        return [np.nanmean([score_sample(size, seed) for seed in range(100)]) for size in sizes]

    return {
        "kEDM": lambda: [
            kedm.ccm(*pair, lib_sizes=sizes, sample=100, E=3, seed=1)
            for pair in ((y_float32, x_float32), (x_float32, y_float32))
        ],
        "FastCCM": lambda: [compute_skill_curve(y_states, x_states), compute_skill_curve(x_states, y_states)],
        "pyEDM": lambda: pyEDM.CCM(frame, "y", "x", sizes, sample=100, E=3, seed=1).to_numpy().T[1:],
    }


def prepare_ccm_matrix(data, embeddings):
    data_float32, causes = data.astype(np.float32), [states[:, :1] for states in embeddings]
    return {
        "kEDM": lambda: kedm.xmap(data_float32, [3] * data.shape[1]).T,
        "FastCCM": lambda: FASTCCM_MODEL.score_matrix(embeddings, causes)[0],
    }


def prepare_multiview(data):
    split_row = len(data) // 2
    frame, _ = _build_frame(a=data[:, 0], b=data[:, 1], c=data[:, 2])
    options = {
        "lib": f"1 {split_row}",
        "pred": f"{split_row + 1} {len(data)}",
        "D": 3,
        "E": 3,
        "numProcess": 2,
    }
    return {"pyEDM": lambda: pyEDM.Multiview(frame, "a b c", "a", **options)["Predictions"].Predictions[1:]}


def prepare_surrogate_test(x, y):
    frame, row_options = _build_frame(x=x, y=y)

    def compute_statistics():
        surrogates = pyEDM.SurrogateData(frame, "x", "ebisuzaki", 999).iloc[:, 1:]
        runs = (
            pyEDM.Simplex(frame.assign(x=x), "y", "x", E=3, Tp=0, **row_options)
            for x in [frame.x, *surrogates.to_numpy().T]
        )
        return [run.Observations.corr(run.Predictions) for run in runs]

    return {"pyEDM": compute_statistics}


JOB_FACTORIES = {
    "simplex": prepare_simplex,
    "scan_E": prepare_scan_E,
    "smap": prepare_smap,
    "scan_theta": prepare_scan_theta,
    "ccm": prepare_ccm,
    "ccm_matrix": prepare_ccm_matrix,
    "multiview": prepare_multiview,
    "surrogate_test": prepare_surrogate_test,
}
