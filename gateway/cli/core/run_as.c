#include "cli/core/run_as.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const struct options *options;
    const char *revoked_path;
    const char *exposed; /* the first file that the user can get at; or NULL */
};

/* Whether this thread could put something else in place of a path, through a folder above it. */
static bool is_replaceable(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", *path == '/' ? "" : "./", path);
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        struct stat state;
        slash[1] = '\0';
        if (stat(folder, &state) == 0 &&
            (state.st_uid == geteuid() ||
             (!(state.st_mode & S_ISVTX) && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0)))
            return true;
    }
    return false;
}

/* Whether this thread can use a file in that way or replace it, or could give itself the
 * permission. */
static bool is_within_reach(const char *path, int way)
{
    struct stat state;
    char real[PATH_MAX];
    bool is_there = stat(path, &state) == 0;
    if ((is_there && !S_ISREG(state.st_mode)) || strncmp(path, "/dev/", strlen("/dev/")) == 0)
        return false;
    return is_replaceable(path) || (realpath(path, real) && is_replaceable(real)) ||
           (is_there &&
            (state.st_uid == geteuid() || faccessat(AT_FDCWD, path, way, AT_EACCESS) == 0));
}

static void find_exposed_file(void *context)
{
    struct search *search = context;
    const struct options *options = search->options;
    const char *paths[] = {options->token_file,          options->control_key_file,
                           options->view_key_file,       options->link_secret_file,
                           options->webhook_secret_file, options->tls_key};
    for (size_t i = 0; i < ARRAY_LENGTH(paths) && !search->exposed; i++)
        if (paths[i] && (is_within_reach(paths[i], R_OK) || is_within_reach(paths[i], W_OK)))
            search->exposed = paths[i];
    if (search->revoked_path && is_within_reach(search->revoked_path, W_OK))
        search->exposed = search->revoked_path;
}

bool run_as_find_user(struct account *user, const struct options *options, const char *revoked_path,
                      struct error *error)
{
    if (!account_find(user, options->run_as, error))
        return false;
    if (user->uid == 0)
        return error_set(error, "--run-as %.100s would hold nothing back, since that user is root",
                         user->name);
    if (geteuid() != 0)
        return error_set(error, "--run-as needs a gateway that runs as root");
    struct search search = {options, revoked_path, NULL};
    return account_act(user, find_exposed_file, &search, error) &&
           (!search.exposed ||
            error_set(error,
                      "%.100s can get at %.200s, so --run-as would hold nothing back; make the "
                      "file root's, with mode 600, in a folder that only root can change",
                      user->name, search.exposed));
}
