/* png.c: indexed PNG files: one picture, a sequence at a constant rate, or a still per step. */
#include "export/encoder.h"

#include "base/arrays.h"
#include "base/text/prefix.h"

#include <libdeflate.h>

enum { COMPRESSION_LEVEL = 4 };

static unsigned char *deflate_rows(unsigned char *rows, int length, int *out_length, int level) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    size_t capacity = libdeflate_zlib_compress_bound(NULL, (size_t)length);
    unsigned char *out = memory_resize(NULL, capacity);
    *out_length = (int)libdeflate_zlib_compress(compressor, rows, (size_t)length, out, capacity);
    libdeflate_free_compressor(compressor);
    return out;
}

static void *allocate(size_t size_bytes) {
    return memory_resize(NULL, size_bytes);
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ZLIB_COMPRESS deflate_rows
#define STBIW_CRC32(bytes, length) libdeflate_crc32(0, bytes, (size_t)(length))
#define STBIW_MALLOC allocate
#define STBIW_REALLOC memory_resize
#define STBIW_FREE free
#include <stb_image_write.h>

/* A PNG starts with a signature and the IHDR chunk. A chunk is length, type, data and checksum. */
enum {
    SIGNATURE_BYTES = 8,
    CHUNK_LEAD_BYTES = 8,
    IHDR_DATA_BYTES = 13,
    HEAD_BYTES = SIGNATURE_BYTES + CHUNK_LEAD_BYTES + IHDR_DATA_BYTES + 4,
    COLOUR_TYPE_OFFSET = 9,
    COLOUR_TYPE_INDEXED = 3
};

/* The chunk after IHDR. It tells heapreel's frames from other files with such names. */
static const char maker[] = "Software\0heapreel";

static void put_bytes(uint8_t **out, const void *bytes, size_t length) {
    memcpy(arraddnptr(*out, length), bytes, length);
}

static void put_number(uint8_t **out, uint32_t number) {
    for (int shift = 24; shift >= 0; shift -= 8)
        arrput(*out, (uint8_t)(number >> shift));
}

static void put_chunk(uint8_t **out, const char *type, const void *data, size_t length) {
    put_number(out, (uint32_t)length);
    put_bytes(out, type, 4);
    put_bytes(out, data, length);
    put_number(out, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, length));
}

/* stb writes the indices as one grey channel; the colour type and a palette make them colours. */
static void encode(const Film *film, const Canvas *previous, const Canvas *canvas, Encoded *out) {
    (void)previous;
    int length = 0;
    uint8_t *grey = stbi_write_png_to_mem(canvas->pixels, 0, film->width, film->height, 1, &length);
    uint8_t *header = grey + SIGNATURE_BYTES + CHUNK_LEAD_BYTES;
    header[COLOUR_TYPE_OFFSET] = COLOUR_TYPE_INDEXED;
    put_bytes(&out->bytes, grey, SIGNATURE_BYTES);
    put_chunk(&out->bytes, "IHDR", header, IHDR_DATA_BYTES);
    put_chunk(&out->bytes, "tEXt", maker, sizeof maker - 1);
    put_chunk(&out->bytes, "PLTE", film->theme->palette, sizeof film->theme->palette);
    put_bytes(&out->bytes, grey + HEAD_BYTES, (size_t)length - HEAD_BYTES);
    free(grey);
}

typedef struct {
    const Film *film;
    uint32_t ticks_done;
} PngWriter;

static void *open_writer(const Film *film, Error *error) {
    (void)error;
    /* These are the libraries' globals, so they are set before any thread starts. */
    libdeflate_set_memory_allocator(allocate, free);
    stbi_write_force_png_filter = 0;
    stbi_write_png_compression_level = COMPRESSION_LEVEL;
    PngWriter *writer = memory_zeroed(1, sizeof *writer);
    writer->film = film;
    return writer;
}

static bool close_writer(void *writer, bool complete, Error *error) {
    (void)error;
    free(writer);
    return complete;
}

static bool write_named(PngWriter *writer, const char *name, const Encoded *picture, Error *error) {
    return staging_write(writer->film->staging, name, picture->bytes, arrlenu(picture->bytes),
                         error);
}

static bool write_single(void *writer, const Encoded *picture, const Frame *frames,
                         size_t frame_count, Error *error) {
    (void)frames, (void)frame_count;
    return write_named(writer, NULL, picture, error);
}

static bool write_frames(void *context, const Encoded *picture, const Frame *frames,
                         size_t frame_count, Error *error) {
    PngWriter *writer = context;
    for (uint32_t ticks = frames_ticks(frames, frame_count); ticks; ticks--) {
        char name[32];
        snprintf(name, sizeof name, "frame_%05u.png", writer->ticks_done++);
        if (!write_named(writer, name, picture, error))
            return false;
    }
    return true;
}

static bool write_stills(void *context, const Encoded *picture, const Frame *frames,
                         size_t frame_count, Error *error) {
    PngWriter *writer = context;
    int digits = MAX(5, snprintf(NULL, 0, "%u", arrlast(writer->film->frames).moment.step));
    for (const Frame *frame = frames; frame < frames + frame_count; frame++) {
        char name[48];
        snprintf(name, sizeof name, "step_%0*u%s.png", digits, frame->number, frame->suffix);
        if (!write_named(writer, name, picture, error))
            return false;
    }
    return true;
}

static bool has_frame_name(const char *name) {
    if (!has_prefix(name, "frame_") && !has_prefix(name, "step_"))
        return false;
    const char *number = strchr(name, '_') + 1, *rest = number + strspn(number, "0123456789");
    if (rest - number < 5)
        return false;
    if (has_prefix(rest, "_post"))
        rest += 5 + strspn(rest + 5, "0123456789");
    return strcmp(rest, ".png") == 0 || strcmp(rest, "_question.png") == 0;
}

static bool is_earlier_frame(const char *path, const char *name) {
    FILE *file = has_frame_name(name) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[HEAD_BYTES + CHUNK_LEAD_BYTES + sizeof maker - 1];
    bool is_whole = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return is_whole && memcmp(start + HEAD_BYTES + CHUNK_LEAD_BYTES, maker, sizeof maker - 1) == 0;
}

#define PNG_ENCODER .batch_frames = 8, .encode = encode, .open = open_writer, .close = close_writer

const Encoder png_encoder = {PNG_ENCODER, .write = write_single};
const Encoder frames_encoder = {PNG_ENCODER, .write = write_frames, .fills_folder = true,
                                .is_stale = is_earlier_frame};
const Encoder stills_encoder = {PNG_ENCODER, .write = write_stills, .fills_folder = true,
                                .is_stale = is_earlier_frame};
