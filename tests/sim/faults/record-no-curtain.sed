# gateway/record/video_track.c: a recording keeps its last picture in a private turn.
s/self->owed_curtain = CURTAIN_PRIVATE;//
