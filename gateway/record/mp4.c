/* The boxes are those of ISO/IEC 14496-12, and avcC is that of 14496-15. */
#include "record/mp4.h"

#include <string.h>

enum {
    TRACK = 1,
    TICKS_PER_SECOND = 1000,
    LAST_FRAME_MS = 10,
    ONE = 0x10000, /* in fixed point */
    VERSION_1 = 1 << 24,

    /* Where a fragment has its time and its duration, and where its sample begins. */
    TIME_OFFSET = 60,
    DURATION_OFFSET = 88,
    SAMPLE_OFFSET = 108,

    NAL_SPS = 7,
    NAL_PPS = 8,
};

/* Begins a box, and gives its place for end_box. */
static size_t begin_box(struct buffer *out, const char *type)
{
    buffer_put_u32(out, 0);
    buffer_put(out, type, 4);
    return out->length - 8;
}

/* Ends a box, with all that has been written since it began. */
static void end_box(struct buffer *out, size_t start)
{
    struct buffer size = {out->data + start, 0, 4};
    buffer_put_u32(&size, (uint32_t)(out->length - start));
}

static void put_words(struct buffer *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_put_u32(out, words[i]);
}

static void put_box(struct buffer *out, const char *type, const uint32_t *words, size_t count)
{
    size_t box = begin_box(out, type);
    put_words(out, words, count);
    end_box(out, box);
}

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, ARRAY_LENGTH(((const uint32_t[]){__VA_ARGS__}))
#define NAME(text) read_u32((const uint8_t *)(text))
#define UNIT_MATRIX ONE, 0, 0, 0, ONE, 0, 0, 0, 0x40000000

/* Finds a key frame's NAL unit of a type, which its length precedes. */
static const uint8_t *find_unit(const struct buffer *sample, int type)
{
    const uint8_t *unit = sample->data;
    while ((unit[4] & 0x1f) != type)
        unit += 4 + read_u32(unit);
    return unit;
}

static void put_decoder_settings(struct buffer *out, const struct buffer *sample)
{
    const uint8_t *sps = find_unit(sample, NAL_SPS);
    const uint8_t *pps = find_unit(sample, NAL_PPS);
    size_t box = begin_box(out, "avcC");
    buffer_put_u8(out, 1);
    buffer_put(out, sps + 5, 3); /* the profile, its constraints and the level */
    buffer_put_u16(out, 0xffe1); /* lengths take four bytes, and there is one SPS */
    buffer_put(out, sps + 2, 2 + read_u32(sps));
    buffer_put_u8(out, 1);
    buffer_put(out, pps + 2, 2 + read_u32(pps));
    end_box(out, box);
}

/* Describes the codec. The tables of samples are empty, since the fragments have those. */
static void put_sample_table(struct buffer *out, const struct mp4_sample *first, uint32_t width,
                             uint32_t height)
{
    size_t table = begin_box(out, "stbl");
    size_t descriptions = begin_box(out, "stsd");
    put_words(out, WORDS(0, 1));
    size_t codec = begin_box(out, "avc1");
    put_words(out, WORDS(0, 1, 0, 0, 0, 0, width << 16 | height, 72 * ONE, 72 * ONE, 0));
    buffer_put_u16(out, 1);                        /* frames in a sample */
    put_words(out, WORDS(0, 0, 0, 0, 0, 0, 0, 0)); /* the encoder's name */
    put_words(out, WORDS(24 << 16 | 0xffff));      /* the depth, and no palette */
    put_decoder_settings(out, &first->bytes);
    end_box(out, codec);
    end_box(out, descriptions);
    put_box(out, "stts", WORDS(0, 0));
    put_box(out, "stsc", WORDS(0, 0));
    put_box(out, "stsz", WORDS(0, 0, 0));
    put_box(out, "stco", WORDS(0, 0));
    end_box(out, table);
}

