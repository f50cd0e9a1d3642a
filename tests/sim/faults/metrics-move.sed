# gateway/api/core/metrics.c: the metrics go on counting in a private turn.
s/state->is_frozen = .*/state->is_frozen = false;/
