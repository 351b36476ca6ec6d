/* How a call is computed: by OpenBLAS, or by plain loops where BLAS has no such routine.
 *
 * OpenBLAS is loaded when the first handle is made, so that neither cudac2c nor a program is linked
 * with it. Its Fortran interface takes every argument by address, which lets one function call all
 * of it. */
#include "runtime/libraries/cublas/call.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *library;

static void load(void) {
    const char *chosen = getenv("CUDAC2C_OPENBLAS");
    library = dlopen(chosen && *chosen ? chosen : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cudac2c_print_error(
            "cuBLAS needs OpenBLAS: %s\n"
            "note: install the package libopenblas0, or set CUDAC2C_OPENBLAS to the library's path",
            dlerror());
}

bool cudac2c_load_blas(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return library != NULL;
}

/* The most that a routine takes, with the length of each letter, which Fortran passes last. */
enum { MAX_WORDS = 16 };
#define WORDS(w)                                                                                   \
    w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], \
        w[15]
typedef uintptr_t Word;
#define ROUTINE(Result, address)                                                                   \
    ((Result(*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,      \
                Word, Word, Word))(address))

typedef struct {
    void *address;
    Word words[MAX_WORDS];
    char letters[MAX_ARGUMENTS];
} Invocation;

/* From "ZgemmBatched" or "Zgemm3m" to "zgemm_". Half precision has been widened. */
static cudaError_t find_routine(const Call *call, void **address) {
    char symbol[16];
    int first = call->routine[0] == 'H' ? 's' : tolower((unsigned char)call->routine[0]);
    snprintf(symbol, sizeof symbol, "%c%.*s_", first, (int)strcspn(call->routine + 1, "3BS"),
             call->routine + 1);
    *address = dlsym(library, symbol);
    if (!*address)
        cudac2c_print_error("%s needs %s, which this OpenBLAS lacks", call->name, symbol);
    return *address ? cudaSuccess : cudaErrorLaunchFailure;
}

static cudaError_t prepare(const Call *call, const Argument *arguments, Invocation *invocation) {
    Word *word = invocation->words;
    for (size_t i = 0; arguments[i].kind != ARGUMENT_END; i++) {
        ArgumentKind kind = arguments[i].kind;
        invocation->letters[i] = (char)arguments[i].value;
        if (kind == ARGUMENT_LETTER)
            *word++ = (Word)&invocation->letters[i];
        if (kind >= ARGUMENT_SCALAR)
            *word++ = (Word)arguments[i].data.start;
        if (kind == ARGUMENT_SIZE || kind == ARGUMENT_MATRIX)
            *word++ = (Word)&arguments[i].value;
    }
    while (word < invocation->words + MAX_WORDS)
        *word++ = 1;
    return find_routine(call, &invocation->address);
}

cudaError_t cudac2c_method_blas(const Call *call, Argument *arguments) {
    Invocation it;
    TRY(prepare(call, arguments, &it));
    ROUTINE(void, it.address)(WORDS(it.words));
    return cudaSuccess;
}

/* The last argument is the function's value. */
cudaError_t cudac2c_method_reduce(const Call *call, Argument *arguments) {
    Invocation it;
    TRY(prepare(call, arguments, &it));
    const Argument *result = arguments;
    while (result->kind != ARGUMENT_SCALAR)
        result++;
    cudaDataType type = result->data.type;
    set_element(result, 0, 0,
                type == CUDA_R_32I   ? (Number)ROUTINE(int, it.address)(WORDS(it.words))
                : type == CUDA_R_32F ? (Number)ROUTINE(float, it.address)(WORDS(it.words))
                : type == CUDA_R_64F ? (Number)ROUTINE(double, it.address)(WORDS(it.words))
                : type == CUDA_C_32F ? (Number)ROUTINE(float complex, it.address)(WORDS(it.words))
                                     : ROUTINE(Number, it.address)(WORDS(it.words)));
    return cudaSuccess;
}

/* BLAS's works in place. */
cudaError_t cudac2c_method_trmm(const Call *call, Argument *arguments) {
    Argument *b = &arguments[8], *c = &arguments[9];
    copy_elements(c, b);
    *b = *c;
    c->kind = ARGUMENT_END;
    return cudac2c_method_blas(call, arguments);
}

/* A negative increment counts from the far end. */
static Number entry_of(const Argument *vector, int64_t index) {
    return element_of(vector, 0, vector->value < 0 ? vector->columns - 1 - index : index);
}

cudaError_t cudac2c_method_syr2(const Call *call, Argument *arguments) {
    (void)call;
    const Argument *x = &arguments[3], *y = &arguments[4], *a = &arguments[5];
    bool is_lower = arguments[0].value == 'L';
    Number alpha = element_of(&arguments[2], 0, 0);
    for (int64_t j = 0; j < a->columns; j++) {
        for (int64_t i = is_lower ? j : 0; i < (is_lower ? a->rows : j + 1); i++) {
            Number sum = entry_of(x, i) * entry_of(y, j) + entry_of(y, i) * entry_of(x, j);
            set_element(a, i, j, element_of(a, i, j) + alpha * sum);
        }
    }
    return cudaSuccess;
}

