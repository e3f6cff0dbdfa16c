// Sends clicks and hovers to Python, which does the hit testing, and shows the tooltip that it returns.

const HOVER_DELAY_MS = 70;

function installPointerHandlers({model, el, widget, listen, send, signal}) {
    // Returns the pointer's position as axis fractions, with the size of the plot area in pixels.
    function getPointerDetails(figure, event) {
        const panelIndex = getPanelIndex(figure), area = getPlotArea(widget, panelIndex);
        if (!area) return null;
        const {width, height} = area;
        return {panel_index: panelIndex, x: (event.clientX - area.left) / width, y: (area.bottom - event.clientY) / height, width, height};
    }
    listen("click", ".edm-clickable .bqplot", (figure, event) => {
        const details = getPointerDetails(figure, event);
        if (details) send("click", details);
    });

    const tooltip = Object.assign(document.createElement("div"), {className: "edm-tooltip", role: "tooltip"});
    const redrawObserver = new MutationObserver(hideTooltip);
    let timer = null, hoveredFigure = null;
    function hideTooltip() {
        clearTimeout(timer);
        redrawObserver.disconnect();
        tooltip.remove();
        hoveredFigure = null;
    }
    for (const type of ["pointermove", "pointerdown", "pointerout"]) listen(type, ".bqplot", hideTooltip);
    listen("pointermove", ".bqplot", (figure, event) => {
        if (!event.buttons) timer = setTimeout(() => {
            const details = figure.isConnected && getPointerDetails(figure, event);
            hoveredFigure = figure;
            if (details) send("hover", details);
        }, HOVER_DELAY_MS);
    });
    function showTooltip({panel_index: panelIndex, x, y, text}) {
        const point = hoveredFigure && getPanelIndex(hoveredFigure) === panelIndex && toWidgetPixels(widget, panelIndex, x, y);
        if (!point) return;
        tooltip.replaceChildren(Object.assign(document.createElement("span"), {textContent: text}));
        tooltip.classList.toggle("edm-flipped", point[0] > widget.clientWidth / 2);
        Object.assign(tooltip.style, {left: `${point[0]}px`, top: `${point[1]}px`});
        el.append(tooltip);
        redrawObserver.observe(hoveredFigure, {subtree: true, attributeFilter: ["d", "transform"]});
    }
    model.on("msg:custom", showTooltip);
    signal.addEventListener("abort", () => { hideTooltip(); model.off("msg:custom", showTooltip); });
}
