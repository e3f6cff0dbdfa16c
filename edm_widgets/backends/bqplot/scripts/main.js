// The anywidget entry point. browser_bridge.py concatenates the files in this directory into one module.
// Each feature is an `install` function in another file, which receives the `context` that is built below.

function render({model, el}) {
    const controller = new AbortController();
    installFeatures(model, el, controller.signal);
    return () => controller.abort();
}

async function installFeatures(model, el, signal) {
    while (!el.parentElement && !signal.aborted) await new Promise(requestAnimationFrame);
    if (signal.aborted) return;
    const widget = el.parentElement;
    const isOwnElement = element => element?.closest(".edm") === widget;  // false inside a nested widget

    // Delegates from the document in the capture phase, so that it runs before ipywidgets' own handlers.
    const listen = (type, selector, handler) => document.addEventListener(type, event => {
        const target = event.target.closest?.(selector);
        if (isOwnElement(target)) handler(target, event);
    }, {capture: true, signal});

    // Before the next frame, calls `callback` with the elements matching `selector` whose subtrees were mutated.
    const watchers = [];
    const watch = (selector, callback) => watchers.push({selector, callback, dirtyElements: new Set()});
    function markDirty(target) {
        for (const {selector, callback, dirtyElements} of watchers) {
            const element = target.closest?.(selector);
            if (!isOwnElement(element)) continue;
            if (!dirtyElements.size) requestAnimationFrame(() => { callback([...dirtyElements]); dirtyElements.clear(); });
            dirtyElements.add(element);
        }
    }
    const mutationObserver = new MutationObserver(records => new Set(records.map(record => record.target)).forEach(markDirty));
    mutationObserver.observe(widget, {subtree: true, childList: true, attributeFilter: ["transform", "width", "height"]});
    // A notebook does not lay out off-screen cells, so measurements taken there are stale.
    const visibilityObserver = new IntersectionObserver(entries => {
        if (entries.some(entry => entry.isIntersecting)) widget.querySelectorAll("g.axis").forEach(markDirty);
    });
    visibilityObserver.observe(widget);
    signal.addEventListener("abort", () => { mutationObserver.disconnect(); visibilityObserver.disconnect(); });

    const send = (kind, details) => model.send({kind, details});
    const context = {model, el, widget, signal, isOwnElement, listen, watch, send};
    listen("click", ".slider-container", track => track.querySelector(".noUi-handle").focus({preventScroll: true}));
    const features = [
        installReadoutEditing, installAxisFitting, installResizeReporting, installPointerHandlers,
        installConnectorOverlay, installTourShortcuts, installAriaAttributes, installKernelMonitor,
    ];
    for (const install of features) install(context);
}

export default {initialize({model}) { installBatchReceiver(model); }, render};
