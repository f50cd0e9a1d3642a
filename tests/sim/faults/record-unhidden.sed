# gateway/record/video_track.c: a recording goes on capturing behind its first curtain.
s/!source->snapshot || self->is_hidden || /!source->snapshot || /
