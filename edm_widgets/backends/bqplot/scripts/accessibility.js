// Adds the ARIA labels, roles and states that ipywidgets and bqplot omit.

const ARIA_UPDATE_DELAY_MS = 150;

function installAriaAttributes({widget, isOwnElement, watch, signal}) {
    const forEachMatch = (selector, action) =>
        widget.querySelectorAll(selector).forEach(element => isOwnElement(element) && action(element));
    function updateAttributes() {
        forEachMatch(".widget-slider", slider => {
            const label = slider.querySelector(".widget-label").textContent;
            const handle = slider.querySelector(".noUi-handle"), readout = slider.querySelector(".widget-readout");
            if (handle) Object.assign(handle, {ariaLabel: label, ariaValueText: readout.textContent});
            Object.assign(readout, {role: "textbox", ariaLabel: `${label}, as a number`});
        });
        forEachMatch(".widget-play", player => {
            const [playButton, stopButton] = player.querySelectorAll("button");
            if (stopButton) [playButton.ariaLabel, stopButton.ariaLabel] = ["Play or pause", "Back to the start"];
        });
        forEachMatch(".edm-variable select", menu => { menu.ariaLabel = menu.closest(".edm-variable").querySelector("b").textContent; });
        forEachMatch(".edm-tour button", button => { button.ariaDisabled = button.classList.contains("edm-disabled"); });
        forEachMatch(".widget-toggle-button", button => { button.ariaPressed = button.classList.contains("mod-active"); });
        forEachMatch(".edm-scroll, .edm-prose > * > pre", element => { element.tabIndex = 0; });  // for keyboard scrolling
        forEachMatch(".bqplot", figure => {
            const altText = figure.closest(".edm-panel").querySelector(".edm-title [hidden]")?.textContent;
            Object.assign(figure, {role: "img", ariaLabel: altText});
        });
    }
    let timer = null;
    watch(".edm", () => { timer ??= setTimeout(() => { timer = null; updateAttributes(); }, ARIA_UPDATE_DELAY_MS); });
    updateAttributes();
    signal.addEventListener("abort", () => clearTimeout(timer));
}
