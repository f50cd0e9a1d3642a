#include "x11/input/keyboard.h"

#include <X11/keysym.h>
#include <stdlib.h>

#include "util/clock.h"
#include "util/log.h"

/*
 * A program must have heard of a binding before its key, and have handled the key before the next
 * binding, since it looks keys up in the map as it is by then. Its answer to a ping shows both. For
 * a program that does not answer, the times are guessed, and it has to be at rest.
 */
#define SILENT_BIND_US (20 * MILLISECOND_US)
#define SILENT_REBIND_US (400 * MILLISECOND_US) /* an idle one needs 30 ms */
#define SILENT_GIVE_BACK_US (2 * SECOND_US)     /* once a turn, so there is time for a slow one */
#define POLL_US (5 * MILLISECOND_US)

enum {
    MAP_PARTS = XCB_XKB_MAP_PART_KEY_TYPES | XCB_XKB_MAP_PART_KEY_SYMS,
    MAX_KEYSYM = 0x1fffffff
};

bool x11_keyboard_init(struct x11_keyboard *self, const struct x11_xtest *xtest,
                       struct error *error)
{
    struct x11_connection *connection = xtest->connection;
    *self = (struct x11_keyboard){.connection = connection,
                                  .xtest = xtest,
                                  .repeat = {connection, .was_on = true},
                                  .map_is_outdated = true,
                                  .state_is_outdated = true};
    const xcb_query_extension_reply_t *xkb = x11_extension(connection, &xcb_xkb_id);
    if (!xkb)
        return error_set(error, "the X server lacks the XKEYBOARD extension");
    self->xkb_event = xkb->first_event;
    x11_ping_init(&self->ping, connection);
    x11_leftovers_init(&self->leftovers, xtest);
    xcb_discard_reply(connection->xcb, xcb_xkb_use_extension(connection->xcb, 1, 0).sequence);

    uint16_t whole = XCB_XKB_EVENT_TYPE_NEW_KEYBOARD_NOTIFY | XCB_XKB_EVENT_TYPE_MAP_NOTIFY;
    uint16_t state = XCB_XKB_STATE_PART_MODIFIER_BASE | XCB_XKB_STATE_PART_MODIFIER_LATCH |
                     XCB_XKB_STATE_PART_MODIFIER_LOCK | XCB_XKB_STATE_PART_GROUP_STATE;
    xcb_xkb_select_events_details_t details = {.affectState = state, .stateDetails = state};
    xcb_xkb_select_events_aux(connection->xcb, XCB_XKB_ID_USE_CORE_KBD,
                              whole | XCB_XKB_EVENT_TYPE_STATE_NOTIFY, 0, whole, MAP_PARTS,
                              MAP_PARTS, &details);
    return true;
}

/* Takes an XKB event only as a cue to ask: it may tell of a state that we passed through. */
void x11_keyboard_on_event(struct x11_keyboard *self, const xcb_generic_event_t *event)
{
    x11_ping_on_event(&self->ping, event);
    if (event->response_type != self->xkb_event)
        return;
    self->state_is_outdated = true;
    self->map_is_outdated |=
        ((const xcb_xkb_state_notify_event_t *)event)->xkbType != XCB_XKB_STATE_NOTIFY;
}

static void on_map(void *context, const void *reply)
{
    struct x11_keyboard *self = context;
    self->awaited--;
    if (reply)
        x11_keymap_load(&self->map, reply);
    /* A new layout takes our bindings with it. */
    for (int code = 1; code < X11_KEYCODES; code++)
        if (x11_keymap_keysym(&self->map, code, 0, 0) != self->keys[code].bound_to)
            self->keys[code].bound_to = 0;
}

static void on_state(void *context, const void *reply)
{
    struct x11_keyboard *self = context;
    const xcb_xkb_get_state_reply_t *state = reply;
    self->awaited--;
    if (state) {
        self->group = state->group;
        self->locked = state->lockedMods;
        self->latched = state->latchedMods;
    }
}

