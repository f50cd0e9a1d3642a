#include "kernel.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "dice.h"
#include "encode/h264.h"
#include "report.h"
#include "timeline.h"
#include "util/file.h"
#include "util/log.h"
#include "workers.h"

#define BOOTED_WALL_US (1800000000 * SECOND_US)
#define UPTIME_US (24 * HOUR_US) /* before the timeline begins */

static struct {
    struct loop *loop;
    struct task alarm;
    int timer_fd; /* an eventfd, which reads as a timerfd does */
    uint64_t suspended_us;
    int64_t wall_lead_us;
    bool is_muted;
    uint64_t disk_full_until_us;
    bool has_refused_write;
} kernel;

uint64_t true_wall_us(uint64_t time_us)
{
    return BOOTED_WALL_US + time_us;
}

static uint64_t read_clock_us(clockid_t clock)
{
    if (clock == CLOCK_REALTIME)
        return true_wall_us(timeline_now_us()) + (uint64_t)kernel.wall_lead_us;
    return UPTIME_US + timeline_now_us() - (clock == CLOCK_BOOTTIME ? 0 : kernel.suspended_us);
}

static void ring(void *context)
{
    (void)context;
    eventfd_write(kernel.timer_fd, 1);
    loop_dispatch(kernel.loop, 0);
}

void kernel_attach(struct loop *loop)
{
    task_stop(&kernel.alarm);
    task_init(&kernel.alarm, IN_SANDBOX, ring, NULL);
    kernel.loop = loop;
}

void kernel_set_muted(bool is_muted)
{
    kernel.is_muted = is_muted;
}

void kernel_pause(enum pause_kind kind, uint64_t duration_us)
{
    timeline_pause(duration_us);
    if (kind != PAUSE_SUSPEND)
        return;
    kernel.suspended_us += duration_us;
    if (kernel.alarm.due_us)
        task_start_at(&kernel.alarm, kernel.alarm.due_us + duration_us);
}

void kernel_set_wall_lead(int64_t lead_us)
{
    kernel.wall_lead_us = lead_us;
}

int64_t kernel_wall_lead_us(void)
{
    return kernel.wall_lead_us;
}

void kernel_fill_disk(uint64_t duration_us)
{
    kernel.disk_full_until_us = timeline_now_us() + duration_us;
}

bool kernel_has_refused_write(void)
{
    return kernel.has_refused_write;
}

/* With --wrap=NAME, the linker sends every call of NAME to __wrap_NAME. */
__typeof__(clock_gettime) __wrap_clock_gettime;
__typeof__(timerfd_create) __wrap_timerfd_create;
__typeof__(timerfd_settime) __wrap_timerfd_settime;
__typeof__(file_replace) __wrap_file_replace, __real_file_replace;
__typeof__(log_message) __wrap_log_message;
__typeof__(log_event) __wrap_log_event;
int __wrap_RAND_bytes(unsigned char *bytes, int length);
__typeof__(pwrite) __wrap_pwrite, __real_pwrite;
__typeof__(loop_dispatch) __wrap_loop_dispatch, __real_loop_dispatch;
__typeof__(h264_is_built_in) __wrap_h264_is_built_in;
int __wrap_fsync(int fd);
int __wrap_fdatasync(int fd);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    uint64_t now_us = read_clock_us(clock);
    *now = (struct timespec){(time_t)(now_us / SECOND_US), (long)(now_us % SECOND_US * 1000)};
    return 0;
}

int __wrap_timerfd_create(clockid_t clock, int flags)
{
    (void)flags;
    CHECK(clock == CLOCK_MONOTONIC, "only a timerfd of the monotonic clock is simulated");
    return kernel.timer_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
}

int __wrap_timerfd_settime(int fd, int flags, const struct itimerspec *when, struct itimerspec *old)
{
    (void)fd, (void)old;
    uint64_t delay_us =
        (uint64_t)when->it_value.tv_sec * SECOND_US + (uint64_t)when->it_value.tv_nsec / 1000;
    task_stop(&kernel.alarm);
    if (delay_us == 0)
        return 0;
    if (flags & TFD_TIMER_ABSTIME)
        delay_us -= MIN(delay_us, read_clock_us(CLOCK_MONOTONIC));
    task_start(&kernel.alarm, delay_us + dice_duration_us(1, 2 * MILLISECOND_US));
    return 0;
}

int __wrap_RAND_bytes(unsigned char *bytes, int length)
{
    for (int i = 0; i < length; i++)
        bytes[i] = (unsigned char)dice_between(0, 255);
    return 1;
}

bool __wrap_file_replace(const char *path, const char *text, struct error *error)
{
    return kernel.is_muted || __real_file_replace(path, text, error);
}

/* The machine never loses power, so there is no need to wait for the real disk. */
int __wrap_fsync(int fd)
{
    (void)fd;
    return 0;
}

int __wrap_fdatasync(int fd)
{
    return __wrap_fsync(fd);
}

/* A full disk takes half of what would lengthen a file, and then nothing. */
ssize_t __wrap_pwrite(int fd, const void *bytes, size_t count, off_t offset)
{
    if (kernel.is_muted)
        return (ssize_t)count;
    if (timeline_now_us() >= kernel.disk_full_until_us || offset < lseek(fd, 0, SEEK_END))
        return __real_pwrite(fd, bytes, count, offset);
    if (count > 1 && dice_one_in(2))
        return __real_pwrite(fd, bytes, count / 2, offset);
    kernel.has_refused_write = true;
    errno = ENOSPC;
    return -1;
}

/* Only a gateway that is being freed waits in its loop, and what it waits for is its workers. */
void __wrap_loop_dispatch(struct loop *loop, int timeout_ms)
{
    if (timeout_ms == 0)
        __real_loop_dispatch(loop, 0);
    else
        CHECK(workers_hurry(), "the gateway waits for a job that it has not started");
}

/* movie.c needs no x264, and the stream's H.264 is turned off by a setting. */
bool __wrap_h264_is_built_in(void)
{
    return true;
}

void __wrap_log_message(enum log_level level, const char *format, ...)
{
    (void)level;
    char text[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!kernel.is_muted)
        trace("log: %s", text);
}

/* The oracle reads the events, and traces them. */
void __wrap_log_event(const char *type, const struct field *fields)
{
    (void)type, (void)fields;
}
