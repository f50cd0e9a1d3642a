#include "x11/input/input.h"

#include <X11/keysym.h>
#include <string.h>

#include "util/clock.h"
#include "util/log.h"

#define MAX_QUEUED_CLIPS (32 * MIB)
#define TEXT_TIMEOUT_US (5 * SECOND_US)

/* A program asks for the clip some time after the Ctrl+V, and must still find it there. */
#define PASTE_WINDOW_US (2 * SECOND_US)
#define PASTE_LINGER_US (300 * MILLISECOND_US)
#define PASTE_TRANSFER_US                                                                          \
    (5 * SECOND_US) /* more, while it is busy with a large one                                     \
                     */

/* A browser answers a ping at once, and its page may act on the keys before that a little later. */
#define PRIVATE_LINGER_US (2 * SECOND_US)
#define OWED_COPY_US (10 * SECOND_US) /* for a busy page, once a copy is known to be coming */

/*
 * A shortcut may move the focus, so the next key waits until its program is at rest. One that plays
 * a video may never be. A person feels that wait more than the agent does.
 */
#define SHORTCUT_TIMEOUT_US SECOND_US
#define AGENT_SHORTCUT_TIMEOUT_US (3 * SECOND_US)
#define REST_POLL_US (5 * MILLISECOND_US)

enum {
    MAX_UNCONFIRMED = 32,    /* the socket polls as full after about 70 small writes */
    MAX_QUEUED = 256 * 1024, /* typing out a text of 100 kB */
};

static void fake_button(struct x11_input *self, uint32_t button, bool down)
{
    uint32_t bit = UINT32_C(1) << button;
    if (!down && !(self->buttons_down & bit)) /* its press was dropped */
        return;
    if (down)
        self->keyboard.clicked_us = clock_now_us();
    self->buttons_down = down ? self->buttons_down | bit : self->buttons_down & ~bit;
    x11_ping_note_button(&self->keyboard.ping, button, down);
    x11_xtest_button(&self->xtest, button, down);
}

static struct input_action *action_at(const struct x11_input *self, size_t offset)
{
    return (struct input_action *)(self->queue.data + offset);
}

static void drop_clip(struct x11_input *self, const struct input_action *action)
{
    self->queued_clips -= action->clip ? action->clip->length : 0;
    blob_unref(action->clip);
}

/* Drops the waiting actions for which `stays` is false, and returns how many that was. */
static size_t drop_unless(struct x11_input *self,
                          bool (*stays)(const struct input_action *action, unsigned owner),
                          unsigned owner)
{
    size_t kept = self->queue_start;
    for (size_t at = kept; at < self->queue.length; at += sizeof(struct input_action)) {
        const struct input_action *action = action_at(self, at);
        if (stays(action, owner)) {
            memmove(self->queue.data + kept, action, sizeof *action);
            kept += sizeof *action;
        } else {
            drop_clip(self, action);
        }
    }
    size_t count = (self->queue.length - kept) / sizeof(struct input_action);
    self->queue.length = kept;
    self->is_stuck = false;
    self->text_deadline_us = 0;
    return count;
}

static bool is_on_desktop(const struct input_action *action, unsigned owner)
{
    (void)owner;
    return action->on_desktop;
}

static bool is_anothers(const struct input_action *action, unsigned owner)
{
    return action->owner != owner;
}

static bool is_own(const struct input_action *action, unsigned owner)
{
    return action->owner == owner;
}

void x11_input_release_all(struct x11_input *self)
{
    x11_keyboard_release_all(&self->keyboard);
    while (self->buttons_down)
        fake_button(self, (uint32_t)__builtin_ctz(self->buttons_down), false);
}

void x11_input_reset(struct x11_input *self)
{
    x11_guard_cancel(&self->guard);
    drop_unless(self, is_on_desktop, 0);
    if (!self->is_agents)
        x11_input_release_all(self);
}

size_t x11_input_withdraw(struct x11_input *self, unsigned owner)
{
    if (self->guard.action.owner == owner)
        x11_guard_cancel(&self->guard);
    return drop_unless(self, is_anothers, owner);
}

