/* It starts with every signal blocked, and ends when its socket is closed. */
#include "cli/witness/witness.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool tell(unsigned number)
{
    return write(STDIN_FILENO, &(unsigned char){(unsigned char)number}, 1) == 1;
}

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}};
    while (signals >= 0) {
        bool is_asked = poll(watched, 2, -1) > 0 && watched[0].revents;
        if (is_asked && read(STDIN_FILENO, &(char){0}, 1) != 1)
            return 0;
        for (struct signalfd_siginfo info; read(signals, &info, sizeof(info)) > 0;)
            if (!tell(info.ssi_signo))
                return 0;
        if (is_asked && !tell(WITNESS_UP_TO_DATE))
            return 0;
    }
    return 1;
}
