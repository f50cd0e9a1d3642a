/* The fake display's queue of input. The oracle judges each action as it leaves for X. */
#include "world.h"

enum {
    MAX_UNCONFIRMED = 4, /* fewer than the real one's, so that input often waits */
    MAX_QUEUED = 256 * 1024,
};

static struct queued_input *queue_of(const struct backend *self)
{
    return (struct queued_input *)self->heard.input.data;
}

static size_t length_of(const struct backend *self)
{
    return self->heard.input.length / sizeof(struct queued_input);
}

/* Whose input this is follows from whose bytes the gateway is reading, and not from its word. */
static void add(struct display_input *input, struct input_action action)
{
    struct backend *self = BACKEND_OF(input);
    const struct wire *wire = action.on_desktop ? NULL : self->world->reading;
    struct queued_input queued = {action, wire ? wire->person : THE_API, wire ? wire->key : NULL};
    buffer_put(&self->heard.input, &queued, sizeof queued);
    if (wire && action.down)
        turn_on_press(&self->world->turn, wire->person);
}

static bool is_full(const struct display_input *input)
{
    return length_of(BACKEND_OF(input)) >= MAX_QUEUED;
}

static bool is_stuck(const struct display_input *input)
{
    (void)input;
    return false;
}

static void paste(struct display_input *input, unsigned owner, struct blob *text)
{
    unsigned mark = text ? mark_in_text(text->data, text->length) : 0;
    struct world *world = BACKEND_OF(input)->world;
    marks_show(&world->marks, mark, turn_audience(&world->turn));
    add(input, (struct input_action){.type = INPUT_PASTE, .owner = owner, .code = mark});
}

static void on_confirmed(struct backend *self, const struct message *reply)
{
    (void)reply;
    self->heard.unconfirmed--;
}

static void perform(struct backend *self, const struct message *request)
{
    if (request->action.type == INPUT_PASTE)
        desktop_set_clipboard(self->desktop, request->action.code, true);
    else
        desktop_take_input(self->desktop, request->action, request->actor);
    backend_notify(self, (struct message){.run = on_confirmed});
}

static void send(struct display_input *input)
{
    struct backend *self = BACKEND_OF(input);
    while (self->is_connected && length_of(self) > 0 && self->heard.unconfirmed < MAX_UNCONFIRMED) {
        struct queued_input first = *queue_of(self);
        self->heard.input.length -= sizeof first;
        memmove(queue_of(self), queue_of(self) + 1, self->heard.input.length);
        input_check_right(self->world, &first);
        self->heard.unconfirmed++;
        backend_request(self,
                        (struct message){perform, .action = first.action, .actor = first.actor});
    }
}

static size_t drop_where(struct backend *self,
                         bool (*goes)(const struct input_action *action, unsigned owner),
                         unsigned owner)
{
    size_t length = length_of(self);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (!goes(&queue_of(self)[i].action, owner))
            queue_of(self)[kept++] = queue_of(self)[i];
    self->heard.input.length = kept * sizeof(struct queued_input);
    return length - kept;
}

static bool is_own(const struct input_action *action, unsigned owner)
{
    return action->owner == owner;
}

static bool is_anothers(const struct input_action *action, unsigned owner)
{
    return action->owner != owner;
}

static bool is_a_viewers(const struct input_action *action, unsigned owner)
{
    (void)owner;
    return !action->on_desktop;
}

static size_t withdraw(struct display_input *input, unsigned owner)
{
    return drop_where(BACKEND_OF(input), is_own, owner);
}

static void withdraw_others(struct display_input *input, unsigned owner)
{
    drop_where(BACKEND_OF(input), is_anothers, owner);
}

static void perform_release(struct backend *self, const struct message *request)
{
    (void)request;
    desktop_release_all(self->desktop);
}

static void release_all(struct display_input *input)
{
    backend_request(BACKEND_OF(input), (struct message){.run = perform_release});
}

static bool is_drained(const struct display_input *input)
{
    return length_of(BACKEND_OF(input)) == 0;
}

static bool is_confirmed(const struct display_input *input)
{
    return is_drained(input) && BACKEND_OF(input)->heard.unconfirmed == 0;
}

/* Every action is confirmed, no key is borrowed, and no other program fakes input. */
static void ignore(struct display_input *input, bool is_on)
{
    (void)input, (void)is_on;
}

void input_drop_viewers(struct backend *self)
{
    drop_where(self, is_a_viewers, 0);
    release_all(&self->display->input);
}

/* Releases what a crashed gateway left down, as the real backend does when it opens. */
void input_open(struct backend *self)
{
    self->display->input = (struct display_input){
        .backend = self,
        .add = add,
        .is_full = is_full,
        .paste = paste,
        .send = send,
        .is_stuck = is_stuck,
        .withdraw = withdraw,
        .withdraw_others = withdraw_others,
        .release_all = release_all,
        .is_drained = is_drained,
        .is_confirmed = is_confirmed,
        .confirm_all = ignore,
        .set_private = ignore,
        .lock_out_others = ignore,
    };
    release_all(&self->display->input);
}

void input_close(struct backend *self)
{
    buffer_destroy(&self->heard.input);
}