static void on_keys_down(void *context, const void *reply)
{
    struct x11_keyboard *self = context;
    const xcb_query_keymap_reply_t *down = reply;
    self->awaited--;
    for (int code = 1; down && code < X11_KEYCODES; code++) {
        struct x11_key *key = &self->keys[code];
        key->is_others = down->keys[code / 8] >> code % 8 & 1 && !key->was_ours;
        key->was_lifted &= key->is_others;
    }
}

static void ask_for_state(struct x11_keyboard *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    for (int code = 1; code < X11_KEYCODES; code++)
        self->keys[code].was_ours = self->keys[code].pressed_for != 0;
    x11_await(self->connection, xcb_xkb_get_state(xcb, XCB_XKB_ID_USE_CORE_KBD).sequence, on_state,
              self);
    x11_await(self->connection, xcb_query_keymap(xcb).sequence, on_keys_down, self);
    self->awaited += 2;
}

bool x11_keyboard_refresh(struct x11_keyboard *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    if (self->awaited > 0)
        return false;
    if (self->map_is_outdated)
        x11_await(self->connection,
                  xcb_xkb_get_map(xcb, XCB_XKB_ID_USE_CORE_KBD, MAP_PARTS, 0, 0, 0, 0, 0, 0, 0, 0,
                                  0, 0, 0, 0, 0, 0, 0, 0)
                      .sequence,
                  on_map, self);
    if (self->state_is_outdated)
        ask_for_state(self);
    self->awaited += self->map_is_outdated;
    self->map_is_outdated = self->state_is_outdated = false;
    return self->awaited == 0;
}

/* Lists the bindings that we have and the one to come, in case we are killed before or after it. */
static void note_binding(struct x11_keyboard *self, struct x11_binding next)
{
    struct x11_binding bindings[X11_KEYCODES] = {next};
    size_t count = 1;
    for (uint32_t code = 1; code < X11_KEYCODES; code++)
        if (self->keys[code].bound_to)
            bindings[count++] = (struct x11_binding){code, self->keys[code].bound_to};
    x11_leftovers_note_bindings(&self->leftovers, bindings, count);
}

static void bind_key(struct x11_keyboard *self, int code, uint32_t keysym)
{
    x11_xtest_bind(self->xtest, code, keysym);
    self->keys[code].bound_to = keysym;
    self->map_is_outdated = true;
}

/* Finds the spare key that was used longest ago, or 0 if there is none. Programs ignore code 8. */
static int find_spare(const struct x11_keyboard *self)
{
    int best = 0;
    for (int code = 9; code < X11_KEYCODES; code++) {
        const struct x11_key *key = &self->keys[code];
        if ((key->bound_to || x11_keymap_is_vacant(&self->map, code)) &&
            (!best || key->used_us < self->keys[best].used_us))
            best = code;
    }
    return best;
}

static bool is_bound(const struct x11_keyboard *self, uint32_t keysym)
{
    for (int code = 1; code < X11_KEYCODES; code++)
        if (self->keys[code].bound_to == keysym)
            return true;
    return false;
}

static bool may_be_lock(uint32_t keysym)
{
    return x11_is_modifier(keysym) && !x11_modifier_of(keysym);
}

/*
 * Lifts the modifiers that other programs hold, and returns whether there were any. They are not
 * pressed again afterwards: if their program had let go meanwhile, they would stay down for good.
 */
static bool lift_other_modifiers(struct x11_keyboard *self)
{
    bool has_lifted = false;
    for (int code = 1; code < X11_KEYCODES; code++) {
        struct x11_key *key = &self->keys[code];
        /* A real keyboard's key stays down whatever we send, so each gets one try. */
        if (key->is_others && !key->was_lifted &&
            x11_is_modifier(x11_keymap_keysym(&self->map, code, 0, 0))) {
            x11_xtest_key(self->xtest, code, false);
            key->was_lifted = has_lifted = true;
        }
    }
    if (self->latched)
        xcb_xkb_latch_lock_state(self->connection->xcb, XCB_XKB_ID_USE_CORE_KBD, 0, 0, false, 0,
                                 self->latched, false, 0);
    self->latched = 0;
    return has_lifted;
}

