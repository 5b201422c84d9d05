#include "support/made_up_run.h"

#include "base/arrays.h"
#include "base/text/format.h"
#include "support/check.h"
#include "support/firmware.h"

#include <inttypes.h>
#include <math.h>

/* Times run from 0 to 1. */
#define NEVER 9.0

typedef struct {
    double born, dies;
    uint32_t size, task, site;
    const HabitKind *kind;
    bool is_lost, is_live;
    Placement place;
} PlannedBlock;

typedef struct {
    uint32_t seed;
    PlannedBlock *blocks;
    double full_at; /* The heap has room for what is live at this time. */
} RunPlan;

struct Habit {
    RunPlan *plan;
    const HabitKind *kind;
    uint32_t task, site, size;
    bool varies; /* Its blocks have sizes up to `size`. */
};

static double between(Habit *habit, double low, double high) {
    return low + (high - low) * (random_below(&habit->plan->seed, 1 << 30) + 0.5) / (1 << 30);
}

static int count_between(Habit *habit, int low, int high) {
    return (int)between(habit, low, high + 1);
}

static double wait_about(Habit *habit, double mean) {
    return -mean * log(between(habit, 0, 1));
}

static void vary(Habit *habit) {
    habit->varies = true;
    habit->size = (uint32_t)count_between(habit, 100, 400);
}

static size_t give(Habit *habit, double born, double dies) {
    uint32_t size =
        habit->varies ? (uint32_t)count_between(habit, 12, (int)habit->size) : habit->size;
    arrput(habit->plan->blocks,
           ((PlannedBlock){born, dies, size, habit->task, habit->site, habit->kind,
                           habit->kind && habit->kind->leaks && dies == NEVER}));
    return arrlenu(habit->plan->blocks) - 1;
}

static void scatter(Habit *habit, int count, double from, double to) {
    for (int i = 0; i < count; i++)
        give(habit, between(habit, from, to), NEVER);
}

static void spread_evenly(Habit *habit, int count, double from, double to) {
    double phase = between(habit, 0.1, 1);
    for (int i = 0; i < count; i++)
        give(habit, from + (to - from) * (i + phase) / count, NEVER);
}

static void short_lives(Habit *habit, int count, double from, double to) {
    double mean = between(habit, 0.0003, 0.004);
    for (int i = 0; i < count; i++) {
        double born = between(habit, from, to);
        give(habit, born, born + wait_about(habit, mean));
    }
}

static void traffic(Habit *habit) {
    short_lives(habit, count_between(habit, 150, 400), 0.002, 1);
}

/* Habits that are no leak. */

static void fill_on_first_use(Habit *habit, int entries, bool some_are_popular) {
    double mean = 1 / between(habit, 3.5, 10);
    for (int i = 0; i < entries; i++)
        give(habit, wait_about(habit, some_are_popular ? mean * 2 * (i + 1) / entries : mean),
             NEVER);
}

static void lazy_table(Habit *habit) {
    fill_on_first_use(habit, count_between(habit, 16, 64), false);
}

static void lazy_table_with_favourites(Habit *habit) {
    fill_on_first_use(habit, count_between(habit, 16, 200), true);
}

static void interned_strings(Habit *habit) {
    vary(habit);
    fill_on_first_use(habit, count_between(habit, 20, 100), false);
}

static void singletons(Habit *habit) {
    for (int i = count_between(habit, 2, 6); i > 0; i--, habit->site++) {
        habit->size = (uint32_t)count_between(habit, 40, 2000);
        give(habit, between(habit, 0, 1), NEVER);
    }
}

static void slow_start(Habit *habit) {
    scatter(habit, count_between(habit, 10, 60), 0, between(habit, 0.05, 0.35));
}

static void table_that_fills_evenly(Habit *habit) {
    spread_evenly(habit, count_between(habit, 12, 60), 0, between(habit, 0.3, 0.7));
}

