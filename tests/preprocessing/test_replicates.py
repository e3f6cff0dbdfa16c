"""Replicates that are cross-correlated, or whose means differ."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from devtools.paths import SHARED
from devtools.simulations.families import compute_group_labels, simulate_sites

SITE_LABELS = np.repeat(range(10), 30)


def make_correlated_sites(seed, **options):
    return simulate_sites(np.random.default_rng(seed), 30, **options)


def make_sites_with_distinct_means(seed):
    """Return independent noise with a different mean at skill_by_group site."""
    return np.random.default_rng(seed).normal(size=300) + 2 * SITE_LABELS


@pytest.mark.parametrize("method", [edm.simplex, lambda x, **options: edm.smap(x, theta=8, **options)])
@pytest.mark.parametrize(
    "reformat",
    [
        lambda x: (x, SITE_LABELS),
        lambda x: (x.to_numpy(), SITE_LABELS),
        lambda x: (x.set_axis(pd.to_datetime(x.index.astype(str), format="%Y")), SITE_LABELS),
        lambda x: (x[x.index >= 1980 + SITE_LABELS], SITE_LABELS[x.index >= 1980 + SITE_LABELS]),
        lambda x: (x.reset_index(drop=True).drop([5, 77]), np.delete(SITE_LABELS, [5, 77])),
    ],
    ids=["years", "no times", "dates", "staggered starts", "row numbers with some dropped"],
)
def test_library_excludes_the_same_time_in_other_replicates(method, reformat):
    skills = [
        method(x, groups=groups).rho
        for x, groups in (reformat(make_correlated_sites(seed)) for seed in range(12))
    ]
    assert np.mean(skills) < 0.1


def test_library_keeps_replicates_from_other_times():
    x = edm.systems.ricker(60).to_numpy()
    repeated = pd.Series(np.r_[x, x], pd.Index(np.r_[1900:1960, 1960:2020], name="year"))
    assert edm.simplex(repeated, groups=np.repeat([0, 1], 60)).rmse == 0


@pytest.mark.parametrize("kind", ["shuffle", "phase", "iaaft", "seasonal"])
def test_surrogates_preserve_correlation_between_replicates(kind):
    x = make_correlated_sites(0, region_count=2).mask(np.arange(300) % 41 == 0)
    surrogates = edm.surrogates(x, kind, 20, period=3, groups=SITE_LABELS)
    assert_array_equal(np.isnan(surrogates[0]), x.isna())
    assert_allclose(np.nanmean(surrogates, axis=1), x.mean())
    correlations = np.mean([pd.DataFrame(row.reshape(10, 30).T).corr() for row in surrogates], axis=0)
    assert_allclose(correlations, pd.DataFrame(x.to_numpy().reshape(10, 30).T).corr(), atol=0.25)
    assert abs(np.mean([x.reset_index(drop=True).corr(pd.Series(row)) for row in surrogates])) < 0.25


@pytest.mark.parametrize(
    "distort",
    [lambda x: x, lambda x: x.mask(np.arange(210) % 11 == 0), lambda x: x + compute_group_labels(x)],
)
def test_values_duplicated_across_replicates_count_once(distort):
    random = np.random.default_rng(0)
    driver, plots = simulate_sites(random, 7, 30, 0.0), simulate_sites(random, 7, 30)
    link = edm.causality_test(distort(driver), plots, groups=compute_group_labels(plots)).x_drives_y
    assert link.verdict == "inconclusive"
    assert np.isnan(link.p_value)
    assert "only 7," in link.reason


def test_within_replicate_rho_excludes_differences_in_means():
    forecast = edm.simplex(make_sites_with_distinct_means(0), groups=SITE_LABELS)
    assert forecast.rho > 0.9
    assert abs(forecast.within.rho) < 0.15
    assert f"rho {forecast.within.rho:.3f} within replicates" in repr(forecast).splitlines()[0]
    assert forecast.mean.rmse < forecast.rmse
    assert abs(forecast.within.persistence.rho) < 0.15
    assert abs(forecast.within.rank_rho) < 0.15
    frame = forecast.to_frame().dropna()
    centred = (
        frame[["predicted", "observed"]]
        - frame.groupby("group")[["predicted", "observed"]].transform("mean").values
    )
    assert forecast.within.rho == pytest.approx(centred.predicted.corr(centred.observed))


def test_scans_cross_maps_and_widgets_use_within_replicate_rho():
    x, y = make_sites_with_distinct_means(0), make_sites_with_distinct_means(1)
    scan = edm.scan(x, groups=SITE_LABELS)
    assert scan.within.rho[1] == pytest.approx(edm.simplex(x, groups=SITE_LABELS).within.rho)
    assert f"rho {scan.within.rho.max():.3f}" in repr(scan)
    skills = [
        edm.ccm(x, y, groups=SITE_LABELS, samples=2).x_drives_y.max(),
        edm.ccm_lags(x, y, groups=SITE_LABELS).x_drives_y.rho.max(),
        edm.ccm_matrix(np.column_stack([x, y]), groups=SITE_LABELS).max(axis=None),
        edm.surrogate_test(x, y, groups=SITE_LABELS, count=9).statistic,
        edm.ThetaSlider(x, groups=SITE_LABELS).result.rho,
        edm.SkillExplorer(x, groups=SITE_LABELS).forecast.rho,
    ]
    assert max(skills) < 0.15
    assert edm.causality_test(x, y, groups=SITE_LABELS).x_drives_y.verdict == "unsupported"


def test_standardising_replicates_improves_skill_by_group():
    ponds = np.concatenate([edm.systems.ricker(30, seed=seed) * 3**seed for seed in range(10)])
    scaled = edm.transform(ponds, "standardise", groups=SITE_LABELS)
    assert_allclose(scaled.reshape(10, 30).std(axis=1), 1)
    forecast = edm.simplex(scaled, groups=SITE_LABELS)
    skill_by_group, group_3 = forecast.by_group(), forecast.to_frame().query("group == 3")
    assert skill_by_group.rho[3] == pytest.approx(group_3.predicted.corr(group_3.observed))
    assert skill_by_group.rho.mean() > edm.simplex(ponds, groups=SITE_LABELS).by_group().rho.mean()


@pytest.mark.reference_data
def test_workbench_reports_no_skill_for_shrimp_shuffled_within_zones():
    shrimp = pd.read_csv(SHARED / "field" / "shrimp.csv")
    shrimp["cpue"] = np.log(shrimp.groupby("zone").cpue.transform(np.random.default_rng(0).permutation))
    report = edm.Workbench(shrimp, groups="zone").result
    values = {row[:3]: row[3] for row in report.rows}
    assert values["simplex", "cpue", "rho"] < 0.2
    assert ("simplex", "cpue (zone11)", "rho") in values
    assert "each replicate's own mean" in report.summary
