# gateway/record/recording.c: the line of a turn names its viewer.
s/"{ss sb}", "driver", "person",/"{si ss sb}", "viewer", (int)turn->viewer, "driver", "person",/
