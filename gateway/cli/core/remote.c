#include "cli/core/remote.h"

#include <string.h>

#include "api/api.h"
#include "app/registry.h"
#include "cli/core/files.h"

/* The wait for an answer, on top of any time that a flag allows. */
enum {
    ANSWER_TIMEOUT_S = 30
};

struct target {
    struct registry_record record; /* all zero with --url */
    struct url url;
};

static bool find_target(const struct options *options, struct target *target, struct error *error)
{
    *target = (struct target){.url = options->url};
    if (options->url.path)
        return true;
    const char *display = options_display(options);
    if (!display)
        return error_set(error, "name the gateway: set DISPLAY, or pass --display :N or --url URL");
    return registry_find(display, &target->record, error) &&
           url_parse(&target->url, target->record.url, error);
}

static bool find_token(const struct options *options, const struct target *target,
                       char token[static SECRET_MAX_LENGTH + 1], struct error *error)
{
    if (!read_given_token(options->token_file, token, error))
        return false;
    if (token[0])
        return true;
    if (target->record.token_path[0])
        return read_secret_file(target->record.token_path, token, error);
    return error_set(error,
                     "the gateway's token is needed: set PORTHOLE_TOKEN, or pass --token-file");
}

static int send_request(const struct options *options, const struct target *target,
                        struct client_request request, struct client_response *response,
                        struct error *error)
{
    request.peer = "a gateway";
    request.base = &target->url;
    request.timeout_s =
        ANSWER_TIMEOUT_S +
        (unsigned)((options->wait_us + options->settle_us + options->timeout_us) / SECOND_US);
    request.fingerprint = target->record.fingerprint[0] ? target->record.fingerprint : NULL;
    request.authority_file = options->ca_file;
    return client_send(&request, response, error);
}

int remote_get_page(const struct options *options, const char *path, struct error *error)
{
    struct target target;
    if (!find_target(options, &target, error))
        return 0;
    return send_request(options, &target, (struct client_request){.method = "GET", .path = path},
                        NULL, error);
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(10));
    putchar('\n');
}

static enum exit_status interpret(const struct options *options, int status, struct buffer *body,
                                  json_t **answer, struct error *error)
{
    json_t *parsed = json_loads(buffer_text(body), JSON_ALLOW_NUL, NULL);
    if (status == 204 || (status / 100 == 2 && parsed)) {
        *answer = parsed;
        return EXIT_DONE;
    }
    const char *message =
        json_string_value(json_object_get(json_object_get(parsed, "error"), "message"));
    if (message && options->json)
        print_json(parsed);
    if (message)
        error_set(error, "%s", message);
    else if (status == 400 && strcasestr(buffer_text(body), "https")) /* as proxies also say it */
        error_set(error, "that port speaks TLS; use https://");
    else if (status)
        error_set(error, "the answer (HTTP %d) is not a gateway's; is the URL right?", status);
    json_decref(parsed);
    return message && status == 400 ? EXIT_WRONG_USAGE : EXIT_FAILED;
}

int remote_send(const struct options *options, struct client_request request,
                struct client_response *response, struct error *error)
{
    struct target target;
    char token[SECRET_MAX_LENGTH + 1];
    request.token = token;
    return find_target(options, &target, error) && find_token(options, &target, token, error)
               ? send_request(options, &target, request, response, error)
               : 0;
}

static int send_call(const struct options *options, struct client_request request,
                     struct client_response *response, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, API_PREFIX "%s", request.path);
    request.path = buffer_text(&path);
    int status = remote_send(options, request, response, error);
    buffer_destroy(&path);
    return status;
}

enum exit_status remote_exchange(const struct options *options, struct client_request request,
                                 int *http_status, json_t **answer, struct error *error)
{
    struct client_response response = {0};
    *http_status = send_call(options, request, &response, error);
    *answer = NULL;
    enum exit_status result = request.on_piece && *http_status == 200
                                  ? EXIT_DONE
                                  : interpret(options, *http_status, &response.body, answer, error);
    client_response_destroy(&response);
    return result;
}

enum exit_status remote_ask(const struct options *options, struct remote_call call, json_t **answer,
                            struct error *error)
{
    char *text = call.body ? json_dumps(call.body, 0) : NULL;
    json_decref(call.body);
    int http_status;
    enum exit_status result = remote_exchange(
        options, (struct client_request){.method = call.method, .path = call.path, .body = text},
        &http_status, answer, error);
    free(text);
    return result;
}

enum exit_status remote_run(const struct options *options, struct remote_call call,
                            struct error *error)
{
    json_t *answer;
    enum exit_status status = remote_ask(options, call, &answer, error);
    if (status == EXIT_DONE && options->json && !answer)
        puts("{}");
    else if (status == EXIT_DONE && options->json)
        print_json(answer);
    else if (status == EXIT_DONE && call.show)
        call.show(answer);
    json_decref(answer);
    return status;
}

enum exit_status remote_fetch(const struct options *options, const char *path,
                              struct client_response *response, struct error *error)
{
    int status =
        send_call(options, (struct client_request){.method = "GET", .path = path}, response, error);
    json_t *answer = NULL;
    enum exit_status result =
        status == 200 ? EXIT_DONE : interpret(options, status, &response->body, &answer, error);
    json_decref(answer);
    return result;
}

enum exit_status remote_act(const struct options *options, const char *path, json_t *body,
                            json_t **answer, struct error *error)
{
    struct size size = options->picture_size;
    if (size.width)
        json_object_set_new(body, "size", json_pack("[ii]", size.width, size.height));
    if (options->epoch)
        json_object_set_new(body, "epoch", json_integer((json_int_t)options->epoch));
    struct options long_wait = *options;
    long_wait.wait_us = API_MAX_WAIT_S * SECOND_US; /* long text in a slow program takes its time */
    return remote_ask(&long_wait,
                      (struct remote_call){.method = "POST", .path = path, .body = body}, answer,
                      error);
}

bool read_operand(const struct options *options, int index, size_t max_size, struct buffer *out,
                  struct error *error)
{
    bool is_given = index < options->operand_count;
    if (is_given)
        buffer_put(out, options->operands[index], strlen(options->operands[index]));
    while (!is_given && out->length <= max_size && !feof(stdin) && !ferror(stdin))
        out->length += fread(buffer_reserve(out, BUFSIZ), 1, BUFSIZ, stdin);
    return out->length <= max_size ||
           error_set(error, "the text is over the limit of %zu bytes", max_size);
}

json_t *read_text_operand(const struct options *options, size_t max_size, struct error *error)
{
    struct buffer bytes = {0};
    json_t *text = NULL;
    if (read_operand(options, 0, max_size, &bytes, error) &&
        !(text = json_stringn(buffer_text(&bytes), bytes.length)))
        error_set(error, "the text is not UTF-8; convert it with iconv");
    buffer_destroy(&bytes);
    return text;
}
