#include "browser/aiming.h"

#include <math.h>
#include <string.h>

#include "util/clock.h"

#define SILENCE_US (300 * MILLISECOND_US) /* until the page is taken not to have seen a move */
#define REST_US (80 * MILLISECOND_US)     /* between attempts, for what is still sliding */
#define COVERED_US (1500 * MILLISECOND_US)
#define STUCK_US (8 * SECOND_US)
#define NEAR_PX 2.0

enum {
    MIN_ATTEMPTS = 3,
    MAX_PROBES = 6,
};

void aiming_init(struct aiming *self, struct browser *browser, box_t screen,
                 const struct document *document, json_t *target)
{
    *self = (struct aiming){.browser = browser,
                            .screen = screen,
                            .target = target,
                            .tab = document->tab->serial,
                            .since_us = clock_now_us()};
    for (; document && self->depth < AIMING_MAX_DEPTH;
         document = tabs_find_document(&browser->tabs, document->parent))
        self->documents[self->depth++] = document->serial;
}

static void call_others(const struct aiming *self, const char *function, unsigned except)
{
    struct tabs *tabs = &self->browser->tabs;
    const struct document *document;
    TAILQ_FOREACH (document, &tabs->documents, entry)
        if (document->tab->serial == self->tab && document->serial != except)
            script_call(tabs, document, function, NULL, NULL);
}

void aiming_destroy(struct aiming *self)
{
    if (!self->browser)
        return;
    call_others(self, "disarm", 0);
    reply_clear(&self->location);
    reply_clear(&self->recheck);
    for (size_t i = 0; i < self->depth; i++)
        reply_clear(&self->places[i]);
    json_decref(self->target);
    *self = (struct aiming){0};
}

static bool locate(struct aiming *self)
{
    struct tabs *tabs = &self->browser->tabs;
    const struct document *inner = tabs_find_document(tabs, self->documents[0]);
    json_t *arguments = json_copy(self->target);
    json_array_append_new(arguments, json_integer(self->attempt));
    script_call(tabs, inner, "locate", arguments, &self->location);
    call_others(self, "arm", inner->serial);
    for (size_t i = 1; i < self->depth; i++) {
        const struct document *outer = tabs_find_document(tabs, self->documents[i]);
        if (!outer)
            return false;
        script_call(tabs, outer, "placeOfFrame", json_pack("[i]", inner->frame_element),
                    &self->places[i - 1]);
        inner = outer;
    }
    script_call(tabs, inner, "placeOfWindow", NULL, &self->places[self->depth - 1]);
    self->state = AIMING_LOCATING;
    self->step_us = clock_now_us();
    return strcmp(inner->frame, inner->tab->top_frame) == 0;
}

static const json_t *window_of(const struct aiming *self)
{
    return script_result(&self->places[self->depth - 1]);
}

/* Turns a point of one of the documents into the screen's pixels from the corner of the page. */
static struct spot to_page(const struct aiming *self, size_t level, struct spot spot)
{
    for (; level + 1 < self->depth; level++) {
        const json_t *place = script_result(&self->places[level]);
        double scale = json_number_at(place, "scale");
        spot = (struct spot){json_number_at(place, "x") + spot.x * scale,
                             json_number_at(place, "y") + spot.y * scale};
    }
    const json_t *window = window_of(self);
    double ratio = json_number_at(window, "ratio") * json_number_at(window, "pinch");
    return (struct spot){(spot.x - json_number_at(window, "offsetLeft")) * ratio,
                         (spot.y - json_number_at(window, "offsetTop")) * ratio};
}

static struct spot wanted_spot(const struct aiming *self)
{
    const json_t *location = script_result(&self->location);
    return to_page(self, 0,
                   (struct spot){json_number_at(location, "x"), json_number_at(location, "y")});
}

