/* access/close_code.h: why a viewer is turned away or closed. The numbers are WebSocket's. */
#pragma once

enum close_code {
    CLOSE_GOING_AWAY = 1001,
    CLOSE_PROTOCOL_ERROR = 1002,
    CLOSE_UNSUPPORTED = 1003,
    CLOSE_POLICY = 1008,
    CLOSE_TOO_BIG = 1009,
    CLOSE_TRY_LATER = 1013,
    CLOSE_LINK_REVOKED = 4001,
    CLOSE_LINK_EXPIRED = 4002,
    CLOSE_STREAM_STOPPED = 4003,
    CLOSE_WINDOW_CLOSED = 4004,
    CLOSE_DISPLAY_LOST = 4005,
    CLOSE_TOO_SLOW = 4006,
    CLOSE_REMOVED = 4007,
    CLOSE_WRONG_KEY = 4008,
    CLOSE_REPLACED = 4009,
};
