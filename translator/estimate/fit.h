/* The wide design sizes itself by a rough model. This holds it to the synthesizer's count. */
#ifndef TRANSLATOR_ESTIMATE_FIT_H
#define TRANSLATOR_ESTIMATE_FIT_H

#include "synthesizer/estimate/forecast.h"
#include "translator/translate.h"

/* Of its scarcest resource, with a margin for the error in the estimate. */
double share_of_platform(Area area, Platform platform);

/* As run_passes. A design that would not fit the device is made again for a smaller area, unless a
 * tuning gives its area. That replaces the module's kernels and functions. */
void run_fitted_passes(Module *module, const TranslateOptions *options);

#endif