static void late_module(Habit *habit) {
    double start = between(habit, 0.2, 0.95);
    habit->varies = count_between(habit, 0, 1);
    scatter(habit, count_between(habit, 5, 40), start, start + between(habit, 0, 0.02));
}

typedef enum { OLDEST_GOES, ANY_GOES, COLD_ONES_GO } Replacement;

static void cache(Habit *habit, Replacement replacement, double fills) {
    enum { MOST_ENTRIES = 48 };
    size_t entries[MOST_ENTRIES] = {0};
    int count = count_between(habit, 8, MOST_ENTRIES), made = 0;
    double time = 0, idle_from = count_between(habit, 0, 4) ? 1 : between(habit, 0.6, 1);
    for (; (time += wait_about(habit, idle_from / fills / count)) < idle_from; made++) {
        int slot = made < count || replacement == OLDEST_GOES
                       ? made % count
                       : count_between(habit, replacement == ANY_GOES ? 0 : count / 2, count - 1);
        if (made >= count)
            habit->plan->blocks[entries[slot]].dies = time;
        entries[slot] = give(habit, time, NEVER);
    }
}

static void ring(Habit *habit) {
    cache(habit, OLDEST_GOES, between(habit, 2, 20));
}

static void ring_of_texts(Habit *habit) {
    vary(habit);
    ring(habit);
}

static void cache_of_random_victims(Habit *habit) {
    cache(habit, ANY_GOES, between(habit, 2.5, 15));
}

static void cache_of_varied_sizes(Habit *habit) {
    vary(habit);
    cache_of_random_victims(habit);
}

static void cache_with_hot_entries(Habit *habit) {
    cache(habit, COLD_ONES_GO, between(habit, 3, 15));
}

static void entries_that_expire(Habit *habit) {
    double life = between(habit, 0.05, 0.6);
    for (int i = count_between(habit, 30, 200); i > 0; i--) {
        double born = between(habit, 0, 1);
        give(habit, born, born + life);
    }
}

static void sessions(Habit *habit) {
    double mean = between(habit, 0.02, 0.3);
    for (int i = count_between(habit, 20, 200); i > 0; i--) {
        double born = between(habit, 0, 1);
        give(habit, born, born + wait_about(habit, mean));
    }
}

static void a_few_very_long_lives(Habit *habit) {
    double power = between(habit, 1, 1.6);
    for (int i = count_between(habit, 100, 400); i > 0; i--) {
        double born = between(habit, 0, 1);
        give(habit, born, born + 0.002 * pow(between(habit, 0, 1), -1 / power));
    }
}

static void batches_of(Habit *habit, double period, double jitter) {
    double gap = period / count_between(habit, 8, 40), time = 0;
    for (double flush = 0; time < 1;) {
        flush += period * between(habit, 1 - jitter, 1 + jitter);
        for (; time < flush && time < 1; time += wait_about(habit, gap))
            give(habit, time, flush);
    }
}

static void batches(Habit *habit) {
    batches_of(habit, between(habit, 0.08, 0.55), 0);
}

static void uneven_batches(Habit *habit) {
    batches_of(habit, between(habit, 0.05, 0.25), 0.6);
}

static void burst_at_the_end(Habit *habit) {
    if (count_between(habit, 0, 1))
        traffic(habit);
    scatter(habit, count_between(habit, 10, 100), between(habit, 0.96, 0.995), 1);
}

static void queue_that_stalls_and_drains(Habit *habit) {
    double period = between(habit, 0.15, 0.4), stall = between(habit, 0.03, 0.1),
           phase = between(habit, 0, 1);
    for (int i = count_between(habit, 200, 400); i > 0; i--) {
        double born = between(habit, 0, 1), into = fmod(born + phase, period);
        give(habit, born, born + 0.001 + fmax(stall - into, 0));
    }
}

