"""Measure each control's input-to-paint latency in Chromium: python -m benchmarks.hand [points] [widget ...]

Each input selects a new value where the control has one, to avoid cache hits. Latency runs from the event's
timestamp to the frame with the last DOM mutation of the redraw, which ends after 60 ms without a mutation.
Later results of background computations count under "complete". The baseline, measured in the same run, is
one slider that redraws a single bqplot line.
"""

import sys
from functools import partial

import numpy as np

from devtools.browser.driver import run_jupyterlab
from devtools.examples import EXAMPLES

from .timing import describe_machine

# Limits on a control's median and 95th percentile, as multiples of the baseline.
MAX_LATENCY_RATIOS = 1.5, 2.5
BASELINE_CODE = """
import bqplot
scales = {"x": bqplot.LinearScale(min=0, max=n), "y": bqplot.LinearScale(min=0, max=4)}
values = edm.systems.ricker(n).to_numpy()
line = bqplot.Lines(x=np.arange(n), y=values, scales=scales)
axes = [bqplot.Axis(scale=scales["x"]), bqplot.Axis(scale=scales["y"], orientation="vertical")]
slider = ipywidgets.IntSlider(description="shift", max=1000)
slider.observe(lambda change: setattr(line, "y", np.roll(values, change.new)), "value")
figure = bqplot.Figure(marks=[line], axes=axes, animation_duration=0)
ipywidgets.VBox([ipywidgets.HBox([slider]).add_class("edm-control"), figure]).add_class("edm")
"""
INPUT_COUNT = 10  # per control; halved above 1,000 points
RECORD_FRAMES_JS = """widget => {
    window.latencyLog = {inputTime: 0, frames: []};
    for (const eventType of ['keydown', 'mouseup', 'mousemove', 'change'])
        window.addEventListener(eventType, event => {
            if (eventType !== 'mousemove' || event.buttons) latencyLog.inputTime = event.timeStamp;
        }, true);
    let isFramePending = false;
    new MutationObserver(mutations => {
        if (isFramePending || !mutations.some(mutation => mutation.target.closest?.('.bqplot g'))) return;
        isFramePending = true;
        requestAnimationFrame(() => {
            isFramePending = false;
            setTimeout(() => latencyLog.frames.push(performance.now()));
        });
    }).observe(widget, {subtree: true, attributes: true, childList: true});
}"""
# Waits for 150 ms without a redraw (2 s if there is none), and returns each frame's delay after the input.
COLLECT_FRAME_DELAYS_JS = """() => new Promise(resolve => {
    const started = performance.now();
    const timer = setInterval(() => {
        const now = performance.now(), last = latencyLog.frames.at(-1);
        const busy = [...document.querySelectorAll('.edm-busy')].some(indicator => indicator.offsetParent);
        if (busy || (last ? now - last < 150 : now - started < 2000)) return;
        clearInterval(timer);
        const delays = latencyLog.frames.splice(0).map(time => time - latencyLog.inputTime);
        resolve(delays.filter(delay => delay > 0));
    }, 25);
})"""


def measure_latencies(tab, actions):
    """Run `actions`, and return the milliseconds to the end of the first redraw and to the last frame.

    The shape is (actions that caused a redraw, 2).
    """
    latencies = []
    for action in actions:
        action()
        if frame_delays := tab.page.evaluate(COLLECT_FRAME_DELAYS_JS):
            latencies.append(
                (frame_delays[np.argmax(np.diff([*frame_delays, np.inf]) > 60)], frame_delays[-1])
            )
    return np.reshape(latencies, (-1, 2))


def generate_actions(tab, repeat_count):
    """Yield (label, callables that each send one input) for every interactive panel and visible control.

    A slider is returned to its initial value when the generator resumes.
    """
    mouse = tab.page.mouse
    for panel_index, panel in enumerate(tab.widget.locator(".edm-panel:has(.bqplot)").all()):
        points = [
            tab.get_panel_point(panel_index, 0.3 + 0.07 * i, 0.3 + 0.13 * (i % 3))
            for i in range(repeat_count)
        ]
        if "edm-rotatable" in panel.get_attribute("class"):
            mouse.move(*points[0])
            mouse.down()
            yield "drag", [lambda point=point: mouse.move(*point) for point in points[1:]]
            mouse.up()
        if "edm-clickable" in panel.get_attribute("class"):
            yield f"click {panel_index + 1}", [lambda point=point: mouse.click(*point) for point in points]
    texts = tab.widget.locator(".edm-control").all_inner_texts()  # a hidden control has none
    for label in [text.strip().split("\n")[0].strip() for text in texts if text.strip()]:
        if label == "Draw again":
            yield label, [tab.widget.get_by_role("button", name=label).click] * repeat_count
        elif (menu := tab.get_control(label).locator("select")).count():
            option_count = menu.locator("option").count()
            selected_index = menu.evaluate("menu => menu.selectedIndex")
            indices = [(selected_index + offset) % option_count for offset in range(1, option_count + 1)]
            yield label, [partial(menu.select_option, index=index) for index in indices]
        elif tab.get_control(label).locator(".noUi-handle").count():
            initial_value = (readout := tab.get_control(label).locator(".widget-readout")).inner_text()
            yield label, [lambda label=label: tab.press_slider_key(label, "ArrowRight")] * repeat_count
            for _ in range(repeat_count):
                if readout.inner_text() != initial_value:
                    measure_latencies(tab, [lambda label=label: tab.press_slider_key(label, "ArrowLeft")])
        else:
            yield label, [tab.widget.get_by_text(label, exact=True).click] * 4


