/* Compresses and restores generated data at every level and strategy, and prints checksums. */
#include <stdio.h>
#include <string.h>

#include "zlib.h"

enum { SIZE = 200000, CHUNK = 777 };

static unsigned char plain[SIZE], packed[2 * SIZE], restored[SIZE];

/* Noise, runs and repeats of earlier bytes, so that every kind of block is written. */
static void generate(void) {
    unsigned state = 1;
    for (unsigned at = 0; at < SIZE;) {
        state = state * 1664525 + 1013904223;
        unsigned length = 1 + (state >> 8) % 40, back = 1 + (state >> 14) % 5000;
        for (unsigned end = at + length; at < end && at < SIZE; at++) {
            unsigned noise = (state = state * 69069 + 1) >> 24;
            plain[at] = length % 3 && back <= at ? plain[at - back] : noise % (length * 6);
        }
    }
}

static int round_trip(int level, int strategy, int window) {
    z_stream out = {.next_in = plain, .avail_in = SIZE};
    out.next_out = packed;
    out.avail_out = sizeof packed;
    if (deflateInit2(&out, level, Z_DEFLATED, window, 8, strategy) != Z_OK) return 1;
    if (deflate(&out, Z_FINISH) != Z_STREAM_END) return 1;
    printf("%d %d %d: %lu bytes, crc %08lx, adler %08lx\n", level, strategy, window, out.total_out,
           crc32(0, packed, out.total_out), adler32(1, packed, out.total_out));

    z_stream in = {.next_in = packed, .avail_in = out.total_out, .next_out = restored};
    int status = inflateInit2(&in, window);
    while (status == Z_OK) {
        in.avail_out = SIZE - in.total_out < CHUNK ? SIZE - in.total_out : CHUNK;
        status = inflate(&in, Z_NO_FLUSH);
    }
    deflateEnd(&out);
    inflateEnd(&in);
    return status != Z_STREAM_END || memcmp(plain, restored, SIZE);
}

int main(void) {
    static const int windows[] = {15, -12, 31};
    generate();
    for (int level = 0; level <= 9; level++)
        for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++)
            if (round_trip(level, strategy, windows[(level + strategy) % 3])) return 1;
    printf("%08lx %08lx\n", crc32_combine(123, 456, SIZE), adler32_combine(123, 456, SIZE));
    return 0;
}
