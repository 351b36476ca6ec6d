#include "translator/driver/process.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127, SIGNALLED = 128, OPEN_FOLDERS = 8 };

void add_words(Command *command, const char *const *words) {
    for (; *words; words++)
        PUSH(command->arena, command->words, *words);
}

void add_vector(Command *command, StringVector words) {
    PUSH_ALL(command->arena, command->words, words);
}

size_t count_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

pid_t fork_dependent(void) {
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        exit(fail(STATUS_USAGE, "cannot start a process: %s", strerror(errno)));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(CANNOT_START);
    }
    return child;
}

static sigset_t awaited_signals(void) {
    static const int AWAITED[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(AWAITED); i++)
        sigaddset(&signals, AWAITED[i]);
    return signals;
}

sigset_t block_awaited_signals(sigset_t *before) {
    sigset_t signals = awaited_signals();
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, before);
    return signals;
}

static bool detach(void) {
    sigset_t signals = awaited_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    return freopen("/dev/null", "r", stdin) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0;
}

pid_t start_command(Command *command) {
    for (size_t i = 0; command->is_echoed && i < command->words.count; i++)
        fprintf(stderr, "%s%c", command->words.at[i], i + 1 < command->words.count ? ' ' : '\n');
    pid_t child = fork_dependent();
    /* Both processes do this, as either may run first. */
    if (command->is_detached)
        setpgid(child, child);
    if (child > 0)
        return child;
    const char *program = command->program ? command->program : command->words.at[0];
    PUSH(command->arena, command->words, NULL);
    if (command->scratch)
        setenv("TMPDIR", command->scratch, true);
    if ((!command->output || freopen(command->output, "w", stdout)) &&
        (!command->log || freopen(command->log, "w", stderr)) &&
        (!command->is_detached || detach()) && (!command->folder || chdir(command->folder) == 0))
        execvp(program, (char *const *)command->words.at);
    fail(STATUS_USAGE, "cannot run '%s': %s", program, strerror(errno));
    fflush(stderr);
    _exit(CANNOT_START);
}

/* Makes us the parent of any descendant that loses its own, such as a killed compiler's linker. A
 * shell may have left us children of its own, which could not be told from those. */
static void adopt_orphans(void) {
    siginfo_t child;
    if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* Gives whether there were any. */
static bool end_children(void) {
    glob_t processes = {0};
    bool found = false;
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        pid_t process = (pid_t)strtol(processes.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        pid_t ended = waitpid(process, NULL, WNOHANG); /* which fails unless it is our child */
        if (ended == 0 && kill(process, SIGKILL) == 0)
            ended = waitpid(process, NULL, 0);
        found |= ended > 0;
    }
    globfree(&processes);
    return found;
}

/* Each round makes orphans of the next generation. */
static void end_orphans(void) {
    int adopts = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    while (adopts && end_children())
        continue;
}

static int exit_status(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static int await_named(pid_t process, const char *name) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return CANNOT_START;
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        fail(STATUS_REFUSED, "%s ended on a signal: %s", name, strsignal(WTERMSIG(status)));
    return exit_status(status);
}

int await_process(pid_t process) {
    return await_named(process, "the program");
}

Status await_tool(const Command *command, pid_t process) {
    int status = await_named(process, arena_printf(command->arena, "'%s'", command->words.at[0]));
    if (status > SIGNALLED)
        end_orphans();
    if (status == CANNOT_START)
        return STATUS_USAGE;
    return status == 0 ? STATUS_OK : STATUS_REFUSED;
}

Status run_tool(Command *command) {
    return await_tool(command, start_command(command));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* Gives the child's wait status. `signals` are blocked. */
static int supervise(pid_t child, const sigset_t *signals) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    return status;
}

int with_scratch_folder(Arena *arena, int (*work)(const char *folder, void *data), void *data) {
    sigset_t before, signals = block_awaited_signals(&before);

    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = arena_printf(arena, "%s/cudac2c-XXXXXX", parent);
    if (!mkdtemp(folder))
        return fail(STATUS_USAGE, "cannot make a folder in '%s': %s\nnote: set TMPDIR to another",
                    parent, strerror(errno));
    adopt_orphans();
    pid_t child = fork_dependent();
    if (child == 0) {
        adopt_orphans();
        sigprocmask(SIG_SETMASK, &before, NULL);
        exit(work(folder, data));
    }
    int status = supervise(child, &signals);
    if (WIFSIGNALED(status))
        end_orphans();
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (WIFSIGNALED(status) &&
        (sigismember(&signals, WTERMSIG(status)) || WTERMSIG(status) == SIGPIPE))
        raise(WTERMSIG(status));
    else if (WIFSIGNALED(status))
        fail(STATUS_REFUSED, "internal error: %s", strsignal(WTERMSIG(status)));
    return exit_status(status);
}
