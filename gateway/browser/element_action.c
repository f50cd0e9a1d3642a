#include "browser/element_action.h"

#include <stdlib.h>
#include <string.h>

#include "browser/page_text.h"
#include "util/clock.h"

#define PRESS_TIMEOUT_US (6 * SECOND_US)
#define RELEASE_TIMEOUT_US (300 * MILLISECOND_US) /* a menu takes the release for itself */
#define EFFECT_TIMEOUT_US (3 * SECOND_US)
#define ASK_INTERVAL_US (15 * MILLISECOND_US)

enum {
    MAX_STEPS = 10000
};

struct element_action *element_action_new(struct browser *browser, struct element_order order,
                                          box_t screen)
{
    struct element_action *self = must_calloc(1, sizeof *self);
    *self = (struct element_action){.browser = browser, .order = order, .screen = screen};
    return self;
}

static void intercept_file_choosers(struct element_action *self, bool is_on)
{
    devtools_call(&self->browser->devtools, self->intercepted, "Page.setInterceptFileChooserDialog",
                  json_pack("{sb}", "enabled", is_on), NULL);
}

void element_action_free(struct element_action *self)
{
    if (self->intercepted[0])
        intercept_file_choosers(self, false);
    aiming_destroy(&self->aiming);
    reply_clear(&self->reply);
    if (self->has_browser)
        self->browser->has_actor = false;
    free(self);
}

static void enter(struct element_action *self, int state)
{
    self->state = state;
    self->step_us = 0; /* it starts once any input has been sent */
    reply_clear(&self->reply);
}

static uint64_t time_in_state_us(struct element_action *self)
{
    self->step_us = self->step_us ? self->step_us : clock_now_us();
    return clock_now_us() - self->step_us;
}

/* A dialog is the browser's own, and is answered without the pointer. */
static void act_on_dialog(struct element_action *self, struct tab *tab, enum dialog_part part)
{
    bool types = self->order.purpose == ELEMENT_TYPE;
    if (part == DIALOG_FIELD && types) {
        free(tab->dialog_answer);
        tab->dialog_answer = must_have(strdup(self->order.text));
    } else if (self->order.purpose != ELEMENT_CLICK) {
        outcome_fail(&self->outcome, BROWSER_ELEMENT_UNSUITED,
                     "a dialog's buttons can only be clicked, and its field typed into");
    } else if (part != DIALOG_FIELD) {
        const char *answer =
            tab->dialog_answer ? tab->dialog_answer : json_text_at(tab->dialog, "defaultPrompt");
        enter(self, ACTION_ENDING);
        devtools_call(&self->browser->devtools, tab->session, "Page.handleJavaScriptDialog",
                      json_pack("{sb ss}", "accept", part == DIALOG_ACCEPT, "promptText", answer),
                      &self->reply);
        return;
    }
    self->outcome.is_over = true;
}

static void begin(struct element_action *self)
{
    static const char *const purposes[] = {[ELEMENT_POINT] = "move",
                                           [ELEMENT_CLICK] = "click",
                                           [ELEMENT_TYPE] = "type",
                                           [ELEMENT_SELECT] = "select",
                                           [ELEMENT_UPLOAD] = "click"};
    struct tabs *tabs = &self->browser->tabs;
    number_t number = self->order.number;
    struct tab *tab;
    TAILQ_FOREACH (tab, &tabs->all, entry) {
        self->tab = tab->serial;
        if (tab->dialog && number - tab->dialog_number < DIALOG_NUMBERS) {
            act_on_dialog(self, tab, (enum dialog_part)(number - tab->dialog_number));
            return;
        }
        if (tab->number != number)
            continue;
        enter(self, ACTION_SHOWING_TAB);
        if (self->order.purpose == ELEMENT_CLICK)
            tabs_activate(tabs, tab);
        else
            outcome_fail(&self->outcome, BROWSER_ELEMENT_UNSUITED, "a tab can only be clicked");
        return;
    }
    const struct document *document = page_find_element(tabs, number, &self->id);
    if (!document) {
        outcome_fail(&self->outcome, BROWSER_ELEMENT_GONE,
                     "no element has the number %u now; read the page again", number);
        return;
    }
    self->tab = document->tab->serial;
    self->document = document->serial;
    if (self->order.purpose == ELEMENT_UPLOAD) {
        json_decref(document->tab->file_chooser);
        document->tab->file_chooser = NULL;
        memcpy(self->intercepted, document->session, sizeof self->intercepted);
        intercept_file_choosers(self, true);
    }
    const char *option = self->order.purpose == ELEMENT_SELECT ? self->order.text : "";
    aiming_init(&self->aiming, self->browser, self->screen, document,
                json_pack("[iss]", self->id, purposes[self->order.purpose], option));
    enter(self, ACTION_AIMING);
}

static enum wanted_input aim(struct element_action *self)
{
    self->aiming.wants_move = false;
    if (!aiming_advance(&self->aiming, &self->outcome))
        return self->aiming.wants_move ? WANTS_MOVE : WANTS_NOTHING;
    enter(self, self->order.purpose == ELEMENT_POINT ? ACTION_ENDING : ACTION_PRESSING);
    return self->order.purpose <= ELEMENT_CLICK ? WANTS_OWN : WANTS_CLICK;
}

