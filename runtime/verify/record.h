/* Records one launch instead of verifying any, when the environment asks. See recording.h. */
#ifndef RUNTIME_VERIFY_RECORD_H
#define RUNTIME_VERIFY_RECORD_H

#include "cudac2c/unit.h"

typedef enum { LAUNCH_VERIFIED, LAUNCH_ONLY_RUN, LAUNCH_RECORDED } LaunchFate;

/* Called once for each launch. */
LaunchFate cudac2c_fate_of(const Cudac2cKernel *kernel);

/* Adds it to the survey, if there is one. */
void cudac2c_survey_launch(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                           const Cudac2cLaunch *launch);

/* Needs: the reference's result saved, and memory as it was before. Ends the program. */
_Noreturn void cudac2c_write_recording(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                                       const Cudac2cLaunch *launch);

#endif
