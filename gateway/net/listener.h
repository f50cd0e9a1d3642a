/* net/listener.h: a listening TCP socket. */
#pragma once

#include "util/loop.h"
#include "util/url.h"

/* Takes the socket of a new connection. `fd` does not block. */
typedef void listener_callback(void *context, int fd, const struct endpoint *peer);

struct listener {
    struct endpoint bound; /* as an address, with the port that was chosen for 0 */
    struct watch watch;
    struct timer pause;
    listener_callback *on_accept;
    void *context;
};

bool listener_init(struct listener *self, struct loop *loop, const struct endpoint *endpoint,
                   listener_callback *on_accept, void *context, struct error *error);

/* Closes the socket. Does nothing to a listener that is all zero, or is destroyed already. */
void listener_destroy(struct listener *self);

/* Makes a connected socket fail once its peer has been unreachable for about this long. */
void socket_detect_dead_peer(int fd, int timeout_ms);

/* Our own end of a connected socket. */
struct endpoint socket_local_endpoint(int fd);

/* How many bytes written to the socket the other end has not acknowledged. */
size_t socket_unacknowledged(int fd);

/* How many bytes have arrived on the socket, read or not. 0 where the kernel does not count them.
 */
uint64_t socket_received(int fd);