static void put_track(struct buffer *out, const struct mp4_sample *first)
{
    uint32_t width = (uint32_t)roundup(first->width, 2);
    uint32_t height = (uint32_t)roundup(first->height, 2);
    uint32_t is_shown = 3;
    uint32_t no_language = 0x55c40000;
    size_t track = begin_box(out, "trak");
    put_box(out, "tkhd",
            WORDS(is_shown, 0, 0, TRACK, 0, 0, 0, 0, 0, 0, UNIT_MATRIX, width * ONE, height * ONE));
    size_t media = begin_box(out, "mdia");
    put_box(out, "mdhd", WORDS(0, 0, 0, TICKS_PER_SECOND, 0, no_language));
    put_box(out, "hdlr", WORDS(0, 0, NAME("vide"), 0, 0, 0, 0));
    size_t information = begin_box(out, "minf");
    put_box(out, "vmhd", WORDS(1, 0, 0));
    size_t data = begin_box(out, "dinf");
    put_box(out, "dref", WORDS(0, 1, 12, NAME("url "), 1)); /* the samples are in this file */
    end_box(out, data);
    put_sample_table(out, first, width, height);
    end_box(out, information);
    end_box(out, media);
    end_box(out, track);
}

static void put_header(struct mp4 *self, struct buffer *out, const struct mp4_sample *first)
{
    put_box(out, "ftyp", WORDS(NAME("iso5"), 0, NAME("iso5"), NAME("iso6"), NAME("mp41")));
    size_t movie = begin_box(out, "moov");
    put_box(out, "mvhd",
            WORDS(0, 0, 0, TICKS_PER_SECOND, 0, ONE, 0x01000000, 0, 0, UNIT_MATRIX, 0, 0, 0, 0, 0,
                  0, TRACK + 1));
    put_track(out, first);
    size_t extension = begin_box(out, "mvex");
    put_box(out, "mehd", WORDS(VERSION_1, 0, LAST_FRAME_MS));
    self->duration_offset = out->length - sizeof(uint64_t);
    put_box(out, "trex", WORDS(0, TRACK, 1, 0, 0, 0));
    end_box(out, extension);
    end_box(out, movie);
}

static void put_fragment(const struct mp4 *self, struct buffer *out,
                         const struct mp4_sample *sample)
{
    uint32_t counts_from_fragment = 0x20000;
    uint32_t has_offset_duration_size_and_flags = 0x701;
    uint32_t flags = sample->is_key ? 0x02000000 : 0x01010000;
    uint64_t time_ms = self->last.time_ms;
    size_t fragment = begin_box(out, "moof");
    put_box(out, "mfhd", WORDS(0, self->count));
    size_t track = begin_box(out, "traf");
    put_box(out, "tfhd", WORDS(counts_from_fragment, TRACK));
    put_box(out, "tfdt", WORDS(VERSION_1, (uint32_t)(time_ms >> 32), (uint32_t)time_ms));
    put_box(out, "trun",
            WORDS(has_offset_duration_size_and_flags, 1, SAMPLE_OFFSET, LAST_FRAME_MS,
                  (uint32_t)sample->bytes.length, flags));
    end_box(out, track);
    end_box(out, fragment);
    size_t data = begin_box(out, "mdat");
    buffer_put(out, sample->bytes.data, sample->bytes.length);
    end_box(out, data);
}

static void correct_durations(const struct mp4 *self)
{
    storage_patch_video(self->storage, self->before_last.offset + DURATION_OFFSET,
                        self->last.time_ms - self->before_last.time_ms, sizeof(uint32_t));
    storage_patch_video(self->storage, self->duration_offset, mp4_duration_ms(self),
                        sizeof(uint64_t));
}

void mp4_add(struct mp4 *self, const struct mp4_sample *sample)
{
    struct buffer out = {0};
    bool is_first = self->count++ == 0;
    if (is_first)
        put_header(self, &out, sample);
    self->before_last = self->last;
    self->last = (struct mp4_fragment){self->storage->video_size + out.length,
                                       is_first ? 0 : MAX(sample->time_ms, self->last.time_ms + 1)};
    put_fragment(self, &out, sample);
    storage_add_video(self->storage, &out);
    buffer_destroy(&out);
    if (!is_first)
        correct_durations(self);
}

void mp4_postpone_last(struct mp4 *self, uint64_t time_ms)
{
    self->last.time_ms = MAX(self->last.time_ms, time_ms);
    storage_patch_video(self->storage, self->last.offset + TIME_OFFSET, self->last.time_ms,
                        sizeof(uint64_t));
    correct_durations(self);
}

uint64_t mp4_duration_ms(const struct mp4 *self)
{
    return self->count > 0 ? self->last.time_ms + LAST_FRAME_MS : 0;
}

uint64_t mp4_read_duration_ms(const uint8_t *header, size_t size)
{
    const uint8_t *type = memmem(header, size, "mehd\1", 5);
    return type && type + 16 <= header + size
               ? (uint64_t)read_u32(type + 8) << 32 | read_u32(type + 12)
               : 0;
}
