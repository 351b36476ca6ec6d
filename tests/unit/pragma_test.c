/* The lexer, the macro expander, the directive parser and its values. */
#include "ir/build.h"
#include "pragma/value.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Arena *arena;
    Diagnostics diag;
    char *messages;
    size_t size;
    Macros macros;
    Names names;
    VECTOR(Tokens) definitions;
    VECTOR(const Macro *) parsed;
    uint64_t seed;
} Fixture;

static const Macro *find_macro(void *context, const char *name) {
    const Fixture *f = context;
    for (size_t i = 0; i < f->definitions.count; i++)
        if (token_is(f->definitions.at[i], 0, name))
            return f->parsed.at[i];
    return NULL;
}

static Expr *find_name(void *context, const char *name) {
    Builder b = {((Fixture *)context)->names.module};
    if (strcmp(name, "ns::SEVEN") == 0)
        return i32_expr(&b, 7);
    if (strcmp(name, "n") == 0)
        return var_expr(&b, new_var(&b, "n", scalar_type(&b, SCALAR_I32), STORAGE_PARAMETER));
    return NULL;
}

static int set_up(void **state) {
    Arena *arena = arena_create();
    Fixture *f = NEW(arena, Fixture);
    *f = (Fixture){arena, .macros = {arena, find_macro, f}, .seed = 1};
    f->diag = (Diagnostics){arena, open_memstream(&f->messages, &f->size)};
    f->names = (Names){module_create(arena, &f->diag, "test.cu"), .find = find_name, .context = f};
    *state = f;
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    fclose(f->diag.stream);
    free(f->messages);
    arena_destroy(f->arena);
    return 0;
}

static Tokens lex(Fixture *f, const char *text) {
    return lex_line(f->arena, text, strlen(text), (Location){"test.cu", 1, 1}, NULL);
}

static void define(Fixture *f, const char *text) {
    PUSH(f->arena, f->definitions, lex(f, text));
    PUSH(f->arena, f->parsed, parse_macro(f->arena, lex(f, text)));
}

static const char *expanded(Fixture *f, const char *text) {
    return tokens_text(f->arena, expand_macros(&f->macros, lex(f, text)));
}

static Directive *parse(Fixture *f, const char *text) {
    return parse_directive(&f->diag, &f->macros, lex(f, text), (Location){"test.cu", 1, 1});
}

static const char *item(Fixture *f, const Directive *directive, Key key, size_t index) {
    assert_true(index < directive->settings[key].items.count);
    return tokens_text(f->arena, directive->settings[key].items.at[index]);
}

static unsigned random_below(Fixture *f, size_t bound) {
    f->seed = f->seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((f->seed >> 33) % bound);
}

#define PICK(f, array) ((array)[random_below((f), COUNT_OF(array))])

static void lexes_a_logical_line(void **state) {
    Fixture *f = *state;
    const char *text = "a /* x\n */ be\\\r\ngin<<\"//\" // c \\\n d\r\nnext";
    size_t used;
    Tokens tokens = lex_line(f->arena, text, strlen(text), (Location){"test.cu", 4, 3}, &used);
    assert_string_equal(tokens_text(f->arena, tokens), "a begin<<\"//\"");
    assert_string_equal(text + used, "\nnext");
    assert_int_equal(tokens.at[1].at.line, 5);
    assert_int_equal(tokens.at[1].at.column, 5);
    assert_int_equal(tokens.at[2].at.line, 6);
    assert_int_equal(tokens.at[2].at.column, 4);
}

static void expands_as_the_preprocessor_does(void **state) {
    Fixture *f = *state;
    define(f, "N (M+1)");
    define(f, "M 4");
    define(f, "SELF SELF+1");
    define(f, "TWICE(x) x*2");
    define(f, "CALL TWICE");
    define(f, "GLUE(a, b) a ## b");
    define(f, "TEXT(...) #__VA_ARGS__");
    define(f, "VALUE_TEXT(x) TEXT(x)");
    assert_string_equal(expanded(f, "N"), "(4+1)");
    assert_string_equal(expanded(f, "TWICE(SELF)"), "SELF+1*2");
    assert_string_equal(expanded(f, "CALL(TWICE(M)) TWICE"), "4*2*2 TWICE");
    assert_string_equal(expanded(f, "GLUE(M, 1) GLUE(, M) GLUE(TW, ICE)(3)"), "M1 4 3*2");
    assert_string_equal(expanded(f, "TEXT(M, \"q\") VALUE_TEXT(M)"), "\"M, \\\"q\\\"\" \"4\"");
}

