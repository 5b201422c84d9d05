/* One made-up run is printed in many wordings, and each must be read back as the same calls. */
#include "base/arrays.h"
#include "support/check.h"
#include "support/reading.h"

#include <math.h>

/* In a wording, % and a letter stand for a value:
 *   a 0x address   A bare hex address   D decimal address   s size   x bare hex size
 *   t ticks   T seconds   c clock   o task   O task with no space   f function
 *   n a number that means nothing   p a caller's address */
typedef struct {
    const char *allocation, *free;
} Wording;

static const Wording wordings[] = {
    {"=malloc= %a, %s", "= free = %a, %s"},
    {" malloc:%a, size:%s", " free:%a, size:%s"},
    {"traceMALLOC pvReturn=%A xWantedSize=%s", "traceFREE pvReturn=%A xWantedSize=%s"},
    {"SHELL>> [TRACE] Allocated %s bytes to %a", "[TRACE] De-allocated %s bytes from %a"},
    {"m:%a,%s|%f,%n", "f:%a|%f,%n"},
    {"malloc:%A, 0x%x", "free:%a"},
    {"sdramAlloc %a %s", "sdRamFree %a"},
    {"[INFO]allocated OK return:%a, size:%s", "[INFO]free start addr:%a\n[INFO]free OK"},
    {"[ALLOC]   %f:  %n | addr= %a, size= %s, expr= `10 * sizeof(int)`",
     "[ FREE]   %f:  %n | addr= %a, expr= `q->buf`"},
    {"malloc(%s) @ %p returned %a", "free(%a) @ %p)"},
    {"%O-7 [0] %T: tracing_mark_write: C|7|Heap Usage|%n|malloc: heap: 0x20000040 size:%s, "
     "address: %a",
     "%O-7 [0] %T: tracing_mark_write: C|7|Heap Usage|%n|free: heap: 0x20000040 size:%s, address: "
     "%a"},
    {"malloc %A size %x", "free %A"},
    {"[heap_4.c:231] %a %s", "[heap_4.c:290] %a %s"},
    {"[heap_4.c:231] %a %s", "free %a"},
    {"malloc %s bytes at %a", "free %s bytes at %a"},
    {"Alloc : addr=%a, size:0x%x, remain:0x%n", "Free : addr=%a, remain:0x%n"},
    {"[%t] <%o> malloc addr=%a size=%s", "[%t] <%o> free addr=%a size=%s"},
    {"[%t][%o] pvPortMalloc(%s) = %a", "[%t][%o] vPortFree(%a)"},
    {"pvPortMalloc(%s) -> %a", "vPortFree(%a)"},
    {"%a = malloc(%s)", "free(%a)"},
    {"p = malloc(%s) => %a;", "free(%a);"},
    {"%c [%o] MALLOC size=%s ptr=%a free=%n", "%c [%o] FREE ptr=%a free=%n"},
    {"2031-05-04 %c DEBUG alloc len %s -> %a", "2031-05-04 %c DEBUG dealloc %a"},
    {"2031-05-04T%cZ malloc %s %a", "2031-05-04T%cZ free %a"},
    {"\033[0;32mI (%t) heap: malloc %s B @ %a\033[0m", "\033[0;33mI (%t) heap: free @ %a\033[0m"},
    {"\033[32mmalloc\033[0m \033[1m%a\033[0m %s", "\033[31mfree\033[0m \033[1m%a\033[0m"},
    {"[%c,000] <dbg> mem: alloc %sB at %a thread=%O", "[%c,000] <dbg> mem: free %a thread=%O"},
    {"%t,%O,malloc,%a,%s", "%t,%O,free,%a,%s"},
    {"%t;A;%a;%s;%O", "%t;F;%a;%s;%O"},
    {"%t\tM\t%A\t%s", "%t\tF\t%A"},
    {"M %a %s", "F %a"},
    {"A,%s,%a", "F,%a"},
    {"+ %a %s", "- %a"},
    {"[%t] +%a %s", "[%t] -%a %s"},
    {"HEAP + %s @%a", "HEAP - @%a"},
    {"{\"t\":%t,\"op\":\"malloc\",\"size\":%s,\"addr\":\"%a\",\"task\":\"%o\"}",
     "{\"t\":%t,\"op\":\"free\",\"addr\":\"%a\",\"task\":\"%o\"}"},
    {"ts=%t task=%O op=alloc sz=%s p=%a", "ts=%t task=%O op=free p=%a"},
    {"malloc size=%s addr=%a task=%o", "free addr=%a task=%o"},
    {"malloc task=%o size=%s addr=%a tick=%t", "free task=%o addr=%a tick=%t"},
    {"Task '%o' allocated %s bytes at address %a", "Task '%o' freed the block at %a"},
    {"%s bytes allocated at %a by %O", "%s bytes freed at %a by %O"},
    {"%a allocated (%s bytes)", "%a freed"},
    {"block %a (%s bytes) allocated", "block %a released"},
    {"new %a %s", "delete %a"},
    {"mem_get %s -> %a", "mem_put %a"},
    {"os_malloc: %D %s", "os_free: %D"},
    {"malloc caller=%p size=%s result=%a", "free caller=%p ptr=%a"},
    {"malloc %p %a %s", "free %p %a"},
    {"malloc %a %n %s", "free %a %n"},
    {"[%T] %O: malloc %a (%s)", "[%T] %O: free %a (%s)"},
    {"[%t] (%o) Malloc: %s bytes, Address: %a, Free heap: %n bytes",
     "[%t] (%o) Free: Address: %a, Free heap: %n bytes"},
    {"free heap %n, malloc %s at %a", "free heap %n, free %a"},
    {"[MALLOC] malloc %a %s", "[MALLOC] free %a"},
    {"heap_alloc.c:88 malloc %a %s", "heap_alloc.c:95 free %a"},
    {"malloc #%n: %s bytes -> %a [%o]", "free #%n: %a [%o]"},
    {"malloc addr=$%A len=%xh", "free addr=$%A"},
    {"[%t] 申请内存 地址:%a 大小:%s", "[%t] 释放内存 地址:%a"},
    {"分配%s字节，地址：%a", "释放，地址：%a"},
    {"ALLOC|%t|%a|%s", "FREE|%t|%a"},
    {"%t ms: malloc(size=%s) returned %a", "%t ms: free(ptr=%a)"},
    {"MEM: alloc %a size %s total %n peak %n", "MEM: free %a size %s total %n peak %n"},
    {"pvPortMalloc: pvReturn = %a | xWantedSize = %s | free = %n",
     "vPortFree: pv = %a | xBlockSize = %s"},
    {"May  4 %c gateway app[412]: malloc %s at %a", "May  4 %c gateway app[412]: free %a"},
    {"@%t malloc %a,%s", "@%t free %a"},
    {"size=%s addr=%a malloc", "addr=%a free"},
    {"[%t] %O: alloc %s -> %a", "[%t] %O: free %a"},
    {"MALLOC,%t,%O,%s,%a", "FREE,%t,%O,%a"},
    {"tick %t task %O malloc ptr %a bytes %s", "tick %t task %O free ptr %a"},
    {"t=%t [%o] heap: +%s bytes at %a", "t=%t [%o] heap: -%s bytes at %a"},
    {"(%t) [%o] pvPortMalloc returned %a for %s bytes", "(%t) [%o] vPortFree called on %a"},
    {"malloc: requested %s bytes, got %a", "free: releasing %a"},
    {"[mem] alloc ok, ptr = %a, len = %s, caller = %p", "[mem] free ok, ptr = %a, caller = %p"},
    {"ALLOC addr:%a sz:%s by:%O @%t", "DEALLOC addr:%a by:%O @%t"},
    {"%T <%o> A %a %s", "%T <%o> D %a"},
    {"Allocating %s bytes... %a", "Freeing %a"},
    {"[%c] malloc(%s): %a", "[%c] free(%a): ok"},
    {"malloc[%s]=%a", "free[%a]"},
    {"malloc <%a> <%s>", "free <%a>"},
    {"MALLOC: %a (size %s) from task \"%o\" at tick %t", "FREE: %a from task \"%o\" at tick %t"},
    {"%t | %o | malloc | %a | %s", "%t | %o | free | %a | %s"},
    {"heap_4: pvPortMalloc size %s -> ptr %a (free bytes %n)",
     "heap_4: vPortFree ptr %a (free bytes %n)"},
    {"Memory allocated: %s bytes at %a. Remaining: %n bytes.",
     "Memory freed at %a. Remaining: %n bytes."},
    {"M:%A:%s", "F:%A"},
    {"[%t]malloc addr %A len 0x%x lr %p", "[%t]free addr %A lr %p"},
    {"D/HEAP [%t] (%f:%n) malloc %a, %s bytes", "D/HEAP [%t] (%f:%n) free %a"},
    {"xTask=%o; event=MALLOC; pvAddress=%a; uiSize=%s",
     "xTask=%o; event=FREE; pvAddress=%a; uiSize=%s"},
    {"<%t> malloc size: %s address: %a", "<%t> free address: %a"},
    {"alloc(%s) by %O -> %a", "release(%a) by %O"},
    {"%O malloc'd %s bytes @%a", "%O free'd @%a"},
    {"malloc of %s bytes at %a succeeded", "free of %a succeeded"},
    {"[+] %a (%s B) [%o]", "[-] %a [%o]"},
    {"%t;%o;A;%s;%a", "%t;%o;F;%s;%a"},
    {"%t;%o;A;%s;%a", "%t;%o;F;0;%a"},
    {"%t,M,%o,%a,%s", "%t,F,%o,%a,0"},
    {"A %t %a %s", "F %t %a %s"},
    {"A;%o;%s;%a;%n", "F;%o;%s;%a;%n"},
    {"MEM+ p=%a n=%s by %O at %T s", "MEM- p=%a by %O at %T s"},
    {"m %s %A", "f %A"},
    {"%o: +%s @%a tick %t", "%o: -%s @%a tick %t"},
    {"%a %s alloc %n", "%a 0 free %n"},
    {"size=%s malloc addr=%a tick=%t", "free addr=%a tick=%t"},
    {"[%t] %o requested %s bytes, allocated %a", "[%t] %o released %a"},
    {"M %A %s %n %o", "F %A %s %n %o"},
    {"%s.0,%a,malloc,%O,%T", ",%a,free,%O,%T"},
    {"heapreel: malloc addr=%a size=%s time=%t owner=%o",
     "heapreel: free addr=%a time=%t owner=%o"},
};

