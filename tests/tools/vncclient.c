/*
 * A viewer on libvncclient, as a decoder that shares no code with the gateway or with noVNC.
 *
 *   vncclient PORT ENCODINGS FORMAT [PASSWORD]
 *
 * FORMAT is BITS,DEPTH,RED_MAX,GREEN_MAX,BLUE_MAX,RED_SHIFT,GREEN_SHIFT,BLUE_SHIFT. Commands:
 *
 *   dump PATH        writes each pixel's three channels, a byte each; answers with the size, and
 *                    with how many pixels CopyRect has brought
 *   pause | resume   stops reading from the server, and starts again
 */
#include <poll.h>
#include <rfb/rfbclient.h>

#include "commands.h"
#include "util/base.h"

struct viewer {
    const char *password;
    long copied_area;
    GotCopyRectProc copy;
};

static struct viewer *viewer_of(rfbClient *client)
{
    return rfbClientGetClientData(client, NULL);
}

static char *give_password(rfbClient *client)
{
    return strdup(viewer_of(client)->password);
}

static void count_copy(rfbClient *client, int from_x, int from_y, int width, int height, int x,
                       int y)
{
    viewer_of(client)->copied_area += (long)width * height;
    viewer_of(client)->copy(client, from_x, from_y, width, height, x, y);
}

static void parse_format(rfbPixelFormat *format, char *text)
{
    long numbers[8];
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        numbers[i] = strtol(text + (i > 0), &text, 10);
    format->bitsPerPixel = (uint8_t)numbers[0];
    format->depth = (uint8_t)numbers[1];
    format->redMax = (uint16_t)numbers[2];
    format->greenMax = (uint16_t)numbers[3];
    format->blueMax = (uint16_t)numbers[4];
    format->redShift = (uint8_t)numbers[5];
    format->greenShift = (uint8_t)numbers[6];
    format->blueShift = (uint8_t)numbers[7];
}

static void dump(rfbClient *client, const char *path)
{
    const rfbPixelFormat *format = &client->format;
    size_t size = format->bitsPerPixel / 8U;
    FILE *file = fopen(path, "we");
    for (size_t i = 0; i < (size_t)client->width * (size_t)client->height; i++) {
        uint32_t pixel = 0;
        memcpy(&pixel, client->frameBuffer + i * size, size);
        putc_unlocked((int)(pixel >> format->redShift & format->redMax), file);
        putc_unlocked((int)(pixel >> format->greenShift & format->greenMax), file);
        putc_unlocked((int)(pixel >> format->blueShift & format->blueMax), file);
    }
    fclose(file);
}

static int serve_commands(rfbClient *client)
{
    for (bool paused = false;;) {
        struct pollfd fds[] = {{STDIN_FILENO, POLLIN, 0}, {paused ? -1 : client->sock, POLLIN, 0}};
        bool has_buffered = !paused && client->buffered > 0;
        poll(fds, ARRAY_LENGTH(fds), has_buffered ? 0 : -1);
        if ((has_buffered || fds[1].revents) && !HandleRFBServerMessage(client))
            return 1;
        if (!fds[0].revents)
            continue;

        struct command command;
        if (!command_read(&command))
            return 0;
        if (command_is(&command, "dump"))
            dump(client, command.words[1]);
        else
            paused = command_is(&command, "pause");
        printf("= %d %d %ld\n", client->width, client->height, viewer_of(client)->copied_area);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    rfbClient *client = rfbGetClient(8, 3, 4);
    struct viewer viewer = {.password = argc > 4 ? argv[4] : "", .copy = client->GotCopyRect};
    rfbClientSetClientData(client, NULL, &viewer);
    client->serverHost = strdup("127.0.0.1");
    client->serverPort = (int)strtol(argv[1], NULL, 10);
    client->appData.encodingsString = argv[2];
    client->appData.useRemoteCursor = TRUE;
    client->canHandleNewFBSize = TRUE;
    client->GetPassword = give_password;
    client->GotCopyRect = count_copy;
    parse_format(&client->format, argv[3]);
    return rfbInitClient(client, NULL, NULL) ? serve_commands(client) : 1;
}
