#include "x11/input/keymap.h"

#include <stdlib.h>
#include <string.h>

void x11_keymap_destroy(struct x11_keymap *self)
{
    free(self->reply);
    *self = (struct x11_keymap){0};
}

void x11_keymap_load(struct x11_keymap *self, const xcb_xkb_get_map_reply_t *reply)
{
    size_t size = 32 + (size_t)4 * reply->length;
    x11_keymap_destroy(self);
    self->reply = memcpy(must_realloc(NULL, size), reply, size);

    /* The types come first and the keys straight after, each of its own length. */
    uint8_t *next = xcb_xkb_get_map_map(self->reply);
    for (size_t i = reply->firstType;
         i < MIN(reply->firstType + (size_t)reply->nTypes, ARRAY_LENGTH(self->types)); i++) {
        self->types[i] = (const xcb_xkb_key_type_t *)next;
        next += xcb_xkb_key_type_sizeof(next);
    }
    for (int code = reply->firstKeySym;
         code < MIN(reply->firstKeySym + reply->nKeySyms, X11_KEYCODES); code++) {
        self->keys[code] = (const xcb_xkb_key_sym_map_t *)next;
        next += xcb_xkb_key_sym_map_sizeof(next);
    }
}

static unsigned level_of(const xcb_xkb_key_type_t *type, unsigned modifiers)
{
    for (int i = 0; type && i < type->nMapEntries; i++) {
        const xcb_xkb_kt_map_entry_t *entry = &xcb_xkb_key_type_map(type)[i];
        if (entry->active && entry->mods_mask == (modifiers & type->mods_mask))
            return entry->level;
    }
    return 0;
}

uint32_t x11_keymap_keysym(const struct x11_keymap *self, int code, unsigned group,
                           unsigned modifiers)
{
    const xcb_xkb_key_sym_map_t *key = self->keys[code];
    unsigned groups = key ? MIN(key->groupInfo & 0x0fU, ARRAY_LENGTH(key->kt_index)) : 0;
    if (groups == 0)
        return 0;
    group %= groups;
    unsigned index = group * key->width + level_of(self->types[key->kt_index[group]], modifiers);
    return index < key->nSyms ? xcb_xkb_key_sym_map_syms(key)[index] : 0;
}

bool x11_keymap_is_vacant(const struct x11_keymap *self, int code)
{
    const xcb_xkb_key_sym_map_t *key = self->keys[code];
    for (int i = 0; key && i < key->nSyms; i++)
        if (xcb_xkb_key_sym_map_syms(key)[i])
            return false;
    return key != NULL;
}
