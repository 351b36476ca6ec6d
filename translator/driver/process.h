/* Running other programs, always by an argument vector and never through a shell. */
#ifndef TRANSLATOR_DRIVER_PROCESS_H
#define TRANSLATOR_DRIVER_PROCESS_H

#include "ir/arena.h"
#include "translator/driver/status.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    Arena *arena;
    StringVector words;
    const char *program; /* NULL if it is the first word */
    const char *output;  /* NULL, or a file for its standard output */
    const char *log;     /* NULL, or a file for its standard error */
    const char *scratch; /* NULL, or the folder for its temporary files */
    const char *folder;  /* NULL, or its working folder */
    bool is_detached; /* it leads a process group, reads nothing, and writes errors to `output` */
    bool is_echoed;   /* print it before it runs */
} Command;

/* Adds each word. */
#define ADD_WORDS(command, ...) add_words((command), (const char *const[]){__VA_ARGS__, NULL})
void add_words(Command *command, const char *const *words);
void add_vector(Command *command, StringVector words);

size_t count_processors(void); /* that we may run on */

/* Like fork, but the child ends if we do, and we exit if there can be no more processes. */
pid_t fork_dependent(void);
/* The process is such a child. If it cannot start, it says so and exits with 127. */
pid_t start_command(Command *command);
/* Its exit status, or 128 and the number of the signal that ended it. */
int await_process(pid_t process);

/* Blocks SIGCHLD and the signals that ask us to end, to be waited for. Gives those. */
sigset_t block_awaited_signals(sigset_t *before);

/* For a tool, which reports its own errors: STATUS_USAGE if it is missing. */
Status await_tool(const Command *command, pid_t process);
Status run_tool(Command *command);

/* Calls `work` with a new temporary folder, in a child process, and gives its exit status. The
 * folder is removed however the child ends, and signals sent to us are passed on to it. If one ends
 * it or a tool, whatever that had started is ended too. */
int with_scratch_folder(Arena *arena, int (*work)(const char *folder, void *data), void *data);

#endif