void x11_input_withdraw_others(struct x11_input *self, unsigned owner)
{
    if (self->guard.action.owner != owner)
        x11_guard_cancel(&self->guard);
    drop_unless(self, is_own, owner);
}

void x11_input_destroy(struct x11_input *self)
{
    self->is_agents = false;
    x11_input_reset(self);
    timer_stop(&self->resume);
    buffer_destroy(&self->queue);
    x11_keyboard_destroy(&self->keyboard);
}

static bool is_empty(const struct x11_input *self)
{
    return self->queue_start == self->queue.length && self->guard.state == X11_GUARD_IDLE;
}

/* When programs will have had their time to fetch what was pasted last. */
static uint64_t paste_fetched_us(const struct x11_input *self)
{
    return CLAMP(self->selection->needed_until_us, self->next_paste_us,
                 self->next_paste_us + PASTE_TRANSFER_US);
}

bool x11_input_is_drained(struct x11_input *self)
{
    if (!is_empty(self) || clock_now_us() < paste_fetched_us(self))
        return false;
    if (!self->is_private)
        return true;
    uint64_t wait_us = x11_keyboard_wait_for_program_us(&self->keyboard, self->private_us);
    x11_flush(self->connection);
    return wait_us == 0;
}

void x11_input_set_private(struct x11_input *self, bool is_private)
{
    self->is_catching_up |= self->is_private && !is_private;
    self->is_private = is_private;
    x11_input_send(self);
}

static bool owes_copy(const struct x11_input *self)
{
    return self->owed_copies > 0 && clock_now_us() < self->owed_until_us;
}

bool x11_input_lingers(const struct x11_input *self)
{
    return self->is_catching_up || clock_now_us() < self->lingers_until_us || owes_copy(self);
}

void x11_input_on_copy(struct x11_input *self)
{
    if (self->is_private) { /* the program keeps up */
        self->owed_copies = 0;
    } else if (owes_copy(self)) { /* the primary selection may still follow */
        self->owed_copies--;
        self->lingers_until_us = clock_now_us() + PRIVATE_LINGER_US;
    }
}

bool x11_input_is_confirmed(const struct x11_input *self)
{
    return is_empty(self) && self->unconfirmed == 0;
}

bool x11_input_is_full(const struct x11_input *self)
{
    return self->queue.length - self->queue_start >= MAX_QUEUED * sizeof(struct input_action) ||
           self->queued_clips >= MAX_QUEUED_CLIPS;
}

void x11_input_add(struct x11_input *self, struct input_action action)
{
    buffer_put(&self->queue, &action, sizeof action);
}

void x11_input_paste(struct x11_input *self, unsigned owner, struct blob *clip)
{
    self->queued_clips += clip ? blob_ref(clip)->length : 0;
    for (size_t at = self->queue_start; clip && at < self->queue.length;
         at += sizeof(struct input_action)) {
        struct input_action *action = action_at(self, at);
        if (action->type == INPUT_PASTE && action->owner == owner && !action->clip) {
            action->clip = clip;
            return;
        }
    }
    x11_input_add(self, (struct input_action){.type = INPUT_PASTE, .owner = owner, .clip = clip});
}

static bool asks_for_copy(const struct x11_input *self, const struct input_action *action)
{
    uint32_t key = action->type == INPUT_KEY && action->down ? action->code : 0;
    return (key == XK_c || key == XK_C || key == XK_x || key == XK_X || key == XK_Insert) &&
           x11_keyboard_held(&self->keyboard) & XCB_MOD_MASK_CONTROL;
}

static void note_private(struct x11_input *self, const struct input_action *action)
{
    self->private_us = clock_now_us();
    if (!asks_for_copy(self, action))
        return;
    self->owed_copies = owes_copy(self) ? self->owed_copies + 1 : 1;
    self->owed_until_us = self->private_us + OWED_COPY_US;
}

static bool is_typing(const struct input_action *action)
{
    return action->type == INPUT_KEY && action->down && !x11_is_modifier(action->code);
}

