/* cli/commands/manage.c: the commands that run the stream and its links through the API. */
#include <inttypes.h>
#include <string.h>

#include "api/api.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"

static void show_stream(const json_t *stream)
{
    if (!json_is_true(json_object_get(stream, "running"))) {
        puts("No stream is running.");
        return;
    }
    json_int_t window = json_integer_value(json_object_get(stream, "window"));
    if (window)
        printf("Stream:  window 0x%llx", window);
    else
        printf("Stream:  the desktop");
    printf(", %lldx%lld\n", json_integer_value(json_object_get(stream, "width")),
           json_integer_value(json_object_get(stream, "height")));
    print_line("Viewers:", json_object_get(stream, "viewers"));
    const json_t *links = json_object_get(stream, "links");
    print_line("Control:", json_object_get(json_object_get(links, "control"), "url"));
    print_line("View:", json_object_get(json_object_get(links, "view"), "url"));
}

enum exit_status command_stream_start(const struct options *options, struct error *error)
{
    json_t *body =
        json_pack("{sb ss?}", "view_only", options->view_only, "window", options->window);
    if (options->no_auth)
        json_object_set_new(body, "require_auth", json_false());
    return remote_run(options, (struct remote_call){"POST", "/stream", body, show_stream}, error);
}

enum exit_status command_stream_switch(const struct options *options, struct error *error)
{
    /* The desktop has to be asked for by name: an empty variable must not show it all. */
    const char *target = options->operand_count > 0 ? options->operands[0] : options->window;
    if (!target) {
        error_set(error, "name a window by its id, or `active`, or `desktop`");
        return EXIT_WRONG_USAGE;
    }
    json_t *body =
        json_pack("{so}", "window", api_string(strcmp(target, "desktop") == 0 ? NULL : target));
    return remote_run(options, (struct remote_call){"PATCH", "/stream", body, show_stream}, error);
}

enum exit_status command_stream_stop(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){.method = "DELETE", .path = "/stream"}, error);
}

enum exit_status command_stream_status(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/stream", NULL, show_stream}, error);
}

/* Prints a link's URL alone, so that a script can take it. */
static void show_link(const json_t *link)
{
    struct buffer url = {0};
    put_value(&url, json_object_get(link, "url"));
    puts(buffer_text(&url));
    buffer_destroy(&url);
}

enum exit_status command_link_new(const struct options *options, struct error *error)
{
    json_t *body = json_pack("{so so sb ss?}", "role", api_string(options->role), "label",
                             api_string(options->label), "single_use", options->single_use,
                             "window", options->window);
    if (options->files) /* an older gateway does not know the field */
        json_object_set_new(body, "files", json_true());
    if (options->recording)
        json_object_set_new(body, "recording", api_string(options->recording));
    if (options->ttl_us)
        json_object_set_new(body, "ttl_s", json_real((double)options->ttl_us / SECOND_US));
    return remote_run(options, (struct remote_call){"POST", "/links", body, show_link}, error);
}

static void show_links(const json_t *answer)
{
    print_table(json_object_get(answer, "links"),
                (const char *[]){"id", "role", "expires_at", "label", "url", NULL});
}

enum exit_status command_link_list(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/links", NULL, show_links}, error);
}

static enum exit_status delete_by_id(const struct options *options, const char *collection,
                                     const char *id, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/", collection);
    url_put_escaped(&path, id);
    enum exit_status status = remote_run(
        options, (struct remote_call){.method = "DELETE", .path = buffer_text(&path)}, error);
    buffer_destroy(&path);
    return status;
}

/* Returns the id of the link that has this URL, or NULL. The id belongs to `links`. */
static const char *find_link_id(const json_t *links, const char *url)
{
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        const char *its_url = json_string_value(json_object_get(link, "url"));
        if (its_url && strcmp(its_url, url) == 0)
            return json_string_value(json_object_get(link, "id"));
    }
    return NULL;
}

/* Looks the URL up here, so that its key is in no request's path, where a proxy would log it. */
static enum exit_status revoke_by_url(const struct options *options, const char *url,
                                      struct error *error)
{
    json_t *answer;
    enum exit_status status = remote_ask(
        options, (struct remote_call){.method = "GET", .path = "/links"}, &answer, error);
    if (status != EXIT_DONE)
        return status;
    const char *id = find_link_id(json_object_get(answer, "links"), url);
    if (id) {
        status = delete_by_id(options, "/links", id, error);
    } else {
        error_set(error, "no link in `porthole link list` has that URL; it may have ended already, "
                         "or be a signed link, which is revoked by its id");
        status = EXIT_FAILED;
    }
    json_decref(answer);
    return status;
}