/* A real factor must not turn an infinite element into a NaN, by way of its imaginary part. */
static Number times(Number factor, Number value) {
    return cimag(factor) == 0 ? creal(factor) * value : factor * value;
}

static Number scaled_element(Number factor, int op, const Argument *a, int64_t i, int64_t j) {
    if (factor == 0)
        return 0;
    Number value = op == 'N' ? element_of(a, i, j) : element_of(a, j, i);
    return times(factor, op == 'C' ? conj(value) : value);
}

cudaError_t cudac2c_method_geam(const Call *call, Argument *arguments) {
    (void)call;
    const Argument *a = &arguments[5], *b = &arguments[7], *c = &arguments[8];
    Number alpha = element_of(&arguments[4], 0, 0), beta = element_of(&arguments[6], 0, 0);
    for (int64_t j = 0; j < c->columns; j++)
        for (int64_t i = 0; i < c->rows; i++)
            set_element(c, i, j,
                        scaled_element(alpha, arguments[0].value, a, i, j) +
                            scaled_element(beta, arguments[1].value, b, i, j));
    return cudaSuccess;
}

cudaError_t cudac2c_method_dgmm(const Call *call, Argument *arguments) {
    (void)call;
    const Argument *a = &arguments[3], *x = &arguments[4], *c = &arguments[5];
    bool is_left = arguments[0].value == 'L';
    for (int64_t j = 0; j < c->columns; j++)
        for (int64_t i = 0; i < c->rows; i++)
            set_element(c, i, j, times(entry_of(x, is_left ? i : j), element_of(a, i, j)));
    return cudaSuccess;
}

/* LAPACK's `info`: the place of the first zero on the diagonal, from 1; or 0. */
static int first_zero_pivot(const Argument *a) {
    for (int i = 0; i < a->rows; i++)
        if (element_of(a, i, i) == 0)
            return i + 1;
    return 0;
}

static void factor_without_pivoting(const Argument *a) {
    for (int64_t k = 0; k < a->rows; k++) {
        Number pivot = element_of(a, k, k);
        for (int64_t i = k + 1; i < a->rows && pivot != 0; i++)
            set_element(a, i, k, element_of(a, i, k) / pivot);
        for (int64_t j = k + 1; j < a->rows; j++)
            for (int64_t i = k + 1; i < a->rows; i++)
                set_element(a, i, j,
                            element_of(a, i, j) - element_of(a, i, k) * element_of(a, k, j));
    }
}

cudaError_t cudac2c_method_getrf(const Call *call, Argument *arguments) {
    Argument n = arguments[0], a = arguments[1], pivots = arguments[2], info = arguments[3];
    if (pivots.data.start)
        return cudac2c_method_blas(call, (Argument[]){n, n, a, pivots, info, {ARGUMENT_END}});
    factor_without_pivoting(&a);
    set_element(&info, 0, 0, first_zero_pivot(&a));
    return cudaSuccess;
}

cudaError_t cudac2c_method_getrs(const Call *call, Argument *arguments) {
    int n = arguments[1].value, info, *rows = cudac2c_resize(NULL, n + 1LL, sizeof *rows);
    const int *pivots = arguments[4].data.start;
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < n && !error; i++) {
        rows[i] = pivots ? pivots[i] : i + 1;
        if (rows[i] < 1 || rows[i] > n) {
            cudac2c_print_error("%s was given the pivot %d for %d rows", call->name, rows[i], n);
            error = cudaErrorIllegalAddress;
        }
    }
    arguments[4].data.start = rows;
    arguments[6] = ARRAY(&info, 1);
    error = error ? error : cudac2c_method_blas(call, arguments);
    free(rows);
    return error;
}

/* Solves for the identity. */
cudaError_t cudac2c_method_getri(const Call *call, Argument *arguments) {
    Argument n = arguments[0], a = arguments[1], pivots = arguments[2], c = arguments[3];
    set_element(&arguments[4], 0, 0, first_zero_pivot(&a));
    if (first_zero_pivot(&a))
        return cudaSuccess;
    for (int64_t j = 0; j < c.columns; j++)
        for (int64_t i = 0; i < c.rows; i++)
            set_element(&c, i, j, i == j);
    char routine[] = {call->routine[0], 'g', 'e', 't', 'r', 's', '\0'};
    return cudac2c_method_getrs(&(Call){call->name, routine},
                                (Argument[MAX_ARGUMENTS]){OP(CUBLAS_OP_N), n, n, a, pivots, c});
}
