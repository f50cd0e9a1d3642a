/* cli/commands/serve.c: the two commands that run a gateway. */
#include "cli/core/settings.h"

static enum exit_status run_service(const struct options *options, struct desktop_settings *desktop,
                                    struct error *error)
{
    log_set_format(options->log_format);
    struct settings settings;
    enum exit_status status = settings_read(&settings, options, error);
    if (status != EXIT_DONE)
        return status;
    settings.service.display = options_display(options);
    settings.service.desktop = desktop;
    struct children_settings *children = &settings.service.gateway.children;
    children->fate_of_programs = desktop ? PROCESS_IS_ASKED_TO_END : PROCESS_LIVES_ON;
    if (desktop && children->user) {
        desktop->user = children->user;
        desktop->secrets = children->secrets;
    }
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
    struct desktop_settings desktop = {.display = options->display,
                                       .width = options->size.width,
                                       .height = options->size.height,
                                       .program = (const char *const *)options->operands};
    return run_service(options, &desktop, error);
}
