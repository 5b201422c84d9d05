#include "log/read/conventions.h"

#include "base/arrays.h"
#include "log/read/notation.h"
#include "log/read/sample_score.h"

static bool frees(const LineLayout *layout) {
    return layout->meaning == SAYS_FREE;
}

static bool tells_of_failure(const LineLayout *layout) {
    return layout->meaning == SAYS_ALLOCATE && !layout->readings[0].address.length;
}

/* A tool's lines win over the program's own remarks among them, unless they are a mere sprinkle. */
static FormatId choose_format(const SampleLine *sample) {
    size_t counts[FORMAT_COUNT] = {0};
    bool proven[FORMAT_COUNT] = {false};
    for_each (line, sample) {
        const LineLayout *layout = &line->layout;
        bool is_call = layout->meaning >= SAYS_ALLOCATE;
        counts[layout->format] += is_call && layout->looks >= LOOKS_TERSE;
        proven[layout->format] |= layout->meaning != SAYS_PUZZLE && layout->looks == LOOKS_PROVEN;
    }
    if (proven[FORMAT_PATTERN] || proven[FORMAT_TRACE])
        return proven[FORMAT_PATTERN] ? FORMAT_PATTERN : FORMAT_TRACE;
    FormatId best = FORMAT_HOME_MADE;
    for (FormatId id = FORMAT_TRACE; id < FORMAT_COUNT; id++)
        if (proven[id] && counts[id] * (best == FORMAT_HOME_MADE ? 4 : 1) > counts[best])
            best = id;
    return best;
}

static bool is_home_made(const LineLayout *layout) {
    return layout->format == FORMAT_HOME_MADE || layout->looks < LOOKS_PROVEN;
}

static bool has_call_wording(const Ruling *ruling, FormatId format, bool freeing) {
    for_each (wording, ruling->wordings)
        if (wording->use == WORDING_CALL && wording->first.format == format &&
            wording->first.meaning >= SAYS_ALLOCATE && frees(&wording->first) == freeing)
            return true;
    return false;
}

/* Whether a wording can be a call under the format. Patterns for only one kind of call leave the
 * other kind to the home-made reader. */
static bool is_eligible(const Ruling *ruling, const LineLayout *layout) {
    if (layout->format == ruling->format)
        return true;
    if (ruling->format == FORMAT_PATTERN)
        return is_home_made(layout) && (layout->meaning == SAYS_PUZZLE ||
                                        !has_call_wording(ruling, FORMAT_PATTERN, frees(layout)));
    return ruling->format == FORMAT_HOME_MADE && is_home_made(layout);
}

static void admit_eligible(Ruling *ruling) {
    for_each (wording, ruling->wordings) {
        wording->use = wording->first.format == ruling->format ? WORDING_CALL : WORDING_IGNORED;
        wording->choice = wording->rival = 0;
    }
    for_each (wording, ruling->wordings)
        if (is_eligible(ruling, &wording->first))
            wording->use = WORDING_CALL;
}

static bool is_open_to_choice(const Wording *wording, bool freeing) {
    return wording->use == WORDING_CALL && wording->first.likely_count > 1 &&
           wording->first.looks > LOOKS_REMOTE && frees(&wording->first) == freeing;
}

/* An allocation's true address only looks right if the frees are read rightly too. */
static long score_with_best_free(Ruling *ruling, const SampleLine *sample) {
    long best = trial_run(ruling, sample, NULL);
    for_each (wording, ruling->wordings) {
        if (!is_open_to_choice(wording, true))
            continue;
        for (size_t i = 1; i < wording->first.likely_count; i++) {
            wording->choice = wording->first.readings[i].choice;
            long score = trial_run(ruling, sample, NULL);
            best = MAX(best, score);
        }
        wording->choice = 0;
        break;
    }
    return best;
}

static void choose_reading(Ruling *ruling, const SampleLine *sample, Wording *wording) {
    long scores[MAX_READINGS];
    const LineReading *readings = wording->first.readings;
    uint8_t best = 0, count = wording->first.likely_count;
    for (uint8_t i = 0; i < count; i++) {
        wording->choice = readings[i].choice;
        scores[i] = frees(&wording->first) ? trial_run(ruling, sample, NULL)
                                           : score_with_best_free(ruling, sample);
        best = scores[i] > scores[best] ? i : best;
    }
    wording->choice = wording->rival = readings[best].choice;
    /* The size on a free changes no result, so a doubt about it is not worth a word. */
    for (uint8_t i = count; i-- > 0;)
        if (i != best && scores[i] == scores[best] &&
            (!frees(&wording->first) ||
             readings[i].address.offset != readings[best].address.offset))
            wording->rival = readings[i].choice;
}

/* Allocations go first, since a free can only be judged by the blocks that it finds. */
static void choose_readings(Ruling *ruling, const SampleLine *sample) {
    enum { MOST_WORDINGS_TRIED = 6 };
    for (int freeing = 0; freeing < 2; freeing++) {
        int tried = 0;
        for_each (wording, ruling->wordings)
            if (is_open_to_choice(wording, freeing) && tried++ < MOST_WORDINGS_TRIED)
                choose_reading(ruling, sample, wording);
    }
}

/* `expected` is how a line must look, if not plain, to count without pairing with any other. */
static uint64_t rank(const Wording *wording, const Tally *tally, Looks expected) {
    Looks looks = wording->first.looks;
    if (wording->first.meaning == SAYS_EITHER)
        return looks > LOOKS_REMOTE;
    /* In enough noise, a letter will stand beside two numbers now and then. */
    if (looks <= LOOKS_TERSE && tally->blocks < 4 && tally->blocks * 500 < tally->last_line)
        return 0;
    bool convincing = tally->paired || looks >= LOOKS_PLAIN || looks == expected ||
                      (!frees(&wording->first) && looks == LOOKS_PROSE);
    if (!convincing || tells_of_failure(&wording->first))
        return 0;
    uint64_t weight = (uint64_t)(tally->paired + tally->echoes) * 4 + tally->lines;
    return 2 + (weight << 2 * MIN(looks, LOOKS_PLAIN));
}

