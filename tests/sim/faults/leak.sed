# gateway/pipeline/delivery.c: clipboard text that waits for a viewer leaks when the viewer leaves.
/^void delivery_clear/,/^}/{/blob_unref(self->posted);/d}
