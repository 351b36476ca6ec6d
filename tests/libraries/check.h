// What the libraries' tests share.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static int failures;

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *text, int line) {
    if (!holds && failures++ < 30)
        printf("line %d: %s\n", line, text);
}

static int verdict() {
    puts(failures ? "FAILED" : "PASSED");
    return failures != 0;
}
