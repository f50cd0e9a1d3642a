# gateway/record/video_track.c: a recording of one window shows whatever the stream does.
s/return self->window ? self->window : /return /
