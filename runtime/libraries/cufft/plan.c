/* cuFFT's plans, and the calls that run them. */
#include "cufftXt.h"
#include "runtime/libraries/cufft/line.h"
#include "runtime/libraries/cufft/transform.h"

typedef struct {
    enum { PLAN_FREE, PLAN_EMPTY, PLAN_MADE } state;
    cufftType type;
    cudaStream_t stream;
    Transform transform;
} Plan;

/* A handle is a place here, from 1. The API's lock guards them. */
static Plan *plans;
static int plan_count;

/* A copy, whose state is PLAN_FREE if there is no such plan. */
static Plan plan_of(cufftHandle handle) {
    cudac2c_lock();
    Plan plan = handle >= 1 && handle <= plan_count ? plans[handle - 1] : (Plan){PLAN_FREE};
    cudac2c_unlock();
    return plan;
}

static cufftResult check(cufftHandle handle) {
    return plan_of(handle).state == PLAN_FREE ? CUFFT_INVALID_PLAN : CUFFT_SUCCESS;
}

static cufftResult replace(cufftHandle handle, Plan plan) {
    cudac2c_lock();
    cufftResult result = check(handle);
    if (!result)
        plans[handle - 1] = plan;
    cudac2c_unlock();
    return result;
}

cufftResult cufftCreate(cufftHandle *plan) {
    if (!plan)
        return CUFFT_INVALID_VALUE;
    if (!cudac2c_transform_line) {
        cudac2c_print_error("cuFFT needs KISS FFT, which cudac2c was built without\n"
                            "note: install the package libkissfft-dev, and build cudac2c again");
        return CUFFT_SETUP_FAILED;
    }
    cudac2c_lock();
    int place = 0;
    while (place < plan_count && plans[place].state != PLAN_FREE)
        place++;
    if (place == plan_count)
        plans = cudac2c_resize(plans, ++plan_count, sizeof *plans);
    plans[place] = (Plan){PLAN_EMPTY};
    cudac2c_unlock();
    *plan = place + 1;
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
    return replace(plan, (Plan){PLAN_FREE});
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    Plan changed = plan_of(plan);
    changed.stream = stream;
    return replace(plan, changed);
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *area) {
    (void)area;
    return check(plan);
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
    (void)allocates;
    return check(plan);
}

