/* Reads a recording's two files from the disk, and holds them against the turns and the target. */
#include <inttypes.h>

#include "movie.h"
#include "world.h"

enum {
    /* No two frames have the same millisecond, so a frame may be pushed this far. */
    SLACK_MS = 4,

    /* In a fragment, as docs/recordings.md lays it out. */
    TIME_AT = 60,
};

struct video_frame {
    uint64_t time_ms;
    struct sample_summary picture;
};

struct span {
    struct stretch stretch;
    uint64_t end_ms;
};

static struct buffer read_part(const struct known_recording *self, const char *name)
{
    struct buffer path = {0};
    struct buffer bytes = {0};
    buffer_printf(&path, "%s/%s/%s", self->world->host.record_path, self->id, name);
    FILE *file = fopen(buffer_text(&path), "re");
    char chunk[4096];
    for (size_t length = sizeof chunk; file && length == sizeof chunk;)
        buffer_put(&bytes, chunk, length = fread(chunk, 1, sizeof chunk, file));
    if (file)
        fclose(file);
    buffer_destroy(&path);
    trace_bytes(bytes.data, bytes.length);
    return bytes;
}

static size_t count_stretches(const struct known_recording *self)
{
    return self->stretches.length / sizeof(struct stretch);
}

static struct span span_at(const struct known_recording *self, size_t index)
{
    const struct stretch *all = (const void *)self->stretches.data;
    return (struct span){all[index],
                         index + 1 < count_stretches(self) ? all[index + 1].start_ms : UINT64_MAX};
}

/* Whether a private turn has some of the time between the two, apart from its very edges. */
static bool meets_private_turn(const struct known_recording *self, uint64_t from_ms, uint64_t to_ms)
{
    for (size_t i = 0; i < count_stretches(self); i++) {
        struct span span = span_at(self, i);
        if (span.stretch.is_private &&
            MAX(from_ms, span.stretch.start_ms + SLACK_MS) < MIN(to_ms, span.end_ms))
            return true;
    }
    return false;
}

static bool was_streamed(const struct known_recording *self, uint32_t stamp, uint64_t time_ms)
{
    for (size_t i = 0; i < count_stretches(self); i++) {
        struct span span = span_at(self, i);
        if (stamp == MAX(span.stretch.streamed, STAMP_OF_DESKTOP) &&
            span.end_ms >= time_ms - MIN(time_ms, SLACK_MS))
            return span.stretch.start_ms <= time_ms || time_ms == 0;
    }
    return false;
}

static void check_frame(const struct known_recording *self, struct video_frame frame,
                        uint64_t end_ms, const struct video_frame *before)
{
    const struct sample_summary *picture = &frame.picture;
    count(SAW_RECORDED_FRAME);
    if (meets_private_turn(self, frame.time_ms, end_ms)) {
        count(SAW_RECORDED_CURTAIN);
        CHECK(picture->has_padlock && !picture->has_cursor,
              "a recording shows no curtain in a private turn, from %" PRIu64 " ms", frame.time_ms);
        CHECK(!before || (before->picture.width == picture->width &&
                          before->picture.height == picture->height),
              "a recording changes its size in a private turn");
    }
    if (!picture->stamp)
        return;
    if (self->window)
        CHECK(picture->stamp == self->window, "a recording of window %u shows %u", self->window,
              picture->stamp);
    else
        CHECK(picture->is_repeat || was_streamed(self, picture->stamp, frame.time_ms),
              "a recording shows %u at %" PRIu64 " ms, and the stream did not", picture->stamp,
              frame.time_ms);
}

