#include "ir/basics.h"

#include <ctype.h>
#include <string.h>

bool same_text(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

size_t word_length(const char *text) {
    size_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return length;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool has_text(StringVector texts, const char *text) {
    for (size_t i = 0; i < texts.count; i++)
        if (same_text(texts.at[i], text))
            return true;
    return false;
}

bool add_new_text(Arena *arena, StringVector *texts, const char *text) {
    if (has_text(*texts, text))
        return false;
    PUSH(arena, *texts, text);
    return true;
}

const char *join_texts(Arena *arena, StringVector texts, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < texts.count; i++)
        size += strlen(separator) + strlen(texts.at[i]);
    char *joined = arena_alloc(arena, size), *end = joined;
    for (size_t i = 0; i < texts.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), texts.at[i]);
    return joined;
}

uint64_t round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

uint64_t hash_text(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    while (*text++);
    return hash;
}

uint64_t gcd(uint64_t a, uint64_t b) {
    return b ? gcd(b, a % b) : a;
}

const char *skip_comment_or_literal(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == 'R' && at[1] == '"') {
        size_t length = strcspn(at + 2, "(\n");
        for (const char *end = at; (end = strchr(end + 1, ')'));)
            if (strncmp(end + 1, at + 2, length) == 0 && end[length + 1] == '"')
                return end + length + 2;
    }
    if (*at != '"' && *at != '\'')
        return at;
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == quote ? at + 1 : at;
}