static cufftResult need_no_area(size_t *bytes) {
    if (bytes)
        *bytes = 0;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetSize(cufftHandle plan, size_t *bytes) {
    return check(plan) ? CUFFT_INVALID_PLAN : bytes ? need_no_area(bytes) : CUFFT_INVALID_VALUE;
}

cufftResult cufftGetVersion(int *version) {
    if (!version)
        return CUFFT_INVALID_VALUE;
    *version = CUFFT_VERSION;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
    return cudac2c_version_part(CUFFT_VER_MAJOR, CUFFT_VER_MINOR, type, value)
               ? CUFFT_SUCCESS
               : CUFFT_INVALID_VALUE;
}

/* Shapes. */

static const struct {
    cufftType type;
    cudaDataType in, out;
} TYPES[] = {{CUFFT_C2C, CUDA_C_32F, CUDA_C_32F}, {CUFFT_R2C, CUDA_R_32F, CUDA_C_32F},
             {CUFFT_C2R, CUDA_C_32F, CUDA_R_32F}, {CUFFT_Z2Z, CUDA_C_64F, CUDA_C_64F},
             {CUFFT_D2Z, CUDA_R_64F, CUDA_C_64F}, {CUFFT_Z2D, CUDA_C_64F, CUDA_R_64F}};
enum { TYPE_COUNT = sizeof TYPES / sizeof *TYPES };

/* No size or offset beyond this fits in memory, and none within it overflows. */
#define MOST_ELEMENTS 0x1p50

typedef struct {
    bool is_given;
    long long at[RANK];
} Sizes;

typedef struct {
    Sizes embedding;
    long long stride, distance;
} Side;

typedef struct {
    int rank;
    Sizes sizes;
    cufftType type;
    long long batch;
    Side in, out;
} Shape;

static Sizes long_sizes(int rank, const long long *n) {
    Sizes sizes = {n != NULL};
    for (int i = 0; n && i < rank && i < RANK; i++)
        sizes.at[i] = n[i];
    return sizes;
}

static Sizes int_sizes(int rank, const int *n) {
    Sizes sizes = {n != NULL};
    for (int i = 0; n && i < rank && i < RANK; i++)
        sizes.at[i] = n[i];
    return sizes;
}

/* As in cuFFT, a side with no embedding makes both sides packed. */
static cufftResult lay_out(const Shape *shape, Side side, Layout *layout) {
    layout->is_packed = !shape->in.embedding.is_given || !shape->out.embedding.is_given;
    if (layout->is_packed)
        return CUFFT_SUCCESS;
    if (side.stride < 1 || (side.distance < 0 && shape->batch > 1))
        return CUFFT_INVALID_VALUE;
    layout->distance = shape->batch > 1 ? side.distance : 0;
    double step = (double)side.stride;
    for (int i = shape->rank - 1; i >= 0; i--) {
        if (step < 1 || step * (double)shape->sizes.at[i] > MOST_ELEMENTS)
            return CUFFT_INVALID_SIZE;
        layout->steps[RANK - shape->rank + i] = (int64_t)step;
        step *= (double)side.embedding.at[i];
    }
    return (double)layout->distance * (double)shape->batch > MOST_ELEMENTS ? CUFFT_INVALID_SIZE
                                                                           : CUFFT_SUCCESS;
}

static cufftResult describe(Shape shape, Transform *transform) {
    size_t type = 0;
    while (type < TYPE_COUNT && TYPES[type].type != shape.type)
        type++;
    if (type == TYPE_COUNT)
        return CUFFT_INVALID_TYPE;
    if (!shape.sizes.is_given)
        return CUFFT_INVALID_VALUE;
    if (shape.rank < 1 || shape.rank > RANK || shape.batch < 1)
        return CUFFT_INVALID_SIZE;
    *transform = (Transform){{1, 1, 1}, shape.batch, {TYPES[type].in}, {TYPES[type].out}};
    double volume = (double)shape.batch;
    for (int i = 0; i < shape.rank; i++) {
        volume *= (double)shape.sizes.at[i];
        if (volume < 1 || volume > MOST_ELEMENTS)
            return CUFFT_INVALID_SIZE;
        transform->sizes[RANK - shape.rank + i] = shape.sizes.at[i];
    }
    cufftResult result = lay_out(&shape, shape.in, &transform->in);
    return result ? result : lay_out(&shape, shape.out, &transform->out);
}

static cufftResult estimate(Shape shape, size_t *bytes) {
    Transform unused;
    cufftResult result = describe(shape, &unused);
    return result ? result : need_no_area(bytes);
}

static cufftResult make(cufftHandle handle, Shape shape, size_t *bytes) {
    Plan plan = plan_of(handle);
    cufftResult result =
        plan.state == PLAN_EMPTY ? describe(shape, &plan.transform) : CUFFT_INVALID_PLAN;
    if (result)
        return result;
    plan.state = PLAN_MADE;
    plan.type = shape.type;
    need_no_area(bytes);
    return replace(handle, plan);
}

static cufftResult create(cufftHandle *plan, Shape shape) {
    cufftResult result = estimate(shape, NULL);
    result = result ? result : cufftCreate(plan);
    return result ? result : make(*plan, shape, NULL);
}

#define SHAPE(name, shape, ...)                                                                    \
    cufftResult cufftPlan##name(cufftHandle *plan, __VA_ARGS__) {                                  \
        return create(plan, shape);                                                                \
    }                                                                                              \
    cufftResult cufftMakePlan##name(cufftHandle plan, __VA_ARGS__, size_t *bytes) {                \
        return make(plan, shape, bytes);                                                           \
    }                                                                                              \
    cufftResult cufftGetSize##name(cufftHandle plan, __VA_ARGS__, size_t *bytes) {                 \
        return check(plan) ? CUFFT_INVALID_PLAN : estimate(shape, bytes);                          \
    }                                                                                              \
    cufftResult cufftEstimate##name(__VA_ARGS__, size_t *bytes) {                                  \
        return estimate(shape, bytes);                                                             \
    }
