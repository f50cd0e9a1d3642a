# gateway/util/clock.c: a pause counts against deadlines.
s/if (running.due_us && /if (0 \&\& /
