// Sends a file in chunks, each after Python has acknowledged the previous one. A Jupyter server silently
// closes the connection on a message beyond its size limit, which is 10 MiB by default.
const CHUNK_BYTES = 900_000;
const CHUNK_TIMEOUT_MS = 10_000;

function render({model, el}) {
    const abortController = new AbortController();
    const input = Object.assign(document.createElement("input"), {type: "file", accept: model.get("accept")});
    let file = null, timeoutId = null, uploadId = null;

    function showStatus(text, isError = false) {
        const line = Object.assign(document.createElement("div"), {textContent: text});
        if (isError) Object.assign(line, {className: "edm-error", role: "alert"});
        el.replaceChildren(...(text ? [line] : []));
    }

    function showError(cause) {
        clearTimeout(timeoutId);
        showStatus(`${file.name} was not uploaded, and the results below do not use it. ${cause}`, true);
    }

    async function sendChunk(offset) {
        const {name, size} = file, id = uploadId;
        showStatus(`Sending ${name}: ${Math.round(100 * offset / (size || 1))}%`);
        clearTimeout(timeoutId);
        timeoutId = setTimeout(showError, CHUNK_TIMEOUT_MS, "Python is busy, or the connection was lost. Wait, or choose it again.");
        const chunk = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer().catch(() => null);
        if (id !== uploadId) return;  // another file was chosen during the read
        if (!chunk) return showError("The browser could not read it. Close it in other programs, and choose it again.");
        model.send({id, name, size, offset}, undefined, [chunk]);
    }

    model.on("msg:custom", ({id, received, error}) => {
        if (id !== undefined && id !== uploadId) return;  // a reply to an earlier upload, or to another view
        if (error) return showError(error);
        if (received < file?.size) return sendChunk(received);
        clearTimeout(timeoutId);
        showStatus("");
    });
    input.addEventListener("change", () => {
        [file, uploadId] = [input.files[0], Math.random()];
        if (file) sendChunk(0);
    });
    document.addEventListener("click", event => {
        if (event.target.closest?.(".widget-upload")?.parentElement !== el.parentElement) return;
        event.stopPropagation();  // otherwise the button would send the file itself, in one message
        input.value = "";  // so that selecting the same file again is a change
        input.click();
    }, {capture: true, signal: abortController.signal});
    return () => abortController.abort();
}

export default {render};
