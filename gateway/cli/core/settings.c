#include "cli/core/settings.h"

#include <string.h>
#include <unistd.h>

#include "cli/core/files.h"
#include "cli/core/run_as.h"

/* Whether some keys outlive the gateway, so that revoking them has to as well. */
static bool has_lasting_keys(const struct options *options)
{
    return options->link_secret_file || options->control_key_file || options->view_key_file;
}

static bool check_flags(const struct options *options, struct error *error)
{
    if (!options->tls_cert != !options->tls_key)
        return error_set(error, "--tls-cert and --tls-key go together");
    if (options->webhook_secret_file && !options->webhook.path)
        return error_set(error, "--webhook-secret-file needs --webhook");
    if (options->link_secret_file && !options->name)
        return error_set(error, "signed links need both --link-secret-file and --name");
    if (options->revoked_file && !has_lasting_keys(options))
        return error_set(error, "--revoked-file is for signed links, which need both "
                                "--link-secret-file and --name, or for keys from files");
    if (options->allow_commands && options->no_launch)
        return error_set(
            error, "--allow-commands lets the API start any program, which --no-launch forbids");
    if (options->browser_cdp.path && (options->browser_command || options->browser_profile))
        return error_set(error, "--browser-cdp uses a browser that runs already, with a command "
                                "and a profile of its own");
    if (options->record && !options->record_dir)
        return error_set(error, "--record needs --record-dir");
    if (options->record_max_size < RECORDER_MIN_SIZE)
        return error_set(error, "--record-max-size must be at least 4M");
    if (options->window && options->no_stream)
        return error_set(error,
                         "with --no-stream, give --window to `porthole stream start` instead");
    if (options->vnc_listen.host[0] && options->vnc_auth == CHOICE_NO && !options->no_auth)
        return error_set(error, "a native viewer cannot bring a key, so --vnc-listen needs "
                                "--vnc-auth, or else --no-auth");
    return true;
}

static bool read_secrets(struct settings *self, const struct options *options, struct error *error)
{
    if (!read_given_token(options->token_file, self->token, error))
        return false;
    self->service.token_is_generated = !self->token[0];
    if (self->service.token_is_generated)
        secret_generate(self->token, SECRET_LENGTH);
    memcpy(self->webhook_secret, self->token, sizeof self->token);
    if (options->webhook_secret_file &&
        !read_secret_file(options->webhook_secret_file, self->webhook_secret, error))
        return false;

    if (options->agent_token_file &&
        !read_secret_file(options->agent_token_file, self->agent_token, error))
        return false;
    if (strcmp(self->agent_token, self->token) == 0)
        return error_set(error,
                         "the agent's token is the API's own, so it would hold nothing back");

    const char *files[] = {
        [ROLE_VIEW] = options->view_key_file, [ROLE_CONTROL] = options->control_key_file};
    for (size_t role = 0; role < ARRAY_LENGTH(files); role++) {
        if (!files[role])
            continue;
        if (!read_secret_file(files[role], self->keys[role], error))
            return false;
        if (strcmp(self->keys[role], self->token) == 0 ||
            strcmp(self->keys[role], self->agent_token) == 0)
            return error_set(error,
                             "the key in %s is the API's token, so every viewer could use the API",
                             files[role]);
        self->service.gateway.access.standing_keys[role] = self->keys[role];
    }
    if (files[ROLE_VIEW] && strcmp(self->keys[ROLE_VIEW], self->keys[ROLE_CONTROL]) == 0)
        return error_set(error, "the view key is the control key, so every observer could control");
    bool takes_passwords = options->vnc_listen.host[0] || options->vnc_auth == CHOICE_YES;
    if (takes_passwords && files[ROLE_VIEW] &&
        strncmp(self->keys[ROLE_VIEW], self->keys[ROLE_CONTROL], RFB_PASSWORD_LENGTH) == 0)
        return error_set(
            error, "the two keys begin alike, and a VNC password is a key's first %d characters",
            RFB_PASSWORD_LENGTH);
    return true;
}

