#include "translator/cli/words.h"

#include "translator/driver/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS_FILES = 256 };

StringVector split_words(Arena *arena, const char *text) {
    StringVector words = {0};
    char *end = arena_alloc(arena, strlen(text) + 1);
    while (*(text += strspn(text, " \t\r\n"))) {
        PUSH(arena, words, end);
        for (bool is_quoted = false; *text && (is_quoted || !isspace((unsigned char)*text));) {
            bool is_quote = *text == '"';
            is_quoted ^= is_quote;
            text += *text == '\\' && text[1];
            *end = *text++;
            end += !is_quote;
        }
        *end++ = '\0';
    }
    return words;
}

typedef struct {
    Arena *arena;
    StringVector words;
    unsigned files;
} Gathering;

/* The list of files that the word at `index` names, which moves past it; or NULL. */
static const char *options_files(StringVector words, size_t *index) {
    static const char *const NAMES[] = {"--options-file", "-optf"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *word = words.at[*index];
        if (same_text(word, NAMES[i]))
            return *index + 1 < words.count ? words.at[++*index] : "";
        if (starts_with(word, NAMES[i]) && word[strlen(NAMES[i])] == '=')
            return word + strlen(NAMES[i]) + 1;
    }
    return NULL;
}

static Status gather(Gathering *all, StringVector words);

static Status gather_file(Gathering *all, const char *path) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (++all->files > MOST_OPTIONS_FILES)
        return fail(STATUS_USAGE, "there are over %d options files: does '%s' name itself?",
                    MOST_OPTIONS_FILES, path);
    if (!check_readable(path) || !check_source(path))
        return STATUS_REFUSED;
    const char *text = read_file(all->arena, path).bytes;
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return gather(all, split_words(all->arena, text));
}

static Status gather(Gathering *all, StringVector words) {
    for (size_t i = 0; i < words.count; i++) {
        const char *files = options_files(words, &i);
        if (!files) {
            PUSH(all->arena, all->words, words.at[i]);
            continue;
        }
        if (!*files)
            return fail(STATUS_USAGE, "'--options-file' needs a value");
        char *rest = arena_strdup(all->arena, files);
        for (const char *path; (path = strtok_r(rest, ",", &rest));)
            TRY_STEP(gather_file(all, path));
    }
    return STATUS_OK;
}

static Status gather_text(Gathering *all, const char *text) {
    return gather(all, split_words(all->arena, text ? text : ""));
}

/* A Makefile that calls nvcc by that name leaves no other way to add our options. */
Status gather_compiler_arguments(Arena *arena, StringVector *arguments) {
    Gathering all = {arena};
    TRY_STEP(gather_text(&all, getenv("NVCC_PREPEND_FLAGS")));
    TRY_STEP(gather(&all, *arguments));
    TRY_STEP(gather_text(&all, getenv("NVCC_APPEND_FLAGS")));
    TRY_STEP(gather_text(&all, getenv("CUDAC2C_FLAGS")));
    *arguments = all.words;
    return STATUS_OK;
}