static const char *const chatter[] = {
    "[%t] status: uptime %n s, free heap %n bytes",
    "reset cause: power on, vectors at 0x00000000",
    "dma: ring at 0x30000400, 512 bytes, 3 slots free",
    "heap free: %n, minimum ever %n",
    "heap free: 1%n0",
    "heap free: 0x27f0",
    "stack free %n words in task %O",
    "FreeRTOS V10.4.3 running from 0x08000000",
    "free list head at 0x2000f000",
    "tls: out of memory, wanted 5120, heap has %n free (try 1 of 3)",
    "rx \xff\xfe\x01 noise 0x3f",
    "malloc hook installed",
    "got reply from 10.0.0.%n in 3 ms",
    "sem release 0x2001f310",
    "pbuf_alloc rx 0x20000110: 1f 36 dc c6 b7 44 d0 aa 51 79 c8 bc c6 6f 94 a1",
    "queue put 0x2001f400, 3 waiting",
    "rssi -71 dBm, temp +21.5 C",
    "0x08001c4f: prvIdleTask at tasks.c:3412",
    "sd: allocated cluster %n",
    "wifi: new state 3 -> 5",
};

static const char *const line_starts[] = {"radio: frame from node %n rssi=-71 ",
                                          "uplink: tx seq=%n len=%n ... ",
                                          "free list at 0x2000f000... "};

