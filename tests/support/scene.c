#include "scene.h"

#include <stdlib.h>
#include <string.h>

static uint32_t mix(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t hash = a * 0x9e3779b1U ^ b * 0x85ebca6bU ^ c * 0xc2b2ae35U;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    hash = (hash ^ hash >> 12) * 0x297a2d39U;
    return hash ^ hash >> 15;
}

uint32_t scene_text(uint32_t seed, int x, int y)
{
    uint32_t column = (uint32_t)x / 8;
    uint32_t line = (uint32_t)y / 16;
    uint32_t letter = mix(seed, column, line) % 32;
    bool is_blank = letter < 6 || y % 16 < 4 || x % 8 == 7 || mix(seed, line, 1) % 7 == 0;
    uint32_t ink = mix(letter, (uint32_t)x % 8, (uint32_t)y % 16);
    return is_blank || ink % 3 ? 0xffffff : (ink >> 8 & 0xc0) * 0x010101;
}

uint32_t scene_photo(uint32_t seed, int x, int y)
{
    int shift = (int)(seed % 400);
    uint32_t grain = mix(seed, (uint32_t)x, (uint32_t)y);
    uint32_t red = (uint32_t)abs((x + shift) % 400 - 200) + grain % 7;
    uint32_t green = (uint32_t)abs((y + x / 3) % 400 - 200) + grain / 7 % 7;
    uint32_t blue = (uint32_t)abs((x + y + shift) / 2 % 400 - 200) + grain / 49 % 7;
    return red << 16 | green << 8 | blue;
}

uint32_t scene_noise(uint32_t seed, int x, int y)
{
    return mix(seed, (uint32_t)x, (uint32_t)y) & 0xffffff;
}

uint32_t scene_article(uint32_t seed, int x, int y)
{
    if (y % 530 > 350 && x % 700 > 90 && x % 700 < 410)
        return scene_photo(seed, x, y);
    uint32_t pixel = scene_text(seed, x, y);
    return mix(seed, (uint32_t)x / 48, (uint32_t)y / 16) % 9 ? pixel : pixel | 0x0000ff;
}

uint32_t scene_bitmap(uint32_t seed, int x, int y)
{
    return scene_text(seed, x, y) == 0xffffff ? 0x101828 : 0x60ff80;
}

uint32_t scene_flat(uint32_t seed, int x, int y)
{
    (void)x, (void)y;
    return seed & 0xffffff;
}

scene *scene_named(const char *name)
{
    static const struct {
        const char *name;
        scene *source;
    } all[] = {{"text", scene_text},       {"photo", scene_photo},   {"noise", scene_noise},
               {"article", scene_article}, {"bitmap", scene_bitmap}, {"flat", scene_flat}};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++)
        if (strcmp(all[i].name, name) == 0)
            return all[i].source;
    return NULL;
}

void scene_draw(uint32_t *pixels, int stride, box_t box, scene *source, uint32_t seed, int from_x,
                int from_y)
{
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            pixels[(ptrdiff_t)y * stride + x] =
                source(seed, from_x + x - box.x1, from_y + y - box.y1);
}

int random_between(uint32_t *state, int low, int high)
{
    return low + (int)(mix(++*state, 0x51ed, 0x270b) % (uint32_t)(high - low + 1));
}
