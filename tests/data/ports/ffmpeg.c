/* Stands in for ffmpeg. Its "video" is its arguments and a checksum of its input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

int main(int argc, char **argv) {
#ifdef _WIN32
    _setmode(0, _O_BINARY);
#endif
    FILE *video = fopen(argv[argc - 1] + strlen("file:"), "wb");
    if (!video || getenv("FFMPEG_FAILS")) {
        fputs("no encoder\n", stderr);
        return 9;
    }
    for (int i = 1; i < argc - 1; i++)
        fprintf(video, "[%s]", argv[i]);
    unsigned char bytes[4096];
    unsigned sum = 0;
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        for (size_t i = 0; i < count; i++)
            sum = sum * 31 + bytes[i];
    fprintf(video, " %u\n", sum);
    return fclose(video);
}
