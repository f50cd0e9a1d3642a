# gateway/app/gateway.c: a held turn is not restored after a crash.
/^    turns_restore(/d
