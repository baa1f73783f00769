/*
 * The part of the DDS test peer that does not depend on the vendor. It is both C and C++.
 *
 *   peer DOMAIN [USER_DATA [defaults]]      with "defaults", the vendor's own transports and discovery
 *
 * Commands, one a line on standard input, whose end makes the peer leave the domain:
 *   writer|reader ID TOPIC TYPE RELIABLE DURABLE DEPTH DEADLINE_MS LEASE_MS USER_DATA    0 is keep-all, or endless
 *   relate ID HEX                   Fast DDS: the related sample identity (GUID, then the number's 8 bytes, high
 *                                   first) of the writer's next samples
 *   write ID HEX                    a payload, with its encapsulation header
 *   timed ID HEX                    the same, with a "wrote" event when the library has taken it
 *   first ID HEX                    as timed, once the writer has a match; later commands wait for that
 *   stream ID COUNT RATE BYTES      numbered bodies, from a thread of their own; a rate of 0 is no limit
 *   close ID
 * Events, one a line on standard output:
 *   guid ID HEX | matched ID COUNT | sample ID HEX | streamed ID | wrote ID MONOTONIC_NS
 *   identity ID HEX                 Fast DDS, before each sample: its own identity, then its related one
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ENDPOINTS = 1024, HEADER_BYTES = 4, BLOCKING_SECONDS = 60 };

typedef struct {
    int id, writer, reliable, durable, depth, deadline_ms, lease_ms;
    char topic[300], type[300], user_data[300];
} Spec;

typedef struct {
    int id, count, rate, bytes;
} Stream;

static void vendor_start(int domain, const char *user_data, int defaults);
static void vendor_open(const Spec *spec);
static void vendor_write(int id, const unsigned char *payload, size_t bytes);
static void vendor_relate(int id, const unsigned char *identity, size_t bytes);
static void vendor_close(int id);
static void vendor_stop(void);

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed to %s\n", what);
        _Exit(1);
    }
}

static int matches[MAX_ENDPOINTS];
static pthread_mutex_t matches_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t matches_changed = PTHREAD_COND_INITIALIZER;

static void report_matched(int id, int count) {
    pthread_mutex_lock(&matches_lock);
    matches[id] = count;
    pthread_cond_signal(&matches_changed);
    pthread_mutex_unlock(&matches_lock);
    printf("matched %d %d\n", id, count);
}

static void report(const char *event, int id, const unsigned char *payload, size_t bytes) {
    char *hex = (char *) calloc(2 * bytes + 1, 1);
    for (size_t i = 0; i < bytes; i++) {
        hex[2 * i] = "0123456789abcdef"[payload[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[payload[i] & 15];
    }
    printf("%s %d %s\n", event, id, hex);
    free(hex);
}

static void write_timed(int id, const unsigned char *payload, size_t bytes) {
    vendor_write(id, payload, bytes);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("wrote %d %lld\n", id, now.tv_sec * 1000000000LL + now.tv_nsec);
}

static void write_on_match(int id, const unsigned char *payload, size_t bytes) {
    pthread_mutex_lock(&matches_lock);
    while (!matches[id]) {
        pthread_cond_wait(&matches_changed, &matches_lock);
    }
    pthread_mutex_unlock(&matches_lock);
    write_timed(id, payload, bytes);
}

static void pass_hex(void (*take)(int, const unsigned char *, size_t), int id, const char *hex) {
    size_t bytes = strcspn(hex, "\n") / 2;
    unsigned char *payload = (unsigned char *) malloc(bytes);
    for (size_t i = 0; i < bytes; i++) {
        char digits[] = {hex[2 * i], hex[2 * i + 1], 0};
        payload[i] = (unsigned char) strtol(digits, NULL, 16);
    }
    take(id, payload, bytes);
    free(payload);
}

/* Body N starts with N in four little-endian bytes; after them, byte I is N + I. */
static void *run_stream(void *argument) {
    const Stream *stream = (const Stream *) argument;
    unsigned char *payload = (unsigned char *) calloc(HEADER_BYTES + stream->bytes, 1);
    payload[1] = 1;
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int n = 0; n < stream->count; n++) {
        int64_t due_ns = start.tv_nsec + (stream->rate ? n * 1000000000LL / stream->rate : 0);
        struct timespec due = {(time_t) (start.tv_sec + due_ns / 1000000000), (long) (due_ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (int i = 0; i < stream->bytes; i++) {
            payload[HEADER_BYTES + i] = (unsigned char) (i < 4 ? n >> (8 * i) : n + i);
        }
        vendor_write(stream->id, payload, HEADER_BYTES + stream->bytes);
    }
    printf("streamed %d\n", stream->id);
    free(payload);
    return NULL;
}

int main(int argc, char **argv) {
    static Stream streams[MAX_ENDPOINTS];
    require(argc >= 2 && argc <= 4, "read the command line: peer DOMAIN [USER_DATA [defaults]]");
    setvbuf(stdout, NULL, _IOLBF, 0);
    vendor_start(atoi(argv[1]), argc > 2 ? argv[2] : "", argc > 3);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        char command[16];
        int id, rest;
        require(sscanf(line, "%15s %d %n", command, &id, &rest) == 2 && id >= 0 && id < MAX_ENDPOINTS, "read a command");
        if (!strcmp(command, "write")) {
            pass_hex(vendor_write, id, line + rest);
        } else if (!strcmp(command, "timed")) {
            pass_hex(write_timed, id, line + rest);
        } else if (!strcmp(command, "first")) {
            pass_hex(write_on_match, id, line + rest);
        } else if (!strcmp(command, "relate")) {
            pass_hex(vendor_relate, id, line + rest);
        } else if (!strcmp(command, "stream")) {
            Stream *stream = &streams[id];
            pthread_t thread;
            stream->id = id;
            require(sscanf(line + rest, "%d %d %d", &stream->count, &stream->rate, &stream->bytes) == 3, "read a stream");
            require(!pthread_create(&thread, NULL, run_stream, stream) && !pthread_detach(thread), "start a stream");
        } else if (!strcmp(command, "close")) {
            vendor_close(id);
        } else {
            Spec spec;
            spec.id = id;
            spec.writer = !strcmp(command, "writer");
            spec.user_data[0] = 0;
            require(sscanf(line + rest, "%299s %299s %d %d %d %d %d %299s", spec.topic, spec.type, &spec.reliable,
                           &spec.durable, &spec.depth, &spec.deadline_ms, &spec.lease_ms, spec.user_data) >= 7,
                    "read an endpoint");
            vendor_open(&spec);
        }
    }
    vendor_stop();
    _Exit(0);
}