/* Where the corner of the page would be on the screen, if it filled the bottom of its window. */
static struct spot guess_corner(const struct aiming *self)
{
    const json_t *window = window_of(self);
    double scale = box_width(self->screen) / fmax(json_number_at(window, "screenWidth"), 1);
    return (struct spot){json_number_at(window, "left") * scale,
                         json_number_at(window, "bottom") * scale -
                             json_number_at(window, "height") * json_number_at(window, "ratio")};
}

static void move_to(struct aiming *self, double x, double y)
{
    self->pointer = (struct spot){fmin(fmax(floor(x), 0), self->screen.x2 - 1),
                                  fmin(fmax(floor(y), 0), self->screen.y2 - 1)};
    self->wants_move = true;
    self->step_us = 0;
    self->probes++;
    self->browser->pointer = (struct pointer_news){0};
}

/* Moves to one pixel short of the element, as far as the page's place is known. */
static void approach(struct aiming *self, const struct tab *tab)
{
    struct spot corner = guess_corner(self);
    struct spot wanted = wanted_spot(self);
    move_to(self, corner.x + tab->error_x + wanted.x - 1, corner.y + tab->error_y + wanted.y);
    self->state = AIMING_APPROACHING;
}

/* After a move that the page has not seen, tries one that it is likely to. */
static void search_for_page(struct aiming *self)
{
    static const struct spot shares[] = {{0.5, 0.5}, {0.1, 0.2}, {0.9, 0.1}, {0.3, -0.4}};
    const json_t *window = window_of(self);
    struct spot corner = guess_corner(self);
    struct spot share = shares[(size_t)self->silences++ % ARRAY_LENGTH(shares)];
    double ratio = json_number_at(window, "ratio");
    move_to(self, corner.x + share.x * json_number_at(window, "width") * ratio,
            corner.y + share.y * json_number_at(window, "height") * ratio);
    self->state = AIMING_APPROACHING;
}

static bool try_again(struct aiming *self, struct outcome *outcome)
{
    self->state = AIMING_RESTING;
    self->step_us = clock_now_us();
    self->probes = 0;
    if (++self->attempt >= MIN_ATTEMPTS && clock_now_us() - self->since_us > COVERED_US)
        outcome_fail(outcome, BROWSER_ELEMENT_COVERED,
                     "something lies over the element, or it is out of sight; look at the page, "
                     "and close what covers it");
    return false;
}

