/* Target rtl: the kernels' C, as Vitis would get it, goes through the built-in synthesizer. */
#ifndef TRANSLATOR_RTL_KERNELS_H
#define TRANSLATOR_RTL_KERNELS_H

#include "translator/rtl/model.h"
#include "translator/translate.h"

/* Writes the C in the scratch folder, and gives its path; NULL after reporting an error. */
const char *write_translation(Build *build, const Translation *translation);
/* The design of one top function. NULL after reporting an error. */
Design *synthesize_kernel(const Build *build, const Translation *translation, const Function *top,
                          const char *path);
/* A design for each top function of `translation`, whose source is at `path`. */
Status synthesize_kernels(const Build *build, const Translation *translation, const char *path,
                          ModelVector *models);

/* If the kernel prints, asserts or traps, which its hardware does not. */
void warn_of_omissions(const Build *build, Function *top);

/* As `translate`, with a `module_symbol`. The source is only the runtime's tables, and launchers
 * that call the simulator. `hardware` is the translation that the synthesizer is to read. */
bool translate_for_simulator(Build *build, const TranslateOptions *options, Translation *result);

/* Adds the models of such a translation to `objects`. Gives C that must precede its source. */
Status build_kernel_models(Build *build, const Translation *translation, const char *owner,
                           StringVector *objects, const char **tables);

#endif