typedef struct {
    bool frees;
    uint32_t address, size_bytes, ticks, owner;
} Event;

/* In three casts, of which the last two have names that could be taken for something else. */
static const char *const tasks[] = {"main", "net mgr", "http12", "Tmr Svc", "adc",
                                    "boot", "Task 1",  "Task 2", "startup", "worker-3",
                                    "free", "alloc",   "log",    "uart1",   "uart2"};
static const char *const names[] = {"main",    "net_mgr", "http12", "timers",  "adc",
                                    "boot",    "task1",   "task2",  "startup", "worker3",
                                    "rx_free", "alloc",   "log",    "uart1",   "uart2"};
enum { CAST_SIZE = 5 };

/* A first-fit heap of 16-byte units with 8-byte headers. The last but one call fails. */
static Event *make_run(size_t count, uint32_t seed, uint32_t cast) {
    Event *events = NULL, live[24] = {0};
    bool used[1024] = {false};
    for (uint32_t ticks = 5; arrlenu(events) < count; ticks += 1 + random_below(&seed, 900)) {
        size_t done = arrlenu(events);
        Event *slot = &live[done < 6 ? done : done == 6 ? 1 : 1 + random_below(&seed, 23)];
        Event event = {slot->address != 0, slot->address, slot->size_bytes, ticks,
                       cast * CAST_SIZE + random_below(&seed, CAST_SIZE)};
        if (done == count - 2) {
            arrput(events, ((Event){false, 0, 5120, ticks, event.owner}));
            continue;
        }
        uint32_t first = (event.address - 0x20000108) / 16;
        event.size_bytes = event.frees ? event.size_bytes : 9 + random_below(&seed, 200);
        uint32_t units = (event.size_bytes + 8 + 15) / 16;
        for (first *= event.frees; !event.frees && memchr(used + first, true, units);)
            first++;
        memset(used + first, !event.frees, units);
        event.address = 0x20000108 + first * 16;
        *slot = event.frees ? (Event){0} : event;
        arrput(events, event);
    }
    return events;
}

