# gateway/stream/viewer_input.c: the keys of a viewer that hangs up are not released.
/held_input_release(/d
