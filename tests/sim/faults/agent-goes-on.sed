# gateway/app/gateway.c: the agent's batch is not interrupted when a person takes over.
s/batches_interrupt(&self->batches, BATCH_INTERRUPTED);/{}/
