/* One of the parts into which CUB divides its header. */
#include "../cub.cuh"
