/*
 * cli/commands/mcp.c: `porthole mcp`, which carries MCP between stdio and a gateway.
 *
 * Each request gets a process, so that a call that waits delays no other. Ending that process
 * closes its connection, which is how the gateway learns that a call is cancelled.
 */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/mcp/lines.h"
#include "api/mcp/mcp.h"
#include "app/registry.h"
#include "cli/core/remote.h"

#define MAX_REPLY_LENGTH (4 * LINES_MAX_LENGTH) /* a server's message, with room for escapes */

enum {
    MAX_CALLS = 64
};

struct relay {
    const struct options *options;
    struct buffer path;
    int output_lock; /* a file that a process locks while it writes a message */
    struct {
        pid_t pid;
        json_t *id;
    } calls[MAX_CALLS];
    size_t call_count;
};

/* Writes a message whole, whoever else writes or cancels meanwhile, and takes it. */
static void write_message(const struct relay *self, json_t *message)
{
    struct buffer line = {0};
    lines_put(&line, message);
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    if (lockf(self->output_lock, F_LOCK, 0) == 0) {
        fwrite(line.data, 1, line.length, stdout);
        fflush(stdout);
    }
    if (lockf(self->output_lock, F_ULOCK, 0) != 0)
        _exit(EXIT_FAILED);
    sigprocmask(SIG_UNBLOCK, &term, NULL);
    buffer_destroy(&line);
    json_decref(message);
}

static void put_header(struct buffer *out, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(out, "%s: ", name);
    mcp_put_header_value(out, value);
    buffer_printf(out, "\r\n");
}

/* What has come back for one request. */
struct incoming {
    const struct relay *relay;
    struct buffer line;
    json_t *response;
};

/* The gateway writes each message on one line, whether as the whole body or as an event. */
static void take_incoming_line(struct incoming *self)
{
    const char *text = buffer_text(&self->line);
    text += strncmp(text, "data:", strlen("data:")) == 0 ? strlen("data:") : 0;
    json_t *message = json_loads(text, JSON_ALLOW_NUL, NULL);
    self->line.length = 0;
    if (json_object_get(message, "method"))
        write_message(self->relay, message);
    else if (json_object_get(message, "jsonrpc") && !self->response)
        self->response = message;
    else
        json_decref(message);
}

static bool take_piece(void *context, const uint8_t *bytes, size_t count, struct error *error)
{
    struct incoming *self = context;
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] == '\n')
            take_incoming_line(self);
        else
            buffer_put_u8(&self->line, bytes[i]);
    }
    return self->line.length <= MAX_REPLY_LENGTH || error_set(error, "the answer is too long");
}

/* Sends a request to the gateway, and gives its response or an error in place of one. */
static json_t *exchange(struct relay *self, const char *line, const json_t *request)
{
    struct buffer headers = {0};
    buffer_printf(&headers, "Accept: application/json, text/event-stream\r\n");
    if (mcp_version_of(request)) {
        put_header(&headers, "MCP-Protocol-Version", mcp_version_of(request));
        put_header(&headers, "Mcp-Method", json_string_value(json_object_get(request, "method")));
        put_header(&headers, "Mcp-Name", mcp_name_of(request));
    }
    struct incoming incoming = {.relay = self};
    struct client_response answer = {0};
    struct error error;
    int status = remote_send(self->options,
                             (struct client_request){.method = "POST",
                                                     .path = buffer_text(&self->path),
                                                     .body = line,
                                                     .headers = buffer_text(&headers),
                                                     .on_piece = take_piece,
                                                     .context = &incoming},
                             &answer, &error);
    take_piece(&incoming, answer.body.data, answer.body.length, &error); /* of an error */
    buffer_destroy(&incoming.line);
    client_response_destroy(&answer);
    buffer_destroy(&headers);

    json_t *id = json_object_get(request, "id");
    if (incoming.response) {
        json_object_set(incoming.response, "id",
                        id); /* a refusal may come before the body is read */
        return incoming.response;
    }
    if (status)
        error_set(&error, "the answer (HTTP %d) is not an MCP server's; is the URL right?", status);
    return mcp_error_response(id, MCP_INTERNAL_ERROR, error.text);
}

