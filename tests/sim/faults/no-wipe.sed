# gateway/access/clipboard.c: the clipboard is not wiped at the end of a turn.
/self->display->wipe(/d
