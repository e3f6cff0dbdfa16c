// Applies the batched messages of a redraw together, so that they are painted in one frame. See message_batch.py.

async function installBatchReceiver(model) {
    const {canDeliver, getReceiver} = await connectManager(model);
    if (!canDeliver) return;  // Python then sends each update separately
    const reportBatchCount = () => model.send({kind: "sync_batches", details: {batch_count: model.get("batch_count")}});

    async function applyBatch(messages, sequenceNumber, buffers) {
        const hasMissedBatch = sequenceNumber > model.get("batch_count") + 1;
        const receivers = await Promise.all(messages.map(({id}) => getReceiver(id)));
        if (hasMissedBatch) reportBatchCount();
        await Promise.all(messages.map(({data, buffer_count}, i) => {
            const messageBuffers = buffers.splice(0, buffer_count);  // consumed even if the widget is closed
            return receivers[i]?.(data, messageBuffers);
        }));
    }
    let queue = Promise.resolve();
    model.on("msg:custom", ({batch, sequence_number}, buffers) => {
        if (batch) queue = queue.then(() => applyBatch(batch, sequence_number, [...buffers])).catch(console.error);
    });
    reportBatchCount();
}
