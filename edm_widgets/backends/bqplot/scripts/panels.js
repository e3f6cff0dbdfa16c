// Locates panels on the page, and reports their sizes to Python, which lays out their margins and labels.

const BASE_FONT_SIZE = 13;  // --edm-font-size at a zoom of 1

const getPanelIndex = figure => Number(figure.closest(".edm-panel").className.match(/edm-index-(\d+)/)[1]);

// Returns the rectangle inside a panel's axes, or null if the panel is not rendered.
function getPlotArea(widget, panelIndex) {
    const area = widget.querySelector(`.edm-index-${panelIndex} .plotarea_background`)?.getBoundingClientRect();
    return area?.width ? area : null;
}

// Converts a panel's axis fractions to pixels from the widget's top left corner.
function toWidgetPixels(widget, panelIndex, x, y) {
    const area = getPlotArea(widget, panelIndex), origin = widget.getBoundingClientRect();
    return area && [area.left - origin.left + x * area.width, area.bottom - origin.top - y * area.height];
}

function installResizeReporting({widget, isOwnElement, watch, send, signal}) {
    const observedFigures = new WeakSet();
    const observer = new ResizeObserver(entries => {
        const visible = entries.filter(({target, contentRect}) => target.isConnected && contentRect.width && contentRect.height);
        const sizes = Object.fromEntries(visible.map(({target, contentRect}) => [getPanelIndex(target), [contentRect.width, contentRect.height]]));
        if (visible.length) send("resize", {sizes, zoom: parseFloat(getComputedStyle(widget).fontSize) / BASE_FONT_SIZE});
    });
    // Runs after every mutation, because `isOwnElement` needs the classes that a widget gets once it is attached.
    const observeNewFigures = () => widget.querySelectorAll(".bqplot").forEach(figure => {
        if (!isOwnElement(figure) || observedFigures.has(figure)) return;
        observer.observe(figure);
        observedFigures.add(figure);
    });
    watch(".edm", observeNewFigures);
    observeNewFigures();
    signal.addEventListener("abort", () => observer.disconnect());
}
