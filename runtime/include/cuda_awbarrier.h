/* Of the arrive-and-wait barriers, the C primitives. The class is in <cuda/barrier>. */
#include "cuda_awbarrier_primitives.h"
