/* C = alpha * op(A) * op(B) + beta * C for a sparse A, summed in double precision. */
#include "runtime/libraries/cusparse/descriptors.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    Sparse a;
    Dense b, c; /* `b` is already transposed */
    cusparseOperation_t op, op_b;
    cudaDataType compute;
    const void *scalars[2]; /* alpha and beta on the device, or else NULL */
    Number host_scalars[2];
} Product;

static size_t index_size(cusparseIndexType_t type) {
    return type == CUSPARSE_INDEX_64I ? sizeof(int64_t) : sizeof(int32_t);
}

static int64_t index_at(const void *array, cusparseIndexType_t type, int64_t place) {
    return type == CUSPARSE_INDEX_64I ? ((const int64_t *)array)[place]
                                      : ((const int32_t *)array)[place];
}

static int64_t place_of(const Dense *dense, int64_t row, int64_t column) {
    return dense->order == CUSPARSE_ORDER_ROW ? row * dense->pitch + column
                                              : column * dense->pitch + row;
}

static size_t bytes_of(const Dense *dense) {
    return dense->order == CUSPARSE_ORDER_ROW
               ? span_of(dense->type, dense->columns, dense->rows, dense->pitch)
               : span_of(dense->type, dense->rows, dense->columns, dense->pitch);
}

/* How many rows or columns the outer array delimits. */
static int64_t lines_of(const Sparse *a) {
    return a->format == CUSPARSE_FORMAT_CSC ? a->columns : a->rows;
}

static cudaError_t fetch_indices(const char *name, const void *start, cusparseIndexType_t type,
                                 uint64_t count) {
    return cudac2c_fetch_operand(name, start,
                                 span_of(CUDA_R_8I, index_size(type), count, index_size(type)));
}

static cudaError_t fetch_operands(Product *p) {
    const Sparse *a = &p->a;
    uint64_t outer_count =
        a->format == CUSPARSE_FORMAT_COO ? (uint64_t)a->count : (uint64_t)lines_of(a) + 1;
    TRY(fetch_indices(p->name, a->outer, a->outer_type, a->count ? outer_count : 0));
    TRY(fetch_indices(p->name, a->inner, a->inner_type, a->count));
    TRY(cudac2c_fetch_operand(p->name, a->values, span_of(a->type, a->count, 1, 0)));
    TRY(cudac2c_fetch_operand(p->name, p->b.values, bytes_of(&p->b)));
    TRY(cudac2c_fetch_operand(p->name, p->c.values, bytes_of(&p->c)));
    for (int i = 0; i < 2 && p->scalars[i]; i++) {
        TRY(cudac2c_fetch_operand(p->name, p->scalars[i], size_of(p->compute)));
        p->host_scalars[i] = load_number(p->compute, p->scalars[i], 0);
    }
    return cudaSuccess;
}

static Number times(const Product *p, Number x, Number y) {
    return is_complex(p->compute) ? x * y : creal(x) * creal(y);
}

/* Adds the products with one entry of A. False if it lies outside the matrix. */
static bool add_entry(const Product *p, int64_t outer, int64_t entry, Number *sums) {
    const Sparse *a = &p->a;
    int64_t inner = index_at(a->inner, a->inner_type, entry) - a->base;
    bool swaps = (a->format == CUSPARSE_FORMAT_CSC) != (p->op != CUSPARSE_OPERATION_NON_TRANSPOSE);
    int64_t row = swaps ? inner : outer, k = swaps ? outer : inner;
    if (row < 0 || row >= p->c.rows || k < 0 || k >= p->b.rows)
        return false;
    Number value = load_number(a->type, a->values, entry);
    value = p->op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(value) : value;
    for (int64_t column = 0; column < p->c.columns; column++) {
        Number factor = load_number(p->b.type, p->b.values, place_of(&p->b, k, column));
        factor = p->op_b == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(factor) : factor;
        sums[row * p->c.columns + column] += times(p, value, factor);
    }
    return true;
}