static void note_shortcut(struct x11_input *self, uint32_t keysym)
{
    bool is_shortcut = x11_keyboard_held(&self->keyboard) & X11_SHORTCUT_MODIFIERS ||
                       (keysym >= XK_F1 && keysym <= XK_F12);
    self->shortcut = is_shortcut ? keysym : 0;
    self->shortcut_us = self->sent_us;
}

static void perform(struct x11_input *self, const struct input_action *action)
{
    self->sent_us = clock_now_us();
    if (is_typing(action))
        note_shortcut(self, action->code);
    if (action->down) {
        self->is_agents = action->on_desktop;
        x11_leftovers_note_press(&self->keyboard.leftovers);
        self->lingers_until_us = 0;
    }
    if (action->type == INPUT_MOTION ||
        (action->type == INPUT_BUTTON && action->down && !action->on_desktop))
        x11_xtest_move(&self->xtest, action->x, action->y);
    if (action->type == INPUT_NUDGE)
        x11_xtest_nudge(&self->xtest, action->x);
    else if (action->type == INPUT_BUTTON)
        fake_button(self, action->code, action->down);
    else if (action->type == INPUT_KEY && action->down)
        x11_keyboard_press(&self->keyboard, action);
    else if (action->type == INPUT_KEY)
        x11_keyboard_release(&self->keyboard, action->code);
    self->unconfirmed++;
    if (self->is_private && action->type != INPUT_MOTION)
        note_private(self, action);
    if (action->down && self->pasted_us && clock_now_us() - self->pasted_us < PASTE_WINDOW_US)
        self->next_paste_us = clock_now_us() + PASTE_LINGER_US;
}

static void paste(struct x11_input *self, const struct input_action *action)
{
    if (action->clip)
        x11_selection_owner_set(self->selection, action->clip);
    drop_clip(self, action);
    self->pasted_us = clock_now_us();
    self->text_deadline_us = 0;
    self->unconfirmed++;
}

static void on_verdict(void *context, enum x11_verdict verdict, const struct input_action *action)
{
    struct x11_input *self = context;
    if (verdict == X11_GO) {
        perform(self, action);
    } else if (verdict == X11_UNREACHABLE) {
        log_warning("input was dropped: the streamed window could not be raised or focused");
        x11_input_reset(self);
    }
}

bool x11_input_init(struct x11_input *self, struct x11_window_group *group,
                    const struct x11_capture *capture, struct error *error)
{
    *self = (struct x11_input){.connection = group->connection,
                               .guard = {group, &self->keyboard, capture, on_verdict, self}};
    return x11_xtest_init(&self->xtest, self->connection, error) &&
           x11_keyboard_init(&self->keyboard, &self->xtest, error);
}

static void resume(void *context)
{
    x11_input_send(context);
}

static void resume_after(struct x11_input *self, uint64_t wait_us)
{
    timer_stop(&self->resume);
    timer_init(&self->resume, self->connection->watch.loop, resume, self);
    timer_start(&self->resume, wait_us);
}

/* Gives the borrowed keys back, if the program has by now handled the private turn's input. */
static void catch_up(struct x11_input *self)
{
    uint64_t wait_us = x11_keyboard_wait_for_program_us(&self->keyboard, self->private_us);
    if (wait_us) {
        resume_after(self, wait_us);
    } else if (x11_keyboard_refresh(&self->keyboard)) {
        x11_keyboard_give_back(&self->keyboard);
        self->is_catching_up = false;
        self->lingers_until_us = clock_now_us() + PRIVATE_LINGER_US;
    }
}

static uint64_t wait_to_paste_us(struct x11_input *self, const struct input_action *action)
{
    uint64_t now_us = clock_now_us();
    if (!action->clip && !self->text_deadline_us)
        self->text_deadline_us = now_us + TEXT_TIMEOUT_US;
    uint64_t due_us = action->clip ? paste_fetched_us(self) : self->text_deadline_us;
    return due_us - MIN(due_us, now_us);
}

