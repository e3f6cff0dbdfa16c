"""Analyses exported by 0.1.0 or 0.2.0 still run, and their lessons' exercise names still exist."""

import runpy

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets import cli

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
EXPORTED_SCRIPT = """import pandas as pd

import edm_widgets as edm

raw = edm.read_table('counts.csv')
groups = None
data = edm.transform(raw[['Jan', 'Feb']], {}, groups=groups)

description = edm.describe(data, groups=groups)
skill = edm.scan(data['Jan'], E=[1, 2, 3, 4, 5, 6, 7, 8, 9, 10], theiler=0, groups=groups)
simplex = edm.simplex(data['Jan'], E=6, theiler=0, groups=groups)
linear = edm.autoregression(data['Jan'], groups=groups)
nonlinearity = edm.nonlinearity_test(data['Jan'], groups=groups)
thetas = edm.scan(data, theta=[0.0, 0.1, 0.25, 12.0], target='Jan', E=1, theiler=0, groups=groups)
interactions = edm.smap(data, theta=0.0, target='Jan', E=1, theiler=0, groups=groups)
causality_1 = edm.causality_test(data['Feb'], data['Jan'], groups=groups)
matrix = edm.ccm_matrix(data, theiler=0, groups=groups)
forecast = edm.extrapolate(data['Jan'], steps=5, E=6, theiler=0, groups=groups)
"""
table = pd.DataFrame(
    np.random.default_rng(0).integers(1, 999, (50, 12)), pd.RangeIndex(1950, 2000, name="Year"), MONTHS
)


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "analysis.py").write_text(EXPORTED_SCRIPT)
    return tmp_path / "analysis.py"


def assert_script_results(path):
    namespace = runpy.run_path(str(path))
    assert namespace["simplex"].rho == edm.simplex(table.Jan, E=6, theiler=0).rho
    assert list(namespace["forecast"].index) == list(range(2000, 2005))


def test_exported_script_runs_without_upgrade(script, capsys):
    table[MONTHS[:3]].to_csv("counts.csv")
    assert_script_results(script)
    cli.main(["upgrade", str(script)])
    assert "needs no upgrade" in capsys.readouterr().out


def test_script_that_selects_month_columns_is_upgraded_in_a_copy(script):
    table.to_csv("counts.csv")
    cli.main(["upgrade", str(script)])
    assert script.read_text() == EXPORTED_SCRIPT
    assert_script_results(script.with_name("analysis-upgraded.py"))
    with pytest.raises(SystemExit, match="exists"):
        cli.main(["upgrade", str(script)])


@pytest.mark.parametrize(
    ("header", "start", "step", "column", "option"),
    [
        ("time,dust,ash", 9000, -100, "dust", "ago=False"),
        (",Dry,Wet\nyear,mass,", 1950, 1, "mass", "header=2"),
        ("AD,frost,thaw", 900, 3, "AD", "time=False"),
    ],
)
def test_upgrade_restores_the_columns_of_0_2_0(script, header, start, step, column, option):
    rows = [f"{start + step * index},{index % 7},{index % 5}" for index in range(30)]
    script.with_name("counts.csv").write_text("\n".join([header, *rows]))
    script.write_text(f"import edm_widgets as edm\nraw = edm.read_table('counts.csv')\nx = raw[{column!r}]\n")
    cli.main(["upgrade", str(script)])
    copy = script.with_name("analysis-upgraded.py")
    assert f"edm.read_table('counts.csv', {option})" in copy.read_text()
    assert len(runpy.run_path(str(copy))["x"]) == 30


def test_failed_upgrade_exits_with_cause(script):
    with pytest.raises(SystemExit, match=r"counts\.csv: No such file"):
        cli.main(["upgrade", str(script)])
    table[MONTHS[1:4]].to_csv("counts.csv")
    with pytest.raises(SystemExit, match=r"'Jan', which counts\.csv lacks"):
        cli.main(["upgrade", str(script)])


def test_upgrade_names_the_labels_that_0_2_0_averaged_over(script):
    rows = pd.MultiIndex.from_product([pd.date_range("2001", periods=90), ["a", "b"], ["x", "y"]])
    frame = pd.DataFrame({"count": np.arange(360.0) % 7}, rows.set_names(["date", "plot", "species"]))
    frame.to_csv("counts.csv")
    script.write_text(
        "import edm_widgets as edm\nraw = edm.resample(edm.read_table('counts.csv'), 'month')\n"
    )
    cli.main(["upgrade", str(script)])
    actual = runpy.run_path(str(script.with_name("analysis-upgraded.py")))["raw"]["count"]
    assert actual.tolist() == pytest.approx(frame["count"].resample("MS", level="date").mean().tolist())


EXERCISE_NAMES = """
0.1 0.2 1.1 1.2 1.3 2.1 2.2 2.3 3.1 3.2 3.3 4.1 4.2 4.3 5.1 5.2 5.3 6.1 6.2 6.3 7.1 7.2 7.3 8.1 8.2
8.3 9.1 9.2 9.3 10.1 10.2 10.3 11.1 11.2 11.3 12.1 12.2 12.3
""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", EXERCISE_NAMES)
def test_exercise_name_is_stable(name):
    assert edm.exercises.check(name, "nonsense").name == name
