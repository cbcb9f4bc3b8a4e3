/* Sees that a signal reaches the command once, whether it was sent to us alone, to our process group, or to
 * every process of the job. */
#pragma once

#include <sys/types.h>

/* Call this before the command is forked. */
void relay_block_signals(void);
/* Undoes that, in the child. */
void relay_restore_signals(void);
/* The same in this process, but the signals that came since the command ended are dropped. */
void relay_take_signals_again(void);

struct relay *relay_start(pid_t pid, char *const *command);
/* Returns the command's status, as from waitpid. */
int relay_until_end(struct relay *relay);
