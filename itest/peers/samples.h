/* Options, sample bodies and statistics, for px4like, ddsprobe and floor. It is both C and C++. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
/* Sample body (little endian): u64 CLOCK_MONOTONIC ns, u32 sequence, u32 run id, then byte i = (u8)(sequence + i). */
#define MAXT 200
#define MAXSEQ (1u << 24)
typedef struct {
    char name[128], type[128];
    int size;
} Topic;
static int64_t now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}
static int g_argc;
static char **g_argv;
static const char *opt(const char *n, const char *d) {
    for (int i = 1; i + 1 < g_argc; i++)
        if (!strcmp(g_argv[i], n))
            return g_argv[i + 1];
    return d;
}
static long num(const char *n, long d) {
    const char *s = opt(n, NULL);
    return s ? strtol(s, NULL, 0) : d;
}
static int flag(const char *n) {
    for (int i = 1; i < g_argc; i++)
        if (!strcmp(g_argv[i], n))
            return 1;
    return 0;
}
static void event(const char *e, long v) {
    fprintf(stderr, "{\"event\":\"%s\",\"value\":%ld,\"t_ns\":%lld}\n", e, v, (long long)now_ns());
}
static volatile sig_atomic_t g_stop;
static void on_signal(int s) {
    (void)s;
    g_stop = 1;
}
static void init_common(int c, char **v) {
    g_argc = c;
    g_argv = v;
    signal(SIGTERM, on_signal);
    signal(SIGINT, on_signal);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_TIMERSLACK, 1);
}
static inline void sleep_until(int64_t t) {
    struct timespec s = {(time_t)(t / 1000000000), (long)(t % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &s, NULL);
}
static void fill(uint8_t *b, int n, uint32_t seq, uint32_t run) {
    for (int i = 16; i < n; i++)
        b[i] = (uint8_t)(seq + i);
    int64_t t = now_ns();
    memcpy(b, &t, 8);
    memcpy(b + 8, &seq, 4);
    memcpy(b + 12, &run, 4);
}
/* Topics: rt/[ns/]fmu/<dir>/bench_NN of type bench_msgs::msg::dds_::Bench<size>_, or lines "<dir> <name> <type> <size>" of --topics FILE. */
static int load_topics(Topic *t, const char *dir, int n, int size) {
    const char *ns = opt("--ns", ""), *file = opt("--topics", NULL);
    int k = 0;
    if (n > MAXT)
        n = MAXT;
    if (!file) {
        for (; k < n; k++) {
            snprintf(t[k].name, 128, "rt/%s%sfmu/%s/bench_%02d", ns, *ns ? "/" : "", dir, k);
            snprintf(t[k].type, 128, "bench_msgs::msg::dds_::Bench%d_", size);
            t[k].size = size;
        }
        return n;
    }
    FILE *f = fopen(file, "r");
    char d[8], name[80];
    if (!f) {
        perror(file);
        exit(2);
    }
    while (k < n && fscanf(f, "%7s %79s %127s %d", d, name, t[k].type, &t[k].size) == 4)
        if (!strcmp(d, dir))
            snprintf(t[k++].name, 128, "rt/%s%sfmu/%s/%s", ns, *ns ? "/" : "", dir, name);
    fclose(f);
    return k;
}
static struct {
    long received, unique, dup, ooo, corrupt, warmup, nlat;
    int64_t first, last, high;
    uint32_t run, top[MAXT];
    uint8_t *seen;
    float *lat;
} S;
static void stats_init(void) {
    S.seen = (uint8_t *)calloc(MAXSEQ, 1);
    S.lat = (float *)calloc(MAXSEQ, 4);
    S.warmup = num("--warmup", 0);
    S.high = -1;
}
static void stats_add(int topic, const uint8_t *b, int n) {
    int64_t t = now_ns(), sent;
    uint32_t seq, run;
    S.received++;
    S.last = t;
    if (!S.first)
        S.first = t;
    if (n < 16) {
        S.unique++;
        return;
    }
    memcpy(&sent, b, 8);
    memcpy(&seq, b + 8, 4);
    memcpy(&run, b + 12, 4);
    if (seq >= MAXSEQ) {
        S.corrupt++;
        return;
    }
    for (int i = 16; i < n - 3; i++)
        if (b[i] != (uint8_t)(seq + i)) {
            S.corrupt++;
            return;
        } /* the last 3 bytes may be RTPS padding */
    if (run != S.run) {
        S.run = run;
        event("first", run);
        memset(S.seen, 0, (size_t)(S.high + 1));
        memset(S.top, 0, sizeof S.top);
        S.high = -1;
    }
    if (S.seen[seq]) {
        S.dup++;
        return;
    }
    S.seen[seq] = 1;
    S.unique++;
    if (seq > S.high)
        S.high = seq;
    if (seq < S.top[topic])
        S.ooo++;
    else
        S.top[topic] = seq; /* order is per topic */
    if (seq >= S.warmup && S.nlat < MAXSEQ)
        S.lat[S.nlat++] = (float)(t - sent) / 1e3f;
}
static int cmpf(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}
static double pct(double p) { return S.nlat ? S.lat[(long)(p * (S.nlat - 1))] : 0; }
static void stats_print(long expect) {
    qsort(S.lat, S.nlat, 4, cmpf);
    long lost = (expect > 0 ? expect : S.high + 1) - S.unique;
    printf("\"received\":%ld,\"lost\":%ld,\"duplicate\":%ld,\"out_of_order\":%ld,\"corrupt\":%ld,\"rx_rate\":%.0f,\"p50_us\":%."
           "1f,\"p90_us\":%.1f,\"p99_us\":%.1f,\"p999_us\":%.1f,\"max_us\":%.1f",
           S.received, lost < 0 ? 0 : lost, S.dup, S.ooo, S.corrupt,
           S.last > S.first ? (S.received - 1) * 1e9 / (S.last - S.first) : 0, pct(.5), pct(.9), pct(.99), pct(.999), pct(1));
}
