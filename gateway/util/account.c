#include "util/account.h"

#include <errno.h>
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's functions change every thread, so we make the system calls ourselves. On 32-bit machines
 * the plain ones take ids of 16 bits. */
#ifdef SYS_setresuid32
#define ID_CALL(name) SYS_##name##32
#else
#define ID_CALL(name) SYS_##name
#endif

#define UNCHANGED ((uid_t)-1)

bool account_find(struct account *self, const char *user, struct error *error)
{
    char *end;
    unsigned long number = strtoul(user, &end, 10);
    const struct passwd *entry = getpwnam(user);
    if (!entry && *user && !*end && number < UNCHANGED)
        entry = getpwuid((uid_t)number);
    if (!entry)
        return error_set(error, "there is no user '%.100s'; make one with useradd", user);

    *self = (struct account){
        .uid = entry->pw_uid, .gid = entry->pw_gid, .group_count = ACCOUNT_MAX_GROUPS};
    snprintf(self->name, sizeof self->name, "%s", entry->pw_name);
    snprintf(self->home, sizeof self->home, "%s", entry->pw_dir);
    snprintf(self->shell, sizeof self->shell, "%s", entry->pw_shell);
    return getgrouplist(self->name, self->gid, self->groups, &self->group_count) >= 0 ||
           error_set(error, "%.100s is in more than %d groups", self->name, ACCOUNT_MAX_GROUPS);
}

/* Sets the effective ids, and the real and saved ones to those given. */
static bool set_ids(const struct account *self, uid_t uid, gid_t gid)
{
    return syscall(ID_CALL(setgroups), self->group_count, self->groups) == 0 &&
           syscall(ID_CALL(setresgid), gid, self->gid, gid) == 0 &&
           syscall(ID_CALL(setresuid), uid, self->uid, uid) == 0;
}

bool account_become(const struct account *self)
{
    return set_ids(self, self->uid, self->gid);
}

bool account_enter_on_thread(const struct account *self)
{
    return set_ids(self, UNCHANGED, UNCHANGED);
}

struct errand {
    const struct account *account;
    void (*act)(void *context);
    void *context;
    int failure;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    if (!errand->account || account_enter_on_thread(errand->account))
        errand->act(errand->context);
    else
        errand->failure = errno;
    return NULL;
}

bool account_act(const struct account *self, void (*act)(void *context), void *context,
                 struct error *error)
{
    struct errand errand = {self, act, context, 0};
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run_errand, &errand);
    if (failure)
        return error_set(error, "cannot start a thread: %s", strerror(failure));
    pthread_join(thread, NULL);
    return !errand.failure ||
           error_set(error, "cannot act as %.100s: %s; a container needs CAP_SETUID and CAP_SETGID",
                     self->name, strerror(errand.failure));
}
