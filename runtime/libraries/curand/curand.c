/* cuRAND's host API. Its results are dealt out in turn from lanes, each of which is one subsequence
 * of the device API. A lane of XORWOW gives one result a turn, or one pair of normal ones. A lane
 * of Philox gives four. */
#include "curand.h"

#include "cudac2c/random.h"
#include "runtime/api/library.h"

#include <pthread.h>

enum { XORWOW_LANES = 4096, PHILOX_LANES = 65536 };

/* Each change has a number, so that work which a graph repeats applies it only once. */
typedef struct {
    unsigned long long seed, offset;
    unsigned long long changes, offset_changes;
} Settings;

typedef union {
    cudac2c_xorwow xorwow;
    unsigned long long counter; /* Philox's, at the start of the lane's next turn */
} LaneState;

struct curandGenerator_st {
    ObjectKind kind;
    bool is_philox, is_for_host;
    cudaStream_t stream;
    Settings settings;
    /* The rest belongs to running work. */
    pthread_mutex_t mutex;
    Settings applied;
    unsigned long long position;
    unsigned long long restart; /* the offset, plus 1 for each turn that has ended since */
    LaneState lanes[];
};

typedef enum { BITS, UNIFORM, NORMAL, LOG_NORMAL } Distribution;

typedef struct {
    const char *name;
    curandGenerator_t generator;
    void *out;
    size_t count;
    Distribution distribution;
    bool is_double;
    double mean, deviation;
    Settings settings;
} Request;

static void apply_settings(curandGenerator_t generator, Settings settings) {
    if (settings.changes <= generator->applied.changes)
        return;
    if (settings.offset_changes > generator->applied.offset_changes)
        generator->restart = settings.offset;
    generator->position = generator->restart;
    generator->applied = settings;
    if (generator->is_philox) {
        unsigned long long turn = generator->position / 4;
        for (size_t lane = 0; lane < PHILOX_LANES; lane++)
            generator->lanes[lane].counter = turn / PHILOX_LANES + (lane < turn % PHILOX_LANES);
        return;
    }
    cudac2c_xorwow state = cudac2c_xorwow_seeded(settings.seed);
    cudac2c_xorwow_skip(&state, generator->position / XORWOW_LANES);
    for (size_t lane = 0; lane < XORWOW_LANES; lane++) {
        generator->lanes[lane].xorwow = state;
        if (lane < generator->position % XORWOW_LANES)
            cudac2c_xorwow_next(&generator->lanes[lane].xorwow);
        cudac2c_xorwow_skip_subsequences(&state, 1);
    }
}

/* Stores results `first` to `last` of the four, or two doubles, that the words give. */
static void store(const Request *request, size_t index, uint4 words, size_t first, size_t last) {
    const unsigned bits[] = {words.x, words.y, words.z, words.w};
    double2 wide = {0, 0};
    float2 narrow = {0, 0};
    for (size_t i = first; i <= last; i++, index++) {
        bool starts_pair = i == first || i % 2 == 0;
        if (request->distribution == BITS) {
            ((unsigned *)request->out)[index] = bits[i];
        } else if (request->distribution == UNIFORM && request->is_double) {
            ((double *)request->out)[index] = cudac2c_uniform_double(bits[2 * i], bits[2 * i + 1]);
        } else if (request->distribution == UNIFORM) {
            ((float *)request->out)[index] = cudac2c_uniform(bits[i]);
        } else if (request->is_double) {
            wide = starts_pair ? cudac2c_normal_pair_double(words) : wide;
            double value = request->mean + request->deviation * (i % 2 ? wide.y : wide.x);
            ((double *)request->out)[index] = request->distribution == NORMAL ? value : exp(value);
        } else {
            narrow = starts_pair ? cudac2c_normal_pair(bits[i & 2], bits[i | 1]) : narrow;
            float value =
                (float)request->mean + (float)request->deviation * (i % 2 ? narrow.y : narrow.x);
            ((float *)request->out)[index] = request->distribution == NORMAL ? value : expf(value);
        }
    }
}

static void deal_xorwow(curandGenerator_t generator, const Request *request) {
    size_t results = request->distribution >= NORMAL ? 2 : 1;
    for (size_t index = 0; index < request->count; index += results) {
        cudac2c_xorwow *lane = &generator->lanes[generator->position++ % XORWOW_LANES].xorwow;
        generator->restart++;
        unsigned words[4] = {0};
        for (size_t i = 0; i < results << request->is_double; i++)
            words[i] = cudac2c_xorwow_next(lane);
        store(request, index, (uint4){words[0], words[1], words[2], words[3]}, 0, results - 1);
    }
}

static void deal_philox(curandGenerator_t generator, const Request *request) {
    uint2 key = {(unsigned)generator->applied.seed, (unsigned)(generator->applied.seed >> 32)};
    size_t results = request->is_double ? 2 : 4; /* from one counter */
    for (size_t index = 0, count; index < request->count; index += count) {
        unsigned lane = generator->position / 4 % PHILOX_LANES, place = generator->position % 4;
        unsigned long long block = generator->lanes[lane].counter + place / results;
        uint4 counter = {(unsigned)block, (unsigned)(block >> 32), lane, 0};
        size_t first = place % results, left = request->count - index;
        count = results - first < left ? results - first : left;
        store(request, index, cudac2c_philox(counter, key), first, first + count - 1);
        generator->position += count;
        if (generator->position % 4 == 0) {
            generator->lanes[lane].counter = block + 1;
            generator->restart++;
        }
    }
}

