/* cli/serve.c: the two commands that run a gateway. */
#include "cli/settings.h"

static enum exit_status run_service(const struct options *options,
                                    const struct desktop_settings *desktop, struct error *error)
{
    log_set_format(options->log_format);
    struct settings settings;
    enum exit_status status = settings_read(&settings, options, error);
    if (status != EXIT_DONE)
        return status;
    settings.service.display = options_display(options);
    settings.service.desktop = desktop;
    settings.service.gateway.owns_display = desktop != NULL;
    return service_run(&settings.service, error) ? EXIT_DONE : EXIT_FAILED;
}

enum exit_status command_serve(const struct options *options, struct error *error)
{
    if (options_display(options))
        return run_service(options, NULL, error);
    error_set(error,
              "no display: pass --display :N or set DISPLAY, or let `porthole desktop` start one");
    return EXIT_WRONG_USAGE;
}

enum exit_status command_desktop(const struct options *options, struct error *error)
{
    struct desktop_settings desktop = {options->display, options->size.width, options->size.height,
                                       (const char *const *)options->operands};
    return run_service(options, &desktop, error);
}
