// Every use of anywidget's `widget_manager`, and of the ipywidgets models behind it. The public `host.getModel`
// can neither apply a message nor see the kernel. tests/contracts/test_front_end.py checks each name.

// Resolves to {canDeliver, isKernelDisconnected, getReceiver} for the anywidget `model`, even without a manager.
async function connectManager(model) {
    const manager = model.widget_manager;
    const bridgeModel = await manager?.get_model?.(model.get("own_id"));
    return {
        canDeliver: Boolean(bridgeModel?._handle_comm_msg && bridgeModel.comm_live),

        // ipywidgets detects a kernel restart, and Jupyter's own hosts detect an unreachable server.
        isKernelDisconnected() {
            const kernel = manager?.kernel;
            return bridgeModel?.comm_live === false || kernel === null || kernel?.status === "dead"
                || (kernel?.connectionStatus ?? "connected") !== "connected";
        },

        // Resolves to a function that applies a message from Python to the widget `id`, or to null if it is closed.
        getReceiver: id => manager.get_model(id).then(
            target => target && ((data, buffers) => target._handle_comm_msg({content: {data}, buffers})),
            () => null,
        ),
    };
}
