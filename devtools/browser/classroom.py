"""Simulate a class on one JupyterHub: its learners run a lesson, drag a slider and upload a file."""

import os
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd

from devtools.browser import driver
from devtools.browser.hub import run_jupyterhub

LESSON = "07-the-s-map.ipynb"
RUN_NOTEBOOK_JS = """() => {
    const started = performance.now();
    const execution = jupyterapp.commands.execute('notebook:run-all-cells');
    window.runDuration = execution.then(() => performance.now() - started);
}"""
# Steps the slider as soon as the previous step has been painted, and records both latencies in milliseconds.
DRAG_SLIDER_JS = """(widget, seconds) => {
    const handle = widget.querySelector('.edm-primary .noUi-handle');
    const caption = widget.querySelector('.edm-caption');
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const sendTimes = new Map(), kernelLatencies = [], paintLatencies = [];
    kernel.anyMessage.connect((_, {msg, direction}) => {
        if (direction === 'send' && msg.content.data?.method === 'update')
            sendTimes.set(msg.header.msg_id, performance.now());
        else if (msg.content.execution_state === 'idle' && sendTimes.has(msg.parent_header.msg_id))
            kernelLatencies.push(performance.now() - sendTimes.get(msg.parent_header.msg_id));
    });
    window.dragLatencies = (async () => {
        for (let step = 0, end = performance.now() + 1000 * seconds; performance.now() < end; step++) {
            const previousCaption = caption.textContent, started = performance.now();
            const key = step % 160 < 80 ? 'ArrowRight' : 'ArrowLeft';
            handle.dispatchEvent(new KeyboardEvent('keydown', {key}));
            while (caption.textContent === previousCaption) {
                if (performance.now() - started > 60000)
                    throw new Error('The caption did not change within 60 s.');
                await new Promise(requestAnimationFrame);
            }
            await new Promise(resolve => setTimeout(resolve));
            paintLatencies.push(performance.now() - started);
        }
        return {kernelLatencies, paintLatencies};
    })();
}"""


def get_cpu_seconds(hub):
    """Return the user and system CPU time of the hub and its descendants."""
    return sum(
        sum(process.cpu_times()[:2]) for process in [hub.process, *hub.process.children(recursive=True)]
    )


def get_memory_megabytes(processes):
    """Return the total proportional set size (PSS), which divides shared pages among their processes."""
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def measure_dragging(hub, tabs, seconds):
    """Move the primary slider in all `tabs` concurrently for `seconds`, and return metrics by label."""
    initial_cpu_seconds, started = get_cpu_seconds(hub), time.monotonic()
    for tab in tabs:
        tab.widget.evaluate(DRAG_SLIDER_JS, seconds)
    results = [tab.page.evaluate("window.dragLatencies") for tab in tabs]
    utilisation = (get_cpu_seconds(hub) - initial_cpu_seconds) / (time.monotonic() - started)
    kernel_latencies = np.concatenate([result["kernelLatencies"] for result in results])
    paint_latencies = np.concatenate([result["paintLatencies"] for result in results])
    return {
        "kernel latency, median and 95th percentile (ms)": np.percentile(kernel_latencies, [50, 95]),
        "paint latency, median and 95th percentile (ms)": np.percentile(paint_latencies, [50, 95]),
        "redraws per second per learner": len(paint_latencies) / len(tabs) / seconds,
        "hub CPU utilisation (%)": 100 * utilisation,
    }


def measure_upload(hub, learner, upload_megabytes):
    """Time a CSV upload of about `upload_megabytes` until the Workbench plots it; return metrics by label."""
    row_count = upload_megabytes * 1_000_000 // 100
    values = np.random.default_rng(0).normal(size=(row_count, 4))
    path = learner.directory / "logger.csv"
    pd.DataFrame(
        values, pd.date_range("2020", periods=row_count, freq="min", name="time"), list("abcd")
    ).to_csv(path)
    with learner.show_widget("edm.Workbench()") as tab:
        started = time.monotonic()
        tab.upload_file(path)
        tab.widget.get_by_text(f"logger.csv: {row_count:,} rows").wait_for()
        tab.widget.locator(".bqplot path").first.wait_for(state="attached")
        seconds = time.monotonic() - started
        peak_kilobytes = tab.execute_code(
            "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
        )
    return {
        "file size (MB)": path.stat().st_size / 1e6,
        "duration (s)": seconds,
        "kernel peak memory (MB)": int(peak_kilobytes) / 1000,
    }


def simulate_class(directory, learner_count, upload_megabytes, drag_seconds=15):
    """Yield (phase name, metrics by label) for each phase. The hub has one core, the browser the rest."""
    *browser_cores, hub_core = all_cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        hub = stack.enter_context(run_jupyterhub(directory, [hub_core]))
        stack.callback(os.sched_setaffinity, 0, all_cores)
        os.sched_setaffinity(0, browser_cores or all_cores)
        browser = stack.enter_context(driver.launch_browser())
        learners = [hub.log_in(browser, f"learner{index}") for index in range(learner_count)]
        with ExitStack() as open_tabs:
            tabs = [open_tabs.enter_context(learner.open_notebook(LESSON)) for learner in learners]
            for tab in tabs:
                tab.page.evaluate(RUN_NOTEBOOK_JS)
            durations = [tab.page.evaluate("window.runDuration") / 1000 for tab in tabs]
            yield (
                "all run the lesson at once",
                {"duration, minimum and maximum (s)": [min(durations), max(durations)]},
            )
            for tab in tabs:
                skip_first_tour(tab)
            yield "one drags", measure_dragging(hub, tabs[:1], drag_seconds)
            yield "all drag at once", measure_dragging(hub, tabs, drag_seconds)
            learner_megabytes = list(map(get_memory_megabytes, hub.get_learner_processes()))
            total_megabytes = get_memory_megabytes([hub.process, *hub.process.children(recursive=True)])
            yield (
                "memory",
                {"maximum per learner (MB)": max(learner_megabytes), "hub total (MB)": total_megabytes},
            )
            assert [error for tab in tabs for error in tab.errors] == []
        yield "one uploads a large file", measure_upload(hub, learners[0], upload_megabytes)


def skip_first_tour(tab):
    """Advance the tour of the lesson's first widget to its last stage, which shows every panel."""
    tab.page.evaluate(f"{driver.NOTEBOOK_PANEL_JS}.content.scrollToItem(4)")
    tab.wait_until_stable()
    while not tab.widget.get_by_text("All together").count():
        with tab.expect_redraw():
            tab.widget.get_by_role("button", name="Next").click()
    tab.wait_until_stable()