static bool refuse(struct aiming *self, const char *refusal, struct outcome *outcome)
{
    static const struct {
        const char *refusal;
        enum browser_failure failure;
        const char *cause;
    } refusals[] = {
        {"gone", BROWSER_ELEMENT_GONE, "the element is no longer on the page; read the page again"},
        {"disabled", BROWSER_ELEMENT_DISABLED, "the element is disabled"},
        {"not_editable", BROWSER_ELEMENT_UNSUITED, "the element takes no text"},
        {"not_select", BROWSER_ELEMENT_UNSUITED,
         "the element has no options of its own; click it, read the page, and click an option"},
        {"no_option", BROWSER_ELEMENT_UNSUITED,
         "no option that can be chosen has that label or value"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(refusals); i++)
        if (strcmp(refusals[i].refusal, refusal) == 0)
            return outcome_fail(outcome, refusals[i].failure, "%s", refusals[i].cause);
    return try_again(self, outcome);
}

/* Waits for the page's answer, but not for ever. Always returns false. */
static bool keep_waiting(const struct aiming *self, struct tab *tab, struct outcome *outcome)
{
    if (clock_now_us() - self->step_us <= STUCK_US)
        return false;
    tab->is_stuck = true;
    return outcome_fail(outcome, BROWSER_PAGE_STUCK,
                        "the page does not answer; try again, or reload it");
}

static bool take_location(struct aiming *self, struct tab *tab, struct outcome *outcome)
{
    for (size_t i = 0; i <= self->depth; i++) {
        const struct reply *reply = i == 0 ? &self->location : &self->places[i - 1];
        if (reply->state == REPLY_AWAITED)
            return keep_waiting(self, tab, outcome);
        if (!script_result(reply) || json_at(script_result(reply), "refusal"))
            return refuse(self, json_text_at(script_result(reply), "refusal"), outcome);
    }
    if (!json_is_true(json_at(window_of(self), "isInFront")) || self->attempt == 1)
        tabs_activate(&self->browser->tabs, tab);
    if (!json_is_true(json_at(window_of(self), "isShown")))
        return try_again(self, outcome);
    self->is_menu = json_is_true(json_at(script_result(&self->location), "isMenu"));
    approach(self, tab);
    return false;
}

static double distance(struct spot a, struct spot b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/* A frame that the page has just put under the pointer has no guard, and would get the press. */
static bool recheck(struct aiming *self, const struct pointer_news *news)
{
    struct tabs *tabs = &self->browser->tabs;
    script_call(tabs, tabs_find_document(tabs, self->documents[0]), "hasFrameAt",
                json_pack("[ff]", news->x, news->y), &self->recheck);
    self->state = AIMING_RECHECKING;
    self->step_us = clock_now_us();
    return false;
}

static bool take_recheck(struct aiming *self, struct tab *tab, struct outcome *outcome)
{
    if (self->recheck.state == REPLY_AWAITED)
        return keep_waiting(self, tab, outcome);
    return json_is_false(script_result(&self->recheck)) || try_again(self, outcome);
}

static bool follow_pointer(struct aiming *self, struct tab *tab, struct outcome *outcome)
{
    const struct pointer_news *news = &self->browser->pointer;
    size_t level = 0;
    while (level < self->depth && self->documents[level] != news->document)
        level++;
    self->step_us = self->step_us ? self->step_us : clock_now_us();
    if (!news->document && clock_now_us() - self->step_us < SILENCE_US)
        return false;
    if (level == self->depth) {
        if (self->probes > 1)
            return try_again(self, outcome);
        search_for_page(self);
        return false;
    }
    struct spot seen = to_page(self, level, (struct spot){news->x, news->y});
    struct spot expected = {self->seen.x + 1, self->seen.y};
    if (self->state == AIMING_CONFIRMING)
        return level == 0 && news->hits && distance(seen, expected) < NEAR_PX
                   ? recheck(self, news)
                   : try_again(self, outcome);

    struct spot corner = guess_corner(self);
    struct spot wanted = wanted_spot(self);
    self->seen = seen;
    tab->error_x = self->pointer.x - seen.x - corner.x;
    tab->error_y = self->pointer.y - seen.y - corner.y;
    if (distance((struct spot){seen.x + 1, seen.y}, wanted) < NEAR_PX) {
        move_to(self, self->pointer.x + 1, self->pointer.y);
        self->state = AIMING_CONFIRMING;
    } else if (self->probes < MAX_PROBES) {
        approach(self, tab);
    } else {
        try_again(self, outcome);
    }
    return false;
}

bool aiming_advance(struct aiming *self, struct outcome *outcome)
{
    const struct document *document = tabs_find_document(&self->browser->tabs, self->documents[0]);
    if (!document)
        return refuse(self, "gone", outcome);
    if (document->tab->dialog)
        return outcome_fail(outcome, BROWSER_ELEMENT_COVERED,
                            "a dialog covers the page; read the page, and answer it");
    if (self->state == AIMING_RESTING) {
        if ((self->attempt == 0 || clock_now_us() - self->step_us > REST_US) && !locate(self))
            refuse(self, "gone", outcome);
        return false;
    }
    if (self->state == AIMING_LOCATING)
        return take_location(self, document->tab, outcome);
    if (self->state == AIMING_RECHECKING)
        return take_recheck(self, document->tab, outcome);
    return !self->wants_move && follow_pointer(self, document->tab, outcome);
}
