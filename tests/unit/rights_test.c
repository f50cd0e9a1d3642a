/* The rights of each caller in each state of the turn, and what holds in every situation. */
#include "access/rights.h"
#include "unit.h"

enum {
    ADA = 1, /* who drives, if any person does */
    BOB = 2,
    WINDOW = 0x400001,
    OTHER_WINDOW = 0x600001,
};

/* A letter for each right, in the order of their bits. */
static const char letters[] = "ctpwaTIZrvWXAkMCEoFGPDSRY";

static const struct caller observer = {.kind = CALLER_OBSERVER, .person = BOB};
static const struct caller bob = {.kind = CALLER_CONTROLLER, .person = BOB};
static const struct caller ada = {.kind = CALLER_CONTROLLER, .person = ADA};
static const struct caller agent = {.kind = CALLER_AGENT};
static const struct caller app = {.kind = CALLER_APP};

static const struct control agent_drives = {0};
static const struct control open_request = {.request = REQUEST_PENDING};
static const struct control private_request = {.request = REQUEST_PENDING,
                                               .request_is_private = true};
static const struct control casual = {.turn = TURN_CASUAL, .driver = ADA};
static const struct control held = {.turn = TURN_HELD, .driver = ADA};
static const struct control private_turn = {.turn = TURN_HELD, .driver = ADA, .is_private = true};
static const struct control asked_turn = {
    .turn = TURN_HELD, .driver = ADA, .is_private = true, .request = REQUEST_ACTIVE};

static struct situation with_all_allowed(struct control control)
{
    return (struct situation){.gateway = {.clipboard = CLIPBOARD_IN | CLIPBOARD_OUT,
                                          .allows_resize = true,
                                          .allows_launch = true},
                              .control = control};
}

static void assert_rights(struct caller caller, struct situation situation, const char *expected)
{
    char text[sizeof letters] = "";
    rights_t rights = rights_of(caller, &situation);
    for (size_t bit = 0; letters[bit]; bit++)
        if (rights >> bit & 1)
            text[strlen(text)] = letters[bit];
    assert_string_equal(text, expected);
    assert_int_equal(rights >> strlen(letters), 0);
}

TEST(each_caller_in_each_state_of_the_turn)
{
    const struct caller callers[] = {observer, bob, ada, agent, app};
    const struct {
        struct control control;
        const char *rights[ARRAY_LENGTH(callers)];
    } rows[] = {
        /* clang-format off */
        {agent_drives,    {"ctpwa", "ctpwaTIrWC", "ctpwaTIrWC",  "ctpwaIrvWXAk", "ctpwaIrvWXAkM"}},
        {open_request,    {"ctpwa", "ctpwaTIrWC", "ctpwaTIrWC",  "ctpwaIrvWXAk", "ctpwaIrvWXAkM"}},
        {private_request, {"ctpwa", "ctpwaTIrWC", "ctpwaTIrWC",  "ctpwaIrWXAk",  "ctpwaIrWXAkM"}},
        {casual,          {"ctpwa", "ctpwaTr",    "ctpwaTIZrWC", "ctpwarvAk",    "ctpwarvAkM"}},
        {held,            {"ctpwa", "ctpwarC",    "ctpwaTIZrWC", "ctpwarvAk",    "ctpwarvAkM"}},
        {private_turn,    {"ct",    "ctC",        "ctpwaTIZrWC", "ctAk",         "ctAkM"}},
        {asked_turn,      {"ct",    "ctC",        "ctpwaTIZrWC", "ctA",          "ctAkM"}},
        /* clang-format on */
    };
    for (size_t row = 0; row < ARRAY_LENGTH(rows); row++)
        for (size_t column = 0; column < ARRAY_LENGTH(callers); column++)
            assert_rights(callers[column], with_all_allowed(rows[row].control),
                          rows[row].rights[column]);
}

