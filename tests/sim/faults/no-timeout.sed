# gateway/access/turns.c: a change of turn or a request sets no timer.
/^static void after_step/,/^}/{/set_timeout(self);/d}
