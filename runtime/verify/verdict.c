/* The process forks before `main`. The child is the program, and keeps the score in shared memory.
 * The parent waits for it, stops it if a kernel hangs, and has the last word. */
#include "runtime/verify/verdict.h"

#include "runtime/api/accelerator.h"
#include "runtime/api/device.h"
#include "runtime/verify/recording.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, DEFAULT_PATIENCE = 20, TARGET_SLOWDOWN = 50, WALL_SLOWDOWN = 10 };

typedef struct {
    uint64_t launches, failed_launches, rejected_launches, warnings;
    Exemptions exempt;
    char kernel[256]; /* empty between launches */
    char failure[1024];
    char suspect[512]; /* a fault that the running reference has met, and not yet reported */
    uint64_t failure_launch;
    bool is_on_target;
    volatile uint64_t progress;
    volatile double patience; /* seconds of processor time without progress; 0 if nothing runs */
} Score;

static Score *score;
static const char *target_name;
static double tolerance, patience; /* the first is negative for the defaults */
static double reference_start, reference_seconds;

double cudac2c_tolerance(size_t size) {
    return tolerance >= 0          ? tolerance
           : size == sizeof(float) ? DEFAULT_FLOAT_TOLERANCE
                                   : DEFAULT_DOUBLE_TOLERANCE;
}

static double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cudac2c_begin_launch(const char *kernel) {
    score->launches++;
    snprintf(score->kernel, sizeof score->kernel, "%s", kernel);
}

void cudac2c_end_launch(bool has_failed, Exemptions exempt) {
    score->failed_launches += has_failed;
    score->exempt.order += exempt.order;
    score->exempt.rounding += exempt.rounding;
    score->exempt.unset += exempt.unset;
    score->kernel[0] = '\0';
}

void cudac2c_note_progress(void) {
    score->progress++;
}

void cudac2c_begin_run(bool is_target) {
    score->is_on_target = is_target;
    score->progress++;
    score->patience = patience + (is_target ? TARGET_SLOWDOWN * reference_seconds : 0);
    reference_start = seconds_on(CLOCK_MONOTONIC);
}

void cudac2c_end_run(void) {
    score->patience = 0;
    score->suspect[0] = '\0';
    if (!score->is_on_target)
        reference_seconds = seconds_on(CLOCK_MONOTONIC) - reference_start;
}

void cudac2c_note_suspect(const Site *site, const char *fault) {
    if (!score->suspect[0])
        snprintf(score->suspect, sizeof score->suspect, "%s:%u: note: %s here came first",
                 site->file, site->line, fault);
}

static void append_to_failure(const char *format, va_list args) {
    size_t used = strlen(score->failure);
    vsnprintf(score->failure + used, sizeof score->failure - used, format, args);
}

void cudac2c_record_failure(const char *format, ...) {
    if (score->failure[0])
        return;
    score->failure_launch = score->launches;
    if (score->kernel[0])
        snprintf(score->failure, sizeof score->failure, "kernel '%s', launch %" PRIu64 ": ",
                 score->kernel, score->launches);
    va_list args;
    va_start(args, format);
    append_to_failure(format, args);
    va_end(args);
}

void cudac2c_explain_failure(const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (score->failure_launch == score->launches)
        append_to_failure(format, args);
    va_end(args);
}

typedef enum { NOTE, WARNING, ERROR } Severity;

static void report(Severity severity, const Site *site, const char *format, va_list args) {
    static const char *const LABELS[] = {"note", "warning", "error"};
    char message[1024], place[512] = "";
    vsnprintf(message, sizeof message, format, args);
    if (site)
        snprintf(place, sizeof place, "%s:%u: ", site->file, site->line);
    fflush(stdout);
    if (severity == NOTE)
        fprintf(stderr, "%snote: %s\n", place, message);
    else
        fprintf(stderr, "%s%s: kernel '%s', launch %" PRIu64 ": %s\n",
                site ? place : "cudac2c: ", LABELS[severity], score->kernel, score->launches,
                message);
    score->warnings += severity == WARNING;
    if (severity == ERROR && site)
        cudac2c_record_failure("%s (%s:%u)", message, site->file, site->line);
    else if (severity == ERROR)
        cudac2c_record_failure("%s", message);
}

#define DEFINE_REPORT(name, severity)                                                              \
    void name(const Site *site, const char *format, ...) {                                         \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        report(severity, site, format, args);                                                      \
        va_end(args);                                                                              \
    }

DEFINE_REPORT(cudac2c_report_error, ERROR)
DEFINE_REPORT(cudac2c_report_warning, WARNING)
DEFINE_REPORT(cudac2c_report_note, NOTE)

/* A grid of no blocks has left nothing undone. */
static void report_rejection(const char *kernel, const struct cudaKernelNodeParams *request,
                             cudaError_t error) {
    dim3 grid = request->gridDim, block = request->blockDim;
    bool is_empty = !grid.x || !grid.y || !grid.z;
    char message[512];
    snprintf(message, sizeof message,
             "kernel '%.256s': a launch was rejected with %s, and never ran: grid (%u,%u,%u), "
             "block (%u,%u,%u), %u bytes of dynamic shared memory",
             kernel, cudaGetErrorName(error), grid.x, grid.y, grid.z, block.x, block.y, block.z,
             request->sharedMemBytes);
    fflush(stdout);
    fprintf(stderr, "cudac2c: %s: %s\n", is_empty ? "warning" : "error", message);
    score->rejected_launches++;
    score->warnings += is_empty;
    if (!is_empty)
        cudac2c_record_failure("%s", message);
}