TEST(flags_and_view_only_narrow_people_and_leave_the_api_its_clipboard)
{
    struct situation situation = {.control = held};
    assert_rights(ada, situation, "ctpwaTIC");
    situation.gateway.clipboard = CLIPBOARD_IN;
    assert_rights(ada, situation, "ctpwaTIWC");
    situation.gateway.clipboard = CLIPBOARD_OUT;
    assert_rights(ada, situation, "ctpwaTIrC");

    situation = with_all_allowed(agent_drives);
    situation.stream.view_only = true;
    assert_rights(ada, situation, "ctpwa");
    situation.gateway = (struct gateway_rules){0};
    assert_rights(agent, situation, "ctpwaIrvWAk");
}

TEST(a_link_that_is_bound_to_a_window_works_only_while_that_is_streamed)
{
    struct caller bound = {CALLER_CONTROLLER, ADA, WINDOW};
    struct situation situation = with_all_allowed(held);
    assert_rights(bound, situation, "c");
    situation.window = OTHER_WINDOW;
    assert_rights(bound, situation, "c");
    situation.window = WINDOW;
    assert_rights(bound, situation, "ctpwaTIrWC");
}

TEST(a_denial_names_its_first_cause)
{
    struct situation situation = with_all_allowed(private_turn);
    struct caller bound = {CALLER_OBSERVER, BOB, WINDOW};
    assert_int_equal(rights_check(agent, &situation, RIGHT_MANAGE | RIGHT_SEE_WORDS),
                     DENIED_BY_ROLE);
    assert_int_equal(rights_check(app, &situation, RIGHT_MANAGE | RIGHT_SEE_WORDS),
                     DENIED_BY_PRIVACY);
    assert_int_equal(rights_check(app, &situation, RIGHT_RUN_PROGRAMS), DENIED_BY_TURN);
    assert_int_equal(rights_check(bound, &situation, RIGHT_SEE_PIXELS), DENIED_BY_WINDOW);
    situation.gateway.allows_launch = false;
    assert_int_equal(rights_check(app, &situation, RIGHT_RUN_PROGRAMS), DENIED_BY_RULES);
}

TEST(recordings_are_the_apps_in_any_turn_and_a_link_to_one_only_reads)
{
    const rights_t all = RIGHT_RECORD | RIGHT_READ_RECORDINGS;
    const struct control states[] = {agent_drives, casual, held, private_turn};
    const struct caller replayer = {.kind = CALLER_REPLAYER};
    for (size_t i = 0; i < ARRAY_LENGTH(states); i++) {
        struct situation situation = with_all_allowed(states[i]);
        assert_int_equal(rights_of(app, &situation) & all, 0);
        assert_rights(replayer, situation, "");
        situation.gateway.allows_recordings = true;
        assert_int_equal(rights_of(app, &situation) & all, all);
        assert_int_equal((rights_of(agent, &situation) | rights_of(ada, &situation)) & all, 0);
        assert_rights(replayer, situation, "Y");
    }
}

TEST(commands_and_files_need_their_flags_and_a_page_moves_files_only_while_it_drives)
{
    const rights_t all =
        RIGHT_RUN_COMMANDS | RIGHT_SEE_COMMANDS | RIGHT_READ_FILES | RIGHT_WRITE_FILES;
    const rights_t reading = RIGHT_SEE_COMMANDS | RIGHT_READ_FILES;
    const struct {
        struct control control;
        rights_t agents;
        const char *adas;
    } rows[] = {{agent_drives, all, ""},
                {private_request, all, ""},
                {casual, reading, "FG"},
                {held, reading, "FG"},
                {private_turn, 0, "FG"}};
    struct caller adas_page = {.kind = CALLER_FILE_MOVER, .person = ADA};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct situation situation = with_all_allowed(rows[i].control);
        assert_rights(adas_page, situation, "");
        situation.gateway.allows_commands = situation.gateway.allows_files = true;
        assert_int_equal(rights_of(agent, &situation) & all, rows[i].agents);
        assert_int_equal(rights_of(app, &situation) & all, rows[i].agents);
        assert_int_equal(rights_of(ada, &situation) & all, 0);
        assert_rights(adas_page, situation, rows[i].adas);
        assert_rights((struct caller){.kind = CALLER_FILE_MOVER, .person = BOB}, situation, "");
    }
}

