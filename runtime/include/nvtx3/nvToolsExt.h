/* Where later releases of CUDA keep this header. */
#include "../nvToolsExt.h"
