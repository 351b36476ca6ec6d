/* What the C library lacks for text and numbers. */
#ifndef IR_BASICS_H
#define IR_BASICS_H

#include "ir/arena.h"

#include <stdbool.h>
#include <stdint.h>

bool same_text(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool is_word_character(char c);       /* one that an identifier may hold */
size_t word_length(const char *text); /* of the run of those that it starts with */
/* In C or C++ source. Gives `at` itself unless one begins there. */
const char *skip_comment_or_literal(const char *at);
const char *base_name(const char *path);

bool has_text(StringVector texts, const char *text);
/* Adds the text unless an equal one is there, and says whether it did. */
bool add_new_text(Arena *arena, StringVector *texts, const char *text);
const char *join_texts(Arena *arena, StringVector texts, const char *separator);

uint64_t round_up(uint64_t value, uint64_t unit);
uint64_t gcd(uint64_t a, uint64_t b);

/* FNV-1a, over the text and its NUL, going on from `hash`. */
#define EMPTY_HASH UINT64_C(0xCBF29CE484222325)
uint64_t hash_text(uint64_t hash, const char *text);

#endif