/* Each form is freed just after, or just before, the next is made. */
static void resize(Habit *habit, size_t *form, double time, double size) {
    if (*form != SIZE_MAX)
        habit->plan->blocks[*form].dies = time + (habit->site % 8 ? 1e-9 : -1e-9);
    habit->size = (uint32_t)size;
    *form = give(habit, time, NEVER);
    habit->plan->blocks[*form].is_lost = false;
}

static void buffer_for_the_largest_message(Habit *habit) {
    size_t form = SIZE_MAX;
    for (int i = 0, most = 0; i < 300; i++) {
        int size = count_between(habit, 20, 1500);
        if (size > most)
            resize(habit, &form, i / 300.0, most = size);
    }
}

static void buffer_that_is_flushed(Habit *habit) {
    size_t form = SIZE_MAX;
    for (int i = 0, period = count_between(habit, 10, 60); i < 150; i++)
        resize(habit, &form, i / 150.0, 40 + 20 * (i % period));
}

static void buffer_with_a_limit(Habit *habit) {
    size_t form = SIZE_MAX;
    for (int i = 0, limit = count_between(habit, 20, 110); i < 150; i++)
        resize(habit, &form, i / 150.0, 40 + 20 * MIN(i, limit));
}

static void pool_that_grows_on_demand(Habit *habit) {
    for (int i = 0, held = 0; i < 200; i++)
        for (double demand = 10 + 6 * between(habit, 0, 1) + 6 * between(habit, 0, 1);
             held < demand; held++)
            give(habit, i / 200.0, NEVER);
}

static void tasks_that_come_and_go(Habit *habit) {
    for (int i = count_between(habit, 10, 60); i > 0; i--) {
        double born = between(habit, 0, 1);
        habit->task = 100 + (uint32_t)i;
        give(habit, born, born + wait_about(habit, 0.1));
    }
}

static void settings_that_are_replaced(Habit *habit) {
    vary(habit);
    for (int i = count_between(habit, 5, 20); i > 0; i--) {
        double born = 0;
        while (born < 1) {
            double dies = born + wait_about(habit, 1);
            give(habit, born, dies);
            born = dies;
        }
    }
}

static void ring_that_has_just_filled(Habit *habit) {
    int count = count_between(habit, 10, 60), more = count_between(habit, 2, 8);
    for (int i = 0; i < count + more; i++)
        give(habit, (i + 0.5) / (count + more), (i + count + 0.5) / (count + more) - 1e-9);
}

static void least_recently_used(Habit *habit) {
    enum { KEYS = 100, USES = 600 };
    size_t blocks[KEYS] = {0};
    int used[KEYS] = {0}, held = 0, room = count_between(habit, 10, 40);
    for (int use = 1; use < USES; use++) {
        int key = (int)pow(KEYS, between(habit, 0, 1)) - 1, oldest = -1;
        for (int i = 0; i < KEYS && !used[key] && held == room; i++)
            oldest = used[i] && (oldest < 0 || used[i] < used[oldest]) ? i : oldest;
        if (oldest >= 0) {
            habit->plan->blocks[blocks[oldest]].dies = (double)use / USES;
            used[oldest] = 0;
            held--;
        }
        if (!used[key]) {
            blocks[key] = give(habit, (double)use / USES, NEVER);
            held++;
        }
        used[key] = use;
    }
}

static void load_that_comes_in_waves(Habit *habit) {
    double waves = between(habit, 1.5, 5), life = between(habit, 0.03, 0.1);
    for (int i = 0; i < 600; i++) {
        double born = between(habit, 0, 1);
        if (between(habit, -1, 1) < sin(born * waves * 6.283))
            give(habit, born, born + life * between(habit, 0.5, 1.5));
    }
}

static void mode_that_is_entered_again(Habit *habit) {
    double first = between(habit, 0.05, 0.2), length = between(habit, 0.15, 0.3);
    for (int i = count_between(habit, 8, 40); i > 0; i--) {
        give(habit, first + between(habit, 0, length), first + length + 0.02);
        give(habit, 1 - between(habit, 0, length), NEVER);
    }
}

