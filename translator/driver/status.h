#ifndef TRANSLATOR_DRIVER_STATUS_H
#define TRANSLATOR_DRIVER_STATUS_H

/* A command's exit status. */
typedef enum {
    STATUS_OK,
    STATUS_REFUSED, /* the input, or FAILED */
    STATUS_USAGE,   /* or a missing tool */
} Status;

/* Print "cudac2c: error: ..." or a warning to standard error. The first gives `status` back. */
Status fail(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the verdict "FAILED: ..." to standard output, and gives STATUS_REFUSED. */
Status conclude_failed(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Flushes standard output, and fails if any of it could not be written. */
Status finish_output(void);

/* Leaves the calling function if `step` fails. */
#define TRY_STEP(step)                                                                             \
    do {                                                                                           \
        Status tried = (step);                                                                     \
        if (tried != STATUS_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#endif
