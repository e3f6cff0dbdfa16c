"""The `edm-widgets` command."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from edm_widgets.course_copy import PACKAGE_DIRECTORY, copy_course, find_last_edited_lesson
from edm_widgets.exceptions import InvalidInputError

NO_DELAY_SETTING = "kernel_websocket_connection_class=edm_widgets.connection.NoDelayConnection"


def _require_module(module: str, display_name: str, extra: str) -> None:
    """Exit with installation instructions unless `module` can be imported."""
    if find_spec(module) is None:
        sys.exit(
            f"This command needs {display_name}. Install it with:\n    {sys.executable} -m pip install"
            f" {module}\n"
            f"or, in a clone of the project, with:\n    {sys.executable} -m pip install"
            f' ".[{extra}]"'
        )


def _prepend_search_path(variable: str, directory: Path) -> None:
    """Prepend `directory` to the path list in the environment variable `variable`."""
    os.environ[variable] = os.pathsep.join(filter(None, [str(directory), os.environ.get(variable)]))


def _prepare_server() -> list[str]:
    """Start compiling in a subprocess, set the environment, and return the options of both servers."""
    subprocess.Popen([sys.executable, "-m", "edm_widgets", "warm"], stdin=subprocess.DEVNULL)
    # The kernel must be this Python even when its environment is not activated, or another is on the PATH.
    _prepend_search_path("PATH", Path(sys.executable).parent)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    has_display = sys.platform != "linux" or any(
        map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])
    )
    return [] if has_display else ["--no-browser"]


def _run_course(directory: Path, copy_only: bool, options: list[str]) -> None:
    """Copy the course to `directory`, and unless `copy_only`, start JupyterLab there with `options`."""
    if not copy_only:
        _require_module("jupyterlab", "JupyterLab", "course")
    try:
        updated_names, modified_names = copy_course(directory)
    except OSError as error:
        sys.exit(f"Cannot copy the course to {directory}: {error.strerror}. Pass a writable directory.")
    print(f"Your copy of the course is in {directory}.", flush=True)
    if updated_names:
        print(f"Brought up to date, as you had not changed them: {', '.join(updated_names)}.", flush=True)
    if modified_names:
        print(
            f"Kept your version of {', '.join(modified_names)}. For a fresh one, rename yours and run this"
            " again.",
            flush=True,
        )
    if copy_only:
        return
    _prepend_search_path("JUPYTER_PATH", PACKAGE_DIRECTORY / "jupyter")  # the JupyterLab extension
    _prepend_search_path(
        "JUPYTER_CONFIG_PATH", PACKAGE_DIRECTORY / "jupyter"
    )  # disables JupyterLab's news prompt
    from jupyterlab.labapp import LabApp

    default_options = [
        "--ip=127.0.0.1",
        f"--ServerApp.root_dir={directory}",
        f"--LabApp.default_url=/lab/tree/{find_last_edited_lesson(directory, modified_names)}",
        f"--ServerApp.{NO_DELAY_SETTING}",
        "--allow-root",  # containers run as root; the token and loopback address still protect the server
        *_prepare_server(),
    ]
    LabApp.launch_instance(_merge_options(default_options, options))


def _run_demo(file: Path | None, options: list[str]) -> None:
    """Serve the lecture demos with Voila. `file` is the user's data, as an additional scenario."""
    _require_module("voila", "Voila", "demo")
    if file is not None:
        if not file.expanduser().is_file():
            sys.exit(f"There is no file {file}. Pass a text file or a spreadsheet, or omit it.")
        os.environ["EDM_WIDGETS_DEMO_FILE"] = str(file.expanduser().resolve())
    _prepend_search_path("JUPYTER_PATH", PACKAGE_DIRECTORY / "jupyter")  # the offline Voila template
    from edm_widgets.demos.server import serve_demos

    default_options = [
        str(PACKAGE_DIRECTORY / "demos" / "demo.ipynb"),
        "--template=offline",
        f"--Voila.{NO_DELAY_SETTING}",
        "--Voila.ip=127.0.0.1",
        "--Voila.auto_token=True",
        "--Voila.open_browser=True",
        "--VoilaConfiguration.show_tracebacks=True",
        *_prepare_server(),
    ]
    if "--no-browser" in default_options + options:
        default_options.remove("--Voila.open_browser=True")
    serve_demos(_merge_options(default_options, options))


def _run_upgrade(script: Path) -> None:
    """Write an upgraded copy of an exported analysis beside `script`, if it needs changes."""
    from edm_widgets.widgets.workbench.upgrade import upgrade_script

    output_path = script.with_stem(f"{script.stem}-upgraded")
    try:
        code = script.read_text("utf-8")
        if (upgraded_code := upgrade_script(code)) == code:
            print(f"{script} needs no upgrade.")
            return
        with output_path.open("x", encoding="utf-8") as file:
            file.write(upgraded_code)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}. Nothing was changed.")
    except (InvalidInputError, UnicodeError, SyntaxError) as error:
        sys.exit(f"Cannot upgrade {script}. {error}")
    print(f"Wrote {output_path}, which reads the file as the old version did.")


def _merge_options(default_options: list[str], user_options: list[str]) -> list[str]:
    """Concatenate the options, without the defaults that the user overrides: Jupyter rejects duplicates."""

    def get_option_name(option: str) -> str:
        return option.partition("=")[0].lstrip("-").rpartition(".")[2]

    return [
        option
        for option in default_options
        if get_option_name(option) not in map(get_option_name, user_options)
    ] + user_options


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the subcommand in `arguments`, which default to `sys.argv[1:]`."""
    parser = argparse.ArgumentParser(
        "edm-widgets", description="Learn, teach and look inside Empirical Dynamic Modelling."
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    forwarding_note = "Other options, such as --port=8890 or --no-browser, go to {}."
    course_parser = subparsers.add_parser(
        "course",
        help="open the course in JupyterLab",
        epilog=forwarding_note.format("JupyterLab"),
        allow_abbrev=False,
    )
    course_parser.add_argument(
        "directory",
        nargs="?",
        default="edm-course",
        type=Path,
        help="the directory of your copy (default: edm-course)",
    )
    course_parser.add_argument("--copy-only", action="store_true", help="make the copy, and start nothing")
    course_parser.add_argument("--port")
    demo_parser = subparsers.add_parser(
        "demo", help="serve the lecture demos", epilog=forwarding_note.format("Voila"), allow_abbrev=False
    )
    demo_parser.add_argument(
        "file", nargs="?", type=Path, help="your own data, as one more scenario of each demo"
    )
    demo_parser.add_argument("--port")
    demo_parser.add_argument("--theme", default="light", help="light or dark")
    upgrade_parser = subparsers.add_parser("upgrade", help="bring an exported analysis.py up to this version")
    upgrade_parser.add_argument("script", type=Path)
    subparsers.add_parser("warm", help="compile the engine for this computer now")
    parsed, options = parser.parse_known_args(arguments)
    options += [f"--port={parsed.port}"] if getattr(parsed, "port", None) else []

    if parsed.command == "course":
        _run_course(parsed.directory.expanduser().resolve(), parsed.copy_only, options)
    elif parsed.command == "demo":
        _run_demo(parsed.file, [*options, f"--theme={parsed.theme}"])
    elif parsed.command == "upgrade":
        _run_upgrade(parsed.script.expanduser())
    else:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C exits immediately, with no traceback
        from edm_widgets.warm import warm_kernel_cache

        warm_kernel_cache()
