# gateway/record/video_track.c: a recording does not follow the stream to another target.
s/ || window != source->window//
