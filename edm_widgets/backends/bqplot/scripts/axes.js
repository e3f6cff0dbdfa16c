// Keeps tick labels and axis titles inside their figure, using the browser's own text measurements.

function installAxisFitting({widget, watch}) {
    watch("g.axis", fitAxes);
    fitAxes([...widget.querySelectorAll("g.axis")]);
}

// Measures every axis before changing any, to avoid a forced reflow for each.
function fitAxes(axes) {
    for (const axis of axes) {
        axis.querySelector(".axislabel")?.removeAttribute("textLength");
        axis.querySelectorAll(".tick text").forEach(text => { text.style.translate = ""; });
    }
    axes.map(measureAxis).filter(Boolean).forEach(fitAxis);
}

function measureAxis(axis) {
    const getRect = element => element.getBoundingClientRect();
    const figure = axis.closest("svg"), title = axis.querySelector(".axislabel");
    if (!figure || !title || !getRect(axis).width) return null;
    const ticks = [...axis.querySelectorAll(".tick text")].map(text => ({text, rect: getRect(text)}));
    return {title, ticks, figureRect: getRect(figure), titleRect: getRect(title)};
}

// Shifts a tick label that overflows, hides labels that overlap, and compresses a title that is too long.
function fitAxis({title, ticks, figureRect, titleRect}) {
    const isVertical = title.getAttribute("transform")?.includes("rotate");
    const [start, end, gap] = isVertical ? ["top", "bottom", -1] : ["left", "right", 5];
    for (const {text, rect} of isVertical ? [] : ticks) {
        const overflow = rect.right - figureRect.right;
        if (overflow > 0) {
            text.style.translate = `${-overflow}px`;
            rect.x -= overflow;
        }
    }
    ticks.sort((a, b) => a.rect[start] - b.rect[start]);
    let visibleTicks = ticks;
    const hasOverlap = () => visibleTicks.some(({rect}, i) => i && rect[start] < visibleTicks[i - 1].rect[end] + gap);
    for (let stride = 2; hasOverlap(); stride++) visibleTicks = ticks.filter((_, i) => i % stride === 0);
    for (const tick of ticks) tick.text.style.visibility = visibleTicks.includes(tick) ? "" : "hidden";

    const titleOverflow = Math.max(figureRect[start] - titleRect[start], titleRect[end] - figureRect[end]);
    const length = titleRect[end] - titleRect[start] - 2 * titleOverflow - 2;
    if (titleOverflow > 0 && length > 0) {  // a length of 0 or less means that the figure is still being laid out
        title.setAttribute("textLength", length);
        title.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
}
