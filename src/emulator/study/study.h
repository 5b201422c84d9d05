/* study.h: runs an image as often as it takes to get one good run, and to know how far to trust
 * it. */
#pragma once

#include "emulator/study/findings.h"
#include "emulator/study/heap_model.h"

enum { MAX_STUDY_SECONDS = 60 }; /* For each five seconds of the firmware's time, or part. */

typedef struct {
    uint32_t ticks, milliseconds; /* As in RunPlan. */
    bool roomy;                   /* If a request fails, go on with a heap that does not fill. */
    void (*show_progress)(void *context, double fraction_done); /* May be NULL. */
    void *context;
} StudyOptions;

typedef struct {
    RunRecord *run;
    RunFinding *findings; /* stb_ds */
    HeapModel model;
    HeapConfig roomy_heap; /* With no regions unless the run used one. */
} Study;

/* Call study_free whatever it returns. */
bool study_image(const CodeGraph *graph, const KernelLayout *layout, const StudyOptions *options,
                 Study *study, Error *error);
void study_free(Study *study);
