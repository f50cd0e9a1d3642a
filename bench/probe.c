/*
 * Draws the scenes on $DISPLAY and watches them through a server, in one process and by one clock.
 *
 *   probe ARTICLE.ppm PORT PATH
 *
 * Prints `ready` once it has the first picture. Then it reads one line, with the ids of the
 * processes whose CPU time counts, and prints what it measured as JSON, a line a scene. It stays
 * connected until its input ends.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "client.h"
#include "stage.h"
#include "util/clock.h"

enum {
    KEYS = 60,
    SCROLL_FRAMES = 360,
    PSNR_EVERY = 8, /* frames that arrive; comparing each would make the client the bottleneck */
    MAX_PROCESSES = 32,
};

#define EXACT_PATIENCE_US (2500 * MILLISECOND_US)
#define IDLE_US (10 * SECOND_US) /* two of Porthole's keep-alive pings */

struct probe {
    struct page page;
    struct stage stage;
    struct client client;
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

static unsigned number_seen(const struct probe *self)
{
    return page_read_stamp(self->client.decoder.pixels, self->page.width);
}

static void watch_for(struct probe *self, uint64_t duration_us)
{
    uint64_t deadline_us = clock_now_us() + duration_us;
    while (client_await_update(&self->client, deadline_us))
        continue;
}

static void await_number(struct probe *self, unsigned number)
{
    uint64_t deadline_us = clock_now_us() + 20 * SECOND_US;
    while (number_seen(self) != number)
        insist(client_await_update(&self->client, deadline_us), "the picture never came");
}

static void measure_keys(struct probe *self)
{
    unsigned number = self->stage.number;
    stage_start_echo(&self->stage, KEYS);
    printf("{\"keyMs\": [");
    for (int key = 0; key < KEYS; key++) {
        /* A quick typist, and out of step with any server's tick. */
        watch_for(self, (uint64_t)(60 + key * 37 % 61) * MILLISECOND_US);
        uint64_t pressed_us = clock_now_us();
        client_tap_key(&self->client, 'a');
        await_number(self, ++number);
        printf("%s%.3f", key ? ", " : "", (double)(clock_now_us() - pressed_us) / 1e3);
    }
    printf("]}\n");
    stage_finish(&self->stage);
}

/* The mean, over channels, of the squared difference from `expected`. */
static double squared_error(const struct probe *self)
{
    const uint8_t *got = (const uint8_t *)self->client.decoder.pixels;
    const uint8_t *expected = (const uint8_t *)self->expected;
    int row_size = self->page.width * 4;
    uint64_t total = 0;
    for (int y = 0; y < self->page.height; y++, got += row_size, expected += row_size) {
        int row_total = 0;
        for (int i = 0; i < row_size; i++)
            row_total += (got[i] - expected[i]) * (got[i] - expected[i]);
        total += (uint64_t)row_total;
    }
    return (double)total / (3.0 * self->page.width * self->page.height);
}

static void measure_scroll(struct probe *self)
{
    unsigned first = self->stage.number;
    unsigned newest = first;
    int frames = 0;
    int compared = 0;
    double error = 0;
    size_t start_bytes = self->client.decoder.totals.bytes;
    double start_cpu_ms = cpu_ms(self);
    uint64_t deadline_us = clock_now_us() + 60 * SECOND_US;

    stage_start_scroll(&self->stage, SCROLL_FRAMES);
    while (newest != first + SCROLL_FRAMES) {
        insist(client_await_update(&self->client, deadline_us), "the last frame never came");
        unsigned number = number_seen(self);
        if (number <= newest || number > first + SCROLL_FRAMES)
            continue;
        newest = number;
        if (frames++ % PSNR_EVERY == PSNR_EVERY - 1) {
            page_draw(&self->page, self->expected, (int)(number - first) * STAGE_ROWS_PER_FRAME,
                      number);
            error += squared_error(self);
            compared++;
        }
    }
    double used_ms = cpu_ms(self) - start_cpu_ms;
    stage_finish(&self->stage);
    insist(compared > 0, "too few frames came to judge them");

    double psnr = 10 * log10(255.0 * 255.0 / MAX(error / compared, 1e-5));
    printf("{\"fps\": %.2f, \"psnr\": %.2f, \"bytes\": %zu, \"cpuMs\": %.3f}\n",
           (double)frames * STAGE_HZ / SCROLL_FRAMES, psnr,
           (self->client.decoder.totals.bytes - start_bytes) / (size_t)frames, used_ms / frames);
}

/* Straight after the scroll. */
static void measure_exact(struct probe *self)
{
    page_draw(&self->page, self->expected, SCROLL_FRAMES * STAGE_ROWS_PER_FRAME,
              self->stage.number);
    uint64_t ended_us = self->stage.last_drawn_us;
    while (squared_error(self) > 0) {
        if (!client_await_update(&self->client, ended_us + EXACT_PATIENCE_US)) {
            printf("{\"exactMs\": null}\n");
            return;
        }
    }
    printf("{\"exactMs\": %.0f}\n", (double)(clock_now_us() - ended_us) / 1e3);
}

static void measure_idle(struct probe *self)
{
    watch_for(self, SECOND_US);
    double start_cpu_ms = cpu_ms(self);
    watch_for(self, IDLE_US);
    printf("{\"idlePercent\": %.4f}\n", (cpu_ms(self) - start_cpu_ms) * 1e3 / IDLE_US * 100);
}

static void read_processes(struct probe *self)
{
    char line[512];
    insist(fgets(line, sizeof line, stdin), "no processes were named");
    char *rest = line;
    for (long pid; self->clock_count < MAX_PROCESSES && (pid = strtol(rest, &rest, 10));)
        insist(clock_getcpuclockid((pid_t)pid, &self->clocks[self->clock_count++]) == 0,
               "no such process");
}

int main(int argc, char **argv)
{
    insist(argc == 4, "usage: probe ARTICLE.ppm PORT PATH");
    setvbuf(stdout, NULL, _IOLBF, 0);
    static struct probe probe;
    stage_open(&probe.stage, &probe.page, argv[1]);
    probe.expected = frame_new(probe.page.width, probe.page.height)->pixels;
    client_connect(&probe.client, (int)strtol(argv[2], NULL, 10), argv[3]);
    await_number(&probe, probe.stage.number);
    watch_for(&probe, 2 * SECOND_US); /* x11vnc is slow to take input in its first moments */
    printf("ready\n");

    read_processes(&probe);
    measure_keys(&probe);
    measure_scroll(&probe);
    measure_exact(&probe);
    measure_idle(&probe);
    printf("done\n");
    while (getchar() != EOF)
        continue;
    return 0;
}