static const char *running_side(void) {
    return score->is_on_target ? target_name : "the reference";
}

typedef struct {
    clockid_t processor_clock;
    uint64_t progress;
    double processor_time, wall_time; /* when that progress was seen */
} Watchdog;

/* Processor time decides, so that a busy machine is no reason to fail. Wall time catches a sleep.
 */
static bool is_stuck(Watchdog *dog) {
    double processor = seconds_on(dog->processor_clock), wall = seconds_on(CLOCK_MONOTONIC);
    double limit = score->patience;
    if (limit == 0 || score->progress != dog->progress) {
        *dog = (Watchdog){dog->processor_clock, score->progress, processor, wall};
        return false;
    }
    return processor - dog->processor_time > limit || wall - dog->wall_time > WALL_SLOWDOWN * limit;
}

/* Gives the program's wait status. `signals` are blocked, and all but SIGCHLD are passed on. */
static int wait_for(pid_t program, const sigset_t *signals) {
    Watchdog dog = {CLOCK_MONOTONIC, UINT64_MAX};
    clock_getcpuclockid(program, &dog.processor_clock);
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        int signal = sigtimedwait(signals, NULL, &(struct timespec){0, 100000000});
        if (signal > 0 && signal != SIGCHLD)
            kill(program, signal);
        if (is_stuck(&dog)) {
            cudac2c_report_error(NULL,
                                 "it hangs on %s: no progress in %g seconds (a deadlock or an "
                                 "endless loop; CUDAC2C_TIMEOUT sets the limit)",
                                 running_side(), score->patience);
            kill(program, SIGKILL);
            waitpid(program, &status, 0);
            break;
        }
    }
    return status;
}

static void judge_ending(int status) {
    bool is_in_launch = score->kernel[0] != '\0';
    score->failed_launches += is_in_launch;
    if (score->suspect[0])
        fprintf(stderr, "%s, and may be why the launch did not end\n", score->suspect);
    if (WIFSIGNALED(status) && is_in_launch)
        cudac2c_record_failure("it crashed on %s (%s)", running_side(),
                               strsignal(WTERMSIG(status)));
    else if (WIFSIGNALED(status))
        cudac2c_record_failure("the program's host code was stopped by a signal (%s)",
                               strsignal(WTERMSIG(status)));
    else if (is_in_launch)
        cudac2c_record_failure("the program ended while it ran on %s", running_side());
    else if (WEXITSTATUS(status) != 0)
        cudac2c_record_failure("the program exited with status %d", WEXITSTATUS(status));
    else if (score->launches == 0)
        cudac2c_record_failure("the program launched no kernel, so nothing was verified");
}

static const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

/* It starts a new line, in case the program has left one open. */
static void print_verdict(void) {
    uint64_t launches = score->launches;
    if (score->failure[0])
        printf("\nFAILED: %s; %" PRIu64 " of %" PRIu64 " launch%s failed on %s", score->failure,
               score->failed_launches, launches, plural(launches, "es"), target_name);
    else
        printf("\nPASSED: %" PRIu64 " launch%s on %s matched the reference", launches,
               plural(launches, "es"), target_name);
    if (score->rejected_launches)
        printf(", and %" PRIu64 " more never ran", score->rejected_launches);
    printf(" (tolerance %g for float, %g for double; %zu order-dependent byte%s exempt; ",
           cudac2c_tolerance(sizeof(float)), cudac2c_tolerance(sizeof(double)), score->exempt.order,
           plural(score->exempt.order, "s"));
    if (score->exempt.unset)
        printf("%zu unset; ", score->exempt.unset);
    if (score->exempt.rounding)
        printf("%zu moved by rounding; ", score->exempt.rounding);
    printf("%" PRIu64 " warning%s)\n", score->warnings, plural(score->warnings, "s"));
    fflush(stdout);
}

static _Noreturn void cannot_start(const char *what, const char *why) {
    printf("FAILED: verify cannot start: %s %s\n", what, why);
    exit(EXIT_USAGE);
}

static double read_setting(const char *name, double otherwise) {
    const char *text = getenv(name);
    if (!text)
        return otherwise;
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0)
        cannot_start(name, "must be a number, and not negative");
    return value;
}

void cudac2c_begin_verifying(const char *target) {
    if (score)
        return;
    target_name = &cudac2c_accelerator ? "system" : target;
    cudac2c_on_rejected_launch = report_rejection;
    tolerance = read_setting("CUDAC2C_TOLERANCE", -1);
    patience = read_setting("CUDAC2C_TIMEOUT", DEFAULT_PATIENCE);
    patience = patience > 0 ? patience : INFINITY;
    score = mmap(NULL, sizeof *score, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    static const int AWAITED[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, original;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof AWAITED / sizeof *AWAITED; i++)
        sigaddset(&signals, AWAITED[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    sigprocmask(SIG_BLOCK, &signals, &original);
    pid_t program = score == MAP_FAILED ? -1 : fork();
    if (program < 0)
        cannot_start("a second process", "cannot be made");
    if (program == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &original, NULL);
        return;
    }
    judge_ending(wait_for(program, &signals));
    print_verdict();
    _exit(score->failure[0] ? EXIT_FAILURE : EXIT_SUCCESS);
}
