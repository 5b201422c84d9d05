/* complain.h: how the host libraries speak up. FreeRTOS's calls have no way to return an error. */
#pragma once

/* Both write one line to standard error. The second then ends the program with status 1. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
