/* CUDA's types, at the path where FCUDA's Makefiles look for them. */
#ifndef CUDAC2C_FCUDA_BUILTIN_TYPES_H
#define CUDAC2C_FCUDA_BUILTIN_TYPES_H

#include "../../lib/cudac2c/include/host_defines.h"

#include "../../lib/cudac2c/include/driver_types.h"
#include "../../lib/cudac2c/include/texture_types.h"
#include "../../lib/cudac2c/include/vector_types.h"

#endif