static void print_value(FILE *log, char letter, const Event *event, uint32_t *seed) {
    static const char number_letters[] = "aADsxtnp";
    static const char *const formats[] = {"0x%08x", "%08X", "%u", "%u", "%x", "%u", "%u", "0x%x"};
    uint32_t ticks = event->ticks;
    const uint32_t numbers[] = {event->address,
                                event->address,
                                event->address,
                                event->size_bytes,
                                event->size_bytes,
                                ticks,
                                300 + random_below(seed, 40000),
                                0x8001c4f + 64 * event->owner};
    const char *number = strchr(number_letters, letter);
    if (number)
        fprintf(log, formats[number - number_letters], numbers[number - number_letters]);
    else if (letter == 'T')
        fprintf(log, "%u.%03u", ticks / 1000, ticks % 1000);
    else if (letter == 'c')
        fprintf(log, "%02u:%02u:%02u.%03u", ticks / 3600000, ticks / 60000 % 60, ticks / 1000 % 60,
                ticks % 1000);
    else
        fputs((letter == 'o' ? tasks : names)[event->owner], log);
}

static void print_wording(FILE *log, const char *wording, const Event *event, uint32_t *seed) {
    for (; *wording; wording++) {
        if (*wording == '%')
            print_value(log, *++wording, event, seed);
        else
            fputc(*wording, log);
    }
}

static char *print_run(const Wording *wording, const Event *events, bool noisy) {
    char *text = NULL;
    size_t length = 0;
    uint32_t seed = 7;
    FILE *log = open_memstream(&text, &length);
    for_each (event, events) {
        if (noisy && random_below(&seed, 3) == 0) {
            print_wording(log, chatter[random_below(&seed, COUNT_OF(chatter))], event, &seed);
            fputs("\r\n", log);
        }
        /* Text may run into a line that opens with a bracket and names its call. */
        if (noisy && strncmp(wording->allocation, "[%t]", 4) == 0 &&
            strstr(wording->allocation, "alloc") && random_below(&seed, 8) == 0)
            print_wording(log, line_starts[random_below(&seed, COUNT_OF(line_starts))], event,
                          &seed);
        print_wording(log, event->frees ? wording->free : wording->allocation, event, &seed);
        fputs(noisy ? "\r\n" : "\n", log);
    }
    fclose(log);
    return text;
}

