"""Time the public functions against kEDM, FastCCM and pyEDM: python -m benchmarks.peers [job ...]

Needs the peers' environment (benchmarks.peer_environment). Once a peer has taken over half a second for
a job, and twice as long as the fastest peer, it is excluded from the rest of that job.
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np

import edm_widgets as edm

from . import jobs
from .peer_client import call_in_worker, describe_environments
from .timing import format_duration, print_header, print_row, time_call


class JobSpec(NamedTuple):
    """A job's input shape and acceptance criteria."""

    column_count: int
    target_speedup_by_length: dict[int, int]
    rho_tolerance: float


PEERS = "kEDM", "FastCCM", "pyEDM"
DATA_GENERATORS = {
    "map": lambda n, seed: edm.systems.ricker(n, seed=seed),
    "flow": lambda n, seed: edm.systems.lorenz(n, seed=seed).x,
    "noise": lambda n, seed: edm.systems.white_noise(n, seed=seed),
    "counts": lambda n, seed: np.random.default_rng(seed).poisson(2 * edm.systems.ricker(n, seed=seed)),
}
JOB_SPECS = {
    "simplex": JobSpec(1, {1000: 2, 5000: 2, 50_000: 20}, 0.002),
    "scan_E": JobSpec(1, {300: 2, 1000: 2, 5000: 2}, 0.02),
    "smap": JobSpec(1, {300: 3, 1000: 3, 5000: 3}, 0.002),
    "scan_theta": JobSpec(1, {300: 4, 1000: 4, 5000: 4}, 0.002),
    "ccm": JobSpec(2, {300: 2, 1000: 2, 5000: 10}, 0.06),  # the libraries are random
    "ccm_matrix": JobSpec(50, {1000: 2}, 0.01),
    # pyEDM averages simplex forecasts, where edm-widgets averages nearest neighbours.
    "multiview": JobSpec(3, {300: 50}, 0.25),
    "surrogate_test": JobSpec(2, {300: 50}, 0.002),
}
# On counts, each peer keeps a different subset of the tied neighbours, where edm-widgets uses them all.
TIED_RHO_TOLERANCE = 0.25
SMAP_JOBS = ("smap", "scan_theta")  # these select no neighbours, so ties do not affect them
MAX_JITTER = 1e-3  # added to integer counts


def prepare_job(name, data):
    return getattr(jobs, f"prepare_{name}")(data)


def compute_rho_differences(name, data, peer_results, expected_rho, compute_rho):
    """Return each peer's largest absolute difference from `expected_rho`, the skill of edm-widgets.

    kEDM's S-map excludes every state at distance 0, and not only the query itself. So on integer data,
    where states repeat, it is compared on a jittered copy.
    """
    differences = {
        peer: np.nanmax(np.abs(compute_rho(result) - expected_rho)) for peer, result in peer_results.items()
    }
    if name in SMAP_JOBS and "kEDM" in differences and not np.any(data % 1):
        job = prepare_job(name, data + np.random.default_rng(0).uniform(0, MAX_JITTER, data.shape))
        kedm_result = call_in_worker("worker.jobs:run_job", name, job.peer_arguments, "kEDM")
        differences["kEDM"] = np.max(np.abs(job.compute_rho(kedm_result) - job.compute_rho(job.run())))
    return differences


def benchmark_job(name):
    """Print a row for each length and kind of data. Return a message for each rho outside its tolerance."""
    spec = JOB_SPECS[name]
    excluded_peers: set[str] = set()
    mismatches = []
    for n, target_speedup in spec.target_speedup_by_length.items():
        for data_kind, generate_series in DATA_GENERATORS.items():
            columns = [generate_series(n, seed + 1) for seed in range(spec.column_count)]
            data = np.column_stack(columns).astype(float)
            job = prepare_job(name, data)
            seconds, result = time_call(job.run)
            peer_timings = call_in_worker("worker.jobs:time_job", name, job.peer_arguments, excluded_peers)
            peer_seconds = {peer: timing[0] for peer, timing in peer_timings.items()}
            peer_results = {peer: timing[1] for peer, timing in peer_timings.items()}

            differences = compute_rho_differences(
                name, data, peer_results, job.compute_rho(result), job.compute_rho
            )
            has_ties = data_kind == "counts" and name not in SMAP_JOBS
            tolerance = TIED_RHO_TOLERANCE if has_ties else spec.rho_tolerance
            mismatches += [
                f"{name}, {n}, {data_kind}: {peer} by {difference:.3f}"
                for peer, difference in differences.items()
                if not difference <= tolerance
            ]

            # pyEDM is the baseline only for the jobs that neither kEDM nor FastCCM implements.
            baseline_peers = [peer for peer in peer_seconds if peer != "pyEDM"] or peer_seconds
            baseline_seconds = min(peer_seconds[peer] for peer in baseline_peers)
            time_limit = max(0.5, 2 * baseline_seconds)
            excluded_peers |= {peer for peer in peer_seconds if peer_seconds[peer] > time_limit}
            speedup = baseline_seconds / seconds
            print_row(
                name,
                f"{n:,}",
                data_kind,
                format_duration(seconds),
                *(format_duration(peer_seconds[peer]) if peer in peer_seconds else "" for peer in PEERS),
                f"{speedup:.1f}x{' MISS' * (speedup < target_speedup)}",
                f"{target_speedup}x",
                f"{max(differences.values()):.1g}",
            )
    return mismatches


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(describe_environments(["kedm", "fastccm", "torch", "pyEDM"]))
    print_header("Job", "n", "Data", "edm-widgets", *PEERS, "Ratio", "Target", "Largest difference in rho")
    if mismatches := [message for name in sys.argv[1:] or JOB_SPECS for message in benchmark_job(name)]:
        sys.exit("rho differs by more than its tolerance:\n" + "\n".join(mismatches))
    print("Every rho is within its tolerance.")
