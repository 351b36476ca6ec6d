// cuSPARSE's products in each format and type, against dense ones.
#include "arrays.h"

#include <cusparse.h>

const int M = 6, N = 5, K = 3;
static cusparseHandle_t handle;

// CSC has 64-bit indices, and COO counts from 1.
static cusparseSpMatDescr_t compress(const Matrix &a, cusparseFormat_t format) {
    bool isCsc = format == CUSPARSE_FORMAT_CSC, isCoo = format == CUSPARSE_FORMAT_COO;
    Matrix lines = a.turned(isCsc);
    Array outer(2 * M * N), inner(2 * M * N), values(M * N);
    auto put = [&](const Array &array, int place, int index) {
        isCsc ? ((int64_t *)array)[place] = index : ((int *)array)[place] = index + isCoo;
    };
    int count = 0;
    put(outer, 0, 0);
    for (int i = 0; i < lines.rows; i++) {
        for (int j = 0; j < lines.columns; j++) {
            if (lines(i, j) == 0.0)
                continue;
            if (isCoo)
                put(outer, count, i);
            put(inner, count, j);
            values.set(count++, lines(i, j));
        }
        if (!isCoo)
            put(outer, i + 1, count);
    }
    cusparseSpMatDescr_t made;
    cusparseIndexType_t index = isCsc ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    CHECK(!(isCoo ? cusparseCreateCoo(&made, M, N, count, outer, inner, values, index,
                                      CUSPARSE_INDEX_BASE_ONE, values.type())
                  : (isCsc ? cusparseCreateCsc
                           : cusparseCreateCsr)(&made, M, N, count, outer, inner, values, index,
                                                index, CUSPARSE_INDEX_BASE_ZERO, values.type())));
    return made;
}

static Stored dense(int rows, int columns, bool isByRows, cusparseDnMatDescr_t *made) {
    Stored a = isByRows ? Stored(rows, columns, (rows - 1) * 8 + columns,
                                 [](int i, int j) { return i * 8 + j; })
                        : Stored(rows, columns, 8);
    CHECK(!cusparseCreateDnMat(made, rows, columns, 8, a, a.type(),
                               isByRows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    return a;
}

static void checkProducts(cusparseFormat_t format, cusparseOperation_t op) {
    Matrix full = Stored(M, N, M).value(),
           a(M, N, [&](int i, int j) { return i == 2 || rand() % 2 ? 0 : full(i, j); });
    cusparseSpMatDescr_t sparse = compress(a, format);
    int m = op ? N : M, k = op ? M : N;
    Array alpha(1), beta(1);
    Stored x(k, 1, k), y(m, 1, m);
    cusparseDnVecDescr_t xs, ys;
    CHECK(!cusparseCreateDnVec(&xs, k, x, x.type()) && !cusparseCreateDnVec(&ys, m, y, y.type()));
    GIVES(y, a.turned(op) * x.value() * alpha[0] + y.value() * beta[0],
          cusparseSpMV(handle, op, alpha, sparse, xs, beta, ys, y.type(), CUSPARSE_SPMV_ALG_DEFAULT,
                       nullptr));
    size_t bytes;
    CHECK(cusparseSpMV_bufferSize(handle, op, alpha, sparse, ys, beta, xs, y.type(),
                                  CUSPARSE_SPMV_ALG_DEFAULT,
                                  &bytes) == CUSPARSE_STATUS_INVALID_VALUE);
    for (int choice = 0; choice < 12; choice++) {
        auto turn = cusparseOperation_t(choice / 4);
        cusparseDnMatDescr_t bs, cs;
        Stored b = dense(turn ? K : k, turn ? k : K, choice & 1, &bs),
               c = dense(m, K, choice & 2, &cs);
        GIVES(c, a.turned(op) * b.value().turned(turn) * alpha[0] + c.value() * beta[0],
              cusparseSpMM(handle, op, turn, alpha, sparse, bs, beta, cs, c.type(),
                           CUSPARSE_SPMM_ALG_DEFAULT, nullptr));
        CHECK(!cusparseDestroyDnMat(bs) && !cusparseDestroyDnMat(cs));
    }
    cusparseDnMatDescr_t bs, cs;
    Stored b(k, 2, k), c(m, 2, m);
    CHECK(!cusparseCreateDnMat(&bs, k, 1, k, b, b.type(), CUSPARSE_ORDER_COL) &&
          !cusparseDnMatSetStridedBatch(bs, 2, k));
    CHECK(!cusparseCreateDnMat(&cs, m, 1, m, c, c.type(), CUSPARSE_ORDER_COL) &&
          !cusparseDnMatSetStridedBatch(cs, 2, m));
    GIVES(c, a.turned(op) * b.value() * alpha[0] + c.value() * beta[0],
          cusparseSpMM(handle, op, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, sparse, bs, beta, cs,
                       c.type(), CUSPARSE_SPMM_ALG_DEFAULT, nullptr));
    CHECK(!cusparseDestroySpMat(sparse));
    CHECK(cusparseSpMV(handle, op, alpha, sparse, xs, beta, ys, y.type(), CUSPARSE_SPMV_ALG_DEFAULT,
                       nullptr) == CUSPARSE_STATUS_INVALID_VALUE);
}

static void checkHalves() {
    Array index(1), value(1), result(1);
    *(int *)index = 0, *(__half *)value = -2.5f;
    float three = 3, zero = 0;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    CHECK(!cusparseCreateCoo(&a, 1, 1, 1, index, index, value, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_BASE_ZERO, CUDA_R_16F));
    CHECK(!cusparseCreateDnVec(&x, 1, value, CUDA_R_16F) &&
          !cusparseCreateDnVec(&y, 1, result, CUDA_R_32F));
    CHECK(!cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &three, a, x, &zero, y,
                        CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr) &&
          result.holds({18.75}));
}

static void checkErrors() {
    Array one(1), index(1);
    cusparseDnMatDescr_t matrix;
    CHECK(cusparseCreateDnMat(&matrix, 4, 2, 3, one, one.type(), CUSPARSE_ORDER_COL) ==
          CUSPARSE_STATUS_INVALID_VALUE);
    CHECK(cusparseSetStream(nullptr, 0) == CUSPARSE_STATUS_NOT_INITIALIZED);
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x;
    *(int *)index = 1;
    CHECK(!cusparseCreateCoo(&a, 1, 1, 1, index, index, one, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_BASE_ZERO, one.type()) &&
          !cusparseCreateDnVec(&x, 1, one, one.type()));
    CHECK(!cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, one, a, x, one, x, one.type(),
                        CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

int main() {
    CHECK(!cusparseCreate(&handle));
    checkHalves();
    for (int type = 0; type < 4; type++) {
        chooseType(type);
        CHECK(!cusparseSetPointerMode(handle, cusparsePointerMode_t(isDouble)));
        for (cusparseFormat_t format :
             {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO})
            for (int op = 0; op < 3; op++)
                checkProducts(format, cusparseOperation_t(op));
    }
    checkErrors();
    return verdict();
}
