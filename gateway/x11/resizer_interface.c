#include "x11/resizer_interface.h"

static struct x11_resizer *resizer_of(const struct display_resizer *self)
{
    return self->backend;
}

static bool is_available(const struct display_resizer *self)
{
    return resizer_of(self)->crtc != XCB_NONE;
}

static box_t fit(const struct display_resizer *self, box_t size)
{
    return x11_resizer_fit(resizer_of(self), size.x2, size.y2);
}

static void set(struct display_resizer *self, box_t size)
{
    x11_resizer_set(resizer_of(self), size);
}

static box_t wanted(const struct display_resizer *self)
{
    return resizer_of(self)->wanted;
}

static bool is_busy(const struct display_resizer *self)
{
    return resizer_of(self)->awaited > 0;
}

struct display_resizer x11_resizer_interface(struct x11_display *display)
{
    return (struct display_resizer){
        .backend = &display->resizer,
        .is_available = is_available,
        .fit = fit,
        .set = set,
        .wanted = wanted,
        .is_busy = is_busy,
    };
}
