/* cli/core/command.h: what `porthole COMMAND` runs. */
#pragma once

#include "cli/core/options.h"

/* `porthole run` passes any other on from the command that it ran. */
enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_USAGE = 2,
};

/* Runs a command. On failure it sets `error`, or leaves that empty if the log has said why. */
typedef enum exit_status command_function(const struct options *options, struct error *error);

command_function command_serve;
command_function command_desktop;
command_function command_stream_start, command_stream_stop, command_stream_status;
command_function command_link_new, command_link_list, command_link_revoke;
command_function command_viewers, command_viewers_remove, command_events, command_health;
command_function command_stream_switch, command_windows;
command_function command_clipboard, command_clipboard_set;
command_function command_control_status, command_control_request, command_control_release;
command_function command_click, command_move, command_drag, command_scroll, command_type,
    command_key, command_computer;
command_function command_screenshot, command_launch;
command_function command_link_sign, command_link_secret;
command_function command_run, command_commands, command_commands_output, command_commands_write,
    command_commands_kill;
command_function command_files_list, command_files_info, command_files_get, command_files_put,
    command_files_mkdir, command_files_move, command_files_remove;
command_function command_page, command_page_open, command_page_go, command_page_click,
    command_page_hover, command_page_type, command_page_select, command_page_upload;
command_function command_mcp;
command_function command_recordings, command_recordings_start, command_recordings_stop,
    command_recordings_get, command_recordings_remove;
