# gateway/pipeline/feed_send.c: the pointer's overlay is not erased where it was drawn.
/^static void erase_overlay/,/^}/{/region_add/d}
