/* The fake display's tree of windows, and its resizer. */
#include "world.h"

#define SCAN_LATER_US (500 * MILLISECOND_US)

static void on_scanned(struct backend *self, const struct message *reply)
{
    struct window_tree newest = *reply->tree; /* the old one is freed with the reply */
    if (!self->heard.tree)
        self->heard.tree = must_calloc(1, sizeof newest);
    *reply->tree = *self->heard.tree;
    *self->heard.tree = newest;
    self->heard.scans_done++;
    self->display->listener.on_tree(self->display->listener.context);
}

static void read_tree(struct backend *self, const struct message *request)
{
    (void)request;
    const struct desktop *desktop = self->desktop;
    char title[MARK_TEXT_SIZE];
    mark_as_text(desktop->title, title);
    struct window *window = must_calloc(1, sizeof *window);
    if (desktop->window)
        *window = (struct window){
            .id = desktop->window,
            .top = window,
            .app = window,
            .box = WINDOW_BOX,
            .is_viewable = !desktop->is_minimised,
            .is_managed = true,
            .title = strdup(title),
            .class_name = strdup("Form"),
            .instance_name = strdup("form"),
            .content = box_at(0, 0, box_width(WINDOW_BOX), box_height(WINDOW_BOX)),
            .shape = region_empty(),
        };
    struct window_tree *tree = must_calloc(1, sizeof *tree);
    *tree = (struct window_tree){window,
                                 desktop->window != 0,
                                 desktop->window,
                                 desktop->pointer_x,
                                 desktop->pointer_y,
                                 .has_window_manager = true};
    backend_notify(self, (struct message){on_scanned, .tree = tree});
}

static void scan(void *context)
{
    struct backend *self = context;
    self->heard.scans_asked++;
    backend_request(self, (struct message){.run = read_tree});
}

void windows_on_change(struct backend *self, const struct message *event)
{
    (void)event;
    scan(self);
}

static const struct window_tree *tree(const struct display_windows *windows)
{
    return BACKEND_OF(windows)->heard.tree;
}

static bool await_scan(struct display_windows *windows, uint64_t *ticket)
{
    struct backend *self = BACKEND_OF(windows);
    if (*ticket == 0 || *ticket > self->heard.scans_asked) {
        scan(self);
        *ticket = self->heard.scans_asked;
    }
    return self->heard.scans_done >= *ticket;
}

static void scan_later(struct display_windows *windows)
{
    struct task *task = &BACKEND_OF(windows)->heard.scan_later;
    if (!task->due_us)
        task_start(task, SCAN_LATER_US);
}

static void set_target(struct display_windows *windows, const struct window *window)
{
    struct backend *self = BACKEND_OF(windows);
    self->desktop->changed = moment_now();
    input_drop_viewers(self);
    frames_show(self, window ? window->id : 0);
}

enum target_state windows_find_state(const struct backend *self, uint32_t window)
{
    const struct window *found = window_tree_find_open(self->heard.tree, window);
    return !found ? TARGET_CLOSED : found->is_viewable ? TARGET_SHOWING : TARGET_MINIMISED;
}

static enum target_state target_state(const struct display_windows *windows)
{
    return windows_find_state(BACKEND_OF(windows), BACKEND_OF(windows)->heard.stream.window);
}

static enum window_readiness prepare_for_input(struct display_windows *windows,
                                               const struct window *window, box_t reach,
                                               bool needs_focus, uint64_t elapsed_us)
{
    (void)windows, (void)reach, (void)needs_focus, (void)elapsed_us;
    if (dice_one_in(2))
        return WINDOW_NOT_READY_YET;
    return window->is_viewable ? WINDOW_READY : WINDOW_UNREACHABLE;
}

static bool is_available(const struct display_resizer *resizer)
{
    (void)resizer;
    return true;
}

static box_t fit(const struct display_resizer *resizer, box_t size)
{
    return box_intersection(box_around(size, WINDOW_BOX),
                            frame_box(BACKEND_OF(resizer)->desktop->pixels));
}

static void on_resized(struct backend *self, const struct message *reply)
{
    (void)reply;
    self->heard.resizes_awaited--;
}

static void resize(struct backend *self, const struct message *request)
{
    count(SAW_RESIZE);
    desktop_resize(self->desktop, request->box);
    backend_notify(self, (struct message){.run = on_resized});
}

static void set(struct display_resizer *resizer, box_t size)
{
    struct backend *self = BACKEND_OF(resizer);
    if (box_equal(size, self->heard.wanted_size))
        return;
    if (!box_is_empty(size))
        input_check_resize(self->world);
    self->heard.wanted_size = size;
    self->heard.resizes_awaited++;
    backend_request(self, (struct message){resize, .box = size});
}

static box_t wanted(const struct display_resizer *resizer)
{
    return BACKEND_OF(resizer)->heard.wanted_size;
}

static bool is_busy(const struct display_resizer *resizer)
{
    return BACKEND_OF(resizer)->heard.resizes_awaited > 0;
}

void windows_open(struct backend *self)
{
    task_init(&self->heard.scan_later, IN_SANDBOX, scan, self);
    self->display->windows = (struct display_windows){
        .backend = self,
        .can_capture_one = true,
        .tree = tree,
        .await_scan = await_scan,
        .scan_later = scan_later,
        .set_target = set_target,
        .target_state = target_state,
        .prepare_for_input = prepare_for_input,
    };
    self->display->resizer = (struct display_resizer){
        .backend = self,
        .is_available = is_available,
        .fit = fit,
        .set = set,
        .wanted = wanted,
        .is_busy = is_busy,
    };
}

void windows_close(struct backend *self)
{
    task_stop(&self->heard.scan_later);
    window_tree_free(self->heard.tree);
    self->heard.tree = NULL;
}
