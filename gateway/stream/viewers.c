#include "stream/viewers.h"

struct viewer *viewers_find_person(const struct viewers *self, unsigned person)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->all, entry)
        if (viewer->state == VIEWER_WATCHING && viewer->person == person)
            break;
    return viewer;
}

struct viewer *viewers_find_id(const struct viewers *self, unsigned long id)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->all, entry)
        if (viewer->state == VIEWER_WATCHING && viewer->id == id)
            break;
    return viewer;
}

unsigned viewers_count_watching(const struct viewers *self)
{
    unsigned count = 0;
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->all, entry)
        count += viewer->state == VIEWER_WATCHING;
    return count;
}

struct admission viewers_check_room(const struct viewers *self, struct admission admission)
{
    if (admission.verdict != ADMITTED && admission.verdict != ASK_FOR_PASSWORD)
        return admission;
    /* A page that resumes takes the place of the connection that it lost. */
    bool replaces_viewer = admission.session && admission.session->viewer;
    if (!self->display->is_open)
        admission.verdict = NO_DISPLAY;
    else if (self->admitted_count >= ADMISSION_MAX_VIEWERS && !replaces_viewer)
        admission.verdict = NO_ROOM;
    return admission;
}

void viewers_update_curtains(struct viewers *self, bool starts_over)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->all, entry) {
        if (viewer->state != VIEWER_WATCHING)
            continue;
        enum curtain before = viewer->feed.curtain;
        viewer_update_feed(viewer);
        starts_over |= viewer->feed.curtain != before;
    }
    if (starts_over)
        broadcast_start_over(self->broadcast);
}

void viewers_close_of_link(struct viewers *self, const struct link *link, enum close_code code,
                           const char *reason)
{
    for (struct viewer *viewer = TAILQ_FIRST(&self->all), *next; viewer; viewer = next) {
        next = TAILQ_NEXT(viewer, entry);
        if (viewer->link == link)
            viewer_close(viewer, code, reason);
    }
}

void viewers_close_all(struct viewers *self, enum close_code code, const char *reason)
{
    while (!TAILQ_EMPTY(&self->all))
        viewer_close(TAILQ_FIRST(&self->all), code, reason);
}

void viewers_forget_rates(struct viewers *self)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->all, entry)
        viewer->sent = (struct meter){0};
}
