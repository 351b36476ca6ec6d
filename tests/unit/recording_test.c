/* The reader of recorded launches takes whole ones only. */
#include "runtime/verify/recording.h"
#include "translator/synth/project.h"

#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>

static void put_number(FILE *file, uint64_t number) {
    assert_int_equal(fwrite(&number, sizeof number, 1, file), 1);
}

/* A launch with empty names and one object, whose three strings have these sizes. */
static bool is_read(uint64_t before, uint64_t after, uint64_t checks, uint64_t missing) {
    enum { NUMBERS_BEFORE_OBJECTS = 13, ADDRESS = 4096 };
    FILE *file = tmpfile();
    fputs(RECORDING_FIRST_LINE, file);
    for (int i = 0; i < NUMBERS_BEFORE_OBJECTS; i++)
        put_number(file, 0);
    put_number(file, 1);
    put_number(file, ADDRESS);
    const uint64_t sizes[] = {before, after, checks};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        put_number(file, sizes[i]);
        for (uint64_t k = i == 2 ? missing : 0; k < sizes[i]; k++)
            fputc(0, file);
    }
    fflush(file);
    Arena *arena = arena_create();
    Recording recording;
    bool is_whole =
        read_recording(arena, arena_printf(arena, "/proc/self/fd/%d", fileno(file)), &recording);
    if (is_whole)
        assert_int_equal(recorded_object_at(&recording, ADDRESS)->before.size, before);
    arena_destroy(arena);
    fclose(file);
    return is_whole;
}

static void takes_written_and_unwritten_objects(void **state) {
    (void)state;
    assert_true(is_read(8, 8, 8, 0));
    assert_true(is_read(8, 0, 0, 0));
}

static void refuses_sizes_that_disagree(void **state) {
    (void)state;
    assert_false(is_read(8, 9, 9, 0));
    assert_false(is_read(8, 8, 7, 0));
    assert_false(is_read(8, 0, 8, 0));
    assert_false(is_read(8, 8, 8, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_written_and_unwritten_objects),
        cmocka_unit_test(refuses_sizes_that_disagree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
