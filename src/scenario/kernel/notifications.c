/* Task notifications; also CMSIS v1's signals and v2's thread flags, which are made of them. */
#include "scenario/kernel/scheduler.h"

enum { MAX_NOTIFICATIONS = 1024, NOTIFICATION_BYTES = 4 };
enum { NO_ACTION, SET_BITS, INCREMENT, OVERWRITE, SET_IF_TAKEN }; /* eNotifyAction */
/* An INDEXED call has the index after the handle, or first. */
enum { INDEXED = 1, QUERIES = 2, GIVES = 4 };

static Value argument(const KernelCall *call, size_t position) {
    return call->arguments[position + (call_detail(call) & INDEXED)];
}

static size_t index_of(const KernelCall *call) {
    uint64_t index = call_number(call, call->service->kind == KIND_TASK);
    return call_detail(call) & INDEXED ? (size_t)MIN(index, MAX_NOTIFICATIONS) : 0;
}

static TaskNotification *notification_of(const KernelCall *call, KernelTask *task) {
    while (arrlenu(task->notifications) <= index_of(call))
        arrput(task->notifications, (TaskNotification){0});
    return &task->notifications[index_of(call)];
}

static void clear_bits(TaskNotification *notification, uint64_t bits) {
    if ((uint32_t)bits == UINT32_MAX)
        notification->value = value_integer(0);
    else if (bits && value_is_known(notification->value))
        notification->value = value_integer((int64_t)(notification->value.bits & ~bits));
}

static bool send(KernelCall *call, KernelTask *task, Value value, uint64_t action) {
    TaskNotification *notification = notification_of(call, task);
    Value *held = &notification->value;
    bool refused = action == SET_IF_TAKEN && notification->pending;
    machine_keep(call->machine, value);
    if (!refused && (action >= OVERWRITE || (action == SET_BITS && !value_is_known(value))))
        *held = value;
    else if (value_is_known(*held) && (action == SET_BITS || action == INCREMENT))
        *held = value_integer(
            (uint32_t)(action == SET_BITS ? held->bits | value.bits : held->bits + 1));
    notification->pending = true;
    if (task->awaited_notification == index_of(call) + 1) {
        task->awaited_notification = 0;
        if (task->state == TASK_BLOCKED || task->state == TASK_READY)
            task_wake(call->kernel, task);
    }
    return !refused;
}

static Value notify(KernelCall *call) {
    Value before = notification_of(call, call->object)->value;
    if (call_detail(call) & QUERIES)
        call_output(call, argument(call, 3), NOTIFICATION_BYTES, before);
    return call_status(call,
                       call_detail(call) & GIVES
                           ? send(call, call->object, value_integer(0), INCREMENT)
                           : send(call, call->object, argument(call, 1), argument(call, 2).bits));
}

/* True if the task has blocked. */
static bool await(KernelCall *call) {
    bool blocked = task_wait(call, NULL);
    call->self->awaited_notification = blocked ? index_of(call) + 1 : 0;
    return blocked;
}

static Value take(KernelCall *call) {
    TaskNotification *notification = notification_of(call, call->self);
    Value value = notification->value;
    if (value_is_null(value) && !call_has_waited(call) && await(call))
        return value;
    call->self->awaited_notification = 0;
    notification->pending = false;
    if (argument(call, 0).bits)
        notification->value = value_integer(0);
    else if (value_is_known(value) && value.bits)
        notification->value.bits--;
    return value;
}

/* False if none came, or if the task has blocked. */
static bool receive(KernelCall *call, uint64_t clear_on_entry, uint64_t clear_on_exit,
                    Value *value) {
    TaskNotification *notification = notification_of(call, call->self);
    if (!notification->pending && !call_has_waited(call)) {
        if (call->ticks || kernel_release(call->kernel) < KERNEL(11, 2, 0))
            clear_bits(notification, clear_on_entry);
        if (await(call))
            return false;
    }
    bool came = notification->pending;
    *value = notification->value;
    clear_bits(notification, came ? clear_on_exit : 0);
    notification->pending = false;
    call->self->awaited_notification = 0;
    return came;
}

static Value wait(KernelCall *call) {
    Value value = {0};
    bool came = receive(call, argument(call, 0).bits, argument(call, 1).bits, &value);
    if (!call->repeats)
        call_output(call, argument(call, 2), NOTIFICATION_BYTES, value);
    return value_integer(came);
}

static Value clear_state(KernelCall *call) {
    TaskNotification *notification = notification_of(call, call->object);
    bool was_pending = notification->pending;
    notification->pending = false;
    return value_integer(was_pending);
}

static Value clear_value(KernelCall *call) {
    TaskNotification *notification =
        notification_of(call, call->object ? call->object : call->self);
    Value before = notification->value;
    clear_bits(notification, argument(call, call->object != NULL).bits);
    return before;
}

