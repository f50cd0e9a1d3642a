/*
 * access/rights.h: who may do what, as one pure function. docs/security.md has its table.
 *
 * Every route, message, event and metric names the rights that it needs, and so does a field that
 * needs more than its row. Nothing outside access/ decides anything by looking at the turn.
 */
#pragma once

#include "access/control.h"

enum right {
    RIGHT_CONNECT = 1 << 0,      /* keep a connection going, and learn what the gateway offers */
    RIGHT_SEE_TURN = 1 << 1,     /* who drives, and the agent's request for a person */
    RIGHT_SEE_PIXELS = 1 << 2,   /* the picture, the cursor, and where the pointer is */
    RIGHT_SEE_WORDS = 1 << 3,    /* windows and their titles */
    RIGHT_SEE_ACTIVITY = 1 << 4, /* counts, sizes and timings that follow the screen */
    RIGHT_TAKE_TURN = 1 << 5,    /* take over, hand back, and decline */
    RIGHT_SEND_INPUT = 1 << 6,   /* while the agent drives, a person's press also takes the turn */
    RIGHT_RESIZE = 1 << 7,
    RIGHT_READ_CLIPBOARD = 1 << 8,
    RIGHT_READ_PASTE = 1 << 9, /* also while the clipboard holds what a person has pasted */
    RIGHT_WRITE_CLIPBOARD = 1 << 10,
    RIGHT_RUN_PROGRAMS = 1 << 11,
    RIGHT_ASK_FOR_PERSON = 1 << 12,
    RIGHT_CANCEL_REQUEST = 1 << 13,
    RIGHT_MANAGE = 1 << 14, /* the stream, its links and its viewers; and ending a person's turn */
    RIGHT_CARRY_ON_TURN = 1 << 15, /* that is one's own, in another page */
    RIGHT_RUN_COMMANDS = 1 << 16,  /* start them, write to them and kill them */
    RIGHT_SEE_COMMANDS = 1 << 17,  /* list them, and read their output */
    RIGHT_READ_FILES = 1 << 18,
    RIGHT_WRITE_FILES = 1 << 19,
    RIGHT_READ_PAGE = 1 << 20,
    RIGHT_DRIVE_PAGE = 1 << 21, /* start the browser, send it somewhere, and act on an element */
    RIGHT_USE_MCP_SERVERS = 1 << 22, /* those of --mcp-server, which may do and see anything */
    RIGHT_RECORD = 1 << 23,          /* start, stop, list and remove recordings */
    RIGHT_READ_RECORDINGS = 1 << 24, /* their files, which hold only what an observer could see */
};

/* A set of enum right. */
typedef uint32_t rights_t;

enum caller_kind {
    CALLER_NOBODY,
    CALLER_OBSERVER,   /* a person with a view link */
    CALLER_CONTROLLER, /* a person with a control link */
    CALLER_FILE_MOVER, /* such a person's page, with the token that a link for files gives it */
    CALLER_AGENT,      /* a program with the agent's token */
    CALLER_REPLAYER,   /* a person with a link to one recording */
    CALLER_APP,        /* a program with the API's own token, and the webhook */
};

struct caller {
    enum caller_kind kind;
    unsigned person; /* 0 for a program */
    uint32_t window; /* the only target that a person's link shows; 0 for any */
};

enum clipboard_ways {
    CLIPBOARD_IN = 1 << 0, /* to the sandbox */
    CLIPBOARD_OUT = 1 << 1,
};

/* The rules that flags set, for the gateway's whole life. */
struct gateway_rules {
    enum clipboard_ways clipboard; /* for viewers */
    bool allows_resize;
    bool allows_launch;
    bool allows_commands;
    bool allows_files;
    bool allows_page;
    bool allows_mcp_servers;
    bool allows_recordings;
};

/* The rules that are chosen for each stream. */
struct stream_rules {
    bool require_auth;
    bool view_only;
};

/* All that rights depend on, apart from who asks. Only access/ changes it. */
struct situation {
    struct gateway_rules gateway;
    struct stream_rules stream; /* while none runs, those that the next would have */
    bool is_streaming;
    uint32_t window; /* that is streamed; 0 for the desktop */
    struct control control;
};

/* Why a caller lacks a right. Where there are several reasons, the first of these is given. */
enum denial {
    NOT_DENIED,
    DENIED_BY_ROLE,    /* its key or token is not enough; or no right was named */
    DENIED_BY_RULES,   /* a flag, or the stream's rules, turn it off */
    DENIED_BY_WINDOW,  /* because of the window that is streamed */
    DENIED_BY_TURN,    /* it is not the driver */
    DENIED_BY_PRIVACY, /* someone else is taking a private turn, or has been asked to */
};

rights_t rights_of(struct caller caller, const struct situation *situation);

/* Why the caller lacks some of the needed rights, if it does. Needing none is always denied. */
enum denial rights_check(struct caller caller, const struct situation *situation, rights_t needed);

/* Whether all that is needed is granted. Needing none never is, so a row must name its right. */
static inline bool rights_allow(rights_t granted, rights_t needed)
{
    return needed != 0 && (granted & needed) == needed;
}
