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

static OsChild *start_ffmpeg(const Film *film, const char *path, Error *error) {
    char size[32], rate[16], output[4500];
    snprintf(size, sizeof size, "%dx%d", even(film->width), even(film->height));
    snprintf(rate, sizeof rate, "%u", film->fps);
    /* With the protocol named, no path can be taken for an option or a URL. */
    snprintf(output, sizeof output, "file:%s", path);
    // clang-format off
    const char *const arguments[] = {
        "ffmpeg", "-loglevel", "error",
        "-xerror", /* Or it would succeed though a full disk cut the file short. */
        "-f", "rawvideo", "-pixel_format", "yuv420p", "-video_size", size, "-framerate", rate,
        COLOUR_TAGS, /* Or ffmpeg 7 would convert the colours to match the output's tags. */
        "-i", "pipe:0",
        "-c:v", "libx264", "-preset", "veryfast", "-tune", "animation", "-crf", "18",
        "-pix_fmt", "yuv420p", COLOUR_TAGS,
        "-movflags", "+faststart", "-f", "mp4", output, NULL};
    // clang-format on
    return os_child_start(arguments, error);
}

typedef struct {
    OsChild *ffmpeg; /* NULL once it has ended. */
    const char *path;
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
    OsChild *ffmpeg = start_ffmpeg(film, path, error);
    if (!ffmpeg) {
        suggest_ffmpeg(error);
        return NULL;
    }
    Mp4Writer *writer = memory_zeroed(1, sizeof *writer);
    *writer = (Mp4Writer){ffmpeg, path};
    return writer;
}

static bool finish_ffmpeg(Mp4Writer *writer, Error *error) {
    bool ok = os_child_finish(writer->ffmpeg, error);
    writer->ffmpeg = NULL;
    return ok;
}

static bool write_picture(void *context, const Encoded *picture, const Frame *frames,
                          size_t frame_count, Error *error) {
    Mp4Writer *writer = context;
    for (uint32_t ticks = frames_ticks(frames, frame_count); ticks; ticks--)
        if (!os_child_write(writer->ffmpeg, picture->bytes, arrlenu(picture->bytes)))
            return finish_ffmpeg(writer, error) &&
                   error_set(error, "ffmpeg stopped before the last frame");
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