static bool set_up_signing(struct settings *self, const struct options *options,
                           struct error *error)
{
    if (!options->link_secret_file)
        return true;
    if (!read_signing_secret(options->link_secret_file, self->link_secret, error))
        return false;
    if (strcmp(self->link_secret, self->agent_token) == 0 ||
        strcmp(self->link_secret, self->keys[ROLE_VIEW]) == 0)
        return error_set(
            error,
            "the link secret is also a key or the agent's token, whose holder could sign any link");
    self->service.gateway.access.signer = (struct signer){self->link_secret, options->name};
    return true;
}

static bool find_revoked_file(struct settings *self, const struct options *options,
                              struct error *error)
{
    if (!has_lasting_keys(options))
        return true;
    self->service.gateway.access.revoked_path =
        options->revoked_file ? options->revoked_file : self->revoked_path;

    const char *state = getenv("XDG_STATE_HOME");
    bool has_state = state && *state == '/';
    const char *base = has_state ? state : getenv("HOME");
    if (options->link_secret_file && !options->revoked_file && !(base && *base))
        return error_set(error, "there is no HOME to keep revoked links in; pass --revoked-file");
    snprintf(self->revoked_path, sizeof self->revoked_path, "%s%s/porthole/revoked%s%s.json",
             base ? base : "", has_state ? "" : "/.local/state", options->name ? "-" : "",
             options->name ? options->name : "");
    return true;
}

static bool set_up_children(struct settings *self, const struct options *options,
                            struct error *error)
{
    struct gateway_settings *gateway = &self->service.gateway;
    const char *secrets[] = {self->token,           self->agent_token,
                             self->keys[ROLE_VIEW], self->keys[ROLE_CONTROL],
                             self->link_secret,     self->webhook_secret};
    _Static_assert(sizeof secrets < sizeof self->secrets, "the list ends with NULL");
    memcpy(self->secrets, secrets, sizeof secrets);
    gateway->children.secrets = self->secrets;

    if (options->run_as &&
        !run_as_find_user(&self->user, options, gateway->access.revoked_path, error))
        return false;
    gateway->children.user = options->run_as ? &self->user : NULL;
    const char *home = options->run_as ? self->user.home : getenv("HOME");
    gateway->home = home && *home == '/' && access(home, F_OK) == 0 ? home : "/";
    return true;
}

enum exit_status settings_read(struct settings *self, const struct options *options,
                               struct error *error)
{
    *self = (struct settings){0};
    self->service = (struct service_settings){
        .gateway = {.rules = {.clipboard = options->clipboard,
                              .allows_resize = options->allow_resize,
                              .allows_launch = !options->no_launch,
                              .allows_commands = options->allow_commands,
                              .allows_files = options->files_root != NULL,
                              .allows_page = options->browser || options->browser_command ||
                                             options->browser_profile || options->browser_cdp.path,
                              .allows_mcp_servers = options->mcp_servers.count > 0,
                              .allows_recordings = options->record_dir != NULL},
                    .access = {self->token, self->agent_token,
                               .defaults = {!options->no_auth, options->view_only}},
                    .stream = {.locks_xtest = options->lock_xtest,
                               .is_exposed = endpoint_is_exposed(&options->listen) ||
                                             endpoint_is_exposed(&options->vnc_listen)},
                    .broadcast = options->broadcast,
                    .api = {.mcp_servers = options->mcp_servers.items},
                    .recorder = {options->record_dir, options->record_max_size},
                    .files_root = options->files_root,
                    .browser = {options->browser_command, options->browser_profile,
                                options->browser_cdp}},
        .server = {.listen = options->listen,
                   .origins = options->origins,
                   .certificate_path = options->tls_cert,
                   .key_path = options->tls_key,
                   .native_listen = options->vnc_listen,
                   .vnc_auth = options->vnc_auth == CHOICE_YES},
        .token_file = options->token_file,
        .webhook = options->webhook,
        .webhook_secret = self->webhook_secret,
        .starts_stream = !options->no_stream,
        .starts_recording = options->record,
        .window = options->window,
        .prints_links = options->print_links,
        .idle_exit_us = options->idle_exit_us,
    };
    self->service.server.origins.public_url = options->public_url;
    if (!check_flags(options, error))
        return EXIT_WRONG_USAGE;
    bool is_read = read_secrets(self, options, error) && set_up_signing(self, options, error) &&
                   find_revoked_file(self, options, error) && set_up_children(self, options, error);
    return is_read ? EXIT_DONE : EXIT_FAILED;
}
