#include "translator/driver/status.h"

#include <stdarg.h>
#include <stdio.h>

static void print_message(const char *severity, const char *format, va_list arguments) {
    fprintf(stderr, "cudac2c: %s: ", severity);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

Status fail(Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message("error", format, arguments);
    va_end(arguments);
    return status;
}

void warn_user(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message("warning", format, arguments);
    va_end(arguments);
}

Status conclude_failed(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("FAILED: ", stdout);
    vprintf(format, args);
    puts("");
    va_end(args);
    return STATUS_REFUSED;
}

Status finish_output(void) {
    return fflush(stdout) == 0 && !ferror(stdout)
               ? STATUS_OK
               : fail(STATUS_REFUSED, "cannot write standard output");
}
