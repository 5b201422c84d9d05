/* mp4.c: H.264 through the user's ffmpeg, in the form that browsers and PowerPoint play. */
#include "export/encoder.h"

#include "base/arrays.h"
#include "base/os/os.h"

#include <math.h>

enum { MOST_EXTENT_PX = 4096 }; /* What H.264 players commonly decode. */

typedef struct {
    uint8_t luma, blue, red;
} Yuv;

/* BT.709 in studio range, which is what players assume and what the file is tagged with. */
static Yuv to_yuv(Rgb rgb) {
    double luma = 0.2126 * rgb.red + 0.7152 * rgb.green + 0.0722 * rgb.blue;
    return (Yuv){(uint8_t)lround(16 + luma * 219 / 255),
                 (uint8_t)lround(128 + (rgb.blue - luma) / 1.8556 * 224 / 255),
                 (uint8_t)lround(128 + (rgb.red - luma) / 1.5748 * 224 / 255)};
}

/* Four pixels share one colour sample, so an odd size gets its last row or column twice. */
static int even(int extent) {
    return extent + extent % 2;
}

/* Planar yuv420p. Through the palette this is far cheaper than ffmpeg's own conversion, and it is
 * done once for a picture that holds. */
static void encode(const Film *film, const Canvas *previous, const Canvas *canvas, Encoded *out) {
    (void)previous;
    Yuv colours[256];
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        colours[i] = to_yuv(film->theme->palette[i]);
    size_t width = even(film->width), height = even(film->height), area = width * height;
    uint8_t *luma = arraddnptr(out->bytes, area * 3 / 2);
    uint8_t *blue = luma + area, *red = blue + area / 4;
    for (int y = 0; y < film->height; y += 2, luma += width) {
        const Colour *upper = canvas->pixels + (size_t)y * film->width;
        const Colour *lower = y + 1 < film->height ? upper + film->width : upper;
        for (int x = 0; x < film->width; x += 2, luma += 2) {
            int next = MIN(x + 1, film->width - 1);
            Yuv a = colours[upper[x]], b = colours[upper[next]];
            Yuv c = colours[lower[x]], d = colours[lower[next]];
            luma[0] = a.luma, luma[1] = b.luma, luma[width] = c.luma, luma[width + 1] = d.luma;
            *blue++ = (uint8_t)((a.blue + b.blue + c.blue + d.blue + 2) / 4);
            *red++ = (uint8_t)((a.red + b.red + c.red + d.red + 2) / 4);
        }
    }
}

#define COLOUR_TAGS                                                                                \
    "-color_range", "tv", "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"

/* ffmpeg 4 knows this option only as -vsync, and ffmpeg 9 only as -fps_mode. */
static const char *frame_rate_option(const char *output) {
    const char *const trial[] = {"ffmpeg", "-fps_mode", "passthrough", "-version", output, NULL};
    OsChild *ffmpeg = os_child_start(trial, &(Error){0});
    return ffmpeg && os_child_finish(ffmpeg, &(Error){0}) ? "-fps_mode" : "-vsync";
}

static OsChild *start_ffmpeg(const char *path, Error *error) {
    char output[4500];
    /* With the protocol named, no path can be taken for an option or a URL. */
    snprintf(output, sizeof output, "file:%s", path);
    // clang-format off
    const char *const arguments[] = {
        "ffmpeg", "-loglevel", "error",
        "-xerror", /* Or it would succeed though a full disk cut the file short. */
        "-f", "ivf", "-probesize", "32",
        COLOUR_TAGS, /* Or ffmpeg 7 would convert the colours to match the output's tags. */
        "-i", "pipe:0",
        frame_rate_option(output), "passthrough", /* Or it would fill the held pictures in again. */
        "-c:v", "libx264", "-preset", "superfast", "-crf", "18",
        "-bf", "0", /* Reordered frames of uneven length confuse some players. */
        "-pix_fmt", "yuv420p", COLOUR_TAGS,
        "-movflags", "+faststart", "-f", "mp4", output, NULL};
    // clang-format on
    return os_child_start(arguments, error);
}