static void follow_press(struct element_action *self, const struct document *document)
{
    const struct pointer_news *news = &self->browser->pointer;
    bool has_led_on = !document || document->tab->dialog;
    uint64_t waited_us = time_in_state_us(self);
    bool is_done =
        news->press == PRESS_RELEASED ||
        (news->press == PRESS_HIT && (self->aiming.is_menu || waited_us > RELEASE_TIMEOUT_US));
    if (news->press == PRESS_MISSED)
        outcome_fail(&self->outcome, BROWSER_ELEMENT_COVERED,
                     "something came over the element at the last moment, and was kept from "
                     "getting the click; read the page again");
    else if (is_done || has_led_on)
        enter(self, self->order.purpose == ELEMENT_CLICK ? ACTION_ENDING : ACTION_OPENING);
    else if (waited_us > PRESS_TIMEOUT_US)
        outcome_fail(
            &self->outcome, BROWSER_PAGE_STUCK,
            "the page has not taken the click yet, and still may; read it before you try again");
}

/* Calls a function of the script again and again. Gives its result once that is neither null nor
 * false. */
static const json_t *await_script(struct element_action *self, const struct document *document,
                                  const char *function, const char *otherwise)
{
    const json_t *result = script_result(&self->reply);
    if (result && !json_is_null(result) && !json_is_false(result))
        return result;
    if (!document)
        outcome_fail(&self->outcome, BROWSER_ELEMENT_GONE,
                     "the click on the element led to another page; read that");
    else if (time_in_state_us(self) > EFFECT_TIMEOUT_US)
        outcome_fail(&self->outcome, BROWSER_ELEMENT_UNSUITED, "the element was clicked, but %s",
                     otherwise);
    else if (self->reply.state != REPLY_AWAITED &&
             clock_now_us() - self->reply.sent_us > ASK_INTERVAL_US)
        script_call(&self->browser->tabs, document, function,
                    json_pack("[is]", self->id,
                              self->order.purpose == ELEMENT_SELECT ? self->order.text : ""),
                    &self->reply);
    return NULL;
}

static void give_files(struct element_action *self, const struct tab *tab)
{
    const json_t *chooser = tab ? tab->file_chooser : NULL;
    if (!chooser) {
        if (time_in_state_us(self) > EFFECT_TIMEOUT_US)
            outcome_fail(&self->outcome, BROWSER_ELEMENT_UNSUITED,
                         "the element was clicked, but asked for no file");
    } else if (!json_at(chooser, "backendNodeId")) {
        outcome_fail(
            &self->outcome, BROWSER_ELEMENT_UNSUITED,
            "the page uses no file field; click the element, and use the dialog that opens");
    } else if (json_array_size(self->order.files) > 1 &&
               strcmp(json_text_at(chooser, "mode"), "selectMultiple") != 0) {
        outcome_fail(&self->outcome, BROWSER_ELEMENT_UNSUITED, "the element takes only one file");
    } else {
        enter(self, ACTION_ENDING);
        devtools_call(&self->browser->devtools, tab->chooser_session, "DOM.setFileInputFiles",
                      json_pack("{sO sO}", "files", self->order.files, "backendNodeId",
                                json_at(chooser, "backendNodeId")),
                      &self->reply);
    }
}

static enum wanted_input follow_opening(struct element_action *self,
                                        const struct document *document)
{
    const json_t *steps;
    if (self->order.purpose == ELEMENT_UPLOAD) {
        give_files(self, tabs_find(&self->browser->tabs, self->tab));
    } else if (self->order.purpose == ELEMENT_TYPE) {
        if (await_script(self, document, "isReadyForText",
                         "no field got the focus, so nothing was typed")) {
            enter(self, ACTION_ENDING);
            return WANTS_OWN;
        }
    } else if (!self->aiming.is_menu) {
        enter(self, ACTION_CHECKING);
    } else if ((steps =
                    await_script(self, document, "stepsToOption", "its drop-down did not open"))) {
        self->steps = (int)CLAMP(json_number_value(steps), -MAX_STEPS, MAX_STEPS);
        enter(self, ACTION_CHECKING);
        return WANTS_STEPS;
    }
    return WANTS_NOTHING;
}

static void await_tab(struct element_action *self)
{
    struct tabs *tabs = &self->browser->tabs;
    const struct tab *tab = tabs_find(tabs, self->tab);
    self->outcome.is_over =
        !tab || tab_is_active(tab, &self->reply) || time_in_state_us(self) > EFFECT_TIMEOUT_US;
    if (self->reply.state != REPLY_AWAITED)
        tabs_ask_for_list(tabs, &self->reply);
}

static enum wanted_input advance(struct element_action *self)
{
    const struct document *document = tabs_find_document(&self->browser->tabs, self->document);
    switch (self->state) {
    case ACTION_QUEUED:
        if (!self->browser->has_actor) {
            self->browser->has_actor = self->has_browser = true;
            begin(self);
        }
        break;
    case ACTION_AIMING:
        return aim(self);
    case ACTION_PRESSING:
        follow_press(self, document);
        break;
    case ACTION_OPENING:
        return follow_opening(self, document);
    case ACTION_CHECKING:
        if (!document || document->tab->dialog ||
            await_script(self, document, "hasOption", "the option did not stay chosen"))
            enter(self, ACTION_ENDING);
        break;
    case ACTION_ENDING:
        self->outcome.is_over =
            self->reply.state != REPLY_AWAITED || time_in_state_us(self) > EFFECT_TIMEOUT_US;
        if (self->reply.state == REPLY_DONE && !self->reply.result)
            outcome_fail(&self->outcome, BROWSER_ELEMENT_GONE,
                         "the dialog or the field has gone; read the page again");
        break;
    case ACTION_SHOWING_TAB:
        await_tab(self);
        break;
    }
    return WANTS_NOTHING;
}

enum wanted_input element_action_advance(struct element_action *self)
{
    enum wanted_input wanted = WANTS_NOTHING;
    for (int before = -1; !wanted && !self->outcome.is_over && before != (int)self->state;) {
        before = (int)self->state;
        wanted = advance(self);
    }
    browser_wake_soon(self->browser);
    return wanted;
}
