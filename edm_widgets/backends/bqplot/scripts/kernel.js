// Shows an alert and disables the widget while its kernel is unavailable.

const KERNEL_POLL_INTERVAL_MS = 500;

async function installKernelMonitor({model, el, widget, signal}) {
    const {isKernelDisconnected} = await connectManager(model);
    const notice = Object.assign(document.createElement("div"), {className: "edm-disconnected", role: "alert"});
    notice.textContent = `Python has stopped, or cannot be reached, so nothing here will change. ${model.get("recovery_hint")}`;
    const timer = setInterval(() => {
        const isDisconnected = isKernelDisconnected();
        if (signal.aborted) clearInterval(timer);
        else if (isDisconnected !== el.contains(notice)) {
            if (isDisconnected) el.append(notice);
            else notice.remove();
            for (const child of widget.children) child.inert = isDisconnected && child !== el;
            if (isDisconnected) pausePlayback(widget);
        }
    }, KERNEL_POLL_INTERVAL_MS);
}
