// A JupyterLab extension for the course, for behaviour that has no setting. It needs no build step.
(() => {
    const MIN_WIDTH_FOR_SIDEBAR = 1200;  // pixels: a narrower window collapses the file browser
    const STYLESHEET = `
        /* Wrap text output at word boundaries. */
        .jp-OutputArea .jp-RenderedText pre { word-break: normal; overflow-wrap: break-word; }
        /* Replaces "model not found" for a widget that was saved without a snapshot. */
        .jp-OutputArea-output.lm-Panel:not(:has(> *), :empty) { font-size: 0; }
        .jp-OutputArea-output.lm-Panel:not(:has(> *), :empty)::after {
            content: "Run the notebook to see the widget."; font: italic var(--jp-ui-font-size1) sans-serif;
            animation: edm-loading 3s step-end;
        }
        @keyframes edm-loading { from { opacity: 0; } }`;

    const plugin = {
        id: "edm-widgets-course:plugin",
        autoStart: true,
        activate(app) {
            document.head.append(Object.assign(document.createElement("style"), {textContent: STYLESHEET}));
            app.restored.then(() => innerWidth < MIN_WIDTH_FOR_SIDEBAR && app.shell.collapseLeft?.());
        },
    };
    // The form in which JupyterLab loads a prebuilt extension: a container of webpack's module federation.
    (window._JUPYTERLAB ??= {})["edm-widgets-course"] = {
        init() {},
        get: async () => () => ({__esModule: true, default: plugin}),
    };
})();
