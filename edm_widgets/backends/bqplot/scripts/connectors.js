// Draws the lines between panels, on an SVG overlay that covers the widget.

function installConnectorOverlay({model, el, widget, watch, signal}) {
    const createSvgElement = name => document.createElementNS("http://www.w3.org/2000/svg", name);
    const overlay = el.appendChild(createSvgElement("svg"));
    overlay.classList.add("edm-connectors");
    overlay.ariaHidden = "true";
    function drawConnectors() {
        const lines = model.get("connectors").flatMap(([start, end, colour]) => {
            const points = [toWidgetPixels(widget, ...start), toWidgetPixels(widget, ...end)];
            if (!points.every(Boolean)) return [];
            const line = createSvgElement("polyline");
            line.setAttribute("points", points.join(" "));
            line.style.stroke = colour;
            return [line];
        });
        overlay.replaceChildren(...lines);
    }
    const scheduleDraw = () => requestAnimationFrame(drawConnectors);
    model.on("change:connectors", scheduleDraw);
    watch(".edm-panel-grid", drawConnectors);
    const resizeObserver = new ResizeObserver(drawConnectors);
    resizeObserver.observe(widget);
    signal.addEventListener("abort", () => { resizeObserver.disconnect(); model.off("change:connectors", scheduleDraw); });
}
