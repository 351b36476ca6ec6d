#include "ir/arena.h"
