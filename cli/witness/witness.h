/* A witness tells `spvmend run` which signals it gets, one byte each on its stdin, which is a socket. It
 * answers any byte with WITNESS_UP_TO_DATE, once it has told of all that it got before. */
#pragma once

#define WITNESS_PROGRAM "signal-witness"

enum {
    WITNESS_UP_TO_DATE = 0
};