/* Forgets the calls that have ended. `options` are waitpid's. */
static void reap(struct relay *self, int options)
{
    pid_t pid;
    while ((pid = waitpid(-1, NULL, options)) > 0) {
        for (size_t i = 0; i < self->call_count; i++) {
            if (self->calls[i].pid == pid) {
                json_decref(self->calls[i].id);
                self->calls[i] = self->calls[--self->call_count];
                break;
            }
        }
    }
}

/* MCP clients start a server without XDG_RUNTIME_DIR, so this tries its usual value too. */
static void guess_runtime_folder(const struct options *options)
{
    const char *display = options_display(options);
    struct registry_record record;
    struct error ignored;
    if (options->url.path || !display || getenv("XDG_RUNTIME_DIR") ||
        registry_find(display, &record, &ignored))
        return;
    char folder[32];
    snprintf(folder, sizeof folder, "/run/user/%u", geteuid());
    setenv("XDG_RUNTIME_DIR", folder, true);
}

static void start_call(struct relay *self, const char *line, const json_t *request)
{
    reap(self, WNOHANG);
    json_t *id = json_object_get(request, "id");
    if (self->call_count == MAX_CALLS) {
        write_message(self,
                      mcp_error_response(id, MCP_INTERNAL_ERROR,
                                         "64 calls are under way already, which is the limit"));
        return;
    }
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        guess_runtime_folder(self->options);
        write_message(self, exchange(self, line, request));
        _exit(EXIT_DONE);
    }
    if (pid < 0) {
        write_message(self, mcp_error_response(id, MCP_INTERNAL_ERROR, "cannot start a process"));
        return;
    }
    self->calls[self->call_count].pid = pid;
    self->calls[self->call_count++].id = json_incref(id);
}

static void cancel_call(const struct relay *self, const json_t *id)
{
    for (size_t i = 0; i < self->call_count; i++)
        if (json_equal(self->calls[i].id, id))
            kill(self->calls[i].pid, SIGTERM);
}

/* Of the notifications and responses, only a cancellation means anything to the gateway. */
static void take_line(struct relay *self, struct buffer *text)
{
    const char *line = buffer_text(text);
    json_error_t fault;
    json_t *message = json_loadb(line, text->length, JSON_ALLOW_NUL, &fault);
    const char *method = json_string_value(json_object_get(message, "method"));
    if (!message)
        write_message(self, mcp_error_response(NULL, MCP_PARSE_ERROR, fault.text));
    else if (!json_is_object(message))
        write_message(self, mcp_error_response(NULL, MCP_INVALID_REQUEST, "send no batches"));
    else if (method && json_object_get(message, "id"))
        start_call(self, line, message);
    else if (method && strcmp(method, "notifications/cancelled") == 0)
        cancel_call(self, json_object_get(json_object_get(message, "params"), "requestId"));
    json_decref(message);
}

/* Reads a line of stdin, and keeps no more of it than shows that it is too long. False at the end.
 */
static bool read_line(struct buffer *line)
{
    int byte;
    line->length = 0;
    while ((byte = getchar()) != EOF && byte != '\n')
        if (line->length <= LINES_MAX_LENGTH)
            buffer_put_u8(line, (uint8_t)byte);
    return byte != EOF || line->length > 0;
}

enum exit_status command_mcp(const struct options *options, struct error *error)
{
    struct options patient = *options;
    patient.wait_us = 60 * SECOND_US;
    struct relay self = {.options = &patient, .output_lock = memfd_create("lock", MFD_CLOEXEC)};
    if (self.output_lock < 0) {
        error_set(error, "cannot make a file to lock");
        return EXIT_FAILED;
    }
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, a call's id could be another process's */
    buffer_printf(&self.path, MCP_PATH "%s", options->operands[0] ? "/" : "");
    url_put_escaped(&self.path, options->operands[0] ? options->operands[0] : "");
    struct buffer line = {0};
    while (read_line(&line)) {
        if (line.length > LINES_MAX_LENGTH)
            write_message(&self, mcp_error_response(NULL, MCP_INVALID_REQUEST,
                                                    "the line is over the limit of 16 MiB"));
        else if (strspn(buffer_text(&line), " \t\r") < line.length)
            take_line(&self, &line);
    }
    reap(&self, 0);
    buffer_destroy(&line);
    buffer_destroy(&self.path);
    close(self.output_lock);
    return EXIT_DONE;
}
