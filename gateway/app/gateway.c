#include "app/gateway.h"

#include <stdlib.h>

static void wake_api(void *context)
{
    struct gateway *self = context;
    api_wake(&self->api);
}

static void on_browser_change(void *context)
{
    struct gateway *self = context;
    origin_watch_update(&self->origin_watch);
    api_wake(&self->api);
}

static void on_event(void *context)
{
    struct gateway *self = context;
    api_wake(&self->api);
    callback_run(self->on_event);
}

/* Leaves a note of a held turn with the display, and takes it away once the turn has ended. */
static void update_note(struct gateway *self)
{
    struct turn_note note;
    char *text = turns_write_note(&self->turns, &note) ? turn_note_format(&note) : NULL;
    if (text || self->has_left_note)
        self->display->note.write(&self->display->note, text);
    self->has_left_note = text != NULL;
    free(text);
}

/* Ends or curtains whatever has lost its right by a change of turn. No other place does. */
static void on_turn(void *context, struct turn_change change)
{
    struct gateway *self = context;
    self->last_turn_us = clock_now_us();
    recorder_update(self->recorder);
    rights_t agents = rights_of((struct caller){.kind = CALLER_AGENT}, &self->situation);
    if (!rights_allow(agents, RIGHT_SEND_INPUT))
        batches_interrupt(&self->batches, BATCH_INTERRUPTED);
    executions_set_output_hidden(&self->executions, !rights_allow(agents, RIGHT_SEE_COMMANDS));
    if (self->browser) { /* from the request on, so that no page hears of it after the first key */
        tabs_set_private(&self->browser->tabs, !rights_allow(agents, RIGHT_READ_PASTE));
        origin_watch_set(&self->origin_watch, turns_want_person(&self->turns));
    }
    stream_on_turn(self->stream, change);
    if (change.is_new_driver)
        access_on_new_driver(&self->access);
    if (change.ends_secrets)
        clipboard_wipe(&self->clipboard);
    if (change.is_new_privacy) {
        struct display_input *input = &self->display->input;
        clipboard_on_new_privacy(&self->clipboard);
        input->set_private(input, !rights_allow(agents, RIGHT_SEE_PIXELS));
    }
    update_note(self);
    api_on_turn(&self->api);
}

/* A link's expiry is the one deadline that a pause counts against. */
static void on_resume(void *context)
{
    struct gateway *self = context;
    access_end_expired_links(&self->access);
}

static unsigned find_viewer(void *context, unsigned person)
{
    const struct gateway *self = context;
    const struct viewer *viewer = viewers_find_person(stream_viewers(self->stream), person);
    return viewer ? viewer->id : 0;
}

static bool may_begin_turn(void *context)
{
    const struct gateway *self = context;
    return !self->display->is_stalled;
}

static void on_link_end(void *context, const struct link *link, enum close_code code,
                        const char *reason)
{
    struct gateway *self = context;
    stream_on_link_end(self->stream, link, code, reason);
}

static void on_clip(void *context, struct blob *clip)
{
    struct gateway *self = context;
    stream_on_clip(self->stream, clip);
}

static void on_action(void *context, const char *type, const int point[2])
{
    struct gateway *self = context;
    recorder_on_action(self->recorder, type, point);
}

static void on_command(void *context, const struct execution *execution)
{
    struct gateway *self = context;
    if (execution->state == EXECUTION_STARTING)
        recorder_on_command(self->recorder, execution->id,
                            execution->script ? execution->script : execution->arguments.items[0]);
    else
        recorder_on_command_end(self->recorder, execution->id,
                                execution->state == EXECUTION_ENDED ? &execution->status : NULL);
}

static void on_page(void *context, const char *origin, const char *url)
{
    struct gateway *self = context;
    recorder_on_page(self->recorder, (uint32_t)browser_pid(self->browser), origin, url);
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct gateway *self = context;
    broadcast_on_frame(&self->broadcast, frame, read);
}

static void on_activity(void *context)
{
    struct gateway *self = context;
    stream_on_activity(self->stream);
    broadcast_on_activity(&self->broadcast);
    batches_advance(&self->batches);
    screenshots_on_activity(&self->screenshots);
    recorder_update(self->recorder);
}

static void on_tree(void *context)
{
    struct gateway *self = context;
    batches_advance(&self->batches);
    screenshots_on_tree(&self->screenshots);
    origin_watch_update(&self->origin_watch);
    api_wake(&self->api);
}

static void on_copy(void *context)
{
    struct gateway *self = context;
    clipboard_on_copy(&self->clipboard, stream_clipboard_readers(self->stream));
    api_wake(&self->api);
}

static void on_fetched(void *context)
{
    struct gateway *self = context;
    clipboard_on_fetched(&self->clipboard);
    api_wake(&self->api);
}

static void on_lost(void *context)
{
    struct gateway *self = context;
    events_add(&self->events, EVENT_DISPLAY_LOST,
               FIELDS(text_field("display", self->display->name)));
    turns_release(&self->turns, "display_lost");
    batches_interrupt(&self->batches, BATCH_DISPLAY_LOST);
    screenshots_on_lost(&self->screenshots);
    stream_on_display_lost(self->stream);
    clipboard_on_lost(&self->clipboard);
    recorder_on_lost(self->recorder);
}

/* Holds the turn that a gateway before us has left a note of. */
static void restore_turn(struct gateway *self)
{
    const char *text = self->display->note.read(&self->display->note);
    if (!text)
        return;
    struct turn_note note = turn_note_parse(text);
    turns_restore(&self->turns, &note, sessions_new_person(&self->access.sessions));
    if (note.is_private)
        clipboard_assume_private_copy(&self->clipboard);
}

