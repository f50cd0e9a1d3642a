# gateway/record/video_track.c: a curtain that had to wait for the encoder gets the later time.
s/self->owed_curtain, self->owed_ms)/self->owed_curtain, timeline_now_ms(self->timeline))/