static void deal(const Request *request) {
    curandGenerator_t generator = request->generator;
    pthread_mutex_lock(&generator->mutex);
    apply_settings(generator, request->settings);
    (generator->is_philox ? deal_philox : deal_xorwow)(generator, request);
    pthread_mutex_unlock(&generator->mutex);
}

static cudaError_t run(const void *call) {
    const Request *request = call;
    if (!cudac2c_is_object(OBJECT_GENERATOR, request->generator)) {
        cudac2c_print_error("a graph repeats %s after its generator was destroyed", request->name);
        return cudaErrorIllegalAddress;
    }
    size_t bytes = request->count * (request->is_double ? sizeof(double) : sizeof(float));
    TRY(cudac2c_fetch_operand(request->name, request->out, bytes));
    deal(request);
    return cudac2c_commit_operand(request->out, bytes);
}

static curandStatus_t generate(Request request) {
    curandGenerator_t generator = request.generator;
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    if (request.distribution >= NORMAL && request.count % 2 && !generator->is_philox)
        return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    if (request.count > SIZE_MAX / sizeof(double) || (request.count && !request.out))
        return CURAND_STATUS_OUT_OF_RANGE;
    request.settings = generator->settings;
    if (generator->is_for_host) {
        deal(&request);
        return CURAND_STATUS_SUCCESS;
    }
    LibraryWork work = {run, &request, sizeof request};
    return cudac2c_submit_library_work(generator->stream, work, false)
               ? CURAND_STATUS_LAUNCH_FAILURE
               : CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->settings.changes++;
    return generate((Request){__func__, generator});
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *out, size_t count) {
    return generate((Request){__func__, generator, out, count, BITS});
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *out, size_t count) {
    return generate((Request){__func__, generator, out, count, UNIFORM});
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *out, size_t count) {
    return generate((Request){__func__, generator, out, count, UNIFORM, true});
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *out, size_t count,
                                    float mean, float deviation) {
    return generate((Request){__func__, generator, out, count, NORMAL, false, mean, deviation});
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *out, size_t count,
                                          double mean, double deviation) {
    return generate((Request){__func__, generator, out, count, NORMAL, true, mean, deviation});
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float *out, size_t count,
                                       float mean, float deviation) {
    return generate((Request){__func__, generator, out, count, LOG_NORMAL, false, mean, deviation});
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double *out, size_t count,
                                             double mean, double deviation) {
    return generate((Request){__func__, generator, out, count, LOG_NORMAL, true, mean, deviation});
}

static curandStatus_t create(curandGenerator_t *generator, curandRngType_t type, bool is_for_host) {
    bool is_philox = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
    if (!generator)
        return CURAND_STATUS_INITIALIZATION_FAILED;
    if (!is_philox && type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW) {
        cudac2c_print_error(
            "cuRAND's generator %d is not supported: use CURAND_RNG_PSEUDO_XORWOW or "
            "CURAND_RNG_PSEUDO_PHILOX4_32_10",
            (int)type);
        return CURAND_STATUS_TYPE_ERROR;
    }
    size_t lanes = is_philox ? PHILOX_LANES : XORWOW_LANES;
    curandGenerator_t made =
        cudac2c_new_object(OBJECT_GENERATOR, sizeof *made + lanes * sizeof *made->lanes);
    made->is_philox = is_philox;
    made->is_for_host = is_for_host;
    made->settings.changes = 1;
    pthread_mutex_init(&made->mutex, NULL);
    *generator = made;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
    return create(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
    return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    if (!generator->is_for_host)
        cudac2c_finish_library_work();
    pthread_mutex_destroy(&generator->mutex);
    cudac2c_free_object(OBJECT_GENERATOR, generator);
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

/* As in CUDA, a new seed does not go back to the offset. */
curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->settings.seed = seed;
    generator->settings.changes++;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->settings.offset = offset;
    generator->settings.changes++;
    generator->settings.offset_changes++;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
    if (!cudac2c_is_object(OBJECT_GENERATOR, generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    if (order < CURAND_ORDERING_PSEUDO_BEST || order > CURAND_ORDERING_PSEUDO_DYNAMIC)
        return CURAND_STATUS_OUT_OF_RANGE;
    if (order == CURAND_ORDERING_PSEUDO_SEEDED) {
        cudac2c_print_error("CURAND_ORDERING_PSEUDO_SEEDED is not supported: use the default");
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    generator->settings.changes++;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetVersion(int *version) {
    if (!version)
        return CURAND_STATUS_OUT_OF_RANGE;
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int *value) {
    return cudac2c_version_part(CURAND_VER_MAJOR, CURAND_VER_MINOR, type, value)
               ? CURAND_STATUS_SUCCESS
               : CURAND_STATUS_OUT_OF_RANGE;
}
