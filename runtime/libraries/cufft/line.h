/* The complex transform of one line. KISS FFT has it in double precision only as a C++ template. */
#ifndef RUNTIME_LIBRARIES_CUFFT_LINE_H
#define RUNTIME_LIBRARIES_CUFFT_LINE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Transforms `count` double complex numbers, `step` apart, into consecutive ones, with no scaling.
 * False if there is no memory. It is NULL if cudac2c was built without KISS FFT. */
extern bool (*const cudac2c_transform_line)(const void *in, size_t step, void *out, size_t count,
                                            bool is_inverse);

#ifdef __cplusplus
}
#endif

#endif
