# gateway/record/storage.c: half a frame stays in the file when the disk is full.
/ftruncate(/d
