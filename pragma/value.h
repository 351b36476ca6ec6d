/* Gives meaning to the values in a directive. Each function reports what is wrong with one. */
#ifndef PRAGMA_VALUE_H
#define PRAGMA_VALUE_H

#include "ir/module.h"
#include "pragma/directive.h"

/* What a pragma can see from where it stands. */
typedef struct {
    Module *module;
    Kernel *kernel;          /* or NULL */
    const char *kernel_name; /* in the source */
    /* A constant's value, or a variable; NULL if the name is neither. */
    Expr *(*find)(void *context, const char *name);
    void *context;
} Names;

/* An integer expression of C, which may read variables. NULL after an error. */
Expr *integer_value(const Names *names, Key key, Tokens tokens);
/* Like integer_value, but silent. False unless `tokens` are a constant. */
bool try_constant(const Names *names, Tokens tokens, int64_t *value);
bool constant_value(const Names *names, Key key, Tokens tokens, int64_t low, int64_t high,
                    int64_t *value);
const char *name_value(const Names *names, Key key, Tokens tokens); /* NULL after an error */

/* These three read a setting's first item, and give `otherwise` if it is absent or wrong. */
int64_t constant_setting(const Names *names, const Setting *setting, int64_t low, int64_t high,
                         int64_t otherwise);
bool flag_setting(const Names *names, const Setting *setting, bool otherwise);
const char *name_setting(const Names *names, const Setting *setting, const char *otherwise);

/* Says whether the setting is there and sound. */
bool require_setting(const Names *names, const Directive *directive, Key key, const char *example);

/* BLOCKDIM_X_<kernel>, and likewise for the other axes. */
const char *block_bound_name(Arena *arena, const char *kernel_name, int axis);

#endif
