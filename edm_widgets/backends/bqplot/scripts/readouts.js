// Makes a slider's readout editable: a click selects its text, and typed text is sent to Python to be parsed.

function pausePlayback(container) {
    container?.querySelectorAll(".widget-play .fa-pause").forEach(button => button.click());
}

function installReadoutEditing({listen, send}) {
    const selectText = readout => getSelection().selectAllChildren(readout);
    let committedText = null, typedText = null;

    // Restores the committed text, so that the readout only ever keeps a value that came from Python.
    function finishEditing(readout, shouldSubmit) {
        if (readout.textContent === typedText) {
            const trait = readout.closest(".edm-control").className.match(/edm-trait-(\w+)/)[1];
            if (shouldSubmit) send("type_value", {trait, text: typedText});
            readout.textContent = committedText;
        }
        typedText = null;
    }

    listen("focusin", ".widget-readout", readout => {
        pausePlayback(readout.closest(".edm-side-by-side") ?? readout.closest(".edm"));  // it would overwrite the input
        selectText(readout);
    });
    listen("click", ".widget-readout", selectText);
    listen("beforeinput", ".widget-readout", readout => {
        if (readout.textContent !== typedText) committedText = readout.textContent;
    });
    listen("input", ".widget-readout", readout => { typedText = readout.textContent; });
    listen("blur", ".widget-readout", readout => finishEditing(readout, true));
    listen("keydown", ".widget-readout", (readout, event) => {
        if (event.key === "Enter" || event.key === "Escape") {
            event.preventDefault();
            event.stopPropagation();
            finishEditing(readout, event.key === "Enter");
            selectText(readout);
        } else if (typedText === null && event.key.length === 1) {
            selectText(readout);  // the last update from Python cleared the selection
        }
    });
}
