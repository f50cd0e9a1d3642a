/* cli/commands/sign.c: `porthole link sign` and `porthole link secret`, which need no gateway. */
#include "access/signed_key.h"
#include "api/core/values.h"
#include "cli/core/files.h"
#include "cli/core/remote.h"
#include "display/window_id.h"

enum {
    ID_LENGTH = 16
};

static enum exit_status find_secret(const struct options *options, struct buffer *secret,
                                    struct error *error)
{
    char text[SECRET_MAX_LENGTH + 1];
    const char *master = options->master_secret_file;
    if (!options->name || !master == !options->link_secret_file) {
        error_set(error, "give --name, and one secret's file");
        return EXIT_WRONG_USAGE;
    }
    if (!read_signing_secret(master ? master : options->link_secret_file, text, error))
        return EXIT_FAILED;
    if (master)
        signed_key_derive_secret(secret, text, options->name);
    else
        buffer_printf(secret, "%s", text);
    return EXIT_DONE;
}

enum exit_status command_link_secret(const struct options *options, struct error *error)
{
    struct buffer secret = {0};
    enum exit_status status = find_secret(options, &secret, error);
    if (status == EXIT_DONE)
        puts(buffer_text(&secret));
    buffer_destroy(&secret);
    return status;
}

static bool make_claims(const struct options *options, struct claims *claims, struct error *error)
{
    *claims = (struct claims){.allows_files = options->files,
                              .expires_us = roundup(clock_wall_us() + options->ttl_us, SECOND_US)};
    secret_generate(claims->id, ID_LENGTH);
    json_t *label = api_string(options->label ? options->label : "");
    size_t label_length =
        (size_t)snprintf(claims->label, sizeof claims->label, "%s", json_string_value(label));
    json_decref(label);
    if (options->window)
        window_id_parse(options->window, &claims->window);

    if (!role_parse(options->role, &claims->role))
        return error_set(error, "--role must be view or control");
    if (options->files && claims->role != ROLE_CONTROL)
        return error_set(error, "--files needs --role control, since only a driver moves files");
    if (options->ttl_us > SIGNED_KEY_MAX_LIFE_US)
        return error_set(error, "a signed link lives for at most 24h");
    if (label_length > LINK_MAX_LABEL)
        return error_set(error, "--label must have at most %d bytes", LINK_MAX_LABEL);
    return claims->window != WINDOW_ID_ACTIVE ||
           error_set(error, "--window must be an id, since no gateway is asked");
}

static void print_link(const struct options *options, const struct claims *claims, const char *key)
{
    struct buffer url = {0};
    if (options->public_url.path) {
        url_put_folder(&url, &options->public_url);
        buffer_printf(&url, "#key=%s", key);
    }
    json_t *link = json_pack("{ss ss ss so so}", "id", claims->id, "role", role_name(claims->role),
                             "key", key, "url", api_string(url.length ? buffer_text(&url) : NULL),
                             "expires_at", api_time(claims->expires_us));
    if (options->json)
        print_json(link);
    else
        puts(url.length ? buffer_text(&url) : key);
    json_decref(link);
    buffer_destroy(&url);
}

enum exit_status command_link_sign(const struct options *options, struct error *error)
{
    struct claims claims;
    struct buffer secret = {0};
    struct buffer key = {0};
    enum exit_status status = make_claims(options, &claims, error)
                                  ? find_secret(options, &secret, error)
                                  : EXIT_WRONG_USAGE;
    if (status == EXIT_DONE) {
        signed_key_write(&key, (struct signer){buffer_text(&secret), options->name}, &claims);
        print_link(options, &claims, buffer_text(&key));
    }
    buffer_destroy(&key);
    buffer_destroy(&secret);
    return status;
}