static void busy_queue(Habit *habit) {
    double load = between(habit, 0.7, 0.93), served = 0;
    double born = 0;
    while (born < 1) {
        served = fmax(served, born) + wait_about(habit, load / 400);
        give(habit, born, served);
        born += wait_about(habit, 1.0 / 400);
    }
}

static void table_that_is_not_full_yet(Habit *habit) {
    double mean = 1 / between(habit, 2, 3.5);
    for (int i = count_between(habit, 32, 64); i > 0; i--)
        give(habit, wait_about(habit, mean), NEVER);
}

static void table_of_a_late_module(Habit *habit) {
    double start = between(habit, 0.1, 0.5);
    for (int i = count_between(habit, 16, 64); i > 0; i--)
        give(habit, start + wait_about(habit, (1 - start) / 5), NEVER);
}

static void connections_that_stay(Habit *habit) {
    scatter(habit, count_between(habit, 3, 8), 0, between(habit, 0.1, 0.4));
}

/* Leaks. */

static void own_site(Habit *habit) {
    scatter(habit, count_between(habit, 20, 150), 0, 1);
}

static void clockwork(Habit *habit) {
    spread_evenly(habit, count_between(habit, 6, 60), 0, 1);
}

static void error_path(Habit *habit) {
    traffic(habit);
    scatter(habit, count_between(habit, 12, 60), 0, 1);
}

static void rare(Habit *habit) {
    traffic(habit);
    scatter(habit, count_between(habit, 7, 11), 0, 1);
}

static void varied(Habit *habit) {
    vary(habit);
    scatter(habit, count_between(habit, 20, 80), 0, 1);
}

static void rare_and_varied(Habit *habit) {
    vary(habit);
    traffic(habit);
    spread_evenly(habit, count_between(habit, 7, 14), 0, 1);
}

static void few_sizes(Habit *habit) {
    for (int i = count_between(habit, 2, 4); i > 0; i--, habit->size += 40) {
        short_lives(habit, 100, 0, 1);
        scatter(habit, count_between(habit, 6, 12), 0, 1);
    }
}

static void late(Habit *habit) {
    double start = between(habit, 0.5, 0.88);
    short_lives(habit, 300, 0, count_between(habit, 0, 1) ? start : 1);
    scatter(habit, count_between(habit, 20, 100), start, 1);
}

static void late_from_its_own_site(Habit *habit) {
    give(habit, 0, NEVER - 1);
    scatter(habit, count_between(habit, 20, 100), between(habit, 0.4, 0.85), 1);
}

static void bursts(Habit *habit) {
    int count = count_between(habit, 3, 8), size = count_between(habit, 4, 15);
    double width = count_between(habit, 0, 1) ? 0 : between(habit, 0, 0.01);
    if (count_between(habit, 0, 1))
        traffic(habit);
    for (int i = 0; i < count; i++) {
        double start = (i + between(habit, 0.3, 0.9)) / count;
        scatter(habit, size, start, start + width);
    }
}

static void outage(Habit *habit) {
    double start = between(habit, 0.12, 0.6), end = start + between(habit, 0.08, 0.35);
    short_lives(habit, 150, 0, start);
    scatter(habit, count_between(habit, 20, 150), start, end);
    short_lives(habit, 150, end, 1);
}

static void retries_in_an_outage(Habit *habit) {
    double start = between(habit, 0.15, 0.5);
    spread_evenly(habit, count_between(habit, 15, 80), start, start + between(habit, 0.1, 0.35));
}

static void two_outages(Habit *habit) {
    traffic(habit);
    for (int i = 0; i < 2; i++) {
        double start = between(habit, 0.1, 0.4) + 0.45 * i;
        scatter(habit, count_between(habit, 10, 40), start, start + between(habit, 0.01, 0.08));
    }
}

