/* Including this is harmless. Each call that it would declare is an error that names the feature.
 */
#include "cuda_runtime_api.h"
