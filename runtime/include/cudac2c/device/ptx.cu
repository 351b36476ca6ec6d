/* The translator and the reference read this file only for a program that has inline PTX. */
#include <cudac2c/device/ptx.h>
