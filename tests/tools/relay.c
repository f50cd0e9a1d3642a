/*
 * A slow link, between two ports of loopback. Prints the port that it listens on.
 *
 *   relay PORT BITS_PER_SECOND ROUND_TRIP_MS QUEUE_BYTES
 *
 * Each way, bytes wait in the queue, leave it at the rate, and arrive half a round trip later.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum {
    PACKET_SIZE = 1448,
    MAX_PACKETS = 8192,
    RECEIVE_BUFFER = 16 * 1024, /* or the kernel's would be a second, larger queue */
};

struct link {
    double bytes_per_s;
    double delay_s;
    double queue_s;
};

struct way {
    int from;
    int to;
    double free_at_s; /* when the last packet will have left the queue */
    struct packet {
        double due_s;
        ssize_t size; /* 0 or less for the end */
        char bytes[PACKET_SIZE];
    } packets[MAX_PACKETS];
    unsigned first;
    unsigned end;
};

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void take(struct way *self, struct link link)
{
    struct packet *packet = &self->packets[self->end++ % MAX_PACKETS];
    packet->size = read(self->from, packet->bytes, PACKET_SIZE);
    self->free_at_s = MAX(self->free_at_s, now_s()) + (double)packet->size / link.bytes_per_s;
    packet->due_s = self->free_at_s + link.delay_s;
    if (packet->size <= 0)
        self->from = -1;
}

static void deliver(struct way *self)
{
    for (; self->first != self->end && self->packets[self->first % MAX_PACKETS].due_s <= now_s();
         self->first++) {
        const struct packet *packet = &self->packets[self->first % MAX_PACKETS];
        if (packet->size <= 0 ||
            write(self->to, packet->bytes, (size_t)packet->size) != packet->size)
            exit(0);
    }
}

static void relay(int viewer, int server, struct link link)
{
    static struct way ways[2];
    ways[0].from = ways[1].to = viewer;
    ways[1].from = ways[0].to = server;
    for (;;) {
        struct pollfd sockets[2];
        for (int i = 0; i < 2; i++) {
            deliver(&ways[i]);
            bool has_room = ways[i].free_at_s - now_s() < link.queue_s &&
                            ways[i].end - ways[i].first < MAX_PACKETS;
            sockets[i] = (struct pollfd){has_room ? ways[i].from : -1, POLLIN, 0};
        }
        poll(sockets, 2, ways[0].first == ways[0].end && ways[1].first == ways[1].end ? -1 : 1);
        for (int i = 0; i < 2; i++)
            if (sockets[i].revents)
                take(&ways[i], link);
    }
}

static int open_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &(int){PACKET_SIZE}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER}, sizeof(int));
    return fd;
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int listener = open_socket();
    if (argc != 5 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, 16) < 0)
        return 2;
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    address.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
    double bytes_per_s = strtod(argv[2], NULL) / 8;
    struct link link = {bytes_per_s, strtod(argv[3], NULL) / 2000,
                        strtod(argv[4], NULL) / bytes_per_s};

    signal(SIGCHLD, SIG_IGN);
    for (int viewer; (viewer = accept(listener, NULL, NULL)) >= 0; close(viewer)) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int server = open_socket();
        if (connect(server, (struct sockaddr *)&address, sizeof address) == 0)
            relay(viewer, server, link);
        return 1;
    }
    return 1;
}
