/* Row-major views of memory, and the allocator of a block's shared memory. None checks bounds. */
#ifndef CUDAC2C_NOCL_ARRAYS_H
#define CUDAC2C_NOCL_ARRAYS_H

#include "machine.h"

template <typename T>
struct Array {
    T *base;
    int size;

    Array() = default;
    INLINE Array(T *first, int count) : base(first), size(count) {}
    INLINE T &operator[](int index) const {
        return base[index];
    }
};

template <typename T>
struct Array2D {
    T *base;
    int size0, size1;

    Array2D() = default;
    INLINE Array2D(T *first, int rows, int columns) : base(first), size0(rows), size1(columns) {}
    INLINE Array<T> operator[](int row) const {
        return Array<T>(base + row * size1, size1);
    }
};

template <typename T>
struct Array3D {
    T *base;
    int size0, size1, size2;

    Array3D() = default;
    INLINE Array3D(T *first, int planes, int rows, int columns)
        : base(first), size0(planes), size1(rows), size2(columns) {}
    INLINE Array2D<T> operator[](int plane) const {
        return Array2D<T>(base + plane * size1 * size2, size1, size2);
    }
};

/* Every thread of a block makes the same calls, and so gets the same addresses. */
struct SharedLocalMem {
    char *top;

    INLINE void *alloc(int bytes) {
        void *start = top;
        top += (bytes + 3) & ~3;
        return start;
    }
    template <int Bytes>
    INLINE void *alloc() {
        return alloc(Bytes);
    }
    template <typename T>
    INLINE T *alloc(int count) {
        return static_cast<T *>(alloc(count * int(sizeof(T))));
    }

    template <typename T, int N>
    INLINE T *array() {
        return alloc<T>(N);
    }
    template <typename T, int N, int M>
    INLINE auto array() -> T (*)[M] {
        return alloc<T[M]>(N);
    }
    template <typename T, int N, int M, int L>
    INLINE auto array() -> T (*)[M][L] {
        return alloc<T[M][L]>(N);
    }

    template <typename T>
    INLINE Array<T> array(int count) {
        return Array<T>(alloc<T>(count), count);
    }
    template <typename T>
    INLINE Array2D<T> array(int rows, int columns) {
        return Array2D<T>(alloc<T>(rows * columns), rows, columns);
    }
    template <typename T>
    INLINE Array3D<T> array(int planes, int rows, int columns) {
        return Array3D<T>(alloc<T>(planes * rows * columns), planes, rows, columns);
    }
};

#endif
