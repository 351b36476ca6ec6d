/* What the files that drive a system share.
 *
 * Every allocation lies in one span of the host's memory, which mirrors the device's at the same
 * offsets. A region's bytes move only when the other side needs them. */
#ifndef RUNTIME_SYSTEM_SYSTEM_H
#define RUNTIME_SYSTEM_SYSTEM_H

#include "cudac2c/system.h"
#include "runtime/api/call.h"

/* device.c */

/* Opens the device, and checks that it has this program's design. A failure is sticky. */
void cudac2c_open_system(void);
/* NULL if it is not open, or has stopped answering. */
const Cudac2cBackend *cudac2c_backend(void);
/* Takes a back end's result. After an error the device is not used again. */
cudaError_t cudac2c_checked(int error);
/* Starts a kernel whose arguments are written, and waits for its end. */
cudaError_t cudac2c_run_cores(const char *kernel, uint32_t number, uint32_t parts);

/* mirror.c. All but the first and the last two need the lock. */

void cudac2c_reserve_mirror(uint64_t bytes);
unsigned char *cudac2c_mirror(void);
/* What a core is to be given for a pointer. Uploads what it points to, if the host can see that. */
cudaError_t cudac2c_lend(const void *pointer, bool is_written, uint64_t *address);
/* Brings all of the device's own memory up to date there. */
cudaError_t cudac2c_before_hardware(void);
/* Takes back what was lent, and notes that the rest is newest on the device. */
cudaError_t cudac2c_after_hardware(void);
cudaError_t cudac2c_download_all(void);
void cudac2c_after_software(void);
cudaError_t cudac2c_before_reading(const void *start, size_t bytes);
cudaError_t cudac2c_after_writing(const void *start, size_t bytes);

#endif
