// cuBLAS's routines in each type, against plain loops.
#include "arrays.h"

#include <cublas_v2.h>

static cublasHandle_t handle;

#define PICK(s, d, c, z, ...)                                                                      \
    (isComplex ? (isDouble ? cublas##z(handle, __VA_ARGS__) : cublas##c(handle, __VA_ARGS__))      \
               : (isDouble ? cublas##d(handle, __VA_ARGS__) : cublas##s(handle, __VA_ARGS__)))
#define EITHER(real, pair, ...) PICK(S##real, D##real, C##pair, Z##pair, __VA_ARGS__)
#define ANY(name, ...) EITHER(name, name, __VA_ARGS__)

const int M = 5, N = 4, K = 3;
const cublasOperation_t OPS[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
const cublasFillMode_t FILLS[] = {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER};

static Stored column(int n, int step) {
    return {n, 1, size_t((n - 1) * abs(step) + 1),
            [=](int i, int) { return step > 0 ? i * step : (i - n + 1) * step; }};
}

static Stored band(int m, int n, int below, int above, int pitch) {
    return {m, n, size_t(n * pitch), [=](int i, int j) {
                return i - j > below || j - i > above ? -1 : above + i - j + j * pitch;
            }};
}

// Full with a pitch of 7, banded with a pitch of 4, or packed. It is well conditioned.
enum Form { FULL, BANDED, PACKED };
static Stored triangle(Form form, int n, bool isUpper) {
    auto place = [=](int i, int j) {
        return (isUpper ? i > j : i < j) ? -1
               : form == FULL            ? i + j * 7
               : isUpper                 ? i + j * (j + 1) / 2
                                         : i + j * (2 * n - j - 1) / 2;
    };
    Stored a = form == BANDED ? band(n, n, isUpper ? 0 : 2, isUpper ? 2 : 0, 4)
                              : Stored(n, n, form == FULL ? 7 * n : n * (n + 1) / 2, place);
    for (int i = 0; i < n; i++)
        a.set(a.place(i, i), 3 + randomPart());
    return a;
}

static Matrix mirrored(const Matrix &a, int op) {
    Matrix b = a.turned(op);
    return {a.rows, a.rows, [&](int i, int j) { return i == j ? a(i, j) : a(i, j) + b(i, j); }};
}

static Matrix withUnits(const Matrix &a, bool hasUnits) {
    return {a.rows, a.rows, [&](int i, int j) { return i == j && hasUnits ? 1 : a(i, j); }};
}

static void checkLevel1() {
    Array alpha(1), real(1, false), result(1), size(1, false);
    Stored x = column(M, 2), y = column(M, -3);
    GIVES(y, x.value() * alpha[0] + y.value(), ANY(axpy, M, alpha, x, 2, y, -3));
    GIVES(x, x.value() * alpha[0], ANY(scal, M, alpha, x, 2));
    GIVES(x, x.value() * real[0], PICK(Sscal, Dscal, Csscal, Zdscal, M, real, x, 2));
    GIVES(x, y.value(), ANY(swap, M, x, 2, y, -3));
    CHECK(!EITHER(dot, dotu, M, x, 2, y, -3, result) &&
          result.holds((x.value().turned(1) * y.value()).at));
    CHECK(!EITHER(dot, dotc, M, x, 2, y, -3, result) &&
          result.holds((x.value().turned(2) * y.value()).at));
    double sum = 0, squares = 0;
    int most = 0, least = 0;
    auto magnitude = [&](int i) { return fabs(x[2 * i].real()) + fabs(x[2 * i].imag()); };
    for (int i = 0; i < M; i++) {
        sum += magnitude(i);
        squares += norm(x[2 * i]);
        most = magnitude(i) > magnitude(most) ? i : most;
        least = magnitude(i) < magnitude(least) ? i : least;
    }
    CHECK(!PICK(Sasum, Dasum, Scasum, Dzasum, M, x, 2, size) && size.holds({sum}));
    CHECK(!PICK(Snrm2, Dnrm2, Scnrm2, Dznrm2, M, x, 2, size) && size.holds({sqrt(squares)}));
    CHECK(!PICK(Snrm2, Dnrm2, Scnrm2, Dznrm2, -1, x, 2, size) && size.holds({0}));
    int place;
    CHECK(!PICK(Isamax, Idamax, Icamax, Izamax, M, x, 2, &place) && place == most + 1);
    CHECK(!PICK(Isamin, Idamin, Icamin, Izamin, M, x, 2, &place) && place == least + 1);
    GIVES(x, x.value() * real[0] + y.value() * alpha[0], ANY(rot, M, x, 2, y, -3, real, alpha));
    GIVES(x, (x.value() + y.value()) * real[0],
          PICK(Srot, Drot, Csrot, Zdrot, M, x, 2, y, -3, real, real));
    cudaDataType type = x.type();
    GIVES(y, x.value() * alpha[0] + y.value(),
          cublasAxpyEx(handle, M, alpha, type, x, type, 2, y, type, -3, type));
    GIVES(x, x.value() * alpha[0], cublasScalEx(handle, M, alpha, type, x, type, 2, type));
    Matrix square = x.value().turned(2) * x.value();
    CHECK(!cublasDotcEx(handle, M, x, type, 2, x, type, 2, result, type, type) &&
          result.holds(square.at));
    CHECK(!cublasNrm2Ex(handle, M, x, type, 2, size, size.type(), size.type()) &&
          size.holds({sqrt(square.at[0])}));
    GIVES(y, x.value(), ANY(copy, M, x, 2, y, -3));
    Array a(1), b(1);
    Number first = a[0], second = b[0];
    CHECK(!ANY(rotg, a, b, real, alpha) && a.holds({real[0] * first + alpha[0] * second}));
    CHECK(abs(real[0] * second - conj(alpha[0]) * first) < 1e-5);
}

// The modified rotation that is made for two numbers turns the second into 0.
static void checkModifiedRotation() {
    Array d1(1), d2(1), x(1), y(1), first(1), h(5);
    d1.set(0, 2), d2.set(0, 3), first.set(0, x[0]);
    CHECK(!(isDouble ? cublasDrotmg(handle, d1, d2, first, y, h)
                     : cublasSrotmg(handle, d1, d2, first, y, h)));
    CHECK(!(isDouble ? cublasDrotm(handle, 1, x, 1, y, 1, h)
                     : cublasSrotm(handle, 1, x, 1, y, 1, h)));
    CHECK(x.holds(first.all()) && y.holds({0}));
}

static void checkGeneral(cublasOperation_t op) {
    Array alpha(1), beta(1);
    Stored a(M, N, 7), b = band(M, N, 2, 1, 6), x = column(op ? M : N, -2),
                       y = column(op ? N : M, 3);
    GIVES(y, a.value().turned(op) * x.value() * alpha[0] + y.value() * beta[0],
          ANY(gemv, op, M, N, alpha, a, 7, x, -2, beta, y, 3));
    GIVES(y, b.value().turned(op) * x.value() * alpha[0] + y.value() * beta[0],
          ANY(gbmv, op, M, N, 2, 1, alpha, b, 6, x, -2, beta, y, 3));
    if (op)
        GIVES(a, a.value() + x.value() * y.value().turned(op) * alpha[0],
              op == CUBLAS_OP_T ? EITHER(ger, geru, M, N, alpha, x, -2, y, 3, a, 7)
                                : EITHER(ger, gerc, M, N, alpha, x, -2, y, 3, a, 7));
    for (cublasOperation_t tb : OPS) {
        Stored p(op ? K : M, op ? M : K, 6), q(tb ? N : K, tb ? K : N, 8);
        GIVES(a, p.value().turned(op) * q.value().turned(tb) * alpha[0] + a.value() * beta[0],
              ANY(gemm, op, tb, M, N, K, alpha, p, 6, q, 8, beta, a, 7));
        Stored r(op ? N : M, op ? M : N, 6), s(tb ? N : M, tb ? M : N, 8);
        GIVES(a, r.value().turned(op) * alpha[0] + s.value().turned(tb) * beta[0],
              ANY(geam, op, tb, M, N, alpha, r, 6, beta, s, 8, a, 7));
    }
    Stored c(M, N, 6);
    Matrix v = y.value(),
           diagonal(v.rows, v.rows, [&](int i, int j) { return i == j ? v(i, 0) : 0; });
    GIVES(c, op ? a.value() * diagonal : diagonal * a.value(),
          ANY(dgmm, cublasSideMode_t(op != 0), M, N, a, 7, y, 3, c, 6));
}

static void checkTriangular(cublasFillMode_t fill, cublasOperation_t op, cublasDiagType_t unit) {
    Stored full = triangle(FULL, M, fill), banded = triangle(BANDED, M, fill),
           packed = triangle(PACKED, M, fill), x = column(M, -2);
    auto matrix = [&](const Stored &a) { return withUnits(a.value(), unit).turned(op); };
    Matrix first = x.value();
    GIVES(x, matrix(full) * first, ANY(trmv, fill, op, unit, M, full, 7, x, -2));
    GIVES(x, first, ANY(trsv, fill, op, unit, M, full, 7, x, -2));
    GIVES(x, matrix(banded) * first, ANY(tbmv, fill, op, unit, M, 2, banded, 4, x, -2));
    GIVES(x, first, ANY(tbsv, fill, op, unit, M, 2, banded, 4, x, -2));
    GIVES(x, matrix(packed) * first, ANY(tpmv, fill, op, unit, M, packed, x, -2));
    GIVES(x, first, ANY(tpsv, fill, op, unit, M, packed, x, -2));
    for (cublasSideMode_t side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT}) {
        Array alpha(1);
        Stored a = triangle(FULL, side ? N : M, fill), b(M, N, 6), c(M, N, 8);
        GIVES(c, (side ? b.value() * matrix(a) : matrix(a) * b.value()) * alpha[0],
              ANY(trmm, side, fill, op, unit, M, N, alpha, a, 7, b, 6, c, 8));
        GIVES(c, b.value() * alpha[0] * alpha[0],
              ANY(trsm, side, fill, op, unit, M, N, alpha, a, 7, c, 8));
    }
}

// The Hermitian routines, where `turn` is 2, and then the symmetric ones.
#define CHECK_SYMMETRIC(turn, factor, kind)                                                        \
    {                                                                                              \
        Stored a = triangle(FULL, M, fill), b(M, N, 6), c(M, N, 8), p(M, K, 6), q(M, K, 8),        \
               r(K, M, 4);                                                                         \
        Matrix u = x.value(), v = y.value();                                                       \
        Number other = turn == 2 ? conj(alpha[0]) : alpha[0];                                      \
        GIVES(y, mirrored(a.value(), turn) * u * alpha[0] + v * beta[0],                           \
              EITHER(symv, kind##mv, fill, M, alpha, a, 7, x, -2, beta, y, 3));                    \
        v = y.value();                                                                             \
        GIVES(                                                                                     \
            c, mirrored(a.value(), turn) * b.value() * alpha[0] + c.value() * beta[0],             \
            EITHER(symm, kind##mm, CUBLAS_SIDE_LEFT, fill, M, N, alpha, a, 7, b, 6, beta, c, 8));  \
        GIVES(a, a.value() + u * u.turned(turn) * factor[0],                                       \
              EITHER(syr, kind##r, fill, M, factor, x, -2, a, 7));                                 \
        GIVES(a, a.value() + u * v.turned(turn) * alpha[0] + v * u.turned(turn) * other,           \
              EITHER(syr2, kind##r2, fill, M, alpha, x, -2, y, 3, a, 7));                          \
        GIVES(a, (a.value() + r.value().turned(turn) * r.value()) * factor[0],                     \
              EITHER(syrk, kind##rk, fill, OPS[turn], M, K, factor, r, 4, factor, a, 7));          \
        GIVES(a,                                                                                   \
              a.value() * factor[0] + p.value() * q.value().turned(turn) * alpha[0] +              \
                  q.value() * p.value().turned(turn) * other,                                      \
              EITHER(syr2k, kind##r2k, fill, CUBLAS_OP_N, M, K, alpha, p, 6, q, 8, factor, a, 7)); \
    }

static void checkSymmetric(cublasFillMode_t fill) {
    Array alpha(1), beta(1), real(1, false);
    Stored x = column(M, -2), y = column(M, 3);
    CHECK_SYMMETRIC(2, real, he)
    CHECK_SYMMETRIC(1, beta, sy)
    Stored banded = triangle(BANDED, M, fill), a = triangle(PACKED, M, fill);
    Matrix u = x.value();
    GIVES(y, mirrored(banded.value(), 2) * u * alpha[0] + y.value() * beta[0],
          EITHER(sbmv, hbmv, fill, M, 2, alpha, banded, 4, x, -2, beta, y, 3));
    GIVES(y, mirrored(a.value(), 2) * u * alpha[0] + y.value() * beta[0],
          EITHER(spmv, hpmv, fill, M, alpha, a, x, -2, beta, y, 3));
    GIVES(a, a.value() + u * u.turned(2) * real[0], EITHER(spr, hpr, fill, M, real, x, -2, a));
    GIVES(a,
          a.value() + u * y.value().turned(2) * alpha[0] + y.value() * u.turned(2) * conj(alpha[0]),
          EITHER(spr2, hpr2, fill, M, alpha, x, -2, y, 3, a));
}

static Array listOf(const Array &array, int stride) {
    Array list(4);
    for (int i = 0; i < 2; i++)
        ((char **)list.data)[i] = (char *)array.data + i * stride * array.size();
    return list;
}

// The two problems of a batch are the halves of one wider product.
static void checkBatches() {
    Array alpha(1), beta(1), pivots(2 * M), info(2);
    Stored a(M, M, 6), b(M, 2 * N, 7), c(M, 2 * N, 8);
    Array as = listOf(a, 0), bs = listOf(b, 7 * N), cs = listOf(c, 8 * N);
    auto product = [&] { return a.value() * b.value() * alpha[0] + c.value() * beta[0]; };
    cublasOperation_t op = CUBLAS_OP_N;
    cublasComputeType_t compute = isDouble ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    GIVES(c, product(), ANY(gemmBatched, op, op, M, N, M, alpha, as, 6, bs, 7, beta, cs, 8, 2));
    GIVES(c, product(),
          ANY(gemmStridedBatched, op, op, M, N, M, alpha, a, 6, 0, b, 7, 7 * N, beta, c, 8, 8 * N,
              2));
    GIVES(c, product(),
          ANY(gemvStridedBatched, op, M, M, alpha, a, 6, 0, b, 1, 7, beta, c, 1, 8, 2 * N));
    GIVES(c, product(),
          cublasGemmBatchedEx(handle, op, op, M, N, M, alpha, as, a.type(), 6, bs, a.type(), 7,
                              beta, cs, a.type(), 8, 2, compute, CUBLAS_GEMM_DEFAULT));
    GIVES(c, product(),
          cublasGemmStridedBatchedEx(handle, op, op, M, N, M, alpha, a, a.type(), 6, 0, b, a.type(),
                                     7, 7 * N, beta, c, a.type(), 8, 8 * N, 2, a.type(),
                                     CUBLAS_GEMM_DEFAULT));
    if (isComplex)
        GIVES(c, product(),
              isDouble ? cublasZgemm3m(handle, op, op, M, 2 * N, M, alpha, a, 6, b, 7, beta, c, 8)
                       : cublasCgemm3m(handle, op, op, M, 2 * N, M, alpha, a, 6, b, 7, beta, c, 8));
    Stored u(M, 2, 7), v(M, 2, 8), t = triangle(FULL, M, true);
    GIVES(v, a.value() * u.value() * alpha[0] + v.value() * beta[0],
          ANY(gemvBatched, op, M, M, alpha, as, 6, listOf(u, 7), 1, beta, listOf(v, 8), 1, 2));
    c.assign(t.value() * b.value());
    GIVES(c, b.value() * alpha[0],
          ANY(trsmBatched, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, op, CUBLAS_DIAG_NON_UNIT, M, N,
              alpha, listOf(t, 0), 7, cs, 8, 2));
    for (int *rows : {(int *)pivots, (int *)nullptr}) {
        Matrix noise = Stored(M, M, M).value(), unit(M, M, [](int i, int j) { return i == j; });
        Matrix first(
            M, M, [&](int i, int j) { return noise(i, j) + 6.0 * (j == (rows ? M - 1 - i : i)); });
        a.assign(first);
        c.assign(first * b.value());
        CHECK(!ANY(getrfBatched, M, as, 6, rows, info, 1) && !cudaDeviceSynchronize() &&
              *(int *)info == 0);
        int hostInfo;
        Stored x(M, 2 * N, 8), inverse(M, M, 7);
        x.assign(c.value());
        GIVES(x, b.value(),
              ANY(getrsBatched, op, M, 2 * N, as, 6, rows, listOf(x, 0), 8, &hostInfo, 1));
        CHECK(!ANY(getriBatched, M, as, 6, rows, listOf(inverse, 0), 7, info, 1) &&
              !cudaDeviceSynchronize());
        GIVES(inverse, unit, (inverse.assign(first * inverse.value()), hostInfo));
    }
}

// A row of two times a column of two, in each narrow type, has one right result.
static void checkNarrowTypes() {
    cublasOperation_t op = CUBLAS_OP_N;
    Array a(4), c(1);
    float one = 1, zero = 0;
    __half *halves = a, halfOne = 1.0f, halfZero = 0.0f;
    __nv_bfloat16 *brains = a;
    for (float x : {0.3337f, -181.7f, 3e-4f, 300.0f}) {
        halves[0] = x, halves[1] = x / 2;
        float exact = float(halves[0]) * float(halves[0]) + float(halves[1]) * float(halves[1]);
        CHECK(!cublasHgemm(handle, op, op, 1, 1, 2, &halfOne, a, 1, a, 2, &halfZero, c, 1) &&
              !cudaDeviceSynchronize());
        CHECK(float(*(__half *)c) == float(__half(exact)));
        CHECK(!cublasSgemmEx(handle, op, op, 1, 1, 2, &one, a, CUDA_R_16F, 1, a, CUDA_R_16F, 2,
                             &zero, c, CUDA_R_32F, 1) &&
              c.holds({exact}));
        __half dot;
        CHECK(!cublasDotEx(handle, 2, a, CUDA_R_16F, 1, a, CUDA_R_16F, 1, &dot, CUDA_R_16F,
                           CUDA_R_32F) &&
              float(dot) == float(__half(exact)));
        brains[0] = x, brains[1] = x / 2;
        exact = float(brains[0]) * float(brains[0]) * 1.25f;
        CHECK(!cublasSgemmEx(handle, op, op, 1, 1, 2, &one, a, CUDA_R_16BF, 1, a, CUDA_R_16BF, 2,
                             &zero, c, CUDA_R_16BF, 1) &&
              !cudaDeviceSynchronize());
        CHECK(float(*(__nv_bfloat16 *)c) == float(__nv_bfloat16(exact)));
    }
    signed char *bytes = a;
    int factor = 1001, once = 1;
    bytes[0] = -127, bytes[1] = 101, *(int *)c = 2;
    CHECK(!cublasGemmEx(handle, op, op, 1, 1, 2, &factor, a, CUDA_R_8I, 1, a, CUDA_R_8I, 2, &once,
                        c, CUDA_R_32I, 1, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
    CHECK(!cudaDeviceSynchronize() && *(int *)c == 1001 * (127 * 127 + 101 * 101) + 2);
    CHECK(cublasGemmEx(handle, op, op, 1, 1, 2, &one, a, CUDA_R_8I, 1, a, CUDA_R_16F, 2, &one, c,
                       CUDA_R_32F, 1, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
}

static void checkCopiesAndErrors() {
    Stored a(M, N, 7), b(M, N, 6), x = column(M, 2), y = column(M, 3);
    float one = 1, zero = 0;
    cublasOperation_t op = CUBLAS_OP_N;
    GIVES(b, a.value(), cublasSetMatrix(M, N, 4, a, 7, b, 6));
    GIVES(y, x.value(), cublasGetVectorAsync(M, 4, x, 2, y, 3, 0));
    GIVES(b, a.value() * 0.0,
          cublasSgeam(handle, op, op, M, N, &zero, nullptr, 7, &zero, &one, 7, b, 6));
    CHECK(cublasSetVector(M, 4, x, 0, y, 1) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSgemm(handle, op, op, M, N, K, &one, a, M - 1, a, 7, &one, b, 6) ==
          CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSgemm(handle, op, op, M, -1, K, &one, a, 7, a, 7, &one, b, 6) ==
          CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSgemm(handle, op, op, M, N, K, nullptr, a, 7, a, 7, &one, b, 6) ==
          CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSgemm(handle, op, op, 0, N, K, &one, nullptr, 7, nullptr, 7, &one, nullptr, 6) ==
          CUBLAS_STATUS_SUCCESS);
    CHECK(cublasSgemv(handle, op, M, N, &one, a, 7, x, 0, &one, y, 3) ==
          CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSsyr(handle, CUBLAS_FILL_MODE_FULL, N, &one, x, 2, a, 7) ==
          CUBLAS_STATUS_INVALID_VALUE);
    CHECK(cublasSscal(handle, M + 1, &one, x, 2) == CUBLAS_STATUS_SUCCESS);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    CHECK(cublasSscal(handle, M, &one, x, 2) == CUBLAS_STATUS_EXECUTION_FAILED);
    CHECK(cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS);
    CHECK(cublasSscal(handle, M, &one, x, 2) == CUBLAS_STATUS_NOT_INITIALIZED);
}

int main() {
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS)
        return 2;
    for (int type = 0; type < 4; type++) {
        chooseType(type);
        checkLevel1();
        checkBatches();
        if (!isComplex)
            checkModifiedRotation();
        cublasSetPointerMode(handle, cublasPointerMode_t(isDouble));
        for (cublasOperation_t op : OPS) {
            checkGeneral(op);
            for (cublasFillMode_t fill : FILLS) {
                checkTriangular(fill, op, CUBLAS_DIAG_UNIT);
                checkTriangular(fill, op, CUBLAS_DIAG_NON_UNIT);
                checkSymmetric(fill);
            }
        }
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    }
    chooseType(0);
    checkNarrowTypes();
    checkCopiesAndErrors();
    return verdict();
}
