/* Of the asynchronous copy pipelines, the C primitives. */
#include "cuda_pipeline_primitives.h"
