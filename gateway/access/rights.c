/*
 * A caller has the rights that every filter below leaves. Those for other people's turns list what
 * stays, and not what goes, so a new right is closed during a turn until someone opens it here.
 */
#include "access/rights.h"

#define ALL_RIGHTS (~(rights_t)0)

enum {
    TO_WATCH =
        RIGHT_CONNECT | RIGHT_SEE_TURN | RIGHT_SEE_PIXELS | RIGHT_SEE_WORDS | RIGHT_SEE_ACTIVITY,
    TO_WORK = RIGHT_SEND_INPUT | RIGHT_READ_CLIPBOARD | RIGHT_WRITE_CLIPBOARD,
    TO_RECORD = RIGHT_RECORD | RIGHT_READ_RECORDINGS,
    TO_MANAGE = RIGHT_ASK_FOR_PERSON | RIGHT_CANCEL_REQUEST | RIGHT_MANAGE | TO_RECORD,
    TO_RUN = RIGHT_RUN_COMMANDS | RIGHT_SEE_COMMANDS,
    TO_MOVE_FILES = RIGHT_READ_FILES | RIGHT_WRITE_FILES,
    TO_BROWSE = RIGHT_READ_PAGE | RIGHT_DRIVE_PAGE,
    OF_CONTROLLER = TO_WATCH | TO_WORK | RIGHT_TAKE_TURN | RIGHT_CARRY_ON_TURN | RIGHT_RESIZE,
    OF_AGENT = TO_WATCH | TO_WORK | RIGHT_READ_PASTE | RIGHT_RUN_PROGRAMS | RIGHT_ASK_FOR_PERSON |
               TO_RUN | TO_MOVE_FILES | TO_BROWSE | RIGHT_USE_MCP_SERVERS,
};

static bool is_driver(struct caller caller, const struct situation *situation)
{
    return caller.person != 0 && caller.person == situation->control.driver;
}

static rights_t left_by_role(struct caller caller, const struct situation *situation)
{
    switch (caller.kind) {
    case CALLER_OBSERVER:
        return TO_WATCH;
    case CALLER_CONTROLLER:
        return OF_CONTROLLER;
    case CALLER_FILE_MOVER:
        return TO_MOVE_FILES;
    case CALLER_AGENT: /* cancelling a request that a person has taken up would end their turn */
        return OF_AGENT | (situation->control.request == REQUEST_ACTIVE ? 0 : RIGHT_CANCEL_REQUEST);
    case CALLER_REPLAYER:
        return RIGHT_READ_RECORDINGS;
    case CALLER_APP:
        return OF_AGENT | TO_MANAGE;
    default:
        return 0;
    }
}

static rights_t left_by_rules(struct caller caller, const struct situation *situation)
{
    const struct gateway_rules *rules = &situation->gateway;
    rights_t off =
        (rules->allows_launch ? 0 : RIGHT_RUN_PROGRAMS) |
        (rules->allows_resize ? 0 : RIGHT_RESIZE) | (rules->allows_commands ? 0 : TO_RUN) |
        (rules->allows_files ? 0 : TO_MOVE_FILES) | (rules->allows_page ? 0 : TO_BROWSE) |
        (rules->allows_mcp_servers ? 0 : RIGHT_USE_MCP_SERVERS) |
        (rules->allows_recordings ? 0 : TO_RECORD);
    if (caller.kind != CALLER_CONTROLLER)
        return ~off;
    if (situation->stream.view_only)
        return TO_WATCH;
    off |= rules->clipboard & CLIPBOARD_IN ? 0 : RIGHT_WRITE_CLIPBOARD;
    off |= rules->clipboard & CLIPBOARD_OUT ? 0 : RIGHT_READ_CLIPBOARD;
    return ~off;
}

static rights_t left_by_window(struct caller caller, const struct situation *situation)
{
    if (caller.window && caller.window != situation->window)
        return RIGHT_CONNECT;
    return situation->window ? ~(rights_t)RIGHT_RESIZE : ALL_RIGHTS;
}

static rights_t left_by_turn(struct caller caller, const struct situation *situation)
{
    enum turn turn = situation->control.turn;
    if (is_driver(caller, situation))
        return ALL_RIGHTS;
    if (caller.kind == CALLER_FILE_MOVER)
        return 0;
    if (turn == TURN_AGENT)
        return ~(rights_t)RIGHT_RESIZE;
    return TO_WATCH | TO_MANAGE | RIGHT_READ_CLIPBOARD | RIGHT_READ_PASTE | RIGHT_SEE_COMMANDS |
           RIGHT_READ_FILES | RIGHT_READ_PAGE |
           (turn == TURN_CASUAL ? RIGHT_TAKE_TURN : RIGHT_CARRY_ON_TURN);
}

static rights_t left_by_privacy(struct caller caller, const struct situation *situation)
{
    const struct control *control = &situation->control;
    if (control->is_private && !is_driver(caller, situation))
        return RIGHT_CONNECT | RIGHT_SEE_TURN | RIGHT_CARRY_ON_TURN | TO_MANAGE;

    /* A person may paste a password first, and only then make the click that begins their turn. */
    bool is_awaited = control->request == REQUEST_PENDING && control->request_is_private;
    return is_awaited ? ~(rights_t)RIGHT_READ_PASTE : ALL_RIGHTS;
}

static rights_t (*const filters[])(struct caller caller, const struct situation *situation) = {
    [DENIED_BY_ROLE] = left_by_role,       [DENIED_BY_RULES] = left_by_rules,
    [DENIED_BY_WINDOW] = left_by_window,   [DENIED_BY_TURN] = left_by_turn,
    [DENIED_BY_PRIVACY] = left_by_privacy,
};

rights_t rights_of(struct caller caller, const struct situation *situation)
{
    rights_t rights = ALL_RIGHTS;
    for (size_t reason = DENIED_BY_ROLE; reason < ARRAY_LENGTH(filters); reason++)
        rights &= filters[reason](caller, situation);
    return rights;
}

enum denial rights_check(struct caller caller, const struct situation *situation, rights_t needed)
{
    for (size_t reason = DENIED_BY_ROLE; reason < ARRAY_LENGTH(filters); reason++)
        if (!rights_allow(filters[reason](caller, situation), needed))
            return (enum denial)reason;
    return NOT_DENIED;
}
