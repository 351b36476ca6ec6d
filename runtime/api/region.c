#include "runtime/api/device.h"