static bool add_entries(const Product *p, Number *sums) {
    const Sparse *a = &p->a;
    if (a->format == CUSPARSE_FORMAT_COO || a->count == 0) {
        for (int64_t entry = 0; entry < a->count; entry++)
            if (!add_entry(p, index_at(a->outer, a->outer_type, entry) - a->base, entry, sums))
                return false;
        return true;
    }
    for (int64_t line = 0; line < lines_of(a); line++) {
        int64_t entry = index_at(a->outer, a->outer_type, line) - a->base;
        int64_t end = index_at(a->outer, a->outer_type, line + 1) - a->base;
        for (; entry < end; entry++)
            if (entry < 0 || entry >= a->count || !add_entry(p, line, entry, sums))
                return false;
    }
    return true;
}

static void store_sums(const Product *p, const Number *sums) {
    const Dense *c = &p->c;
    Number alpha = p->host_scalars[0], beta = p->host_scalars[1];
    for (int64_t row = 0; row < c->rows; row++) {
        for (int64_t column = 0; column < c->columns; column++) {
            int64_t place = place_of(c, row, column);
            Number old = beta == 0 ? 0 : times(p, beta, load_number(c->type, c->values, place));
            store_number(c->type, c->values, place, times(p, alpha, *sums++) + old);
        }
    }
}

static cudaError_t multiply(Product *p) {
    TRY(fetch_operands(p));
    Number *sums = calloc(p->c.rows * p->c.columns + 1, sizeof *sums);
    if (!sums)
        return cudaErrorMemoryAllocation;
    bool is_valid = add_entries(p, sums);
    if (is_valid)
        store_sums(p, sums);
    else
        cudac2c_print_error("%s was given an index outside its sparse matrix", p->name);
    free(sums);
    return is_valid ? cudac2c_commit_operand(p->c.values, bytes_of(&p->c))
                    : cudaErrorIllegalAddress;
}

/* A batch of one serves every problem. */
static void *next_in_batch(const void *start, int batch, int64_t stride, size_t size) {
    return (char *)start + (batch > 1 ? stride * size : 0);
}

static cudaError_t run(const void *call) {
    Product p = *(const Product *)call;
    Sparse *a = &p.a;
    for (int i = 0; i < p.c.batch; i++) {
        TRY(multiply(&p));
        a->outer = next_in_batch(a->outer, a->batch, a->outer_stride, index_size(a->outer_type));
        a->inner = next_in_batch(a->inner, a->batch, a->stride, index_size(a->inner_type));
        a->values = next_in_batch(a->values, a->batch, a->stride, size_of(a->type));
        p.b.values = next_in_batch(p.b.values, p.b.batch, p.b.stride, size_of(p.b.type));
        p.c.values = next_in_batch(p.c.values, p.c.batch, p.c.stride, size_of(p.c.type));
    }
    return cudaSuccess;
}

static Dense transposed(Dense dense) {
    int64_t rows = dense.rows;
    dense.rows = dense.columns;
    dense.columns = rows;
    dense.order = dense.order == CUSPARSE_ORDER_ROW ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
    return dense;
}

static bool has_shapes(const Product *p) {
    bool turns = p->op != CUSPARSE_OPERATION_NON_TRANSPOSE;
    return p->c.rows == (turns ? p->a.columns : p->a.rows) &&
           p->b.rows == (turns ? p->a.rows : p->a.columns) && p->b.columns == p->c.columns &&
           (p->a.batch == 1 || p->a.batch == p->c.batch) &&
           (p->b.batch == 1 || p->b.batch == p->c.batch);
}

static bool has_types(const Product *p) {
    bool is_complex_result = is_complex(p->c.type);
    return size_of(p->compute) && p->compute != CUDA_R_8I && p->c.type != CUDA_R_8I &&
           is_complex(p->compute) == is_complex_result &&
           is_complex(p->b.type) == is_complex_result &&
           (is_complex_result || !is_complex(p->a.type));
}

/* The arguments that SpMV and SpMM share. `kind` is that of the dense operands. */
typedef struct {
    cusparseHandle_t handle;
    ObjectKind kind;
    cusparseOperation_t op, op_b;
    const void *alpha, *a, *b, *beta, *c;
    cudaDataType compute;
} Request;

