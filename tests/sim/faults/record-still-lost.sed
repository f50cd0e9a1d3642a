# gateway/record/video_track.c: the time of a still screen is not written as it passes.
s/^        mp4_postpone_last(&self->mp4, now_ms);//
