#include "timeline.h"

#define PAUSE_DOUBT_US (7 * SECOND_US) /* the loop's longest sleep, and how late it may wake */

static struct {
    TAILQ_HEAD(, task) tasks; /* soonest first */
    uint64_t now_us;
    uint64_t resumes_us; /* when the latest pause ends */
    uint64_t paused_us;  /* in all, up to then */
    uint64_t briefly_paused_us;
    unsigned pauses;
} timeline = {TAILQ_HEAD_INITIALIZER(timeline.tasks), .now_us = SECOND_US};

void task_init(struct task *self, enum place place, loop_callback *run, void *context)
{
    *self = (struct task){.callback = {run, context}, .place = place};
}

void task_stop(struct task *self)
{
    if (self->due_us)
        TAILQ_REMOVE(&timeline.tasks, self, entry);
    self->due_us = 0;
}

void task_start_at(struct task *self, uint64_t due_us)
{
    task_stop(self);
    self->due_us = MAX(due_us, timeline.now_us);
    struct task *later = TAILQ_FIRST(&timeline.tasks);
    while (later && later->due_us <= self->due_us)
        later = TAILQ_NEXT(later, entry);
    if (later)
        TAILQ_INSERT_BEFORE(later, self, entry);
    else
        TAILQ_INSERT_TAIL(&timeline.tasks, self, entry);
}

void task_start(struct task *self, uint64_t delay_us)
{
    task_start_at(self, timeline.now_us + delay_us);
}

uint64_t timeline_now_us(void)
{
    return timeline.now_us;
}

bool timeline_step(uint64_t end_us)
{
    end_us = MAX(end_us, timeline.resumes_us);
    struct task *task;
    while ((task = TAILQ_FIRST(&timeline.tasks)) && task->place == IN_SANDBOX &&
           task->due_us < timeline.resumes_us)
        task_start_at(task, timeline.resumes_us);
    if (!task || task->due_us > end_us) {
        timeline.now_us = MAX(timeline.now_us, end_us);
        return false;
    }
    timeline.now_us = task->due_us;
    task_stop(task);
    callback_run(task->callback);
    return true;
}

void timeline_pause(uint64_t duration_us)
{
    timeline.resumes_us = timeline.now_us + duration_us;
    timeline.paused_us += duration_us;
    timeline.briefly_paused_us += duration_us <= PAUSE_DOUBT_US ? duration_us : 0;
    timeline.pauses++;
}

bool timeline_is_paused(void)
{
    return timeline.now_us < timeline.resumes_us;
}

struct moment moment_now(void)
{
    return (struct moment){MAX(timeline.now_us, timeline.resumes_us) - timeline.paused_us,
                           timeline.briefly_paused_us, timeline.pauses};
}

uint64_t missed_pauses_us(struct moment then, uint64_t deadline_us)
{
    return MIN(timeline.briefly_paused_us - then.briefly_paused_us,
               (timeline.pauses - then.pauses) * (deadline_us / 4 + SECOND_US));
}

uint64_t at_least_since_us(struct moment then)
{
    uint64_t running_us = moment_now().running_us - then.running_us;
    return running_us - MIN(running_us, (timeline.pauses - then.pauses) * PAUSE_DOUBT_US);
}

uint64_t at_most_since_us(struct moment then)
{
    return moment_now().running_us - then.running_us + missed_pauses_us(then, HOUR_US);
}
