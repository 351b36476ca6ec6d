/* The options' spellings, and the commands that take each. */
#ifndef TRANSLATOR_CLI_OPTION_TABLE_H
#define TRANSLATOR_CLI_OPTION_TABLE_H

#include "translator/cli/option_actions.h"

typedef enum {
    NO_VALUE,
    VALUE,        /* "-o x" or "-o=x" */
    JOINED_VALUE, /* those, or "-Dx" */
    JOINED_LIST,  /* likewise, and `cc` splits it at commas as nvcc does */
} OptionForm;

typedef struct {
    const char *names; /* separated by spaces; `apply` is given the first */
    OptionForm form;
    unsigned commands;
    OptionAction *apply; /* or NULL */
    /* Most options only set a member of Options. One with neither has no effect. */
    enum { SETS_NOTHING, SETS_SWITCH, SETS_TEXT, ADDS_TEXT } effect;
    size_t member; /* its offset */
} Option;

/* NULL past the last. */
const Option *option_at(size_t index);

#endif
