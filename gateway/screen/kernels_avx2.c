/* The AVX2 kernels take eight pixels at a time, and leave a row's end to the portable loops. */
#include "screen/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

#include "screen/frame.h"

#define AVX2 __attribute__((target("avx2,popcnt")))

AVX2 static inline __m256i load(const uint32_t *pixels)
{
    return _mm256_loadu_si256((const __m256i *)pixels);
}

/* All ones in each pixel whose three colour bytes are zero. */
AVX2 static inline __m256i is_black(__m256i pixels)
{
    return _mm256_cmpeq_epi32(_mm256_slli_epi32(pixels, 8), _mm256_setzero_si256());
}

AVX2 static inline __m256i is_same(__m256i a, __m256i b)
{
    return is_black(_mm256_xor_si256(a, b));
}

AVX2 static inline unsigned to_bits(__m256i lanes)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

AVX2 static inline uint32_t same_32(const uint32_t *a, const uint32_t *b)
{
    __m256i low = _mm256_packs_epi32(is_same(load(a), load(b)), is_same(load(a + 8), load(b + 8)));
    __m256i high = _mm256_packs_epi32(is_same(load(a + 16), load(b + 16)),
                                      is_same(load(a + 24), load(b + 24)));
    /* Packing works within each half of a register; this puts the bytes back in pixel order. */
    __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), order));
}

AVX2 static inline uint64_t differs_64(const uint32_t *a, const uint32_t *b)
{
    return ~((uint64_t)same_32(a + 32, b + 32) << 32 | same_32(a, b));
}

AVX2 static void compare(struct rows rows, int count, struct mismatch *out)
{
    /* The size of a cache line, in pixels. */
    enum {
        CACHE_LINE = 16
    };
    /* Going down the screen, the lower of the two old rows is the one not seen yet. */
    ptrdiff_t to_unseen = MAX(rows.moved - rows.still, 0) + rows.to_next;
    for (; count >= 64; count -= 64, rows = rows_after(rows, 64)) {
        for (int i = 0; i < 64; i += CACHE_LINE) {
            __builtin_prefetch(rows.now + rows.to_next + i);
            __builtin_prefetch(rows.still + to_unseen + i);
        }
        *out++ =
            (struct mismatch){differs_64(rows.now, rows.still), differs_64(rows.now, rows.moved)};
    }
    if (count > 0)
        kernels_portable.compare(rows, count, out);
}

AVX2 static int run_length(const uint32_t *row, int count, uint32_t colour)
{
    __m256i wanted = _mm256_set1_epi32((int)colour);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        unsigned same = to_bits(is_same(load(row + i), wanted));
        if (same != 0xff)
            return i + __builtin_ctz(~same);
    }
    return i + kernels_portable.run_length(row + i, count - i, colour);
}

AVX2 static void measure_texture(const uint32_t *row, const uint32_t *above, int count,
                                 struct texture *totals)
{
    __m256i limit = _mm256_set1_epi8(TEXTURE_GENTLE);
    int i = 0;
    for (; i + 9 <= count; i += 8) {
        __m256i left = load(row + i);
        __m256i pixels = load(row + i + 1);
        __m256i step =
            _mm256_or_si256(_mm256_subs_epu8(pixels, left), _mm256_subs_epu8(left, pixels));
        unsigned repeated =
            to_bits(_mm256_or_si256(is_black(step), is_same(pixels, load(above + i + 1))));
        unsigned close = to_bits(is_black(_mm256_subs_epu8(step, limit)));
        totals->repeated += (unsigned)__builtin_popcount(repeated);
        totals->gentle += (unsigned)__builtin_popcount(close & ~repeated);
    }
    if (i + 1 < count)
        kernels_portable.measure_texture(row + i, above + i, count - i, totals);
}

AVX2 static void pack_rgb(const uint32_t *row, int count, uint8_t *out)
{
    __m256i bytes = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    __m256i words = _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7);
    int i = 0;
    /* A store is 32 bytes, of which 24 count, so it needs three more pixels after its eight. */
    for (; i + 11 <= count; i += 8, out += 24)
        _mm256_storeu_si256((__m256i *)out, _mm256_permutevar8x32_epi32(
                                                _mm256_shuffle_epi8(load(row + i), bytes), words));
    kernels_portable.pack_rgb(row + i, count - i, out);
}

const struct kernels *kernels_avx2(void)
{
    static const struct kernels avx2 = {"AVX2", compare, run_length, measure_texture, pack_rgb};
    return __builtin_cpu_supports("avx2") ? &avx2 : NULL;
}

#else

const struct kernels *kernels_avx2(void)
{
    return NULL;
}

#endif
