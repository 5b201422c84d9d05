/* pipeline.c: an export without threads. Each frame is made when it is asked for. */
#include "export/pipeline.h"

#include "base/arrays.h"
#include "export/frame_maker.h"

struct Pipeline {
    FrameMaker maker;
    size_t frames_taken;
};

Pipeline *pipeline_start(const Story *story, Picture *picture, const View *view, const Film *film,
                         const Encoder *encoder, Error *error) {
    (void)story, (void)error;
    Pipeline *pipeline = memory_zeroed(1, sizeof *pipeline);
    pipeline->maker = frame_maker_create(film, encoder, view, picture);
    return pipeline;
}

void pipeline_next(Pipeline *pipeline, Encoded *encoded) {
    frame_maker_encode(&pipeline->maker, pipeline->frames_taken++, encoded);
}

void pipeline_stop(Pipeline *pipeline) {
    if (pipeline)
        frame_maker_destroy(&pipeline->maker);
    free(pipeline);
}
