/*
 * Draws the scenes on $DISPLAY and watches them through a server, in one process and by one clock.
 *
 *   probe ARTICLE.ppm FILM.raw PORT PATH h264|jpeg
 *
 * It answers each line of its input with `=` and, if it measured something, JSON.
 *
 *   pids ID...                  the processes whose CPU time counts
 *   crowd N                     has N further viewers watch
 *   scroll|video|pages N SKIP   plays N pictures, and measures all but the first SKIP
 *   keys N [scroll|video]       times the echo of N keys, on a still screen or during that scene
 *   exact | idle | rest MS
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "crowd.h"
#include "stage.h"
#include "util/clock.h"

enum {
    PSNR_EVERY = 8, /* frames that arrive; comparing each would make the client the bottleneck */
    MAX_PROCESSES = 64,
};

#define EXACT_TIMEOUT_US (2500 * MILLISECOND_US)
#define PICTURE_TIMEOUT_US (60 * SECOND_US)
#define IDLE_US (10 * SECOND_US) /* two of Porthole's keep-alive pings */

struct probe {
    struct page page;
    struct stage stage;
    struct client client;
    struct crowd crowd;
    uint32_t *expected;
    clockid_t clocks[MAX_PROCESSES];
    int clock_count;
};

static double cpu_ms(const struct probe *self)
{
    double total = 0;
    for (int i = 0; i < self->clock_count; i++) {
        struct timespec used;
        insist(clock_gettime(self->clocks[i], &used) == 0, "a measured process has ended");
        total += (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    }
    return total;
}

static unsigned number_seen(const struct probe *self, box_t stamp)
{
    return page_read_stamp(self->client.decoder.pixels, self->page.width, stamp);
}

static void watch_for(struct probe *self, uint64_t duration_us)
{
    uint64_t deadline_us = clock_now_us() + duration_us;
    while (client_await_update(&self->client, deadline_us))
        continue;
}

static void await_update(struct probe *self)
{
    insist(client_await_update(&self->client, clock_now_us() + PICTURE_TIMEOUT_US),
           "the picture never came");
}

static void await_number(struct probe *self, box_t stamp, unsigned number)
{
    while (number_seen(self, stamp) != number)
        await_update(self);
}

static struct act act_named(const char *name, int steps)
{
    if (strcmp(name, "pages") == 0)
        return (struct act){page_turn, steps, 4};
    return (struct act){strcmp(name, "video") == 0 ? page_play : page_scroll, steps, 60};
}

static void finish_act(struct probe *self)
{
    await_number(self, page_frame_stamp(), self->stage.first + (unsigned)self->stage.act.steps);
    stage_finish(&self->stage);
}

static void measure_keys(struct probe *self, int count, const char *scene)
{
    if (scene) {
        stage_start(&self->stage, act_named(scene, 60 + 6 * count));
        watch_for(self, SECOND_US / 2);
    }
    printf("={\"keyMs\": [");
    for (int key = 0; key < count; key++) {
        /* A quick typist, and out of step with any server's tick. */
        watch_for(self, (uint64_t)(60 + key * 37 % 61) * MILLISECOND_US);
        unsigned number = self->stage.echoes + 1;
        uint64_t pressed_us = clock_now_us();
        client_tap_key(&self->client, 'a');
        await_number(self, page_echo_stamp(&self->page), number);
        printf("%s%.3f", key ? ", " : "", (double)(clock_now_us() - pressed_us) / 1e3);
        if (scene && number_seen(self, page_frame_stamp()) ==
                         self->stage.first + (unsigned)self->stage.act.steps)
            break; /* a slow server has outlasted the scene */
    }
    if (scene)
        finish_act(self);
    printf("]}\n");
}

/* The mean, over channels, of the squared difference from what that step showed. */
static double squared_error(const struct probe *self, int step, box_t box)
{
    stage_draw_expected(&self->stage, self->expected, step);
    uint64_t total = 0;
    for (int y = box.y1; y < box.y2; y++) {
        ptrdiff_t start = (ptrdiff_t)y * self->page.width + box.x1;
        const uint8_t *got = (const uint8_t *)(self->client.decoder.pixels + start);
        const uint8_t *expected = (const uint8_t *)(self->expected + start);
        int row_total = 0;
        for (int i = 0; i < 4 * box_width(box); i++)
            row_total += (got[i] - expected[i]) * (got[i] - expected[i]);
        total += (uint64_t)row_total;
    }
    return (double)total / (3.0 * (double)box_area(box));
}

/* The newest step that the viewer has decoded, once that is past `step`. */
static int await_step_after(struct probe *self, int step)
{
    for (;;) {
        await_update(self);
        int seen = (int)number_seen(self, page_frame_stamp()) - (int)self->stage.first;
        if (seen > step && seen <= self->stage.act.steps)
            return seen;
    }
}

static void measure_act(struct probe *self, struct act act, int skipped)
{
    box_t judged = act.scene == page_play ? page_video_box()
                                          : box_at(0, 0, self->page.width, self->page.height);
    stage_start(&self->stage, act);
    int first = await_step_after(self, skipped - 1);
    size_t start_bytes = self->client.decoder.totals.bytes;
    double start_cpu_ms = cpu_ms(self);
    crowd_start_counting(&self->crowd);

    int frames = 0;
    int compared = 0;
    double error = 0;
    printf("={\"ageMs\": [");
    for (int step = first; step < act.steps; frames++) {
        step = await_step_after(self, step);
        printf("%s%.2f", frames ? ", " : "",
               (double)(clock_now_us() - self->stage.drawn_us[step]) / 1e3);
        if (frames % PSNR_EVERY == 0 || act.scene == page_turn) {
            error += squared_error(self, step, judged);
            compared++;
        }
    }
    double used_ms = cpu_ms(self) - start_cpu_ms;
    stage_finish(&self->stage);
    insist(frames > 0, "too few frames came to judge them");

    /* If the stage itself falls behind, that lowers the rate too. */
    double seconds =
        (double)(self->stage.drawn_us[act.steps] - self->stage.drawn_us[first]) / SECOND_US;
    printf("], \"fps\": %.2f, \"psnr\": %.2f, \"bytes\": %zu, \"cpuMs\": %.3f, \"cores\": %.3f}\n",
           MIN((unsigned)frames, crowd_fewest_frames(&self->crowd)) / seconds,
           10 * log10(255.0 * 255.0 / MAX(error / compared, 1e-5)),
           (self->client.decoder.totals.bytes - start_bytes) / (size_t)frames, used_ms / frames,
           used_ms / 1e3 / seconds);
}

/* Straight after an act. */
static void measure_exact(struct probe *self)
{
    int last = self->stage.act.steps;
    uint64_t ended_us = self->stage.drawn_us[last];
    stage_draw_expected(&self->stage, self->expected, 0);
    while (squared_error(self, last, box_at(0, 0, self->page.width, self->page.height)) > 0) {
        if (!client_await_update(&self->client, ended_us + EXACT_TIMEOUT_US)) {
            printf("={\"exactMs\": null}\n");
            return;
        }
    }
    printf("={\"exactMs\": %.0f}\n", (double)(clock_now_us() - ended_us) / 1e3);
}

static void measure_idle(struct probe *self)
{
    watch_for(self, SECOND_US);
    double start_cpu_ms = cpu_ms(self);
    watch_for(self, IDLE_US);
    printf("={\"idlePercent\": %.4f}\n", (cpu_ms(self) - start_cpu_ms) * 1e3 / IDLE_US * 100);
}

/* Returns whether it was one of the commands that measure nothing. */
static bool set_up(struct probe *self, const struct command *command, int port, const char *path)
{
    if (command_is(command, "pids")) {
        insist(!*command->words[ARRAY_LENGTH(command->words) - 1], "there are too many processes");
        for (self->clock_count = 0; *command->words[self->clock_count + 1]; self->clock_count++)
            insist(clock_getcpuclockid(command_number(command, self->clock_count + 1),
                                       &self->clocks[self->clock_count]) == 0,
                   "no such process");
    } else if (command_is(command, "crowd")) {
        crowd_grow(&self->crowd, command_number(command, 1), port, path, page_frame_stamp());
    } else if (command_is(command, "rest")) {
        watch_for(self, (uint64_t)command_number(command, 1) * MILLISECOND_US);
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    insist(argc == 6, "usage: probe ARTICLE.ppm FILM.raw PORT PATH h264|jpeg");
    static struct probe probe;
    int port = (int)strtol(argv[3], NULL, 10);
    stage_open(&probe.stage, &probe.page, argv[1], argv[2]);
    probe.expected = frame_new(probe.page.width, probe.page.height)->pixels;
    client_connect(&probe.client, port, argv[4], strcmp(argv[5], "h264") == 0);
    await_number(&probe, page_frame_stamp(), probe.stage.first);

    for (struct command command; command_read(&command); fflush(stdout)) {
        if (set_up(&probe, &command, port, argv[4]))
            printf("={}\n");
        else if (command_is(&command, "keys"))
            measure_keys(&probe, command_number(&command, 1),
                         *command.words[2] ? command.words[2] : NULL);
        else if (command_is(&command, "exact"))
            measure_exact(&probe);
        else if (command_is(&command, "idle"))
            measure_idle(&probe);
        else
            measure_act(&probe, act_named(command.words[0], command_number(&command, 1)),
                        command_number(&command, 2));
    }
    return 0;
}
