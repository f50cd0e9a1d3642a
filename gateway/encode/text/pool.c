#include "encode/text/pool.h"

/* For version 0 it finds a free place. */
static struct text_place *find(struct text_pool *self, uint64_t version)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->places); i++)
        if (self->places[i].version == version)
            return &self->places[i];
    return NULL;
}

static void vacate(struct text_place *place)
{
    text_unref(place->text);
    *place = (struct text_place){0};
}

bool text_pool_has(struct text_pool *self, uint64_t version)
{
    return version && find(self, version);
}

const struct text_place *text_pool_advance(struct text_pool *self, uint64_t version,
                                           const struct kernels *kernels, uint64_t now_us)
{
    struct text_place *found = find(self, version);
    struct text_place *place = found ? found : &self->places[TEXT_POOL_SIZE - 1];
    if (place->is_busy)
        return NULL;
    if (!found)
        vacate(place);
    *place = (struct text_place){.text = place->text ? place->text : text_new(kernels, now_us),
                                 .version = ++self->last_version,
                                 .is_busy = true};
    return place;
}

void text_pool_on_done(struct text_pool *self, uint64_t version)
{
    if (text_pool_has(self, version))
        find(self, version)->is_busy = false;
}

void text_pool_move(struct text_pool *self, uint64_t *held, uint64_t version)
{
    if (text_pool_has(self, version))
        find(self, version)->holders++;
    if (text_pool_has(self, *held) && --find(self, *held)->holders == 0)
        vacate(find(self, *held));
    *held = version;
}

void text_pool_clear(struct text_pool *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->places); i++)
        vacate(&self->places[i]);
}
