"""Compare the causality tests with Granger's and PCMCI: python -m benchmarks.links [pairs] [webs] [field]

Needs the peers' environment (benchmarks.peer_environment). The "field" part also needs ../shared/field.
"""

import sys
from collections import Counter

import numpy as np
from statsmodels.tsa.api import VAR

import edm_widgets as edm
from devtools.calibration import generate_samples
from devtools.simulations import communities, families

from .field_data import iter_populations, load_maizuru_fish
from .link_recovery import detect_links, format_recovery
from .peer_client import call_in_worker, describe_environments
from .timing import print_header, print_row, time_call

PAIR_RUN_COUNT, WEB_RUN_COUNT, NULL_TABLE_COUNT = 200, 20, 10  # for each cell of the tables
MAX_LAG = 8


def is_granger_causal(log_values):
    """Whether column 0 Granger-causes column 1 at the 5% level, in a VAR whose order is selected by BIC."""
    model = VAR(log_values)
    order = max(1, model.select_order(min(MAX_LAG, len(log_values) // 10)).bic)
    return model.fit(order).test_causality(1, 0).pvalue <= 0.05


def run_pcmci(values, max_lag):
    return call_in_worker("worker.links:run_pcmci", values, max_lag)


def label_links(table, adjacency):
    """Convert an adjacency matrix to (cause, effect) pairs of `table`'s column names."""
    return {(table.columns[i], table.columns[j]) for i, j in np.argwhere(adjacency)}


def time_pcmci(tables, max_lag):
    """Return the time in seconds for all `tables`, measured in the worker, and the links detected in each."""
    seconds, adjacencies = call_in_worker(
        "worker.links:time_pcmci", [table.to_numpy() for table in tables], max_lag
    )
    return seconds, list(map(label_links, tables, adjacencies, strict=True))


def run_pair_tests(x, y, weather):
    """Return whether `causality_test`, classic CCM, Granger's test and PCMCI each detect that x drives y."""
    link = edm.causality_test(x, y, given=weather, classic=True).x_drives_y
    covariates = [] if weather is None else [weather]
    return [
        link.verdict == "supported",
        link.classic.verdict == "supported",
        is_granger_causal(np.column_stack([np.log(x), np.log(y), *covariates])),
        run_pcmci(np.column_stack([x, y, *covariates]), 2)[0, 1],
    ]


def benchmark_pairs():
    """Print each method's detection rate on the two competitors."""
    null_families = {
        name: families.NON_CAUSAL_FAMILIES[name]
        for name in ("apart, with weather, given it", "apart, with weather, not given")
    }
    print_header("Two competitors", "points", "`causality_test`", "classic CCM", "Granger", "PCMCI")
    for name, family in (families.COMPETITOR_FAMILIES | null_families).items():
        for length in (30, 60, 100, 300) if name in ("weak link", "strong link") else (300,):
            samples = generate_samples(name, family, length, PAIR_RUN_COUNT)
            detections = [run_pair_tests(x, y, weather) for x, y, _, weather in samples]
            print_row(name, length, *np.mean(detections, axis=0).tolist())


def benchmark_webs():
    """Print each method's recall, false discovery proportion and time per run, on simulated food webs."""
    methods = {
        "`network`": lambda tables: time_call(lambda: [detect_links(table) for table in tables]),
        f"PCMCI, {MAX_LAG} lags": lambda tables: time_pcmci(tables, MAX_LAG),
        "PCMCI, lag 1": lambda tables: time_pcmci(tables, 1),
        "PCMCI, lag 1, logs": lambda tables: time_pcmci([np.log(table) for table in tables], 1),
    }
    web_families = {
        "ten species": communities.simulate_ten_species,
        "saturating web": communities.simulate_saturating_web,
        "logistic web": communities.simulate_logistic_web,
    }
    print("\nEach cell is: recall / false discovery proportion; time per run.")
    print_header("System", "points", *methods)
    for name, family in web_families.items():
        for length in (50, 100, 300):
            tables, true_links = zip(*generate_samples(name, family, length, WEB_RUN_COUNT), strict=True)
            cells = []
            for method in methods.values():
                seconds, detected_links = method(tables)
                cells.append(
                    f"{format_recovery(detected_links, true_links)}; {seconds / WEB_RUN_COUNT:.2f} s"
                )
            print_row(name, length, *cells)


def benchmark_field_data():
    """Print the nonlinearity verdicts on the wild populations, and the link counts for the Maizuru fish."""
    print("Nonlinearity:", Counter(edm.nonlinearity_test(series).verdict for series, _ in iter_populations()))
    fish, rng = load_maizuru_fish(), np.random.default_rng(0)
    print(edm.network(fish, period=24))
    # A circular shift by whole years keeps a column's seasonality and dynamics, and breaks its links.
    null_tables = [
        fish.apply(lambda column: np.roll(column, 24 * rng.integers(12))) for _ in range(NULL_TABLE_COUNT)
    ]
    methods = {
        "`network`": lambda table: detect_links(table, period=24),
        f"PCMCI, on logs with {MAX_LAG} lags": lambda table: label_links(
            table, run_pcmci(np.log1p(table.to_numpy()), MAX_LAG)
        ),
    }
    print_header("Links among 240", "In the data", "Mean of ten null tables")
    for name, method in methods.items():
        print_row(name, len(method(fish)), f"{np.mean([len(method(table)) for table in null_tables]):.1f}")


BENCHMARKS = {"pairs": benchmark_pairs, "webs": benchmark_webs, "field": benchmark_field_data}

if __name__ == "__main__":
    print(describe_environments(["tigramite"], ["statsmodels"]))
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
