/* api/routes/page.c: /page. */
#include "api/routes/page.h"

#include <inttypes.h>
#include <string.h>

#include "browser/navigation.h"
#include "browser/reading.h"

#define CALL_TIMEOUT_US (180 * SECOND_US) /* the work ends by itself much sooner */

enum {
    SETTLE_AFTER_NAVIGATION_MS = 150,
    TAG_LENGTH = 32,
};

struct page_call {
    struct navigation *navigation; /* NULL for a GET */
    struct reading *reading;
};

void page_explain(struct api_call *call, const struct outcome *outcome)
{
    static const struct {
        int status;
        const char *code;
    } failures[] = {
        [BROWSER_NOT_FAILED] = {503, "browser_unavailable"},
        [BROWSER_UNAVAILABLE] = {503, "browser_unavailable"},
        [BROWSER_BAD_ORDER] = {400, "bad_request"},
        [BROWSER_LOAD_FAILED] = {422, "load_failed"},
        [BROWSER_NO_HISTORY] = {409, "no_history"},
        [BROWSER_PAGE_STUCK] = {504, "page_stuck"},
        [BROWSER_PAGE_CRASHED] = {409, "page_crashed"},
        [BROWSER_ELEMENT_GONE] = {409, "element_gone"},
        [BROWSER_ELEMENT_COVERED] = {409, "element_covered"},
        [BROWSER_ELEMENT_DISABLED] = {409, "element_disabled"},
        [BROWSER_ELEMENT_UNSUITED] = {409, "element_unsuited"},
    };
    api_fail(call, failures[outcome->failure].status, failures[outcome->failure].code, "%s",
             outcome->is_over ? outcome->cause.text
                              : "too many calls wait for the browser, or the gateway is stopping");
}

static void free_page_call(void *work)
{
    struct page_call *self = work;
    if (self->navigation)
        navigation_free(self->navigation);
    reading_free(self->reading);
    free(self);
}

static bool read_order(struct api_call *call, double settle_ms, struct reading_order *order)
{
    const char *scope = api_text(call, "scope");
    const char *find = api_text(call, "find");
    *order = (struct reading_order){
        .is_whole = scope ? strcmp(scope, "page") == 0 : find && *find,
        .find = find ? find : "",
        .quiet_us = (uint64_t)(api_number_or(call, "settle_ms", settle_ms) * MILLISECOND_US)};
    return !scope || order->is_whole || strcmp(scope, "viewport") == 0 ||
           api_fail(call, 400, "bad_request", "'scope' must be viewport or page");
}

static bool read_destination(struct api_call *call, enum destination *destination)
{
    static const char *const names[] = {
        [GO_BACK] = "back", [GO_FORWARD] = "forward", [GO_RELOAD] = "reload", [GO_CLOSE] = "close"};
    const char *go = api_text(call, "go");
    bool has_url = api_text(call, "url") != NULL;
    bool is_new_tab = api_boolean(call, "new_tab", false);
    *destination = is_new_tab ? GO_TO_NEW_TAB : GO_TO_URL;
    if (has_url && !go)
        return true;
    for (*destination = GO_BACK; go && !has_url && !is_new_tab && *destination <= GO_CLOSE;
         ++*destination)
        if (strcmp(go, names[*destination]) == 0)
            return true;
    return api_fail(call, 400, "bad_request",
                    "give a 'url', or else 'go', which is back, forward, reload or close");
}

static void start(struct api_call *call, bool navigates)
{
    struct browser *browser = call->parts->browser;
    struct reading_order order;
    enum destination destination;
    if (!read_order(call, navigates ? SETTLE_AFTER_NAVIGATION_MS : 0, &order) ||
        (navigates && !read_destination(call, &destination)) || !require_display(call) ||
        !require_room_to_wait(call))
        return;
    struct page_call *self = must_calloc(1, sizeof *self);
    self->navigation =
        navigates ? navigation_new(browser, destination, api_text(call, "url")) : NULL;
    self->reading = reading_new(browser, order);
    call->work = self;
    call->free_work = free_page_call;
    call->noted = turns_report(call->parts->turns).epoch;
    api_set_timeout(call, CALL_TIMEOUT_US + order.quiet_us);
}

static void answer(struct api_call *call, struct reading *reading)
{
    struct page_text *page = &reading->page;
    size_t length = page->text.length;
    json_t *text = json_stringn_nocheck(buffer_text(&page->text), length);
    buffer_printf(&page->text, "%s %s %" PRIu64, page->url ? json_string_value(page->url) : "",
                  page->title ? json_string_value(page->title) : "", call->noted);
    struct digest digest = digest_of(buffer_text(&page->text));
    page->text.length = 0;
    digest_put_hex(&page->text, &digest);
    page->text.length = TAG_LENGTH;
    api_add_header(call, "ETag: \"%s\"", buffer_text(&page->text));
    api_answer(call, 200,
               json_pack("{sO? ss? sO? so sI sb sb}", "url", page->url, "origin",
                         *page->origin ? page->origin : NULL, "title", page->title, "text", text,
                         "epoch", (json_int_t)call->noted, "truncated", page->is_truncated,
                         "settled", reading->has_settled));
    if (strstr(call->known_tags, buffer_text(&page->text)) &&
        !((struct page_call *)call->work)->navigation)
        api_answer(call, 304, NULL);
}

static void advance(struct api_call *call, struct page_call *self)
{
    struct navigation *navigation = self->navigation;
    struct reading *reading = self->reading;
    /* Reading would start the browser, whose window must not come up under a person's hands. */
    if (!browser_has_page(call->parts->browser) && !require_rights(call, RIGHT_DRIVE_PAGE))
        return;
    if (navigation && !navigation_advance(navigation)) {
        if (call->is_overdue)
            page_explain(call, &navigation->outcome);
    } else if (navigation && navigation->outcome.failure) {
        page_explain(call, &navigation->outcome);
    } else if (reading_advance(reading) && !reading->outcome.failure) {
        answer(call, reading);
    } else if (reading->outcome.is_over || call->is_overdue) {
        page_explain(call, &reading->outcome);
    }
}

void handle_read_page(struct api_call *call)
{
    if (!call->work)
        start(call, false);
    if (call->work)
        advance(call, call->work);
}

void handle_navigate(struct api_call *call)
{
    if (!call->work)
        start(call, true);
    if (call->work)
        advance(call, call->work);
}
