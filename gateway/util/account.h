/* util/account.h: another user of this machine, as whom a gateway that is root can act. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "util/error.h"

enum {
    ACCOUNT_MAX_GROUPS = 256
};

struct account {
    char name[LOGIN_NAME_MAX];
    uid_t uid;
    gid_t gid;
    gid_t groups[ACCOUNT_MAX_GROUPS];
    int group_count;
    char home[PATH_MAX];
    char shell[PATH_MAX];
};

/* Looks a user up by name or by number. Blocks. */
bool account_find(struct account *self, const char *user, struct error *error);

/* Becomes the user with no way back. It only makes system calls, so it may follow a fork. */
bool account_become(const struct account *self);

/*
 * Leaves the calling thread, and no other, with only the user's access to files. The user can
 * neither signal nor trace that thread.
 */
bool account_enter_on_thread(const struct account *self);

/* Calls `act` with the user's access to files, or with our own for NULL. Blocks till it returns. */
bool account_act(const struct account *self, void (*act)(void *context), void *context,
                 struct error *error);
