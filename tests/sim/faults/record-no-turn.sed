# gateway/record/recording.c: the timeline has no line for a turn.
/^    follow_turn(self, &turn);/d
