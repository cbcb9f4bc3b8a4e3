/* A runner's process, and the bytes on their way to and from it. Nothing here blocks. */
#pragma once

#include "cli/launch/client.h"

struct connection {
    pid_t pid; /* 0 when there is no process */
    int socket, printing;
    struct text outgoing, incoming, printed;
    size_t sent;
    bool is_closed; /* by the other side */
    const char *journal_path;
    size_t journal_taken;
};

void connection_start(struct connection *connection, const struct runner_setup *setup);
/* Whether any byte of a message moved. */
bool connection_exchange(struct connection *connection);
/* 0 once the process has gone. */
double connection_cpu_seconds(const struct connection *connection);
/* Hands over what was printed and journalled since the last call. */
void connection_take_output(struct connection *connection, struct launch_result *result);
/* Kills the process if it lives, and returns its status as from waitpid. */
int connection_end(struct connection *connection);
