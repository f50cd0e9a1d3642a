#include "unit.h"

#include "scene.h"
#include "screen/kernels.h"

enum {
    MAX_COUNT = 200
};

/* Exactly sized, so that ASan sees any read past the end. Mostly repeats, with junk on top. */
static uint32_t *random_row(uint32_t *seed, int count)
{
    static const uint32_t colours[] = {0xffffff, 0xffffff, 0xffffff, 0xffffff, 0xffffff,
                                       0xffffff, 0xfffffe, 0xebffff, 0xffeaff, 0x000000};
    uint32_t *row = must_calloc((size_t)count, sizeof *row);
    int kinds = random_between(seed, 0, ARRAY_LENGTH(colours) - 1);
    for (int i = 0; i < count; i++)
        row[i] = colours[random_between(seed, 0, kinds)] | (uint32_t)random_between(seed, 0, 255)
                                                               << 24;
    return row;
}

TEST(portable_loops_give_known_answers)
{
    const uint32_t row[] = {0xff102030, 0x00102030, 0x00102044, 0x00102059, 0x00aabbcc};
    const uint32_t other[] = {0x00102030, 0x00102031, 0x00102044, 0, 0x11aabbcc};

    struct mismatch found;
    kernels_portable.compare((struct rows){row, other, row, 0}, 5, &found);
    assert_int_equal(found.still, 0x0a);
    assert_int_equal(found.moved, 0);

    assert_int_equal(kernels_portable.run_length(row, 5, 0x102030), 2);

    const uint32_t above[] = {0, 0, 0, 0, 0x00aabbcc};
    struct texture texture = {0};
    kernels_portable.measure_texture(row, above, 5, &texture);
    assert_int_equal(texture.repeated, 2);
    assert_int_equal(texture.gentle, 1);

    uint8_t rgb[3];
    kernels_portable.pack_rgb(row, 1, rgb);
    assert_memory_equal(rgb, "\x10\x20\x30", 3);
}

static void check_against_portable(const struct kernels *fast, uint32_t *seed, int count)
{
    uint32_t *all = random_row(seed, 2 * count); /* the two old rows are in one frame */
    uint32_t *now = random_row(seed, count);
    struct rows rows = {now, all, all + count, 0};

    struct mismatch found[2][howmany(MAX_COUNT, 64)] = {0};
    struct texture textures[2] = {0};
    uint8_t *packed[2];
    int runs[2];
    for (int i = 0; i < 2; i++) {
        const struct kernels *kernels = i ? fast : &kernels_portable;
        packed[i] = must_calloc((size_t)count, 3);
        kernels->compare(rows, count, found[i]);
        kernels->measure_texture(now, rows.moved, count, &textures[i]);
        kernels->pack_rgb(now, count, packed[i]);
        runs[i] = kernels->run_length(now, count, now[0]);
    }
    assert_memory_equal(found[0], found[1], sizeof found[0]);
    assert_memory_equal(&textures[0], &textures[1], sizeof textures[0]);
    assert_memory_equal(packed[0], packed[1], (size_t)count * 3);
    assert_int_equal(runs[0], runs[1]);
    free(packed[0]);
    free(packed[1]);
    free(now);
    free(all);
}

TEST(the_fastest_loops_agree_with_the_portable_ones)
{
    uint32_t seed = 1;
    for (int round = 0; round < 20; round++)
        for (int count = 1; count <= MAX_COUNT; count++)
            check_against_portable(kernels_best(), &seed, count);
}

RUN_TESTS(cmocka_unit_test(portable_loops_give_known_answers),
          cmocka_unit_test(the_fastest_loops_agree_with_the_portable_ones))
