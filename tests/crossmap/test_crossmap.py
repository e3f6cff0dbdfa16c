"""Cross-map skill equals the skill of simplex from the effect to the cause."""

import itertools

import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm

x = edm.systems.ricker(200)
pair = edm.systems.coupled_logistic(300)


def test_full_library_ccm_matches_simplex():
    result = edm.ccm(pair.x, pair.y, E=2, samples=2)
    assert_allclose(result.x_drives_y[:, -1], edm.simplex(pair.y, target=pair.x, tp=0).rho)
    assert "x drives y" in repr(result)


@pytest.mark.parametrize("E", [2, None])
def test_ccm_matrix_matches_simplex_for_columns_with_different_gaps(E):
    data = pair.assign(z=x, w=pair.x.shift(2))
    matrix = edm.ccm_matrix(data, E=E, tp=-1)
    for cause, effect in itertools.permutations(data, 2):
        selected_E = edm.ccm(data[cause], data[effect], E=E, tp=-1, samples=1).E["x_drives_y"]
        assert matrix.loc[cause, effect] == pytest.approx(
            edm.simplex(data[effect], target=data[cause], E=selected_E, tp=-1).rho
        )
