/* What `report` and `explore` share. */
#ifndef TRANSLATOR_CLI_ESTIMATING_H
#define TRANSLATOR_CLI_ESTIMATING_H

#include "translator/cli/options.h"
#include "translator/translate.h"

/* Imports the one input file for the hls target, and completes `options->scenario`. */
Status import_for_estimates(Options *options, TranslateOptions *request, Module **module);

#endif
