/* access/person.h: one of our pages across its reconnections, or another viewer's connection. */
#pragma once

#include "access/links.h"
#include "access/rights.h"

struct person {
    unsigned id;                  /* never 0, which stands for the agent */
    struct link *link;            /* NULL where no key is needed */
    const struct digest *browser; /* points into its session; NULL without one */
};

static inline struct caller person_as_caller(struct person self)
{
    bool only_watches = self.link && self.link->terms.role == ROLE_VIEW;
    return (struct caller){only_watches ? CALLER_OBSERVER : CALLER_CONTROLLER, self.id,
                           self.link ? self.link->terms.window : 0};
}

/* The person as they call the routes for files; nobody, unless their link allows that. */
static inline struct caller person_as_file_mover(struct person self)
{
    if (!self.link || !self.link->terms.allows_files)
        return (struct caller){.kind = CALLER_NOBODY};
    return (struct caller){CALLER_FILE_MOVER, self.id, self.link->terms.window};
}

/* The role of someone who has come in with this link, or with none for NULL. */
static inline enum role admitted_role(const struct link *link, const struct situation *situation)
{
    if (situation->stream.view_only)
        return ROLE_VIEW;
    return link ? link->terms.role : ROLE_CONTROL;
}
