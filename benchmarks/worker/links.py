"""tigramite's side of benchmarks.links."""

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

from benchmarks.timing import time_call


def run_pcmci(values, max_lag):
    """Return the adjacency matrix [cause, effect]: whether any lag is significant at an FDR of 5%."""
    result = PCMCI(DataFrame(values), ParCorr()).run_pcmci(
        tau_min=1, tau_max=max_lag, pc_alpha=0.05, fdr_method="fdr_bh"
    )
    return (result["p_matrix"][:, :, 1:] <= 0.05).any(axis=2) & ~np.eye(values.shape[1], dtype=bool)


def time_pcmci(arrays, max_lag):
    return time_call(lambda: [run_pcmci(values, max_lag) for values in arrays])