static const char *find_difference(const Script *script, const Call *call, const Event *event,
                                   const char *wording) {
    if (call->address != event->address || (call->kind == CALL_FREE) != event->frees)
        return "call";
    if (event->frees ? call->target == NO_CALL : call->size_bytes != event->size_bytes)
        return event->frees ? "target" : "size";
    if (event->frees && call->size_bytes && call->size_bytes != event->size_bytes)
        return "size";
    uint64_t caller = strstr(wording, "%p") ? 0x8001c4f + 64 * event->owner : 0;
    if (sites_get(script->sites, call->site)->frames[0] != caller)
        return "caller";
    bool timed = strstr(wording, "%t") || strstr(wording, "%T") || strstr(wording, "%c");
    double ticks = call->time * (script->log.time_in_seconds ? 1000 : 1);
    if (timed ? !(fabs(ticks - event->ticks) < 0.01) : !isnan(ticks))
        return "time";
    const char *owner = strstr(wording, "%o")                            ? tasks[event->owner]
                        : strstr(wording, "%O") || strstr(wording, "%f") ? names[event->owner]
                                                                         : "";
    return strcmp(script_text(script, call->owner), owner) == 0 ? NULL : "owner";
}

static bool reads_back(const Wording *wording, const Event *events, bool noisy,
                       size_t piece_bytes) {
    char *text = print_run(wording, events, noisy);
    Error error = {0};
    Input *input = reading_try(text, strlen(text), piece_bytes, NULL, &error);
    const Script *script = input ? input_script(input) : NULL;
    const char *fault = !script                                            ? error.message
                        : script_call_count(script) != arrlenu(events) + 1 ? "count"
                                                                           : NULL;
    const Call *call = NULL;
    for (size_t i = 0; !fault && i < arrlenu(events); i++) {
        call = &script->calls[i + (i + 1 == arrlenu(events))]; /* Past the failure's own free. */
        fault = find_difference(script, call, &events[i],
                                events[i].frees ? wording->free : wording->allocation);
    }
    if (!fault &&
        (script->account.unread || script->log.first_gap != NO_CALL || script->log.run_count != 1))
        fault = "alarm";
    if (fault)
        print_error("wrong %s on line %u (owner \"%s\") of: %s\n    and: %s\n%.300s\n", fault,
                    call ? call->line : 0, call ? script_text(script, call->owner) : "",
                    wording->allocation, wording->free, input ? reading_notes(input).text : "");
    input_destroy(input);
    free(text);
    return !fault;
}

static void check_all(size_t count, bool noisy, size_t piece_bytes) {
    Event *events = make_run(count, (uint32_t)count, 0);
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        wrong += !reads_back(&wordings[i], events, noisy, piece_bytes);
    arrfree(events);
    assert_int_equal(wrong, 0);
}

static void short_logs_are_read_in_any_wording(void **state) {
    (void)state;
    check_all(12, false, SIZE_MAX / 2);
}

static void chatter_changes_nothing(void **state) {
    (void)state;
    check_all(400, true, SIZE_MAX / 2);
}

static void a_stream_ends_up_as_the_file_would(void **state) {
    (void)state;
    check_all(40, true, 37);
}

static void habits_hold_beyond_the_sample(void **state) {
    (void)state;
    Event *events = make_run(12000, 3, 0);
    assert_true(reads_back(&(Wording){"[%t] <%o> malloc %A size %x", "[%t] <%o> free %A"}, events,
                           true, 4096));
    arrfree(events);
}

#define PICK(choices) (choices)[random_below(seed, COUNT_OF(choices))]

typedef struct {
    char allocation[200], free[200];
} MadeWording;

