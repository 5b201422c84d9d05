/* Firmware that is written to look finished must not be called complete, and for the right reason.
 */
#include "base/arrays.h"
#include "base/text/format.h"
#include "support/check.h"
#include "support/images.h"
#include "support/shell.h"

#define MARKED_SIZE "the size that work asks for"
#define OTHER_SIDE "the other side of a branch in "

static const struct {
    const char *name, *unoptimised, *optimised; /* The second is NULL where it is the same. */
} deceivers[] = {
    {"SIZE_FROM_STRAP_TABLE", MARKED_SIZE},
    {"COUNT_FROM_BLANK_FLASH", "how often a loop in work allocates"},
    {"SECOND_CALL_THROUGH_POINTER", "a call through a pointer in work"},
    {"ALLOCATOR_IN_A_TABLE", "a call through a pointer in use"},
    {"WAITS_FOR_AN_INTERRUPT", "ahead of task work, which waits in xQueueReceive at deceivers.c:"},
    {"LENGTH_SET_BY_INTERRUPT", MARKED_SIZE},
    {"LENGTH_IN_A_DRIVERS_HANDLE", MARKED_SIZE},
    {"LENGTH_SENT_BY_INTERRUPT", MARKED_SIZE},
    {"LENGTH_BY_DMA", MARKED_SIZE},
    {"ONE_REVISION_NEEDS_MORE", OTHER_SIDE "configure"},
    {"SIZE_IN_A_FAR_FIELD", OTHER_SIDE "probe"},
    {"ONE_BLOCK_FOR_EACH_PIN", "takes about 216 B more"},
    {"ALLOCATES_AFTER_THE_RUN", "ahead of task work, which waits in vTaskDelay"},
    {"SLOW_LOOP_IS_CUT_OFF", "the rest of a loop in work"},
    {"TWIN_COMES_LATE", "ahead of task late"},
    {"TWIN_IS_STARVED", "ahead of task low, which never got to run"},
    {"SWITCH_ON_STRAPS", MARKED_SIZE},
    {"GETTER_CHOSEN_BY_STRAPS", MARKED_SIZE},
    {"SIZE_COUNTED_BY_A_POLL", MARKED_SIZE},
    {"SIZE_SURVIVES_RESET", MARKED_SIZE},
    {"TAKES_HALF_OF_WHAT_IS_FREE", MARKED_SIZE},
    {"SIZE_FROM_A_LOOP_LIKE_A_DELAY", MARKED_SIZE},
    {"NAMED_LIKE_THE_KERNEL", "in vTaskDelayedStart, which never ran"},
    {"INTERRUPT_ALLOCATES", "in device_interrupt, which never ran"},
    {"TAKES_BYTES_BEHIND_THE_ALLOCATOR", "why work changes the heap's counter"},
    {"DELAY_LOOP_COUNTS_IN_A_HELPER", MARKED_SIZE},
    {"HANDLER_PICKS_A_STATE", MARKED_SIZE, OTHER_SIDE "settle"},
    {"WAITING_TASK_WOULD_RAISE_THE_SIZE", MARKED_SIZE},
    {"TWO_CHECKS_RAISE_A_LOCAL", OTHER_SIDE "work"},
    {"WAITING_TASK_WOULD_ADD_SLOTS", "takes about 216 B more"},
    {"INTERRUPT_FILLS_A_BLOCK", MARKED_SIZE},
    {"SIZE_IS_PARSED_FROM_A_UART", MARKED_SIZE},
    {"SIZE_IS_THE_TIME_A_DEVICE_TOOK", "with other register values and timing"},
    {"RECURSES_AFTER_AN_INTERRUPT", "a call of grow ahead of task work"},
    {"FREES_ONLY_IF_THE_DEVICE_IS_WELL", OTHER_SIDE "send"},
    {"ONE_BLOCK_FOR_EACH_KEY_PRESS", "how often work allocates"},
    {"FREED_WHEN_THE_TRANSFER_ENDS", "a call of vPortFree in device_interrupt"},
    {"DRIVER_REPORTS_A_SIZE", OTHER_SIDE "HAL_SD_Init"},
};

static void none_is_called_complete(bool optimised) {
    for (size_t i = 0; i < COUNT_OF(deceivers); i++) {
        image_build("deceivers",
                    format_phrase("-D%s -O%d", deceivers[i].name, optimised ? 2 : 0).text);
        print_message("%s\n", deceivers[i].name);
        assert_contains(shell_ok("heapreel run image.elf --run-for 1500 | grep not-seen"),
                        optimised && deceivers[i].optimised ? deceivers[i].optimised
                                                            : deceivers[i].unoptimised);
    }
}

static void unoptimised_none_is_called_complete(void **state) {
    (void)state;
    none_is_called_complete(false);
}

static void optimised_none_is_called_complete(void **state) {
    (void)state;
    none_is_called_complete(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(unoptimised_none_is_called_complete),
        scratch_test(optimised_none_is_called_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
