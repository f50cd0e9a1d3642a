/*
 * api/routes/handlers.h: the function behind each route of api/route_table.c. Each group has a file
 * of its own.
 *
 * A handler runs only while the caller has the rights in its row, and its input has been checked.
 */
#pragma once

#include "api/core/describe.h"
#include "api/core/guards.h"

typedef void api_handler(struct api_call *call);

api_handler handle_get_stream, handle_start_stream, handle_switch_stream, handle_stop_stream;
api_handler handle_list_links, handle_make_link, handle_revoke_link;
api_handler handle_list_viewers, handle_remove_viewer;
api_handler handle_list_events, handle_metrics;
api_handler handle_list_windows;
api_handler handle_get_clipboard, handle_put_clipboard;
api_handler handle_get_control, handle_release_control;
api_handler handle_make_request, handle_get_request, handle_cancel_request;
api_handler handle_input, handle_computer, handle_get_screen, handle_screenshot, handle_launch;
api_handler handle_list_commands, handle_run_command, handle_get_command, handle_kill_command,
    handle_write_to_command;
api_handler handle_read_page, handle_navigate;
api_handler handle_download, handle_upload;
api_handler handle_list_files, handle_get_file_info, handle_remove_file, handle_make_folder,
    handle_move_file;
api_handler handle_list_recordings, handle_start_recording, handle_get_recording,
    handle_stop_recording, handle_remove_recording, handle_get_video, handle_get_timeline;

/* These add to an error how far the call had got, so that a client can go on after a turn. */
api_handler describe_input_progress, describe_computer_progress, describe_launch_progress;