static void fills_the_heap(Habit *habit) {
    habit->size += 100;
    habit->plan->full_at = between(habit, 0.15, 0.7);
    scatter(habit, (int)(between(habit, 40, 100) / habit->plan->full_at), 0, 1);
}

static void late_and_fills_the_heap(Habit *habit) {
    double start = between(habit, 0.85, 0.95);
    habit->size += 100;
    habit->plan->full_at = 0.995;
    short_lives(habit, 400, 0, start);
    scatter(habit, count_between(habit, 60, 150), start, 1);
}

static void beside(Habit *habit, void (*neighbour)(Habit *habit)) {
    Habit other = *habit;
    other.site += 1 << 12;
    size_t first = arrlenu(habit->plan->blocks);
    neighbour(&other);
    for (size_t i = first; i < arrlenu(habit->plan->blocks); i++)
        habit->plan->blocks[i].is_lost = false;
}

static void busy_cache(Habit *habit) {
    cache(habit, count_between(habit, 0, 1) ? OLDEST_GOES : ANY_GOES, between(habit, 10, 25));
}

static void beside_a_cache_of_its_size(Habit *habit) {
    beside(habit, busy_cache);
    spread_evenly(habit, count_between(habit, 15, 60), 0, 1);
}

static void beside_a_table(Habit *habit) {
    habit->size += 64;
    beside(habit, lazy_table);
    habit->size -= 64;
    error_path(habit);
}

static void of_long_lived_blocks(Habit *habit) {
    double life = between(habit, 0.03, 0.15);
    for (int i = count_between(habit, 100, 200); i > 0; i--) {
        double born = between(habit, 0, 1);
        give(habit, born, i % 7 ? born + life * between(habit, 0.2, 1) : NEVER);
    }
}

static void ever_faster(Habit *habit) {
    for (int i = count_between(habit, 15, 80); i > 0; i--)
        give(habit, sqrt(between(habit, 0, 1)), NEVER);
}

static void whole_trees(Habit *habit) {
    uint32_t size = habit->size;
    for (int i = 0, every = count_between(habit, 6, 14); i < 100; i++) {
        double born = (i + between(habit, 0, 1)) / 100;
        for (int node = 0; node < 5; node++) {
            habit->size = node % 2 ? (uint32_t)count_between(habit, 4, 30) : size;
            give(habit, born, i % every == 3 ? NEVER : born + 0.0005);
        }
    }
}

static void one_in_each_task(Habit *habit) {
    for (int i = count_between(habit, 20, 60); i > 0; i--) {
        habit->task = 200 + (uint32_t)i;
        scatter(habit, 1, 0, 1);
    }
}

static void backlog(Habit *habit) {
    int count = count_between(habit, 300, 600);
    double slowness = between(habit, 1.25, 2);
    for (int i = 0; i < count; i++) {
        double dies = (i + 1) * slowness / count;
        give(habit, (i + 0.5) / count, dies < 1 ? dies : NEVER);
    }
}

static void growing_buffer(Habit *habit) {
    size_t form = SIZE_MAX;
    for (int i = 0, count = count_between(habit, 15, 150), step = count_between(habit, 12, 60);
         i < count; i++)
        resize(habit, &form, (i + between(habit, 0, 1)) / count, 40 + step * i);
    habit->plan->blocks[form].is_lost = true;
}

static void doubling_buffer(Habit *habit) {
    size_t form = SIZE_MAX;
    double need = between(habit, 4000, 30000);
    for (int size = 32; size < 2 * need; size *= 2)
        resize(habit, &form, size / 2.0 / need, size);
    habit->plan->blocks[form].is_lost = true;
}

static void every_other_one(Habit *habit) {
    short_lives(habit, 60, 0, 1);
    scatter(habit, 60, 0, 1);
}

static void pair_on_each_reconnect(Habit *habit) {
    Habit buffer = *habit;
    buffer.site += 16;
    buffer.size = 512;
    for (int i = 0, count = count_between(habit, 6, 14); i < count; i++) {
        double time = (i + between(habit, 0.1, 0.9)) / count;
        give(habit, time, NEVER);
        give(&buffer, time, NEVER);
    }
}

