#include "x11/input/stroke.h"

#include <X11/keysym.h>
#include <ctype.h>
#include <string.h>
#include <xkbcommon/xkbcommon.h>

/* The last code of the ordinary character keys, which is the slash's. */
enum {
    LAST_ORDINARY_CODE = 61
};
enum {
    UNICODE_KEYSYMS = 0x1000000,
    UNICODE_END = UNICODE_KEYSYMS + 0x110000
};

bool x11_is_modifier(uint32_t keysym)
{
    return (keysym >= XK_Shift_L && keysym <= XK_Hyper_R) ||
           (keysym >= XK_ISO_Lock && keysym <= XK_ISO_Level5_Lock) || keysym == XK_Mode_switch ||
           keysym == XK_Num_Lock;
}

unsigned x11_modifier_of(uint32_t keysym)
{
    if (keysym == XK_Shift_L || keysym == XK_Shift_R)
        return XCB_MOD_MASK_SHIFT;
    if (keysym == XK_Control_L || keysym == XK_Control_R)
        return XCB_MOD_MASK_CONTROL;
    if (keysym >= XK_Meta_L && keysym <= XK_Alt_R)
        return X11_ALT;
    if (keysym == XK_Super_L || keysym == XK_Super_R)
        return X11_SUPER;
    return keysym == XK_ISO_Level3_Shift ? X11_ALT_GR : 0;
}

static bool is_text(uint32_t keysym)
{
    return keysym < 0xfd00 || (keysym >= UNICODE_KEYSYMS && keysym < UNICODE_END);
}

uint32_t x11_canonical_keysym(uint32_t keysym)
{
    uint32_t character = is_text(keysym) ? xkb_keysym_to_utf32(keysym) : 0;
    if (character < ' ')
        return keysym;
    return character < 0x100 ? character : UNICODE_KEYSYMS + character;
}

static bool gives(const struct x11_keymap *map, struct x11_stroke stroke, uint32_t canonical)
{
    return x11_canonical_keysym(x11_keymap_keysym(map, stroke.code, stroke.group,
                                                  stroke.held | stroke.locked)) == canonical;
}

/*
 * Finds a key that gives the keysym in one of the `ways`. The lowest code is tried first, since the
 * keys of an ordinary keyboard come before the exotic ones.
 */
static struct x11_stroke search(const struct x11_keymap *map, const struct x11_stroke *ways,
                                size_t count, uint32_t keysym)
{
    uint32_t canonical = x11_canonical_keysym(keysym);
    for (int code = 1; keysym && code < X11_KEYCODES; code++) {
        for (size_t i = 0; i < count; i++) {
            struct x11_stroke stroke = ways[i];
            stroke.code = (uint8_t)code;
            if (gives(map, stroke, canonical))
                return stroke;
        }
    }
    return (struct x11_stroke){0, ways->group, ways->held, ways->locked};
}

static struct x11_stroke toggled(struct x11_stroke stroke, unsigned held, unsigned locked)
{
    stroke.held ^= (uint8_t)held;
    stroke.locked ^= (uint8_t)locked;
    return stroke;
}

/*
 * The code of a letter's key on QWERTY, or 0 for no letter. On a layout without Latin letters,
 * programs know a shortcut by where its key is.
 */
static uint8_t qwerty_code(uint32_t keysym)
{
    static const struct {
        const char *letters;
        int first_code;
    } rows[] = {{"qwertyuiop", 24}, {"asdfghjkl", 38}, {"zxcvbnm", 52}};
    for (size_t i = 0; keysym < 0x80 && isalpha((int)keysym) && i < ARRAY_LENGTH(rows); i++) {
        const char *found = strchr(rows[i].letters, tolower((int)keysym));
        if (found)
            return (uint8_t)(rows[i].first_code + (found - rows[i].letters));
    }
    return 0;
}

/*
 * Finds the stroke for a character. Programs apply Caps Lock to any letter, whatever the map says,
 * so it is off for the moment.
 */
static struct x11_stroke find_for_text(const struct x11_keymap *map, struct x11_stroke now,
                                       uint32_t keysym)
{
    now.locked &= (uint8_t) ~(XCB_MOD_MASK_LOCK | XCB_MOD_MASK_SHIFT | X11_ALT_GR);
    const struct x11_stroke ways[] = {now, toggled(now, XCB_MOD_MASK_SHIFT, 0),
                                      toggled(now, X11_ALT_GR, 0),
                                      toggled(now, XCB_MOD_MASK_SHIFT | X11_ALT_GR, 0)};
    struct x11_stroke stroke = search(map, ways, ARRAY_LENGTH(ways), keysym);
    /* Not a key that we have bound the letter to, which lies beyond the ordinary ones. */
    bool is_on_layout = stroke.code && stroke.code <= LAST_ORDINARY_CODE;
    if (!is_on_layout && now.held & (XCB_MOD_MASK_CONTROL | X11_ALT) && qwerty_code(keysym)) {
        now.code = qwerty_code(keysym);
        return now;
    }
    return stroke;
}

/*
 * Finds the stroke for a letter in a shortcut, or none. Its case may come from the viewer's Caps
 * Lock, so only the Shift that is held counts.
 */
static struct x11_stroke find_for_shortcut(const struct x11_keymap *map, struct x11_stroke now,
                                           uint32_t keysym)
{
    uint32_t lower = xkb_keysym_to_lower(keysym);
    if (!(now.held & X11_SHORTCUT_MODIFIERS) || lower == xkb_keysym_to_upper(keysym))
        return (struct x11_stroke){0};
    unsigned shift = now.held & XCB_MOD_MASK_SHIFT;
    struct x11_stroke stroke = find_for_text(map, toggled(now, shift, 0), lower);
    stroke.held |= (uint8_t)shift;
    return stroke;
}

/*
 * Finds the stroke for a key such as Tab, an arrow or a function key. The modifiers that the person
 * holds are meant, and are left alone.
 */
static struct x11_stroke find_for_function(const struct x11_keymap *map, struct x11_stroke now,
                                           uint32_t keysym)
{
    struct x11_stroke bare = toggled(now, now.held, 0);
    const struct x11_stroke ways[] = {bare, toggled(bare, 0, X11_NUM_LOCK),
                                      toggled(bare, XCB_MOD_MASK_SHIFT, 0)};
    struct x11_stroke stroke = search(map, ways, ARRAY_LENGTH(ways), keysym);
    bool is_keypad_digit = keysym >= XK_KP_Separator && keysym <= XK_KP_9;
    if (x11_is_modifier(keysym)) /* Meta is Shift+Alt in the map, but the key is the same */
        stroke.held = now.held;
    else if (!is_keypad_digit) /* which Shift would turn into an arrow */
        stroke.held |= now.held;
    else
        stroke.held |= (uint8_t)(now.held & ~XCB_MOD_MASK_SHIFT);
    return stroke;
}

struct x11_stroke x11_find_stroke(const struct x11_keymap *map, struct x11_stroke now,
                                  uint32_t keysym)
{
    bool is_dead_key = keysym >= XK_dead_grave && keysym <= XK_dead_longsolidusoverlay;
    if (is_text(keysym) || is_dead_key) {
        struct x11_stroke shortcut = find_for_shortcut(map, now, keysym);
        return shortcut.code ? shortcut : find_for_text(map, now, keysym);
    }
    struct x11_stroke stroke = find_for_function(map, now, keysym);
    /* Where the right-hand one is AltGr, the left will do. */
    return !stroke.code && keysym == XK_Alt_R ? find_for_function(map, now, XK_Alt_L) : stroke;
}
