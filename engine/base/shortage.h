/* Counts the times that memory ran out, so that a caller can tell whether a long piece of work is whole. */
#pragma once

void note_shortage(void);
/* For the whole process: reading a thread-local variable can itself need memory. */
unsigned shortage_count(void);
