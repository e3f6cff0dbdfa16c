"""The command line, and the compilation and caching of the kernels on first use."""

import shutil
from pathlib import Path

import pytest

from edm_widgets import cli
from tests.subprocesses import run_python


@pytest.mark.parametrize(("command", "package"), [("course", "jupyterlab"), ("demo", "voila")])
def test_missing_extra_exits_with_install_command(command, package, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=f"pip install {package}"):
        cli.main([command])


def test_unwritable_course_directory_exits_with_message(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="Pass a writable directory"):
        cli.main(["course", str(tmp_path / "file"), "--copy-only"])


def test_demo_serves_a_notebook_that_exists(monkeypatch):
    calls = []
    monkeypatch.setattr(cli, "_prepare_server", list)
    monkeypatch.setattr(cli, "_prepend_search_path", lambda variable, directory: None)
    monkeypatch.setattr("edm_widgets.demos.server.serve_demos", calls.append)
    cli.main(["demo"])
    assert Path(calls[0][0]).is_file()


@pytest.mark.integration
def test_warm_prints_notice_and_compiles_every_kernel(tmp_path):
    assert "compiling" in run_python(
        "from edm_widgets.cli import main; main(['warm'])", NUMBA_CACHE_DIR=str(tmp_path)
    )
    build_widgets = """if True:
        import edm_widgets as edm
        pair = edm.systems.coupled_logistic(120)
        edm.Workbench(pair).result, edm.CCMAnimator(pair), edm.MultiviewExplorer(pair)
        edm.InteractionExplorer(pair), edm.SurrogateExplorer(pair)
        edm.NeighbourHighlighter(pair), edm.SkillExplorer(pair), edm.ThetaSlider(pair)
    """
    assert "compiling" not in run_python(build_widgets, NUMBA_CACHE_DIR=str(tmp_path))


@pytest.mark.integration
def test_kernels_run_without_writable_cache():
    code = """if True:
        import numba.core.caching, edm_widgets as edm
        def raise_os_error(self): raise OSError
        for locator in vars(numba.core.caching).values():
            if hasattr(locator, "ensure_cache_path"):
                locator.ensure_cache_path = raise_os_error
        print(edm.simplex(edm.systems.ricker()).n)
    """
    assert "298" in run_python(code)


@pytest.mark.integration
def test_editing_any_kernel_file_invalidates_cache(tmp_path):
    shutil.copytree(
        cli.PACKAGE_DIRECTORY, tmp_path / "edm_widgets", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import edm_widgets as edm, numpy as np;"
    code += "print('rho', edm.simplex(np.sin(np.arange(99.0) ** 2)).rho)"
    original_output = run_python(code).partition("\n")[0]
    assert "compiling" not in run_python(code)
    with (tmp_path / "edm_widgets" / "kernels" / "simd.py").open("a") as source_file:
        source_file.write("\n\nexp_negative = sqrt\n")
    assert original_output.startswith("rho")
    assert original_output not in run_python(code)


def test_compiled_kernels_load_without_the_compilers_imports():
    code = "import sys, edm_widgets as edm; print(edm.ThetaSlider(edm.systems.ricker()), *sys.modules)"
    run_python(code)
    loaded_modules = run_python(code).split()
    assert "numba" in loaded_modules
    assert not {"numba.np.arraymath", "scipy.linalg"} & set(loaded_modules)