/* Gives the frames, and fails unless the file ends with a whole one. */
static struct buffer parse_video(const struct buffer *video)
{
    struct buffer frames = {0};
    struct video_frame frame = {0};
    bool awaits_sample = false;
    for (size_t at = 0, size; at < video->length; at += size) {
        const uint8_t *box = video->data + at;
        size = video->length - at >= 8 ? read_u32(box) : 0;
        CHECK(size >= 8 && size <= video->length - at, "a video ends within a box");
        if (memcmp(box + 4, "moof", 4) == 0) {
            frame.time_ms = read_u32(box + TIME_AT + 4);
            awaits_sample = true;
        } else if (memcmp(box + 4, "mdat", 4) == 0) {
            memcpy(&frame.picture, box + size - sizeof frame.picture, sizeof frame.picture);
            buffer_put(&frames, &frame, sizeof frame);
            awaits_sample = false;
        }
    }
    CHECK(!awaits_sample, "a video ends within a fragment");
    return frames;
}

static uint64_t check_video(const struct known_recording *self)
{
    struct buffer video = read_part(self, VIDEO_NAME);
    struct buffer parsed = parse_video(&video);
    const struct video_frame *frames = (const void *)parsed.data;
    size_t total = parsed.length / sizeof *frames;
    CHECK(total > 0 || strcmp(self->state, "stopped") != 0, "a video has no frame");
    uint64_t end_ms = 0;
    for (size_t i = 0; i < total; i++) {
        end_ms = i + 1 < total ? frames[i + 1].time_ms : frames[i].time_ms + 1;
        CHECK(end_ms > frames[i].time_ms, "a video's time goes backwards");
        check_frame(self, frames[i], end_ms, i > 0 ? &frames[i - 1] : NULL);
    }
    buffer_destroy(&parsed);
    buffer_destroy(&video);
    return end_ms;
}

/* Judges a line after the first, and returns whether it says that a private turn begins. */
static bool check_line(const struct known_recording *self, const json_t *line)
{
    const char *type = json_string_value(json_object_get(line, "type"));
    uint64_t time_ms = (uint64_t)(json_number_value(json_object_get(line, "t")) * 1000 + 0.01);
    CHECK(type, "a line of a timeline has no type");
    bool is_turn = strcmp(type, "turn") == 0;
    bool is_private = json_is_true(json_object_get(line, "private"));
    CHECK(!is_private || json_object_size(line) == 4,
          "a timeline tells more of a private turn than its time, type, driver and privacy");
    CHECK(!meets_private_turn(self, time_ms, time_ms + 1) || is_private ||
              (!is_turn && strstr("request end keyframe idle", type)) ||
              (strcmp(type, "size") == 0 && time_ms == 0),
          "a timeline has a line of type %s in a private turn, at %" PRIu64 " ms", type, time_ms);
    return is_private;
}

static void check_timeline(const struct known_recording *self, uint64_t duration_ms)
{
    struct buffer bytes = read_part(self, TIMELINE_NAME);
    char *text = buffer_text(&bytes);
    CHECK(!mark_in_text(text, bytes.length), "a timeline holds a title or copied text");
    size_t told = 0;
    for (char *start = text, *end; *start; start = end + 1) {
        end = strchr(start, '\n');
        json_t *line = end ? json_loadb(start, (size_t)(end - start), 0, NULL) : NULL;
        CHECK(line, "a timeline has a line that is not whole");
        told += start > text && check_line(self, line);
        json_decref(line);
    }
    buffer_destroy(&bytes);

    /* Once a recording is ending, its timeline takes no news, while the last frames take time. */
    size_t private_turns = 0;
    for (size_t i = 0; i < count_stretches(self); i++) {
        struct span span = span_at(self, i);
        private_turns += span.stretch.is_private && span.stretch.start_ms + 10000 < duration_ms &&
                         (i == 0 || !span_at(self, i - 1).stretch.is_private);
    }
    CHECK(told >= private_turns, "a timeline tells of %zu of %zu private turns", told,
          private_turns);
}

uint64_t recorded_files_check(const struct known_recording *recording)
{
    uint64_t duration_ms = check_video(recording);
    check_timeline(recording, duration_ms);
    return duration_ms;
}