static void like_start_up_blocks(Habit *habit) {
    habit->size = 84;
    for (int i = 0; i < 8; i++)
        give(habit, 0, NEVER - 1);
    spread_evenly(habit, count_between(habit, 8, 40), 0.01, 1);
}

static void only_by_day(Habit *habit) {
    double days = between(habit, 2, 6), phase = between(habit, 0, 1);
    for (int i = count_between(habit, 40, 160); i > 0; i--) {
        double born = between(habit, 0, 1);
        if (fmod(born * days + phase, 1) < 0.5)
            give(habit, born, NEVER);
    }
}

static void table_until_the_end(Habit *habit) {
    for (int i = 0; i < 20; i++)
        give(habit, between(habit, 0, 0.3), 1);
}

static void before_a_tear_down(Habit *habit) {
    beside(habit, table_until_the_end);
    error_path(habit);
}

static void beside_batches(Habit *habit) {
    beside(habit, uneven_batches);
    spread_evenly(habit, count_between(habit, 20, 60), 0, 1);
}

static void ever_larger(Habit *habit) {
    for (int i = 0, count = count_between(habit, 12, 60); i < count; i++, habit->size += 8)
        give(habit, (i + between(habit, 0, 1)) / count, NEVER);
}

static void very_rare(Habit *habit) {
    traffic(habit);
    spread_evenly(habit, 5, 0, 1);
}

static void at_random_times_and_few(Habit *habit) {
    scatter(habit, count_between(habit, 10, 20), 0, 1);
}

static void slow_cache(Habit *habit) {
    cache(habit, count_between(habit, 0, 2) ? ANY_GOES : OLDEST_GOES, between(habit, 5, 10));
}

static void beside_a_slow_cache(Habit *habit) {
    beside(habit, slow_cache);
    spread_evenly(habit, count_between(habit, 12, 24), 0, 1);
}

static void large_slow_start(Habit *habit) {
    scatter(habit, count_between(habit, 80, 150), 0, 0.2);
}

static void after_a_start_of_its_size(Habit *habit) {
    beside(habit, large_slow_start);
    spread_evenly(habit, count_between(habit, 55, 120), 0, 1);
}

static void bursts_and_then_quiet(Habit *habit) {
    for (int i = 0; i < 3; i++) {
        double start = between(habit, 0.08, 0.16) + 0.22 * i;
        scatter(habit, count_between(habit, 6, 12), start, start + 0.005);
    }
}

static void brief_outage(Habit *habit) {
    double start = between(habit, 0.2, 0.8);
    traffic(habit);
    scatter(habit, count_between(habit, 10, 30), start, start + 0.06);
}

static void two_bursts_of_a_freed_kind(Habit *habit) {
    traffic(habit);
    for (int i = 0; i < 2; i++) {
        double time = between(habit, 0.2, 0.45) + 0.45 * i;
        scatter(habit, count_between(habit, 8, 14), time, time);
    }
}

static void bursts_of_varied_sizes(Habit *habit) {
    vary(habit);
    for (int i = 0, count = count_between(habit, 4, 7); i < count; i++) {
        double time = (i + between(habit, 0.3, 0.8)) / count;
        scatter(habit, count_between(habit, 6, 10), time, time);
    }
}