static void stops_an_exponential_macro(void **state) {
    Fixture *f = *state;
    for (int i = 0; i < 60; i++)
        define(f, arena_printf(f->arena, "A%d A%d+A%d", i, i + 1, i + 1));
    int64_t value;
    assert_false(constant_value(&f->names, KEY_UNROLL, expand_macros(&f->macros, lex(f, "A0")), 1,
                                9, &value));
    assert_int_equal(f->diag.errors, 1);
}

static void stops_a_token_that_doubles(void **state) {
    Fixture *f = *state;
    define(f, "JOIN(a) a##a");
    define(f, "PASTED(a) JOIN(a)");
    define(f, "TEXT(a) #a");
    define(f, "QUOTED(a) TEXT(a)");
    static const char *const OUTER[] = {"PASTED", "QUOTED"};
    for (size_t k = 0; k < COUNT_OF(OUTER); k++) {
        const char *text = "x";
        for (int i = 0; i < 60; i++)
            text = arena_printf(f->arena, "%s(%s)", OUTER[k], text);
        assert_string_equal(expanded(f, text), OUTER[k]);
    }
}

static void finds_where_values_end(void **state) {
    Fixture *f = *state;
    define(f, "TILE 16");
    define(f, "no 1");
    Directive *d = parse(f, "fcuda Transfer size = TILE * 2 | (1|2) BEGIN pointer=[a, b] name=TILE "
                            "unroll=(int) n array_split=[] disable=no");
    assert_int_equal(f->diag.errors, 0);
    assert_true(d->kind == DIRECTIVE_TRANSFER && d->begins && !d->ends);
    assert_string_equal(item(f, d, KEY_SIZE, 0), "16 * 2");
    assert_string_equal(item(f, d, KEY_SIZE, 1), "(1|2)");
    assert_string_equal(item(f, d, KEY_POINTER, 1), "b");
    assert_string_equal(item(f, d, KEY_NAME, 0), "TILE");
    assert_string_equal(item(f, d, KEY_UNROLL, 0), "(int) n");
    assert_int_equal(d->settings[KEY_ARRAY_SPLIT].items.count, 0);
    assert_false(flag_setting(&f->names, &d->settings[KEY_DISABLE], true));
    assert_true(parse(f, "FCUDA end")->ends);
    parse(f, "FCUDA SYNC type=simple comp (a,b) trans (c,d) comp (e,f)");
    parse(f, "FCUDA BLOCKS start_x=0 end_x=3 start_y=0 end_y=3");
    assert_int_equal(f->diag.errors, 0);
}

static void reports_each_fault_once(void **state) {
    static const char *const CASES[][2] = {
        {"FCUDA", "has no kind"},
        {"FCUDA GRIT x_dim=1", "1:7: error: unknown FCUDA pragma `GRIT`"},
        {"FCUDA GRID xdim=4 y_dim=4", "1:12: error: unknown key `xdim`"},
        {"FCUDA GRID unroll=4", "unknown key `unroll` in FCUDA GRID"},
        {"FCUDA GRID x_dim= y_dim=4", "`x_dim` has no value"},
        {"FCUDA GRID x_dim 4", "`x_dim` has no `=`"},
        {"FCUDA GRID x_dim=1,2", "takes exactly one value"},
        {"FCUDA GRID x_dim=1 x_dim=2", "two different values"},
        {"FCUDA TRANSFER begin size=[1|2 name=a", "do not balance"},
        {"FCUDA TRANSFER begin size=[1| |2]", "an empty item"},
        {"FCUDA COMPUTE name=a", "neither `begin` nor `end`"},
        {"FCUDA COMPUTE begin end", "both `begin` and `end`"},
    };
    Fixture *f = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        parse(f, CASES[i][0]);
        if (f->diag.errors != i + 1 || !strstr(f->diag.last_error, CASES[i][1]))
            fail_msg("%s gave %s", CASES[i][0], f->diag.last_error);
    }
}