/* CMSIS. */

/* v1 gives the flags as they were before; v2 as they are after the switch. */
static Value set_flags(KernelCall *call) {
    Value before = notification_of(call, call->object)->value;
    if (!call_has_waited(call)) {
        send(call, call->object, call->arguments[1], SET_BITS);
        task_give_way(call);
    }
    return call->cmsis == 1 && !call_has_waited(call) ? before
                                                      : notification_of(call, call->object)->value;
}

static Value wait_for_signal(KernelCall *call) {
    Value value = {0};
    bool came = receive(call, 0, call_number(call, 0), &value);
    return cmsis_event(call, OS_EVENT_SIGNAL, came, value);
}

/* Flags are gathered, and cleared, as each notification comes. */
static Value wait_for_flags(KernelCall *call) {
    uint64_t flags = call_number(call, 0), options = call_number(call, 1);
    uint64_t *gathered = &call->self->event.result;
    *gathered = call_has_waited(call) ? *gathered : 0;
    Value value = {0};
    if (!receive(call, 0, options & OS_FLAGS_NO_CLEAR ? 0 : flags, &value))
        return call_status(call, false);
    if (!value_is_known(value))
        return value;
    *gathered = (*gathered & flags) | value.bits;
    if (options & OS_FLAGS_WAIT_ALL ? (*gathered & flags) == flags : *gathered & flags)
        return value_integer((int64_t)*gathered);
    await(call);
    return call_status(call, false);
}

#define SEND(name, signature, detail)                                                              \
    SERVICE(name, notify, signature, KERNEL, TASK, SERVICE_SIGNALS, detail)
#define SEND_ISR(name, signature, detail)                                                          \
    SERVICE(name "FromISR", notify, signature "o", KERNEL, TASK, SERVICE_SIGNALS | SERVICE_ISR,    \
            detail)

const Service notification_services[] = {
    SEND("xTaskNotifyGive", "b:p", GIVES),
    SEND("xTaskNotifyGiveIndexed", "b:pB", GIVES | INDEXED),
    SEND("xTaskNotify", "b:pai", 0),
    SEND("xTaskNotifyIndexed", "b:pBai", INDEXED),
    SEND("xTaskNotifyAndQuery", "b:paio", QUERIES),
    SEND("xTaskNotifyAndQueryIndexed", "b:pBaio", QUERIES | INDEXED),
    SEND_ISR("vTaskNotifyGive", "v:p", GIVES),
    SEND_ISR("vTaskNotifyGiveIndexed", "v:pB", GIVES | INDEXED),
    SEND_ISR("xTaskNotify", "b:pai", 0),
    SEND_ISR("xTaskNotifyIndexed", "b:pBai", INDEXED),
    SEND_ISR("xTaskNotifyAndQuery", "b:paio", QUERIES),
    SEND_ISR("xTaskNotifyAndQueryIndexed", "b:pBaio", QUERIES | INDEXED),
    SERVICE("ulTaskNotifyTake", take, "w:bt", KERNEL, NONE, 0, 0),
    SERVICE("ulTaskNotifyTakeIndexed", take, "w:Bbt", KERNEL, NONE, 0, INDEXED),
    SERVICE("xTaskNotifyWait", wait, "b:wwot", KERNEL, NONE, 0, 0),
    SERVICE("xTaskNotifyWaitIndexed", wait, "b:Bwwot", KERNEL, NONE, 0, INDEXED),
    SERVICE("xTaskNotifyStateClear", clear_state, "b:p", KERNEL, TASK, SERVICE_SELF, 0),
    SERVICE("xTaskNotifyStateClearIndexed", clear_state, "b:pB", KERNEL, TASK, SERVICE_SELF,
            INDEXED),
    SERVICE("ulTaskNotifyValueClear", clear_value, "w:pw", KERNEL, TASK, SERVICE_SELF, 0),
    SERVICE("ulTaskNotifyValueClearIndexed", clear_value, "w:pBw", KERNEL, TASK, SERVICE_SELF,
            INDEXED),
    SERVICE("osSignalSet", set_flags, "i:pw", KERNEL, TASK, SERVICE_SIGNALS, 0),
    SERVICE("osSignalWait", wait_for_signal, "a:wt", KERNEL, NONE, 0, 0),
    SERVICE("osThreadFlagsSet", set_flags, "w:pw", KERNEL, TASK, SERVICE_SIGNALS, 0),
    SERVICE("osThreadFlagsWait", wait_for_flags, "w:wwt", KERNEL, NONE, 0, 0),
    SERVICE("osThreadFlagsClear", clear_value, "w:w", KERNEL, NONE, 0, 0),
    SERVICE("osThreadFlagsGet", clear_value, "w:", QUIET, NONE, 0, 0),
    {{0}},
};
