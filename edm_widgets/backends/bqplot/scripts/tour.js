// Steps a tour with Page Up and Page Down, which presentation remotes send, or with the arrow keys in its bar.
// The keys go to the tour that has the focus; failing that, to one that fills the window or is in the active cell.

function installTourShortcuts({widget, isOwnElement, send, signal}) {
    document.addEventListener("keydown", event => {
        const bar = [...widget.querySelectorAll(".edm-tour")].find(element => isOwnElement(element) && element.offsetParent);
        if (!bar || bar.inert || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
        const arrowOffsets = bar.contains(event.target) ? {ArrowLeft: -1, ArrowRight: 1} : {};
        const offset = {PageUp: -1, PageDown: 1, ...arrowOffsets}[event.key];
        const focusedWidget = event.target.closest?.(".edm:has(> .edm-tour)");
        const isDefaultTarget = widget.closest(".edm-lecture") || event.target.matches?.(".jp-Cell") && event.target.contains(widget);
        if (!offset || (focusedWidget ? focusedWidget !== widget : !isDefaultTarget)) return;
        event.preventDefault();
        event.stopPropagation();
        bar.querySelector(".edm-next").focus({preventScroll: true});  // the next stage may remove the focused control
        send("step_tour", {offset});
    }, {capture: true, signal});
}
