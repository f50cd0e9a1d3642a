#include "util/process_rest.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/buffer.h"
#include "util/clock.h"

enum {
    LOOKS = 2, /* in a row, since work can pass to a thread that a look has already been to */
    LOOK_INTERVAL_US = 1000,
};

struct status {
    pid_t id;
    pid_t parent;
    char state;
};

/* Reads the next process or thread in a folder of /proc. False at its end. */
static bool read_next(DIR *folder, struct status *status)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        char text[128] = "";
        snprintf(text, sizeof text, "%d/stat", id);
        int fd = id > 0 ? openat(dirfd(folder), text, O_RDONLY | O_CLOEXEC) : -1;
        if (fd < 0)
            continue;
        ssize_t length = read(fd, text, sizeof text - 1);
        close(fd);
        text[MAX(length, 0)] = '\0';
        const char *end_of_name = strrchr(text, ')'); /* "ID (NAME) STATE PARENT ..." */
        if (end_of_name && strlen(end_of_name) > 4) {
            *status = (struct status){id, (pid_t)strtol(end_of_name + 4, NULL, 10), end_of_name[2]};
            return true;
        }
    }
    return false;
}

void process_set_add(struct process_set *self, pid_t id)
{
    if (id > 0 && self->count < PROCESS_SET_MAX)
        self->ids[self->count++] = id;
}

void process_set_add_descendants(struct process_set *self)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    struct buffer all = {0};
    for (struct status status; read_next(folder, &status);)
        buffer_put(&all, &status, sizeof status);
    closedir(folder);

    const struct status *statuses = (const struct status *)all.data;
    for (int i = 0; i < self->count; i++)
        for (size_t k = 0; k < all.length / sizeof *statuses; k++)
            if (statuses[k].parent == self->ids[i])
                process_set_add(self, statuses[k].id);
    buffer_destroy(&all);
}

static bool sleeps(pid_t id)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", id);
    DIR *threads = opendir(path);
    if (!threads)
        return true;
    bool has_work = false;
    for (struct status thread; !has_work && read_next(threads, &thread);)
        has_work = strchr("RDTt", thread.state) != NULL;
    closedir(threads);
    return !has_work;
}

bool process_set_await_rest(const struct process_set *self, uint64_t timeout_us)
{
    uint64_t deadline_us = clock_now_us() + timeout_us;
    for (int looks = 0; clock_now_us() < deadline_us; usleep(LOOK_INTERVAL_US)) {
        int asleep = 0;
        while (asleep < self->count && sleeps(self->ids[asleep]))
            asleep++;
        looks = asleep == self->count ? looks + 1 : 0;
        if (looks == LOOKS)
            return true;
    }
    return false;
}
