// Synchronises the URL fragment with the displayed demo, and downloads files that Python sends.

function render({model}) {
    const readSegments = () => location.hash.slice(1).split("/").filter(Boolean);
    const sendSegments = () => model.send(readSegments());
    function updateUrl() {
        const segments = model.get("segments");
        const url = location.href.split("#")[0] + (segments.length ? `#${segments.join("/")}` : "");
        // Only a change of demo adds an entry to the browser's history.
        history[segments[0] === readSegments()[0] ? "replaceState" : "pushState"](null, "", url);
    }
    function downloadFile(fileName, [content]) {
        const link = Object.assign(document.createElement("a"), {download: fileName, href: URL.createObjectURL(new Blob([content]))});
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    }
    model.on("change:segments", updateUrl);
    model.on("msg:custom", downloadFile);
    addEventListener("hashchange", sendSegments);
    if (readSegments().length) sendSegments();
    return () => removeEventListener("hashchange", sendSegments);
}

export default {render};