#define NO_LEAK(name)                                                                              \
    { #name, false, name }
#define LEAK(name)                                                                                 \
    { #name, true, name }
/* clang-format off */
const HabitKind habit_kinds[] = {
    NO_LEAK(lazy_table), NO_LEAK(lazy_table_with_favourites), NO_LEAK(interned_strings),
    NO_LEAK(singletons), NO_LEAK(slow_start), NO_LEAK(table_that_fills_evenly),
    NO_LEAK(late_module), NO_LEAK(ring), NO_LEAK(ring_of_texts), NO_LEAK(cache_of_random_victims),
    NO_LEAK(cache_of_varied_sizes), NO_LEAK(cache_with_hot_entries), NO_LEAK(entries_that_expire),
    NO_LEAK(sessions), NO_LEAK(a_few_very_long_lives), NO_LEAK(batches), NO_LEAK(uneven_batches),
    NO_LEAK(burst_at_the_end), NO_LEAK(queue_that_stalls_and_drains),
    NO_LEAK(buffer_for_the_largest_message), NO_LEAK(buffer_that_is_flushed),
    NO_LEAK(buffer_with_a_limit), NO_LEAK(pool_that_grows_on_demand),
    NO_LEAK(tasks_that_come_and_go),
    LEAK(own_site), LEAK(clockwork), LEAK(error_path), LEAK(rare), LEAK(varied),
    LEAK(rare_and_varied), LEAK(few_sizes), LEAK(late), LEAK(late_from_its_own_site), LEAK(bursts),
    LEAK(outage), LEAK(retries_in_an_outage), LEAK(two_outages), LEAK(fills_the_heap),
    LEAK(late_and_fills_the_heap), LEAK(beside_a_cache_of_its_size), LEAK(beside_a_table),
    LEAK(of_long_lived_blocks), LEAK(ever_faster), LEAK(whole_trees), LEAK(one_in_each_task),
    LEAK(backlog), LEAK(growing_buffer), LEAK(doubling_buffer),
    NO_LEAK(settings_that_are_replaced), NO_LEAK(ring_that_has_just_filled),
    NO_LEAK(least_recently_used), NO_LEAK(load_that_comes_in_waves),
    NO_LEAK(mode_that_is_entered_again), NO_LEAK(busy_queue), NO_LEAK(table_that_is_not_full_yet),
    NO_LEAK(table_of_a_late_module), NO_LEAK(connections_that_stay),
    LEAK(every_other_one), LEAK(pair_on_each_reconnect), LEAK(like_start_up_blocks),
    LEAK(only_by_day), LEAK(before_a_tear_down), LEAK(beside_batches), LEAK(ever_larger),
    LEAK(very_rare), LEAK(at_random_times_and_few), LEAK(beside_a_slow_cache),
    LEAK(after_a_start_of_its_size), LEAK(bursts_and_then_quiet), LEAK(brief_outage),
    LEAK(two_bursts_of_a_freed_kind), LEAK(bursts_of_varied_sizes),
};
/* clang-format on */
const size_t habit_kind_count = COUNT_OF(habit_kinds);

static Habit next_habit(Habit *before, const HabitKind *kind) {
    enum { TASKS = 8 };
    return (Habit){before->plan, kind, (uint32_t)count_between(before, 1, TASKS),
                   (before->site | 0xff) + 1 + 4 * (uint32_t)count_between(before, 0, 1),
                   4 * (uint32_t)count_between(before, 4, 64)};
}

static void plan_run(RunPlan *plan, const HabitKind *kind) {
    Habit habit = {plan, .site = 0x8000100};
    double boot = count_between(&habit, 0, 1) ? 0 : 0.002;
    for (int i = count_between(&habit, 6, 24); i > 0; i--) {
        habit.size = i % 2 ? 84 : 128 * (uint32_t)count_between(&habit, 1, 8);
        scatter(&habit, 1, 0, boot);
    }
    for (int i = count_between(&habit, 1, 3); i > 0; i--) {
        habit = next_habit(&habit, NULL);
        if (count_between(&habit, 0, 2))
            vary(&habit);
        traffic(&habit);
    }
    for (int i = count_between(&habit, 0, 1); i > 0;) {
        const HabitKind *other = &habit_kinds[count_between(&habit, 0, (int)habit_kind_count - 1)];
        if (other->leaks || other == kind)
            continue;
        habit = next_habit(&habit, other);
        other->act(&habit);
        i--;
    }
    habit = next_habit(&habit, kind);
    kind->act(&habit);
}

typedef struct {
    double time;
    uint32_t block;
    bool frees;
} PlannedCall;

static int compare_calls(const void *left, const void *right) {
    const PlannedCall *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->block != b->block ? COMPARE(a->block, b->block) : COMPARE(a->frees, b->frees);
}

static PlannedCall *list_calls(const RunPlan *plan) {
    PlannedCall *calls = NULL;
    for (uint32_t i = 0; i < arrlenu(plan->blocks); i++) {
        if (plan->blocks[i].born <= 1)
            arrput(calls, ((PlannedCall){plan->blocks[i].born, i, false}));
        if (plan->blocks[i].dies <= 1)
            arrput(calls, ((PlannedCall){plan->blocks[i].dies, i, true}));
    }
    arrsort(calls, compare_calls);
    return calls;
}

static uint64_t heap_bytes(const RunPlan *plan) {
    uint64_t bytes = 64;
    for_each (block, plan->blocks)
        bytes += block->born <= plan->full_at && block->dies > plan->full_at ? block->size + 12 : 0;
    return plan->full_at ? bytes : 1 << 22;
}

static void add_line(MadeUpRun *run, const Phrase *line, const HabitKind *kind) {
    size_t length = strlen(line->text);
    memcpy(arraddnptr(run->log, length), line->text, length);
    arrput(run->log, '\n');
    arrput(run->kind_of_line, kind);
}

MadeUpRun made_up_run(const HabitKind *kind, uint32_t seed) {
    RunPlan plan = {2654435761U * (seed * 131 + (uint32_t)(kind - habit_kinds) + 1) | 1};
    plan_run(&plan, kind);
    MadeUpRun run = {.naming = seed % NAMING_COUNT};
    bool has_times = seed / NAMING_COUNT % 4, has_requests = seed / NAMING_COUNT / 4 % 2;
    HeapConfig config = firmware_config(heap_bytes(&plan));
    Heap *heap = heap_create(schemes[SCHEME_HEAP_4], &config, &(Refusal){0});
    arrput(run.kind_of_line, NULL);
    Phrase line =
        format_phrase("heapreel-trace 1 scheme=heap_4 heap=%" PRIu64 " base=0x20000400 sizes=%s",
                      heap_config_bytes(&config), has_requests ? "requested" : "block");
    add_line(&run, &line, NULL);
    PlannedCall *calls = list_calls(&plan);
    for_each (call, calls) {
        PlannedBlock *block = &plan.blocks[call->block];
        if (call->frees && !block->is_live)
            continue;
        if (call->frees)
            heap_release(heap, &block->place, (Sink){0});
        else
            block->is_live = heap_allocate(heap, block->size, (Sink){0}, &block->place);
        run.lost_blocks += block->is_live && block->is_lost;
        line = format_phrase("heapreel: %s addr=0x%" PRIx64, call->frees ? "free" : "malloc",
                             block->is_live ? placement_pointer(&block->place) : 0);
        if (!call->frees)
            format_append(line.text, sizeof line, " size=%" PRIu32,
                          has_requests ? block->size : block->place.size_bytes);
        if (has_times)
            format_append(line.text, sizeof line, " time=%.0f", call->time * 60000);
        if (run.naming == NAMES_SITES)
            format_append(line.text, sizeof line, " caller=0x%" PRIx32,
                          block->site + 1 + 64 * call->frees);
        if (run.naming != NAMES_NONE)
            format_append(line.text, sizeof line, " owner=task%" PRIu32, block->task);
        add_line(&run, &line, block->kind);
    }
    arrput(run.log, '\0');
    arrfree(calls);
    arrfree(plan.blocks);
    heap_destroy(heap);
    return run;
}

void made_up_run_destroy(MadeUpRun *run) {
    arrfree(run->log);
    arrfree(run->kind_of_line);
}