def measure_frame_rate(tab):
    """Return the redraws per second during playback as text, or "" if there is no play button.

    It counts changes in the readout of the animated slider, which the kernel updates.
    """
    readout = tab.widget.locator(".edm-control:has(.widget-play) .widget-readout")
    if not readout.count():
        return ""
    tab.toggle_play()
    frame_rate = readout.evaluate("""readout => new Promise(resolve => {
        const changeTimes = [], end = performance.now() + 3000;
        let lastText = readout.textContent;
        (function pollReadout() {
            if (lastText !== (lastText = readout.textContent)) changeTimes.push(performance.now());
            if (performance.now() < end) requestAnimationFrame(pollReadout);
            // Playback may end early, so divide by the time between the first and last changes.
            else resolve(1000 * (changeTimes.length - 1) / (changeTimes.at(-1) - changeTimes[0]));
        })();
    })""")
    if tab.widget.locator(".widget-play .fa-pause").count():
        tab.toggle_play()
    tab.page.evaluate(COLLECT_FRAME_DELAYS_JS)
    return f"{frame_rate:.0f}"


def measure_release_lag(tab):
    """Drag the first slider quickly, and return the milliseconds from mouse release to the last frame."""
    box = tab.widget.locator(".noUi-handle").first.bounding_box()
    tab.drag_mouse((box["x"] + 7, box["y"] + 7), (50, 0), steps=40)
    return max([0, *tab.page.evaluate(COLLECT_FRAME_DELAYS_JS)])


def measure_baseline(tab):
    """Return the baseline's median latency in ms. Remeasure it for each widget, as machine speed drifts."""
    return np.median(measure_latencies(tab, [lambda: tab.press_slider_key("shift", "ArrowRight")] * 15)[:, 0])


def benchmark_widget(server, point_count, name, baseline_ms):
    """Print the widget's table row, and each control's ratios to stderr.

    Return whether each control is within `MAX_LATENCY_RATIOS`.
    """
    with server.show_widget(f"n = {point_count}\n{EXAMPLES[name]}", height=1100) as tab:
        tab.widget.evaluate(RECORD_FRAMES_JS)
        frame_rate = measure_frame_rate(tab)
        latencies = {
            label: samples
            for label, actions in generate_actions(
                tab, INPUT_COUNT if point_count <= 1000 else INPUT_COUNT // 2
            )
            if len(samples := measure_latencies(tab, actions))
        }
        lag = measure_release_lag(tab)
    ratios = {
        label: np.percentile(samples[:, 0], [50, 95]) / baseline_ms for label, samples in latencies.items()
    }
    over_limit = {label: ratio for label, ratio in ratios.items() if any(ratio > MAX_LATENCY_RATIOS)}
    all_latencies = np.concatenate(list(latencies.values()))
    median, percentile_95 = np.percentile(all_latencies[:, 0], [50, 95]) / baseline_ms
    cells = [
        name,
        f"{baseline_ms:.0f} ms",
        f"{median:.1f}",
        f"{percentile_95:.1f}",
        format_ratios(over_limit),
        f"{all_latencies[:, 1].max():.0f} ms",
        f"{lag:.0f} ms",
        frame_rate,
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    print("   ", format_ratios(ratios), file=sys.stderr)
    return [label not in over_limit for label in ratios]


def format_ratios(ratios):
    return ", ".join(
        f"{label} {median:.1f}/{percentile_95:.1f}" for label, (median, percentile_95) in ratios.items()
    )


def main(point_count, widget_names):
    print(
        f"{describe_machine('bqplot', 'jupyterlab')}; {point_count:,} points."
        " Unitless figures are multiples of the baseline."
    )
    print("| widget | baseline | median | 95th | misses | complete, maximum | after release | frames/s |")
    print("|---" * 8 + "|")
    with (
        run_jupyterlab() as server,
        server.show_widget(f"n = {point_count}\n{BASELINE_CODE}", height=1100) as baseline_tab,
    ):
        baseline_tab.widget.evaluate(RECORD_FRAMES_JS)
        goals_met = [
            is_met
            for widget_name in widget_names
            for is_met in benchmark_widget(server, point_count, widget_name, measure_baseline(baseline_tab))
        ]
    print(f"{sum(goals_met)} of {len(goals_met)} controls meet both goals.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:] or EXAMPLES)
