"""The test of convergent cross mapping as it is usually published, for comparison with the literature."""

import numpy as np

from edm_widgets.data.table import Table
from edm_widgets.embedding.dimensions import find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.embedding.search import NeighbourSearcher
from edm_widgets.inference import messages
from edm_widgets.inference.crossmap_test import compute_rho_at_extreme_sizes
from edm_widgets.inference.reasons import CROSSMAP_EVIDENCE, ReasonCode
from edm_widgets.inference.surrogate_test import surrogate_test
from edm_widgets.inference.verdict import SUPPORTED, UNSUPPORTED, Verdict
from edm_widgets.models import calibration


def run_classic_ccm_test(
    cause: Table,
    effect: Table,
    E: int | None,
    tau: int,
    theiler: int | None,
    period: float | None,
    count: int,
    seed: int,
) -> Verdict:
    """Test the untransformed values at lag 0 for convergence (Sugihara et al. 2012) and against surrogates.

    The surrogates of `cause` are seasonal if `period` fits twice into the data, and otherwise
    phase-randomised.
    """
    if E is None:
        E = _select_dimension(effect, tau, theiler)
    kind = "seasonal" if period and 2 * period <= cause.timeline.max_replicate_length else "phase"
    test = surrogate_test(
        cause, effect, kind=kind, count=count, E=E, tau=tau, theiler=theiler, period=period or None, seed=seed
    )
    small_library_rho, full_library_rho = compute_rho_at_extreme_sizes(test._problem, seed)
    if test.p_value > calibration.ALPHA:
        verdict, reason_code = UNSUPPORTED, ReasonCode.NOT_SIGNIFICANT
    elif full_library_rho > max(np.nan_to_num(small_library_rho), 0):
        verdict, reason_code = SUPPORTED, ReasonCode.SIGNIFICANT
    else:
        verdict, reason_code = UNSUPPORTED, ReasonCode.NO_CONVERGENCE
    (cause_name,), (effect_name,) = cause.names, effect.names
    return Verdict(
        claim=messages.format_classic_claim(cause_name, effect_name),
        verdict=verdict,
        p_value=test.p_value,
        p_values={CROSSMAP_EVIDENCE: test.p_value},
        evidence=(CROSSMAP_EVIDENCE,) if verdict == SUPPORTED else (),
        reason=messages.format_classic_reason(E, small_library_rho, full_library_rho, count, kind),
        reason_code=reason_code,
        null=messages.format_classic_null(cause_name, effect_name, kind),
        statistic=test.statistic,
        null_statistics=test.null_statistics,
        settings={**test._problem.settings, "count": count, "kind": kind},
    )


def _select_dimension(effect: Table, tau: int, theiler: int | None) -> int:
    """Return the smallest E whose one-step simplex forecast of `effect` is nearly the best."""
    setup = EmbeddingSetup.from_tables(effect, effect).adjust_for_replicate_means()
    dimensions = find_usable_dimensions(setup, tau, 1, theiler)
    rho = [NeighbourSearcher(setup.build_problem(E, tau, 1, theiler)).compute_rho()[0] for E in dimensions]
    return dimensions[find_first_near_best(np.array(rho))]
