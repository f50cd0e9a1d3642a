#include "backend.h"

#include "world.h"

static void post(struct queue *queue, struct message message)
{
    struct message *last = must_calloc(1, sizeof *last);
    *last = message;
    last->due_us = timeline_now_us() + dice_duration_us(20, dice_one_in(20) ? 50000 : 2000);
    if (TAILQ_EMPTY(&queue->messages))
        task_start_at(&queue->task, last->due_us);
    TAILQ_INSERT_TAIL(&queue->messages, last, entry);
}

static void release(const struct message *message)
{
    frame_unref(message->frame);
    free(message->text);
    window_tree_free(message->tree);
}

void backend_request(struct backend *self, struct message message)
{
    if (self->is_connected)
        post(&self->requests, message);
    else
        release(&message);
}

void backend_notify(struct backend *self, struct message message)
{
    if (self->is_connected)
        post(&self->replies, message);
    else
        release(&message);
}

static void take_first(struct backend *self, struct queue *queue, bool runs)
{
    struct message *message = TAILQ_FIRST(&queue->messages);
    TAILQ_REMOVE(&queue->messages, message, entry);
    if (TAILQ_EMPTY(&queue->messages))
        task_stop(&queue->task);
    else
        task_start_at(&queue->task, TAILQ_FIRST(&queue->messages)->due_us);
    if (runs && message->run)
        message->run(self, message);
    release(message);
    free(message);
}

static void drop_all(struct backend *self, struct queue *queue)
{
    while (!TAILQ_EMPTY(&queue->messages))
        take_first(self, queue, false);
}

static void serve_request(void *context)
{
    struct backend *self = context;
    if (timeline_now_us() < self->desktop->thaws_us)
        task_start_at(&self->requests.task, self->desktop->thaws_us);
    else
        take_first(self, &self->requests, true);
}

static void read_reply(void *context)
{
    struct backend *self = context;
    self->used = moment_now();
    take_first(self, &self->replies, true);
    self->display->input.send(&self->display->input);
    self->display->listener.on_activity(self->display->listener.context);
}

static void cancel_in(struct queue *queue, const struct capture *capture)
{
    struct message *message;
    TAILQ_FOREACH (message, &queue->messages, entry)
        if (message->capture == capture)
            message->run = NULL;
}

void backend_cancel(struct backend *self, const struct capture *capture)
{
    cancel_in(&self->requests, capture);
    cancel_in(&self->replies, capture);
}

bool backend_is_idle(const struct backend *self)
{
    return self->is_connected && TAILQ_EMPTY(&self->requests.messages) &&
           TAILQ_EMPTY(&self->replies.messages) && self->heard.input.length == 0;
}

static void try_to_open(void *context)
{
    struct backend *self = context;
    struct desktop *desktop = self->desktop;
    if (!desktop->is_running || timeline_now_us() < desktop->thaws_us ||
        !TAILQ_EMPTY(&self->requests.messages)) {
        task_start(&self->reconnect, 250 * MILLISECOND_US);
        return;
    }
    trace("the display opens");
    self->is_connected = self->display->is_open = true;
    self->heard = (struct heard){0};
    frames_open(self);
    input_open(self);
    windows_open(self);
    selection_open(self);
    self->display->listener.on_open(self->display->listener.context);
    host_on_display_open(&self->world->host);
}

/* Clears the interfaces, as the real backend does, so that a call to one is a crash. */
static void close_display(struct backend *self)
{
    if (!self->display->is_open)
        return;
    selection_close(self);
    windows_close(self);
    input_close(self);
    frames_close(self);
    *self->display =
        (struct display){.name = self->display->name, .listener = self->display->listener};
}

void backend_attach(struct backend *self, struct display *display)
{
    self->display = display;
    task_start(&self->reconnect, MILLISECOND_US);
}

static void on_hang_up(struct backend *self, const struct message *request)
{
    (void)request;
    if (self->desktop->is_clipboard_gateways)
        desktop_set_clipboard(self->desktop, 0, false);
}

void backend_sever(struct backend *self)
{
    backend_request(self, (struct message){.run = on_hang_up});
    self->is_connected = false;
    drop_all(self, &self->replies);
    task_stop(&self->reconnect);
}

void backend_detach(struct backend *self)
{
    close_display(self);
    self->display = NULL;
}

void backend_lose(struct backend *self)
{
    self->desktop->is_running = self->is_connected = false;
    drop_all(self, &self->requests);
    drop_all(self, &self->replies);
    if (!self->display || !self->display->is_open)
        return;
    self->is_being_lost = true;
    self->display->listener.on_lost(self->display->listener.context);
    self->is_being_lost = false;
    close_display(self);
    task_start(&self->reconnect, MILLISECOND_US);
}

void backend_init(struct backend *self, struct world *world)
{
    *self = (struct backend){.world = world, .desktop = &world->desktop};
    TAILQ_INIT(&self->requests.messages);
    TAILQ_INIT(&self->replies.messages);
    task_init(&self->requests.task, IN_SANDBOX, serve_request, self);
    task_init(&self->replies.task, IN_SANDBOX, read_reply, self);
    task_init(&self->reconnect, IN_SANDBOX, try_to_open, self);
}