/* The wording that most surely tells the allocations, or the frees; NULL if none does. */
static const Wording *find_leader(const Ruling *ruling, const Tally *tallies, bool freeing,
                                  Looks expected) {
    const Wording *leader = NULL;
    uint64_t best = 0;
    for_each (wording, ruling->wordings) {
        if (wording->use != WORDING_CALL || wording->first.meaning < SAYS_ALLOCATE ||
            frees(&wording->first) != freeing)
            continue;
        uint64_t own = rank(wording, &tallies[wording - ruling->wordings], expected);
        leader = own > best ? wording : leader;
        best = MAX(best, own);
    }
    return leader;
}

/* What becomes of a line that is not taken as a call. */
static WordingUse dismiss(const LineLayout *layout, const LineLayout *leader) {
    bool garbled = layout->looks <= LOOKS_TERSE && !frees(layout) && leader &&
                   layout->label_key == leader->label_key;
    return garbled || layout->looks >= LOOKS_PLAIN ? WORDING_PUZZLING : WORDING_IGNORED;
}

static WordingUse judge(const LineLayout *layout, const Tally *tally, const LineLayout *leader) {
    if (layout == leader || layout->looks == LOOKS_PROVEN || layout->meaning < SAYS_ALLOCATE)
        return WORDING_CALL;
    if (tells_of_failure(layout))
        return layout->looks >= LOOKS_PROSE ? WORDING_CALL : WORDING_IGNORED;
    if (!leader || layout->meaning == SAYS_EITHER ||
        (layout->looks < LOOKS_PROSE && layout->looks < leader->looks))
        return dismiss(layout, leader);
    if (tally->echoes * 2 > tally->lines)
        return WORDING_ECHO;
    bool stands_alone = layout->looks == LOOKS_PLAIN || layout->verb_key == leader->verb_key;
    if (frees(layout))
        stands_alone = layout->looks == LOOKS_PLAIN && layout->label_key == leader->label_key;
    return tally->paired || (stands_alone && !tally->covering) ? WORDING_CALL
                                                               : dismiss(layout, leader);
}

static void sift_wordings(Ruling *ruling, const SampleLine *sample) {
    Tally *tallies = memory_zeroed(arrlenu(ruling->wordings) + 1, sizeof *tallies);
    trial_run(ruling, sample, tallies);
    const Wording *leaders[2] = {find_leader(ruling, tallies, false, LOOKS_TERSE)};
    bool terse = leaders[0] && leaders[0]->first.looks == LOOKS_TERSE;
    leaders[1] = find_leader(ruling, tallies, true, terse ? LOOKS_TERSE : LOOKS_PLAIN);
    for_each (wording, ruling->wordings) {
        const Wording *leader = leaders[frees(&wording->first)];
        if (wording->use == WORDING_CALL)
            wording->use = judge(&wording->first, &tallies[wording - ruling->wordings],
                                 leader ? &leader->first : NULL);
    }
    free(tallies);
}

static bool reads_alike(const Ruling *a, const Ruling *b) {
    for (size_t i = 0; a->wordings && b->wordings && i < arrlenu(a->wordings); i++)
        if (a->wordings[i].use != b->wordings[i].use ||
            a->wordings[i].choice != b->wordings[i].choice)
            return false;
    return a->format == b->format && memcmp(&a->habits, &b->habits, sizeof a->habits) == 0;
}

bool ruling_reach(Ruling *ruling, const SampleLine *sample, FormatId demanded) {
    Ruling earlier = *ruling;
    earlier.wordings = NULL;
    for_each (wording, ruling->wordings)
        arrput(earlier.wordings, *wording);

    ruling->format = demanded == FORMAT_COUNT ? choose_format(sample) : demanded;
    ruling->habits = (Habits){.address_radix = 16, .size_radix = 10};
    admit_eligible(ruling);
    if (ruling->format <= FORMAT_PATTERN) {
        habits_choose_radixes(ruling, sample);
        choose_readings(ruling, sample);
        sift_wordings(ruling, sample);
        habits_choose_radixes(ruling, sample);
    }
    habits_choose_styles(ruling, sample);

    bool changed = !reads_alike(ruling, &earlier);
    arrfree(earlier.wordings);
    return changed;
}

/* A failure's short address can make an old wording look new. */
static bool allocates_by_known_verb(const Ruling *ruling, const LineLayout *layout) {
    for_each (wording, ruling->wordings)
        if (wording->use == WORDING_CALL && wording->first.meaning == layout->meaning &&
            wording->first.verb_key == layout->verb_key && wording->first.looks <= layout->looks)
            return !frees(layout);
    return false;
}

WordingUse ruling_on_newcomer(const Ruling *ruling, const LineLayout *layout) {
    if (!is_eligible(ruling, layout))
        return WORDING_IGNORED;
    bool first_of_its_kind = !has_call_wording(ruling, layout->format, frees(layout));
    Looks enough = tells_of_failure(layout) || first_of_its_kind ? LOOKS_PROSE : LOOKS_PLAIN;
    return layout->meaning < SAYS_ALLOCATE || layout->looks >= enough ||
                   allocates_by_known_verb(ruling, layout)
               ? WORDING_CALL
               : WORDING_IGNORED;
}
