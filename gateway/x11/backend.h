/* x11/backend.h: puts an X server behind a struct display, and reconnects whenever it is lost. */
#pragma once

#include "util/account.h"
#include "x11/reconnect.h"

struct x11_backend {
    struct loop *loop;
    struct display *display;
    struct x11_reconnect *reconnect;
    struct x11_display *open;    /* NULL while the display is away */
    const struct account *guest; /* whom each X server is told to let in; or NULL */
    bool was_open;
    const char *description;

    enum x11_failure failure; /* of the last try to open the display */
    struct error why_not_open;
};

/* Starts to open the display, which has its name and its listener already. */
bool x11_backend_init(struct x11_backend *self, struct loop *loop, struct display *display,
                      const struct account *guest, struct error *error);

/* Closes the display, and does not tell its listener. */
void x11_backend_destroy(struct x11_backend *self);

/* Sets the text by which a second gateway names this one. The text outlives the backend. */
void x11_backend_describe_gateway(struct x11_backend *self, const char *description);