static enum x11_readiness insist(struct x11_keyboard *self, uint64_t sent_us, bool is_rebinding,
                                 uint64_t *wait_us)
{
    enum x11_readiness readiness = x11_ping_insist(
        &self->ping, sent_us, is_rebinding ? SILENT_REBIND_US : SILENT_BIND_US, is_rebinding);
    *wait_us = readiness == X11_NOT_YET ? POLL_US : 0;
    return readiness;
}

/* Binds a spare key to the keysym, once its program has done with what that key was before. */
static enum x11_readiness borrow_key(struct x11_keyboard *self, uint32_t keysym, uint64_t *wait_us)
{
    int spare = find_spare(self);
    if (!spare)
        return X11_IMPOSSIBLE;
    uint64_t used_us = self->keys[spare].used_us;
    enum x11_readiness readiness = used_us ? insist(self, used_us, true, wait_us) : X11_READY;
    if (readiness != X11_READY)
        return readiness;
    note_binding(self, (struct x11_binding){(uint32_t)spare, keysym});
    bind_key(self, spare, keysym);
    self->bound_us = self->keys[spare].used_us = clock_now_us();
    x11_keyboard_refresh(self);
    return X11_NOT_YET;
}

enum x11_readiness x11_keyboard_prepare(struct x11_keyboard *self, uint32_t keysym,
                                        uint64_t *wait_us)
{
    if (!x11_keyboard_refresh(self))
        return X11_NOT_YET;
    /* A second key for the same modifier has caused no event, so the server is asked again. */
    self->state_is_outdated = lift_other_modifiers(self);
    if (!x11_keyboard_refresh(self))
        return X11_NOT_YET;
    keysym = x11_canonical_keysym(keysym);
    if (self->bound_us) {
        enum x11_readiness readiness = insist(self, self->bound_us, false, wait_us);
        if (readiness == X11_NOT_YET || (readiness == X11_IMPOSSIBLE && is_bound(self, keysym)))
            return readiness;
        self->bound_us = 0;
    }
    struct x11_stroke stroke = x11_keyboard_stroke(self, keysym);
    /* Locks are set and read at once, and would overtake keys that wait behind a click. */
    if (stroke.locked != self->locked || may_be_lock(keysym))
        *wait_us = x11_ping_wait_us(&self->ping, self->clicked_us, 0);
    if (*wait_us > 0)
        return X11_NOT_YET;
    bool needs_key = !stroke.code && keysym >= ' ' && keysym <= MAX_KEYSYM &&
                     !x11_is_modifier(keysym) && !is_bound(self, keysym);
    return needs_key ? borrow_key(self, keysym, wait_us) : X11_READY;
}

unsigned x11_keyboard_held(const struct x11_keyboard *self)
{
    unsigned held = 0;
    for (int code = 1; code < X11_KEYCODES; code++)
        held |= x11_modifier_of(self->keys[code].pressed_for);
    return held;
}

struct x11_stroke x11_keyboard_stroke(const struct x11_keyboard *self, uint32_t keysym)
{
    struct x11_stroke now = {0, self->group, (uint8_t)x11_keyboard_held(self), self->locked};
    return x11_find_stroke(&self->map, now, keysym);
}

/* Turns the modifier to the opposite of what viewers hold, or back again. */
static void invert_modifier(const struct x11_keyboard *self, uint32_t keysym, bool inverted)
{
    unsigned modifier = x11_modifier_of(keysym);
    int own_code = x11_keyboard_held(self) & modifier ? 0 : x11_keyboard_stroke(self, keysym).code;
    if (own_code)
        x11_xtest_key(self->xtest, own_code, inverted);
    for (int code = 1; code < X11_KEYCODES; code++)
        if (x11_modifier_of(self->keys[code].pressed_for) == modifier)
            x11_xtest_key(self->xtest, code, !inverted);
}

/* Brings the modifiers to what the stroke needs, or back again. */
static void adjust(const struct x11_keyboard *self, struct x11_stroke stroke, bool for_stroke)
{
    unsigned wrong = stroke.held ^ x11_keyboard_held(self);
    if (wrong & XCB_MOD_MASK_SHIFT)
        invert_modifier(self, XK_Shift_L, for_stroke);
    if (wrong & X11_ALT_GR)
        invert_modifier(self, XK_ISO_Level3_Shift, for_stroke);
    uint8_t wrong_locks = stroke.locked ^ self->locked;
    if (wrong_locks)
        xcb_xkb_latch_lock_state(self->connection->xcb, XCB_XKB_ID_USE_CORE_KBD, wrong_locks,
                                 (for_stroke ? stroke.locked : self->locked) & wrong_locks, false,
                                 0, 0, false, 0);
}

