"""Names of time columns: eras that count backwards, and fiscal years across the columns."""

import pytest

import edm_widgets as edm


def build_core_file(name):
    return "\n".join([f"{name},dust", *(f"{1100 + 10 * index},{index % 7}" for index in range(30))]).encode()


@pytest.mark.parametrize("name", ["Years (B.P.)", "Year B.P.", "YBP", "cal BP", "Year B.C.", "Year B.C.E."])
def test_before_present_era_counts_backwards(name):
    assert edm.read_table(build_core_file(name)).index[[0, -1]].tolist() == [-1390, -1100]


@pytest.mark.parametrize("name", ["BP", "BC"])
def test_bare_era_name_raises_and_suggests_ago(name):
    with pytest.raises(edm.InvalidInputError, match="ago=True"):
        edm.read_table(build_core_file(name))


def test_fiscal_year_header_is_transposed():
    lines = ["item," + ",".join(f"FY{year}" for year in range(1980, 1986)), "cost,1,2,3,5,8,13"]
    lines.append("staff,4,3,6,2,7 i,1")
    table = edm.read_table("\n".join(lines).encode())
    assert (table.index.tolist(), table.staff[1984]) == (list(range(1980, 1986)), 7)


def test_yyyymm_header_is_transposed():
    lines = ["item," + ",".join(map(str, range(198001, 198007))), "cost,1,2,3,5,8,13", "staff,4,3,6,2,7,1"]
    assert edm.read_table("\n".join(lines).encode()).cost["1980-06-01"] == 13