/* Whether the action has to wait, for the focused program to act on the input before it. */
static bool awaits_rest(struct x11_input *self, const struct input_action *action)
{
    uint64_t deadline_us = 0;
    if (action->type == INPUT_REST || action->type == INPUT_MANAGER_REST)
        deadline_us = self->sent_us + action->code * MILLISECOND_US;
    else if (is_typing(action) && self->shortcut && self->shortcut != action->code)
        deadline_us = self->shortcut_us +
                      (action->on_desktop ? AGENT_SHORTCUT_TIMEOUT_US : SHORTCUT_TIMEOUT_US);
    if (clock_now_us() >= deadline_us)
        return false;
    struct x11_ping *ping = &self->keyboard.ping;
    return action->type == INPUT_MANAGER_REST
               ? !x11_rest_seen_since(&ping->rest, self->sent_us, XCB_NONE, X11_REST_OF_MANAGER)
               : !x11_ping_is_at_rest(ping, self->sent_us);
}

/* Gives up on a key that cannot be typed exactly. The agent is told, and a person sees it. */
static void refuse_key(struct x11_input *self, const struct input_action *action)
{
    self->unconfirmed++; /* so that a reply comes, after which the owner looks */
    if (action->on_desktop) {
        self->is_stuck = true;
        return;
    }
    log_warning("input was dropped: the layout lacks a key, and none could be borrowed for it");
    x11_input_reset(self);
}

static bool next_is_ready(struct x11_input *self)
{
    if (self->is_stuck)
        return false;
    const struct input_action *action = action_at(self, self->queue_start);
    if (self->is_catching_up)
        return input_is_release(action);
    uint64_t wait_us = action->type == INPUT_PASTE ? wait_to_paste_us(self, action) : 0;
    if (awaits_rest(self, action))
        wait_us = REST_POLL_US;
    enum x11_readiness readiness = wait_us ? X11_NOT_YET : X11_READY;
    if (!wait_us && action->type == INPUT_KEY && action->down)
        readiness = x11_keyboard_prepare(&self->keyboard, action->code, &wait_us);
    if (wait_us)
        resume_after(self, wait_us);
    if (readiness == X11_IMPOSSIBLE)
        refuse_key(self, action);
    return readiness == X11_READY;
}

static void start_next(struct x11_input *self)
{
    struct input_action action = *action_at(self, self->queue_start);
    self->queue_start += sizeof action;
    if (action.type == INPUT_PASTE)
        paste(self, &action);
    else if (self->guard.group->count > 0 && !action.on_desktop && !input_is_release(&action))
        x11_guard_check(&self->guard, &action, self->buttons_down != 0);
    else
        perform(self, &action);
}

static void on_confirmed(void *context, const void *reply)
{
    (void)reply;
    struct x11_input *self = context;
    self->unconfirmed -= self->being_confirmed;
    self->being_confirmed = 0;
}

/* Once half of the queue has been sent, moves the rest to the front. */
static void compact(struct x11_input *self)
{
    size_t left = self->queue.length - self->queue_start;
    if (self->queue_start == 0 || left > self->queue_start)
        return;
    memmove(self->queue.data, self->queue.data + self->queue_start, left);
    self->queue.length = left;
    self->queue_start = 0;
}

void x11_input_send(struct x11_input *self)
{
    if (self->is_catching_up)
        catch_up(self);
    else if (self->queue.length == 0 && !self->confirms_all)
        return;
    bool had_buttons = self->buttons_down != 0;
    while (self->queue_start < self->queue.length && self->unconfirmed < MAX_UNCONFIRMED &&
           self->guard.state == X11_GUARD_IDLE && next_is_ready(self))
        start_next(self);
    compact(self);

    /* A window's layout may wait for the last button to go up, and is looked at after each reply.
     */
    bool has_let_go = had_buttons && !self->buttons_down && self->guard.group->count > 0;
    unsigned enough = self->confirms_all || has_let_go ? 1 : MAX_UNCONFIRMED / 2;
    if (self->unconfirmed >= enough && self->being_confirmed == 0) {
        self->being_confirmed = self->unconfirmed;
        x11_await(self->connection, xcb_get_input_focus(self->connection->xcb).sequence,
                  on_confirmed, self);
    }
    x11_flush(self->connection);
}