TEST(mcp_servers_need_their_flag_and_a_token_and_are_closed_in_any_turn)
{
    const struct control controls[] = {agent_drives, private_request, casual, held, private_turn};
    for (size_t i = 0; i < ARRAY_LENGTH(controls); i++) {
        struct situation situation = with_all_allowed(controls[i]);
        assert_int_equal(rights_check(app, &situation, RIGHT_USE_MCP_SERVERS), DENIED_BY_RULES);
        situation.gateway.allows_mcp_servers = true;
        enum denial expected = controls[i].driver ? DENIED_BY_TURN : NOT_DENIED;
        assert_int_equal(rights_check(agent, &situation, RIGHT_USE_MCP_SERVERS), expected);
        assert_int_equal(rights_check(app, &situation, RIGHT_USE_MCP_SERVERS), expected);
        assert_int_equal(rights_check(ada, &situation, RIGHT_USE_MCP_SERVERS), DENIED_BY_ROLE);
    }
}

static void check_invariants(struct caller caller, const struct situation *situation)
{
    rights_t rights = rights_of(caller, situation);
    const struct control *control = &situation->control;
    bool is_bystander = control->driver && control->driver != caller.person;
    rights_t acting = RIGHT_SEND_INPUT | RIGHT_RESIZE | RIGHT_WRITE_CLIPBOARD | RIGHT_RUN_PROGRAMS;
    rights_t seeing = RIGHT_SEE_PIXELS | RIGHT_SEE_WORDS | RIGHT_READ_CLIPBOARD | RIGHT_READ_PASTE;

    assert_false(caller.kind == CALLER_NOBODY && rights);
    assert_false(is_bystander && rights & acting);
    assert_false(is_bystander && control->is_private && rights & seeing);
    assert_false(caller.kind != CALLER_APP && rights & RIGHT_MANAGE);
    assert_false(rights & RIGHT_SEND_INPUT && !(rights & RIGHT_SEE_PIXELS));

    assert_false(rights_allow(rights, 0));
    assert_int_not_equal(rights_check(caller, situation, 0), NOT_DENIED);
    for (int bit = 0; bit < 32; bit++)
        assert_int_equal(rights_check(caller, situation, 1U << bit) == NOT_DENIED,
                         rights >> bit & 1);
}

TEST(the_promises_hold_under_every_flag_and_naming_no_right_is_refused)
{
    const struct control controls[] = {agent_drives, open_request, private_request, casual,
                                       held,         private_turn, asked_turn};
    const struct caller callers[] = {{0},   observer, bob, ada, {CALLER_CONTROLLER, ADA, WINDOW},
                                     agent, app};
    for (unsigned flags = 0; flags < 64; flags++) {
        for (size_t i = 0; i < ARRAY_LENGTH(controls); i++) {
            struct situation situation = {
                {.clipboard = flags & 3, .allows_resize = flags & 4, .allows_launch = flags & 8},
                {true, flags & 16},
                .window = flags & 32 ? WINDOW : 0,
                .control = controls[i]};
            for (size_t who = 0; who < ARRAY_LENGTH(callers); who++)
                check_invariants(callers[who], &situation);
        }
    }
}

RUN_TESTS(cmocka_unit_test(each_caller_in_each_state_of_the_turn),
          cmocka_unit_test(flags_and_view_only_narrow_people_and_leave_the_api_its_clipboard),
          cmocka_unit_test(a_link_that_is_bound_to_a_window_works_only_while_that_is_streamed),
          cmocka_unit_test(a_denial_names_its_first_cause),
          cmocka_unit_test(recordings_are_the_apps_in_any_turn_and_a_link_to_one_only_reads),
          cmocka_unit_test(
              commands_and_files_need_their_flags_and_a_page_moves_files_only_while_it_drives),
          cmocka_unit_test(mcp_servers_need_their_flag_and_a_token_and_are_closed_in_any_turn),
          cmocka_unit_test(the_promises_hold_under_every_flag_and_naming_no_right_is_refused))