/* Puts a wording together from the parts that people use. */
static MadeWording make_wording(uint32_t *seed) {
    static const char *const times[] = {"",    "[%t] ", "(%t) ",   "%T ", "[%c] ",
                                        "%c ", "t=%t ", "I (%t) ", "%t: "};
    static const char *const tags[] = {"",     "",           "[MEM] ",    "heap: ", "DEBUG ",
                                       "[D] ", "FreeRTOS: ", "[MALLOC] ", "boot: "};
    static const Wording owners[] = {{"", ""},      {"<%o> ", ""},       {"[%o] ", ""},
                                     {"%O: ", ""},  {"task=%O ", ""},    {"", " task=%o"},
                                     {"", " <%o>"}, {"", " [%o]"},       {"", " by %O"},
                                     {"", " (%o)"}, {"", " task \"%o\""}};
    static const Wording verbs[] = {{"malloc", "free"},
                                    {"MALLOC", "FREE"},
                                    {"pvPortMalloc", "vPortFree"},
                                    {"alloc", "dealloc"},
                                    {"alloc", "release"},
                                    {"Allocated", "Freed"},
                                    {"allocating", "freeing"},
                                    {"os_malloc", "os_free"},
                                    {"freertos_malloc", "freertos_free"},
                                    {"traceMALLOC", "traceFREE"},
                                    {"new", "delete"},
                                    {"M", "F"},
                                    {"A", "D"},
                                    {"+", "-"},
                                    {"mem +", "mem -"},
                                    {"heap_alloc", "heap_free"}};
    static const Wording values[] = {{" %a %s", " %a"},
                                     {" %s %a", " %a"},
                                     {" %s %a", " %s %a"},
                                     {" %a %s", " %a %s"},
                                     {": %a, %s", ": %a"},
                                     {" addr=%a size=%s", " addr=%a"},
                                     {" size=%s ptr=%a", " ptr=%a size=%s"},
                                     {" %s bytes at %a", " %s bytes at %a"},
                                     {" %s bytes @ %a", " @ %a"},
                                     {"(%s) = %a", "(%a)"},
                                     {"(%s) -> %a", "(%a)"},
                                     {" %A %s", " %A"},
                                     {" %A %x", " %A"},
                                     {" p:%a len:0x%x", " p:%a"},
                                     {" %a (%s B)", " %a"},
                                     {" %D %s", " %D"},
                                     {" 0x%a %s", " 0x%a"},
                                     {" address: %a, length: %s", " address: %a"}};
    static const char *const extras[] = {"",           "",        "",
                                         " caller=%p", " lr %p",  " (free: %n)",
                                         " remain=%n", " seq=%n", ", heap left %n"};
    const char *time = PICK(times), *tag = PICK(tags), *extra = PICK(extras);
    Wording owner = PICK(owners), verb = PICK(verbs), value = PICK(values);
    if (strlen(verb.free) == 1 || verb.free[0] == 'm') /* Nobody writes "+(24)". */
        while (value.free[0] == '(')
            value = PICK(values);
    MadeWording made;
    snprintf(made.allocation, sizeof made.allocation, "%s%s%s%s%s%s%s", time, tag, owner.allocation,
             verb.allocation, value.allocation, extra, owner.free);
    snprintf(made.free, sizeof made.free, "%s%s%s%s%s%s%s", time, tag, owner.allocation, verb.free,
             value.free, extra, owner.free);
    return made;
}

static void made_up_wordings_are_read_whatever_the_tasks_are_called(void **state) {
    (void)state;
    const char *wanted = getenv("HEAPREEL_TEST_WORDINGS");
    size_t count = wanted ? strtoul(wanted, NULL, 10) : 300, wrong = 0;
    uint32_t seed = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        MadeWording made = make_wording(&seed);
        Event *events = make_run(30 + random_below(&seed, 120), seed, i % 3);
        wrong += !reads_back(&(Wording){made.allocation, made.free}, events, i % 2, SIZE_MAX / 2);
        arrfree(events);
    }
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_logs_are_read_in_any_wording),
        cmocka_unit_test(chatter_changes_nothing),
        cmocka_unit_test(a_stream_ends_up_as_the_file_would),
        cmocka_unit_test(habits_hold_beyond_the_sample),
        cmocka_unit_test(made_up_wordings_are_read_whatever_the_tasks_are_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