enum exit_status command_link_revoke(const struct options *options, struct error *error)
{
    const char *link = options->operands[0];
    if (strchr(link, '/')) /* no id has one */
        return revoke_by_url(options, link, error);
    return delete_by_id(options, "/links", link, error);
}

static void show_viewers(const json_t *answer)
{
    print_table(
        json_object_get(answer, "viewers"),
        (const char *[]){"id", "role", "address", "rtt_ms", "bytes_per_s", "link", "label", NULL});
}

enum exit_status command_viewers(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/viewers", NULL, show_viewers}, error);
}

enum exit_status command_viewers_remove(const struct options *options, struct error *error)
{
    return delete_by_id(options, "/viewers", options->operands[0], error);
}

static void show_windows(const json_t *answer)
{
    print_table(json_object_get(answer, "windows"),
                (const char *[]){"id", "pid", "x", "y", "width", "height", "active", "class",
                                 "title", NULL});
}

static void put_filter(struct buffer *path, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(path, "&%s=", name);
    url_put_escaped(path, value);
}

enum exit_status command_windows(const struct options *options, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, "/windows?wait=%.3f", (double)options->wait_us / SECOND_US);
    put_filter(&path, "class", options->class_name);
    put_filter(&path, "title", options->title);
    json_t *answer;
    enum exit_status status = remote_ask(
        options, (struct remote_call){.method = "GET", .path = buffer_text(&path)}, &answer, error);
    buffer_destroy(&path);
    if (status == EXIT_DONE)
        (options->json ? print_json : show_windows)(answer);
    if (status == EXIT_DONE && options->wait_us &&
        json_array_size(json_object_get(answer, "windows")) == 0) {
        error_set(error, "no such window appeared in that time");
        status = EXIT_FAILED;
    }
    json_decref(answer);
    return status;
}

/* Prints an event on one line. Its first three fields, the number, time and type, get no names. */
static void show_event(json_t *event)
{
    struct buffer line = {0};
    int index = 0;
    const char *name;
    const json_t *value;
    json_object_foreach (event, name, value) {
        if (json_is_null(value))
            continue;
        buffer_printf(&line, "%s", index ? " " : "");
        if (index++ >= 3) {
            url_put_escaped(&line, name);
            buffer_printf(&line, "=");
        }
        put_value(&line, value);
    }
    puts(buffer_text(&line));
    buffer_destroy(&line);
}

static void show_events(const struct options *options, const json_t *answer)
{
    json_int_t missed = json_integer_value(json_object_get(answer, "missed"));
    if (missed > 0)
        fprintf(stderr, "porthole: %lld earlier events are no longer kept\n", missed);
    const json_t *events = json_object_get(answer, "events");
    if (options->json && !options->follow)
        print_json(answer);
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (!options->json)
            show_event(json_array_get(events, i));
        else if (options->follow)
            print_json(json_array_get(events, i));
    }
}

enum exit_status command_events(const struct options *options, struct error *error)
{
    /* Under a proxy's usual timeout. */
    enum {
        FOLLOW_WAIT_S = 20
    };
    uint64_t after = options->after;
    do {
        char path[80];
        snprintf(path, sizeof path, "/events?after=%" PRIu64 "&wait=%.3f", after,
                 options->follow ? FOLLOW_WAIT_S : (double)options->wait_us / SECOND_US);
        json_t *answer;
        enum exit_status status = remote_ask(
            options, (struct remote_call){.method = "GET", .path = path}, &answer, error);
        if (status != EXIT_DONE)
            return status;
        show_events(options, answer);
        after = (uint64_t)json_integer_value(json_object_get(answer, "last_seq"));
        json_decref(answer);
    } while (options->follow && fflush(stdout) == 0);
    return EXIT_DONE;
}

enum exit_status command_health(const struct options *options, struct error *error)
{
    int status = remote_get_page(options, "/healthz", error);
    if (status == 503)
        error_set(error, "the gateway is running, but its display is away");
    else if (status == 400)
        error_set(error, "the request was refused; if that port speaks TLS, use https://");
    else if (status && status != 200)
        error_set(error, "the answer (HTTP %d) is not a gateway's; is the URL right?", status);

    if (options->json)
        printf("{\"healthy\":%s}\n", status == 200 ? "true" : "false");
    else if (status == 200)
        puts("ok");
    return status == 200 ? EXIT_DONE : EXIT_FAILED;
}