static void on_open(void *context)
{
    struct gateway *self = context;
    if (self->was_open)
        events_add(&self->events, EVENT_DISPLAY_RESTORED,
                   FIELDS(text_field("display", self->display->name)));
    self->was_open = true;
    stream_on_activity(self->stream);

    restore_turn(self);
    recorder_update(self->recorder); /* only now is it known whether the turn is private */
}

/* Builds the parts that read a file or start threads, and so can fail. */
static bool init_with_resources(struct gateway *self, struct loop *loop,
                                const struct gateway_settings *settings, struct error *error)
{
    struct display *display = self->display;
    if (!access_init(&self->access, loop, &settings->access, &self->situation, &self->turns,
                     &self->events, (struct access_listener){on_link_end, wake_api, self}, error))
        return false;
    if (!screenshots_init(&self->screenshots, loop, &display->frames, &display->windows,
                          (struct callback){wake_api, self}, error))
        goto destroy_access;
    if (!children_init(&self->children, loop, display->name, settings->children,
                       (struct callback){wake_api, self}, error))
        goto destroy_screenshots;
    if (!workers_init(&self->text_worker, loop, 1, error))
        goto destroy_children;
    if (settings->files_root &&
        !(self->files = files_new(loop, settings->files_root, settings->children.user,
                                  (struct callback){wake_api, self}, error)))
        goto destroy_text_worker;
    if (settings->rules.allows_page &&
        !(self->browser = browser_new(&self->children, settings->browser,
                                      (struct callback){on_browser_change, self}, error)))
        goto free_files;
    if (settings->recorder.folder &&
        !(self->recorder =
              recorder_new(loop, settings->recorder,
                           (struct recording_parts){display, &self->situation, &self->turns,
                                                    &self->events, .on_change = {wake_api, self}},
                           error)))
        goto free_browser;
    if (broadcast_init(&self->broadcast, loop, &display->frames, &display->resizer,
                       &settings->broadcast, error))
        return true;
    recorder_free(self->recorder);
free_browser:
    browser_free(self->browser);
free_files:
    files_free(self->files);
destroy_text_worker:
    workers_destroy(&self->text_worker);
destroy_children:
    children_destroy(&self->children);
destroy_screenshots:
    screenshots_destroy(&self->screenshots);
destroy_access:
    access_destroy(&self->access);
    return false;
}

bool gateway_init(struct gateway *self, struct loop *loop, struct display *display,
                  const struct gateway_settings *settings, struct error *error)
{
    *self = (struct gateway){.display = display, .situation.gateway = settings->rules};
    if (!init_with_resources(self, loop, settings, error))
        return false;

    struct callback wake = {wake_api, self};
    events_init(&self->events, &self->situation, (struct callback){on_event, self});
    turns_init(&self->turns, loop, &self->situation, &self->access.links, &self->events,
               (struct turns_listener){on_turn, find_viewer, may_begin_turn, self});
    clipboard_init(&self->clipboard, &display->clipboard, &self->situation,
                   (struct clipboard_listener){on_clip, self});
    self->stream = stream_new((struct stream_parts){loop, display, &self->situation, &self->access,
                                                    &self->turns, &self->events, &self->clipboard,
                                                    &self->broadcast, &self->text_worker},
                              settings->stream);
    batches_init(&self->batches, loop, &display->input, &display->windows,
                 (struct batches_listener){wake_api, on_action, self});
    executions_init(&self->executions, &self->children,
                    self->files ? self->files->root.path : settings->home, wake);
    self->executions.on_state = on_command;
    if (self->browser)
        self->browser->on_page = on_page;
    origin_watch_init(&self->origin_watch, self->browser, display, wake);
    api_init(&self->api, settings->api,
             (struct api_parts){
                 .loop = loop,
                 .display = display,
                 .situation = &self->situation,
                 .access = &self->access,
                 .turns = &self->turns,
                 .events = &self->events,
                 .clipboard = &self->clipboard,
                 .stream = self->stream,
                 .broadcast = &self->broadcast,
                 .batches = &self->batches,
                 .screenshots = &self->screenshots,
                 .children = &self->children,
                 .executions = &self->executions,
                 .files = self->files,
                 .browser = self->browser,
                 .recorder = self->recorder,
                 .origin_watch = &self->origin_watch,
                 .text_worker = &self->text_worker,
             });
    loop->on_resume = (struct callback){on_resume, self};
    display->listener = (struct display_listener){on_frame,   on_activity, on_tree, on_copy,
                                                  on_fetched, on_lost,     on_open, self};
    return true;
}

void gateway_stop(struct gateway *self, enum stream_ending ending)
{
    recorder_stop(self->recorder); /* first, since the stream's end also ends a private turn */
    stream_stop(self->stream, ending);
    api_finish(&self->api);
}

/* The API goes after the parts with threads, whose last jobs still wake it. */
void gateway_destroy(struct gateway *self)
{
    recorder_free(self->recorder);
    self->recorder = NULL;
    origin_watch_set(&self->origin_watch, false);
    browser_free(self->browser);
    executions_destroy(&self->executions);
    files_free(self->files);
    broadcast_destroy(&self->broadcast);
    workers_destroy(&self->text_worker);
    children_destroy(&self->children);
    screenshots_destroy(&self->screenshots);
    access_destroy(&self->access);
    api_destroy(&self->api);
    stream_free(self->stream);
    turns_destroy(&self->turns);
    events_destroy(&self->events);
}

uint64_t gateway_idle_us(const struct gateway *self)
{
    const struct viewers *viewers = stream_viewers(self->stream);
    if (viewers->admitted_count > 0 || turns_have_deadline(&self->turns))
        return 0;
    return MIN(clock_now_us() - MAX(viewers->last_left_us, self->last_turn_us),
               api_idle_us(&self->api));
}
