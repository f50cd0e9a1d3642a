/*
 * cli/mcp.c: `porthole mcp`, which carries MCP between stdio and a gateway.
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
#include "cli/remote.h"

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
    struct client_response answer = {0};
    struct error error;
    int status = remote_send(self->options,
                             (struct client_request){.method = "POST",
                                                     .path = buffer_text(&self->path),
                                                     .body = line,
                                                     .headers = buffer_text(&headers)},
                             &answer, &error);
    json_t *response = status ? json_loads(buffer_text(&answer.body), JSON_ALLOW_NUL, NULL) : NULL;
    client_response_destroy(&answer);
    buffer_destroy(&headers);

    json_t *id = json_object_get(request, "id");
    if (json_object_get(response, "jsonrpc")) {
        json_object_set(response, "id", id); /* a refusal may come before the body is read */
        return response;
    }
    json_decref(response);
    if (status)
        error_set(&error, "the answer (HTTP %d) is not an MCP server's; is the URL right?", status);
    return mcp_error_response(id, MCP_INTERNAL_ERROR, error.text);
}

/* Forgets the calls that have ended, and waits until no more than `limit` are left. */
static void reap(struct relay *self, size_t limit)
{
    pid_t pid;
    while ((pid = waitpid(-1, NULL, self->call_count > limit ? 0 : WNOHANG)) > 0) {
        for (size_t i = 0; i < self->call_count; i++) {
            if (self->calls[i].pid == pid) {
                json_decref(self->calls[i].id);
                self->calls[i] = self->calls[--self->call_count];
                break;
            }
        }
    }
}

static void start_call(struct relay *self, const char *line, const json_t *request)
{
    reap(self, MAX_CALLS - 1);
    json_t *id = json_object_get(request, "id");
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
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

/* Other notifications, and responses, mean nothing to a server with no sessions. */
static void take_line(struct relay *self, const char *line)
{
    json_error_t fault;
    json_t *message = json_loads(line, JSON_ALLOW_NUL, &fault);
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
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0)
        if (line[strspn(line, " \t\r\n")])
            take_line(&self, line);
    reap(&self, 0);
    free(line);
    buffer_destroy(&self.path);
    close(self.output_lock);
    return EXIT_DONE;
}
