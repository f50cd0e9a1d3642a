#include "cli/run_as.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const struct options *options;
    const char *exposed; /* the first file that the user can get at; or NULL */
};

/* Whether this thread can read or write a file, or could give itself the permission. */
static bool is_within_reach(const char *path)
{
    struct stat state;
    if (stat(path, &state) < 0 || !S_ISREG(state.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || state.st_uid == geteuid();
}

static void find_exposed_file(void *context)
{
    struct search *search = context;
    const struct options *options = search->options;
    const char *paths[] = {options->token_file,          options->control_key_file,
                           options->view_key_file,       options->link_secret_file,
                           options->webhook_secret_file, options->tls_key};
    for (size_t i = 0; i < ARRAY_LENGTH(paths) && !search->exposed; i++)
        if (paths[i] && is_within_reach(paths[i]))
            search->exposed = paths[i];
}

bool run_as_find_user(struct account *user, const struct options *options, struct error *error)
{
    if (!account_find(user, options->run_as, error))
        return false;
    if (user->uid == 0)
        return error_set(error, "--run-as %.100s would hold nothing back, since that user is root",
                         user->name);
    if (geteuid() != 0)
        return error_set(error, "--run-as needs a gateway that runs as root");
    struct search search = {options, NULL};
    return account_act(user, find_exposed_file, &search, error) &&
           (!search.exposed ||
            error_set(error,
                      "%.100s can get at %.200s, so --run-as would hold nothing back; make the "
                      "file root's, with mode 600",
                      user->name, search.exposed));
}