#define MANY(sizes)                                                                                \
    ((Shape){rank,                                                                                 \
             sizes(rank, n),                                                                       \
             type,                                                                                 \
             batch,                                                                                \
             {sizes(rank, inembed), istride, idist},                                               \
             {sizes(rank, onembed), ostride, odist}})

SHAPE(1d, ((Shape){1, {true, {nx}}, type, batch}), int nx, cufftType type, int batch)
SHAPE(2d, ((Shape){2, {true, {nx, ny}}, type, 1}), int nx, int ny, cufftType type)
SHAPE(3d, ((Shape){3, {true, {nx, ny, nz}}, type, 1}), int nx, int ny, int nz, cufftType type)
SHAPE(Many, MANY(int_sizes), int rank, int *n, int *inembed, int istride, int idist, int *onembed,
      int ostride, int odist, cufftType type, int batch)

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, long long *onembed,
                                long long ostride, long long odist, cufftType type, long long batch,
                                size_t *bytes) {
    return make(plan, MANY(long_sizes), bytes);
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                               long long istride, long long idist, long long *onembed,
                               long long ostride, long long odist, cufftType type, long long batch,
                               size_t *bytes) {
    return check(plan) ? CUFFT_INVALID_PLAN : estimate(MANY(long_sizes), bytes);
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, cudaDataType in_type,
                                long long *onembed, long long ostride, long long odist,
                                cudaDataType out_type, long long batch, size_t *bytes,
                                cudaDataType compute) {
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        cufftType type = TYPES[i].type;
        if (TYPES[i].in == in_type && TYPES[i].out == out_type &&
            compute == (is_double(in_type) ? CUDA_C_64F : CUDA_C_32F))
            return make(plan, MANY(long_sizes), bytes);
    }
    return CUFFT_NOT_SUPPORTED;
}

/* Running. A real transform has only one direction. */

static cufftResult run(const char *name, cufftHandle handle, cufftType type, void *in, void *out,
                       int direction) {
    Plan plan = plan_of(handle);
    Transform *transform = &plan.transform;
    if (plan.state != PLAN_MADE)
        return CUFFT_INVALID_PLAN;
    if (plan.type != type)
        return CUFFT_INVALID_TYPE;
    if (transform->in.type != transform->out.type)
        direction = is_complex(transform->in.type) ? CUFFT_INVERSE : CUFFT_FORWARD;
    if (!in || !out || (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE))
        return CUFFT_INVALID_VALUE;
    transform->name = name;
    transform->in.start = in;
    transform->out.start = out;
    transform->is_inverse = direction == CUFFT_INVERSE;
    LibraryWork work = {cudac2c_run_transform, transform, sizeof *transform};
    return cudac2c_submit_library_work(plan.stream, work, false) ? CUFFT_EXEC_FAILED
                                                                 : CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *in, cufftComplex *out, int direction) {
    return run(__func__, plan, CUFFT_C2C, in, out, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *in, cufftComplex *out) {
    return run(__func__, plan, CUFFT_R2C, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *in, cufftReal *out) {
    return run(__func__, plan, CUFFT_C2R, in, out, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleComplex *out,
                         int direction) {
    return run(__func__, plan, CUFFT_Z2Z, in, out, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *in, cufftDoubleComplex *out) {
    return run(__func__, plan, CUFFT_D2Z, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleReal *out) {
    return run(__func__, plan, CUFFT_Z2D, in, out, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle plan, void *in, void *out, int direction) {
    return run(__func__, plan, plan_of(plan).type, in, out, direction);
}
