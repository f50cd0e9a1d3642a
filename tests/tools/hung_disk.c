/*
 * A library to preload, under which pwrite and fdatasync hang for as long as the folder
 * $HUNG_DISK_FOLDER has a file with the name of the call.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void await_disk(const char *call)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("HUNG_DISK_FOLDER"), call);
    while (access(path, F_OK) == 0)
        usleep(20000);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *bytes, size_t count, off_t offset)
{
    await_disk("pwrite");
    return syscall(SYS_pwrite64, fd, bytes, count, offset);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fdatasync(int fd)
{
    await_disk("fdatasync");
    return (int)syscall(SYS_fdatasync, fd);
}