#define ASSERT_AS_IN_C(f, ...)                                                                     \
    do {                                                                                           \
        int64_t value;                                                                             \
        assert_true(try_constant(&(f)->names, lex((f), #__VA_ARGS__), &value));                    \
        assert_int_equal(value, (__VA_ARGS__));                                                    \
    } while (0)

static void evaluates_as_c_does(void **state) {
    Fixture *f = *state;
    ASSERT_AS_IN_C(f, 100 - 7 - 3 * 4 / 5 % 3);
    ASSERT_AS_IN_C(f, (0x10 << 2) + 017 + ~5 + !3 + -7 / 2);
    ASSERT_AS_IN_C(f, 0 ? 1 : 2 > 1 ? 3U : 4);
    ASSERT_AS_IN_C(f, 0U - 1);
    ASSERT_AS_IN_C(f, 64 / sizeof(float) + sizeof(unsigned long long) + (unsigned char)300);
    int64_t value;
    assert_true(try_constant(&f->names, lex(f, "1 | 6 & 3 << 1 ^ ns::SEVEN"), &value));
    assert_int_equal(value, 1 | ((6 & (3 << 1)) ^ 7));
    static const char *const NOT_CONSTANT[] = {
        "n + 1", "BLOCKDIM", "1 / 0", "1.5", "2 +", "(2", "m", "09", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(NOT_CONSTANT); i++)
        assert_false(try_constant(&f->names, lex(f, NOT_CONSTANT[i]), &value));
    const Expr *width = integer_value(&f->names, KEY_SIZE, lex(f, "BLOCKDIM"));
    assert_ptr_equal(width->var, f->names.module->block_size[0]);
}

static const char *any_case(Fixture *f, const char *word) {
    char *text = arena_strdup(f->arena, word);
    for (char *c = text; *c; c++)
        if (*c >= 'a' && *c <= 'z' && random_below(f, 2))
            *c = (char)(*c - 'a' + 'A');
    return text;
}

static const char *any_list(Fixture *f, const unsigned *values, size_t count) {
    static const char *const GAPS[] = {"", " ", "\t", "/**/", " \\\n"};
    static const char *const FORMS[] = {"%u", "0x%x", "(%u)", "%u * ONE", "SAME(%u) + 0"};
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        const char *gap = PICK(f, GAPS);
        text = arena_printf(f->arena, "%s%s%s%s%s", text, i ? "|" : "", gap,
                            arena_printf(f->arena, PICK(f, FORMS), values[i]), gap);
    }
    return random_below(f, 2) ? arena_printf(f->arena, "[%s]", text) : text;
}

static void spelling_never_changes_meaning(void **state) {
    Fixture *f = *state;
    define(f, "ONE 1");
    define(f, "SAME(x) (x)");
    for (int trial = 0; trial < 500; trial++) {
        unsigned values[] = {random_below(f, 999), random_below(f, 999), random_below(f, 999)};
        size_t count = 1 + random_below(f, COUNT_OF(values));
        const char *parts[] = {
            any_case(f, "begin"),
            arena_printf(f->arena, "%s = %s", any_case(f, "size"), any_list(f, values, count)),
            arena_printf(f->arena, "%s=%s", any_case(f, "unroll"), any_list(f, values + 2, 1))};
        size_t first = random_below(f, 3), step = 1 + random_below(f, 2);
        Directive *d = parse(f, arena_printf(f->arena, "FCUDA %s %s %s %s", any_case(f, "transfer"),
                                             parts[first], parts[(first + step) % 3],
                                             parts[(first + 2 * step) % 3]));
        assert_true(d->begins);
        assert_int_equal(constant_setting(&f->names, &d->settings[KEY_UNROLL], 0, 999, -1),
                         values[2]);
        assert_int_equal(d->settings[KEY_SIZE].items.count, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(integer_value(&f->names, KEY_SIZE, d->settings[KEY_SIZE].items.at[i])
                                 ->integer.value,
                             values[i]);
        assert_int_equal(f->diag.errors, 0);
    }
}

static void any_text_gives_a_value_or_an_error(void **state) {
    static const char *const PIECES[] = {
        "size=", "unroll=", "begin", "[",        "]", "(",  ")",  "|",  ",",       "1",
        "0",     "n",       "-",     "/",        "?", ":",  "=",  "F",  "#",       "\"",
        "\\",    "sizeof",  "int",   "unsigned", ".", "::", "<<", "/*", "blockDim"};
    Fixture *f = *state;
    define(f, "F(a, ...) a ## F(#a __VA_ARGS__");
    for (int trial = 0; trial < 3000; trial++) {
        const char *text = "FCUDA TRANSFER size=";
        for (unsigned i = random_below(f, 9); i > 0; i--)
            text = arena_printf(f->arena, "%s %s", text, PICK(f, PIECES));
        const Setting *size = &parse(f, text)->settings[KEY_SIZE];
        for (size_t i = 0; i < size->items.count; i++) {
            unsigned errors = f->diag.errors;
            const Expr *value = integer_value(&f->names, KEY_SIZE, size->items.at[i]);
            assert_int_equal(f->diag.errors - errors, value == NULL);
        }
        f->diag.seen.count = 0;
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lexes_a_logical_line),           TEST(expands_as_the_preprocessor_does),
        TEST(stops_an_exponential_macro),     TEST(finds_where_values_end),
        TEST(stops_a_token_that_doubles),     TEST(finds_where_values_end),
        TEST(reports_each_fault_once),        TEST(evaluates_as_c_does),
        TEST(spelling_never_changes_meaning), TEST(any_text_gives_a_value_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
