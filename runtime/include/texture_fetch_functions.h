/* One of the parts into which CUDA divides its runtime header. */
#include "cuda_runtime.h"
