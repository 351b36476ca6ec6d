/* The same bits seen as another type. */
#ifndef CUDAC2C_DEVICE_BITS_H
#define CUDAC2C_DEVICE_BITS_H

#include "primitives.h"

CUDAC2C_WRAPPER int __float_as_int(float x) {
    return __cudac2c_bitcast<int>(x);
}
CUDAC2C_WRAPPER unsigned __float_as_uint(float x) {
    return __cudac2c_bitcast<unsigned>(x);
}
CUDAC2C_WRAPPER float __int_as_float(int x) {
    return __cudac2c_bitcast<float>(x);
}
CUDAC2C_WRAPPER float __uint_as_float(unsigned x) {
    return __cudac2c_bitcast<float>(x);
}
CUDAC2C_WRAPPER long long __double_as_longlong(double x) {
    return __cudac2c_bitcast<long long>(x);
}
CUDAC2C_WRAPPER double __longlong_as_double(long long x) {
    return __cudac2c_bitcast<double>(x);
}
CUDAC2C_WRAPPER int __double2hiint(double x) {
    return (int)(__cudac2c_bitcast<unsigned long long>(x) >> 32);
}
CUDAC2C_WRAPPER int __double2loint(double x) {
    return (int)__cudac2c_bitcast<unsigned long long>(x);
}
CUDAC2C_WRAPPER double __hiloint2double(int high, int low) {
    return __cudac2c_bitcast<double>((unsigned long long)(unsigned)high << 32 | (unsigned)low);
}

#endif
