/* A call of cuBLAS as data: its arguments say how to check it, and which memory it reads and
 * writes. Every routine builds one, and cudac2c_submit_blas does the rest. */
#ifndef RUNTIME_LIBRARIES_CUBLAS_CALL_H
#define RUNTIME_LIBRARIES_CUBLAS_CALL_H

#include "cublas_v2.h"
#include "runtime/api/library.h"
#include "runtime/libraries/numbers.h"

#include <stdlib.h>

struct cublasContext {
    ObjectKind kind;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasAtomicsMode_t atomics_mode;
    cublasMath_t math_mode;
};

/* A pointer to elements, or to a list of such pointers, one for each problem of a batch. */
typedef struct {
    void *start;
    cudaDataType type;
    bool is_written, is_list, is_index;
} Pointer;

typedef enum {
    ARGUMENT_END,
    ARGUMENT_LETTER,
    ARGUMENT_SIZE,
    ARGUMENT_BATCH,     /* how many problems there are */
    ARGUMENT_HOST_INFO, /* an integer of the host's, set to 0 if the call is valid */
    ARGUMENT_SCALAR,    /* on the host or the device, as the pointer mode says */
    ARGUMENT_ARRAY,
    ARGUMENT_MATRIX, /* a vector is one row, whose increment is the leading dimension */
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    bool is_invalid;
    int value; /* a letter, a size, or a leading dimension */
    Pointer data;
    int64_t rows, columns;
    int64_t stride; /* from one problem to the next, in elements */
} Argument;

enum { MAX_ARGUMENTS = 12, MAX_SCALARS = 5 };

typedef struct Call Call;
/* Computes one problem. Its operands are plain arrays in the call's precision. */
typedef cudaError_t Method(const Call *call, Argument *arguments);

struct Call {
    const char *name;
    const char *routine; /* BLAS's name for it, in any case, and perhaps with cuBLAS's suffix */
    cudaDataType type;   /* of its arithmetic */
    Method *method;
    Argument arguments[MAX_ARGUMENTS];
    /* cudac2c_submit_blas sets these. */
    bool has_host_scalars;
    int problems;
    double host_scalars[2][MAX_SCALARS];
};

cublasStatus_t cudac2c_submit_blas(cublasHandle_t handle, Call *call);

/* Prints why not, if it cannot. */
bool cudac2c_load_blas(void);
Method cudac2c_method_blas, cudac2c_method_reduce, cudac2c_method_trmm, cudac2c_method_syr2,
    cudac2c_method_geam, cudac2c_method_dgmm, cudac2c_method_getrf, cudac2c_method_getrs,
    cudac2c_method_getri;

/* `letters` has BLAS's letter for each value of the enumeration. */
static inline Argument letter(const char *letters, unsigned choice, bool is_allowed) {
    bool is_valid = is_allowed && choice < strlen(letters);
    return (Argument){ARGUMENT_LETTER, !is_valid, is_valid ? letters[choice] : 0};
}

static inline Argument array(ArgumentKind kind, Pointer data, int64_t count) {
    return (Argument){kind, kind == ARGUMENT_SCALAR && !data.start, 0, data, count, 1};
}

static inline Argument matrix(Pointer data, int64_t rows, int64_t columns, int pitch) {
    return (Argument){ARGUMENT_MATRIX, pitch < 1 || pitch < rows, pitch, data, rows, columns};
}

static inline Argument vector(Pointer data, int length, int increment, bool is_invalid) {
    return (Argument){ARGUMENT_MATRIX, is_invalid, increment, data, 1, length > 0 ? length : 0};
}

static inline Argument every(int64_t stride, Argument argument) {
    argument.stride = stride;
    return argument;
}

/* A pointer's C type gives its Pointer. Where the type is an argument, a Pointer stands for it. */
/* clang-format off */
#define POINTERS_TO(T, type)                                                                       \
    const T *: (Pointer){NULL, type}, T *: (Pointer){NULL, type, true},                            \
    const T *const *: (Pointer){NULL, type, false, true},                                          \
    T *const *: (Pointer){NULL, type, true, true}
#define TYPED(pointer)                                                                             \
    at(pointer, _Generic(pointer, POINTERS_TO(float, CUDA_R_32F), POINTERS_TO(double, CUDA_R_64F), \
        POINTERS_TO(cuComplex, CUDA_C_32F), POINTERS_TO(cuDoubleComplex, CUDA_C_64F),              \
        POINTERS_TO(struct __half, CUDA_R_16F),                                                    \
        const int *: (Pointer){NULL, CUDA_R_32I, .is_index = true},                                \
        int *: (Pointer){NULL, CUDA_R_32I, true, .is_index = true}))
/* clang-format on */

static inline Pointer at(const void *start, Pointer pointer) {
    pointer.start = (void *)start;
    return pointer;
}

#define OP(op) letter("NTC", op, true)
#define OP_BUT(op, barred) letter("NTC", op, (op) != (barred))
#define FILL(fill) letter("LU", fill, true)
#define UNIT(unit) letter("NU", unit, true)
#define SIDE(side) letter("LR", side, true)
#define SIZE(n) ((Argument){ARGUMENT_SIZE, (n) < 0, n})
#define BATCH(n) ((Argument){ARGUMENT_BATCH, (n) < 0, n})
#define HOST_INFO(info) ((Argument){ARGUMENT_HOST_INFO, !(info), 0, {info}})
#define SCALARS(x, n) array(ARGUMENT_SCALAR, TYPED(x), n)
#define SCALAR(x) SCALARS(x, 1)
#define RESULT(x, n) SCALARS(x, n)
#define ARRAY(x, n) array(ARGUMENT_ARRAY, TYPED(x), n)
#define PACKED(a, n) ARRAY(a, (n) * ((n) + 1LL) / 2)
#define PIVOTS(x, n) every((x) ? (n) : 0, ARRAY(x, (x) ? (n) : 0))
#define VECTOR(x, n, increment) vector(TYPED(x), n, increment, (increment) == 0)
#define MATRIX(a, m, n, pitch) matrix(TYPED(a), m, n, pitch)
#define SQUARE(a, n, pitch) MATRIX(a, n, n, pitch)
/* A matrix that is m by n after the operation. */
#define TURNED(op, a, m, n, pitch) MATRIX(a, (op) ? (n) : (m), (op) ? (m) : (n), pitch)
#define EVERY(stride, argument) every(stride, argument)
/* Level 1 takes any length and any increment. */
#define LENGTH(n) ((Argument){ARGUMENT_SIZE, false, (n) > 0 ? (n) : 0})
#define SEQUENCE(x, n, increment) vector(TYPED(x), n, increment, false)

static inline int64_t pitch_of(const Argument *argument) {
    return llabs(argument->value);
}

static inline Number element_of(const Argument *matrix, int64_t row, int64_t column) {
    return load_number(matrix->data.type, matrix->data.start, row + column * pitch_of(matrix));
}

static inline void set_element(const Argument *matrix, int64_t row, int64_t column, Number value) {
    store_number(matrix->data.type, matrix->data.start, row + column * pitch_of(matrix), value);
}

/* Needs: the same shape. */
static inline void copy_elements(const Argument *to, const Argument *from) {
    for (int64_t column = 0; column < to->columns; column++)
        for (int64_t row = 0; row < to->rows; row++)
            set_element(to, row, column, element_of(from, row, column));
}

#endif
