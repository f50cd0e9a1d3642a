# gateway/pipeline/broadcast.c: the last frame of a private turn is kept when the turn ends.
/^void broadcast_start_over/,/^}/{/replace_frame/d;s/self->source->rest(self->source);/{}/}