static cusparseStatus_t describe(Request r, Product *p) {
    if (!cudac2c_is_object(OBJECT_SPARSE, r.handle))
        return CUSPARSE_STATUS_NOT_INITIALIZED;
    if (!cudac2c_is_object(OBJECT_SPARSE_MATRIX, r.a) || !cudac2c_is_object(r.kind, r.b) ||
        !cudac2c_is_object(r.kind, r.c) || !r.alpha || !r.beta ||
        (unsigned)r.op > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ||
        (unsigned)r.op_b > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
        return CUSPARSE_STATUS_INVALID_VALUE;
    const Dense *b = r.b, *c = r.c;
    *p = (Product){r.kind == OBJECT_DENSE_VECTOR ? "cusparseSpMV" : "cusparseSpMM",
                   *(const Sparse *)r.a,
                   r.op_b ? transposed(*b) : *b,
                   *c,
                   r.op,
                   r.op_b,
                   r.compute};
    return !has_shapes(p) ? CUSPARSE_STATUS_INVALID_VALUE
           : has_types(p) ? CUSPARSE_STATUS_SUCCESS
                          : CUSPARSE_STATUS_NOT_SUPPORTED;
}

/* No product needs a buffer. */
static cusparseStatus_t size_buffer(Request request, size_t *bytes) {
    if (bytes)
        *bytes = 0;
    cusparseStatus_t status = describe(request, &(Product){0});
    return status || bytes ? status : CUSPARSE_STATUS_INVALID_VALUE;
}

static cusparseStatus_t submit(Request request) {
    Product product;
    cusparseStatus_t status = describe(request, &product);
    if (status)
        return status;
    for (int i = 0; i < 2; i++) {
        const void *scalar = i ? request.beta : request.alpha;
        if (request.handle->pointer_mode == CUSPARSE_POINTER_MODE_DEVICE)
            product.scalars[i] = scalar;
        else
            product.host_scalars[i] = load_number(product.compute, scalar, 0);
    }
    LibraryWork work = {run, &product, sizeof product};
    return cudac2c_submit_library_work(request.handle->stream, work, false)
               ? CUSPARSE_STATUS_EXECUTION_FAILED
               : CUSPARSE_STATUS_SUCCESS;
}

#define WITH_VECTORS                                                                               \
    ((Request){handle, OBJECT_DENSE_VECTOR, op, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, a, x,     \
               beta, y, compute})
#define WITH_MATRICES                                                                              \
    ((Request){handle, OBJECT_DENSE_MATRIX, op, op_b, alpha, a, b, beta, c, compute})

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t handle, cusparseOperation_t op,
                                         const void *alpha, cusparseConstSpMatDescr_t a,
                                         cusparseConstDnVecDescr_t x, const void *beta,
                                         cusparseDnVecDescr_t y, cudaDataType compute,
                                         cusparseSpMVAlg_t algorithm, size_t *bytes) {
    (void)algorithm;
    return size_buffer(WITH_VECTORS, bytes);
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t op,
                                         const void *alpha, cusparseConstSpMatDescr_t a,
                                         cusparseConstDnVecDescr_t x, const void *beta,
                                         cusparseDnVecDescr_t y, cudaDataType compute,
                                         cusparseSpMVAlg_t algorithm, void *buffer) {
    (void)algorithm, (void)buffer;
    return describe(WITH_VECTORS, &(Product){0});
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t op, const void *alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                              const void *beta, cusparseDnVecDescr_t y, cudaDataType compute,
                              cusparseSpMVAlg_t algorithm, void *buffer) {
    (void)algorithm, (void)buffer;
    return submit(WITH_VECTORS);
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t handle, cusparseOperation_t op,
                                         cusparseOperation_t op_b, const void *alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void *beta, cusparseDnMatDescr_t c,
                                         cudaDataType compute, cusparseSpMMAlg_t algorithm,
                                         size_t *bytes) {
    (void)algorithm;
    return size_buffer(WITH_MATRICES, bytes);
}

cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t handle, cusparseOperation_t op,
                                         cusparseOperation_t op_b, const void *alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void *beta, cusparseDnMatDescr_t c,
                                         cudaDataType compute, cusparseSpMMAlg_t algorithm,
                                         void *buffer) {
    (void)algorithm, (void)buffer;
    return describe(WITH_MATRICES, &(Product){0});
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t op,
                              cusparseOperation_t op_b, const void *alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                              const void *beta, cusparseDnMatDescr_t c, cudaDataType compute,
                              cusparseSpMMAlg_t algorithm, void *buffer) {
    (void)algorithm, (void)buffer;
    return submit(WITH_MATRICES);
}