typedef struct {
    OsChild *ffmpeg; /* NULL once it has ended. */
    const char *path;
    const Film *film;
    uint32_t ticks_done, tick_count;
} Mp4Writer;

static bool suggest_ffmpeg(Error *error) {
    return error_hint(error, "MP4 needs ffmpeg with libx264 (%s ffmpeg); a GIF does not",
                      os_install_command);
}

static void *open_writer(const Film *film, Error *error) {
    if (MAX(film->width, film->height) > MOST_EXTENT_PX) {
        error_usage(error, "an MP4 is at most %d pixels wide and high", MOST_EXTENT_PX);
        return NULL;
    }
    const char *path = staging_reserve(film->staging, NULL, error);
    if (!path)
        return NULL;
    OsChild *ffmpeg = start_ffmpeg(path, error);
    if (!ffmpeg) {
        suggest_ffmpeg(error);
        return NULL;
    }
    Mp4Writer *writer = memory_zeroed(1, sizeof *writer);
    *writer = (Mp4Writer){ffmpeg, path, film, 0, frames_ticks(film->frames, arrlenu(film->frames))};
    return writer;
}

static bool finish_ffmpeg(Mp4Writer *writer, Error *error) {
    bool ok = os_child_finish(writer->ffmpeg, error);
    writer->ffmpeg = NULL;
    return ok;
}

/* IVF is the simplest container in which a raw frame carries its time. It is all 32-bit words. */
static bool send_words(const Mp4Writer *writer, const uint32_t *words, size_t count) {
    uint8_t bytes[32];
    for (size_t i = 0; i < 4 * count; i++)
        bytes[i] = (uint8_t)(words[i / 4] >> i % 4 * 8);
    return os_child_write(writer->ffmpeg, bytes, 4 * count);
}

static bool send_frame(const Mp4Writer *writer, const Encoded *picture, uint32_t tick) {
    enum { DKIF = 0x46494B44, I420 = 0x30323449, VERSION_0_OF_32_BYTES = 32 << 16 };
    const Film *film = writer->film;
    uint32_t size = even(film->width) | even(film->height) << 16;
    const uint32_t head[] = {DKIF, VERSION_0_OF_32_BYTES, I420, size, film->fps,
                             1,    writer->tick_count,    0};
    const uint32_t frame[] = {(uint32_t)arrlenu(picture->bytes), tick, 0};
    return (tick || send_words(writer, head, COUNT_OF(head))) &&
           send_words(writer, frame, COUNT_OF(frame)) &&
           os_child_write(writer->ffmpeg, picture->bytes, arrlenu(picture->bytes));
}

/* A picture that holds is sent once a second, which players need to seek. The film's last tick is
 * sent too, since a file has no length beyond its last frame. */
static bool write_picture(void *context, const Encoded *picture, const Frame *frames,
                          size_t frame_count, Error *error) {
    Mp4Writer *writer = context;
    for (uint32_t held = 0, ticks = frames_ticks(frames, frame_count); held < ticks; held++) {
        uint32_t tick = writer->ticks_done++;
        bool is_due = held % writer->film->fps == 0 || writer->ticks_done == writer->tick_count;
        if (is_due && !send_frame(writer, picture, tick))
            return finish_ffmpeg(writer, error) &&
                   error_set(error, "ffmpeg stopped before the last frame");
    }
    return true;
}

static bool close_writer(void *context, bool complete, Error *error) {
    Mp4Writer *writer = context;
    bool ok = complete && finish_ffmpeg(writer, error) &&
              (os_stamp(writer->path).size_bytes || error_set(error, "ffmpeg wrote no video"));
    os_child_kill(writer->ffmpeg);
    free(writer);
    return ok;
}

const Encoder mp4_encoder = {.batch_frames = 1,
                             .encode = encode,
                             .open = open_writer,
                             .write = write_picture,
                             .close = close_writer};