static void release_key(struct x11_keyboard *self, int code)
{
    x11_xtest_key(self->xtest, code, false);
    /* A lock ends on release, and a modifier stays if another program holds it too. */
    self->state_is_outdated |= x11_is_modifier(self->keys[code].pressed_for);
    self->keys[code].pressed_for = 0;
}

void x11_keyboard_press(struct x11_keyboard *self, const struct input_action *action)
{
    uint32_t keysym = action->code;
    struct x11_stroke stroke = x11_keyboard_stroke(self, keysym);
    if (!stroke.code)
        return;
    if (action->as_key)
        stroke.held |= (uint8_t)x11_keyboard_held(self);
    struct x11_key *key = &self->keys[stroke.code];
    if (key->pressed_for && x11_is_modifier(keysym))
        return;
    if (key->pressed_for) /* a repeat; the server ignores a press of a key that is down */
        release_key(self, stroke.code);

    /* A key that needs other modifiers or a binding cannot stay down as the same character. */
    bool is_tapped =
        key->bound_to || stroke.held != x11_keyboard_held(self) || stroke.locked != self->locked;
    if (action->repeats)
        x11_repeat_resume(&self->repeat);
    else if (!is_tapped && !x11_is_modifier(keysym))
        x11_repeat_suspend(&self->repeat);
    adjust(self, stroke, true);
    x11_xtest_key(self->xtest, stroke.code, true);
    if (is_tapped)
        x11_xtest_key(self->xtest, stroke.code, false);
    adjust(self, stroke, false);

    key->pressed_for = is_tapped ? 0 : keysym;
    key->used_us = clock_now_us();
    self->state_is_outdated |= may_be_lock(keysym); /* as on release */
}

void x11_keyboard_release(struct x11_keyboard *self, uint32_t keysym)
{
    /* The map may have changed since the press, so go by what was pressed. */
    for (int code = 1; keysym && code < X11_KEYCODES; code++) {
        if (self->keys[code].pressed_for == keysym) {
            release_key(self, code);
            return;
        }
    }
    /* Some viewers press `A` and, once Shift is up, release `a`. */
    int code = x11_keyboard_stroke(self, keysym).code;
    if (code && self->keys[code].pressed_for)
        release_key(self, code);
}

void x11_keyboard_release_all(struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++)
        if (self->keys[code].pressed_for)
            release_key(self, code);
}

void x11_keyboard_release_typing(struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++)
        if (self->keys[code].pressed_for && !x11_is_modifier(self->keys[code].pressed_for))
            release_key(self, code);
}

uint64_t x11_keyboard_wait_for_program_us(struct x11_keyboard *self, uint64_t sent_us)
{
    uint64_t due_us = 0; /* for a program that takes no pings */
    for (int code = 1; code < X11_KEYCODES; code++) {
        if (self->keys[code].bound_to) {
            sent_us = MAX(sent_us, self->keys[code].used_us);
            due_us = MAX(due_us, self->keys[code].used_us + SILENT_GIVE_BACK_US);
        }
    }
    return x11_ping_wait_us(&self->ping, sent_us, due_us - MIN(due_us, sent_us));
}

void x11_keyboard_give_back(struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++) {
        if (self->keys[code].bound_to)
            bind_key(self, code, 0);
        self->keys[code].used_us =
            0; /* or the next binding's place would tell how many there were */
    }
    if (self->leftovers.is_written)
        x11_leftovers_note_bindings(&self->leftovers, NULL, 0);
}

void x11_keyboard_destroy(struct x11_keyboard *self)
{
    x11_keyboard_give_back(self);
    x11_repeat_resume(&self->repeat);
    x11_ping_destroy(&self->ping);
    x11_leftovers_destroy(&self->leftovers);
    x11_keymap_destroy(&self->map);
}
