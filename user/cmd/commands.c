#include "cmd/command.h"

extern const struct command limit_command;
extern const struct command allow_command;
extern const struct command block_command;
extern const struct command remove_command;
extern const struct command unban_command;
extern const struct command show_command;
extern const struct command stats_command;
extern const struct command apply_command;
extern const struct command save_command;
extern const struct command check_command;
extern const struct command top_command;
extern const struct command events_command;
extern const struct command metrics_command;
extern const struct command replay_command;
extern const struct command attach_command;
extern const struct command detach_command;

const struct command *const commands[] = {
        &limit_command,
        &allow_command,
        &block_command,
        &remove_command,
        &unban_command,
        &show_command,
        &stats_command,
        &apply_command,
        &save_command,
        &check_command,
        &top_command,
        &events_command,
        &metrics_command,
        &replay_command,
        &attach_command,
        &detach_command,
        NULL,
};
