/* A command that holds its output, over more time than an end-to-end test can wait. */
#include <sys/wait.h>
#include <unistd.h>

#include "agent/executions.h"
#include "unit.h"

static void turn(struct loop *loop, struct children *children)
{
    loop_dispatch(loop, 10);
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        children_on_exit(children, pid, status);
}

TEST(a_command_whose_reader_has_gone_goes_on_but_not_while_nobody_may_read)
{
    struct loop loop;
    struct children children;
    struct executions executions;
    struct error error;
    assert_true(loop_init(&loop, &error) &&
                children_init(&children, &loop, NULL, (struct children_settings){0},
                              (struct callback){0}, &error));
    executions_init(&executions, &children, "/", (struct callback){0});
    struct execution_order order = {.holds_output = true};
    string_list_add(&order.arguments, "seq");
    string_list_add(&order.arguments, "400000");
    struct execution *execution = execution_start(&executions, order);
    alarm(60);
    while (!timer_is_running(&execution->hold_timeout))
        turn(&loop, &children);
    assert_int_equal(output_log_start(&execution->output), 0);

    executions_set_output_hidden(&executions, true);
    assert_false(timer_is_running(&execution->hold_timeout));
    executions_set_output_hidden(&executions, false);
    assert_true(timer_is_running(&execution->hold_timeout));
    timer_start(&execution->hold_timeout, 0);
    while (!execution_is_over(execution))
        turn(&loop, &children);
    assert_int_equal(execution->status, 0);
    assert_int_not_equal(output_log_start(&execution->output), 0);

    executions_destroy(&executions);
    children_destroy(&children);
    loop_destroy(&loop);
}

RUN_TESTS(cmocka_unit_test(a_command_whose_reader_has_gone_goes_on_but_not_while_nobody_may_read))
