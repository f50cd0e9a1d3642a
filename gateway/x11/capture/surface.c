#include "x11/capture/surface.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

/*
 * Makes a shared segment for our user alone, since it will hold the screen. It is marked for
 * removal at once, so that no crash leaves it behind: Linux still lets the X server attach for as
 * long as we are attached.
 */
static void *make_segment(size_t size, int *id)
{
    *id = shmget(IPC_PRIVATE, size, IPC_CREAT | 0600);
    if (*id < 0)
        return NULL;
    void *memory = shmat(*id, NULL, 0);
    shmctl(*id, IPC_RMID, NULL);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static void free_segment(void *memory)
{
    shmdt(memory);
}

bool x11_shm_works(struct x11_connection *connection, struct error *why_not)
{
    if (!x11_extension(connection, &xcb_shm_id))
        return error_set(why_not, "the X server has no MIT-SHM");
    int id;
    void *memory = make_segment(1, &id);
    if (!memory)
        return error_set(why_not, "no shared memory is to be had (%s)", strerror(errno));

    /* In another IPC namespace our id can name a stranger's segment, so success proves nothing. */
    xcb_shm_seg_t segment = x11_new_id(connection);
    xcb_generic_error_t *refusal = xcb_request_check(
        connection->xcb, xcb_shm_attach_checked(connection->xcb, segment, (uint32_t)id, true));
    struct shmid_ds state;
    bool shared = !refusal && shmctl(id, IPC_STAT, &state) == 0 && state.shm_nattch == 2;
    if (!refusal)
        xcb_shm_detach(connection->xcb, segment);
    free(refusal);
    free_segment(memory);
    return shared || error_set(why_not, "the X server cannot share memory with us (it runs as "
                                        "another user, or in another IPC namespace)");
}

void x11_surface_init(struct x11_surface *self, struct x11_connection *connection, int width,
                      int height, bool shared)
{
    int id;
    void *memory =
        shared ? make_segment((size_t)width * (size_t)height * sizeof(uint32_t), &id) : NULL;
    if (!memory) {
        *self = (struct x11_surface){frame_new(width, height), XCB_NONE};
        return;
    }
    *self = (struct x11_surface){frame_wrap(width, height, memory, free_segment),
                                 x11_new_id(connection)};
    xcb_shm_attach(connection->xcb, self->segment, (uint32_t)id, false);
}

void x11_surface_destroy(struct x11_surface *self, struct x11_connection *connection)
{
    if (self->segment != XCB_NONE)
        xcb_shm_detach(connection->xcb, self->segment);
    frame_unref(self->frame);
    *self = (struct x11_surface){0};
}
