/* Checks a call, puts it in its stream, and there gives each of its problems to its method. */
#include "runtime/libraries/cublas/call.h"

static bool is_operand(const Argument *argument) {
    return argument->kind >= ARGUMENT_SCALAR;
}

static size_t bytes_of(const Argument *operand) {
    return span_of(operand->data.type, operand->rows, operand->columns, pitch_of(operand));
}

static bool is_on_device(const Call *call, const Argument *argument) {
    return is_operand(argument) && !(argument->kind == ARGUMENT_SCALAR && call->has_host_scalars);
}

/* Points the operand at its data for one problem. */
static cudaError_t select_problem(const Call *call, Argument *operand, int problem) {
    Pointer *data = &operand->data;
    if (data->is_list && data->start) {
        void **entry = (void **)data->start + problem;
        TRY(cudac2c_fetch_operand(call->name, (const void *)entry, sizeof *entry));
        data->start = *entry;
    } else if (data->start) {
        data->start =
            (char *)data->start + problem * operand->stride * (int64_t)size_of(data->type);
    }
    return cudaSuccess;
}

/* Finds the operands of one problem. An input that is multiplied by 0 need not be valid. */
static cudaError_t fetch_problem(const Call *call, Argument *arguments, int problem) {
    bool follows_zero = false;
    size_t copies = 0;
    for (Argument *argument = arguments; argument->kind != ARGUMENT_END; argument++) {
        Pointer *data = &argument->data;
        if (follows_zero && argument->kind > ARGUMENT_SCALAR && !data->is_written) {
            data->start = NULL;
        } else if (is_on_device(call, argument)) {
            TRY(select_problem(call, argument, problem));
            TRY(cudac2c_fetch_operand(call->name, data->start, bytes_of(argument)));
        } else if (argument->kind == ARGUMENT_SCALAR && !data->is_written) {
            data->start = (void *)call->host_scalars[copies++];
        }
        if (argument->kind == ARGUMENT_SCALAR && !data->is_written)
            follows_zero = element_of(argument, 0, 0) == 0;
    }
    return cudaSuccess;
}

/* A copy of the operand in the call's precision, or zeros for a null input; or else the operand. */
static cudaError_t stand_in_for(const Call *call, const Argument *operand, Argument *result) {
    cudaDataType type = is_complex(operand->data.type)
                            ? (is_double(call->type) ? CUDA_C_64F : CUDA_C_32F)
                            : (is_double(call->type) ? CUDA_R_64F : CUDA_R_32F);
    if (!is_operand(operand) || operand->data.is_index ||
        (type == operand->data.type && operand->data.start))
        return cudaSuccess;
    result->data.type = type;
    result->data.start = calloc(bytes_of(result) ? bytes_of(result) : 1, 1);
    if (!result->data.start)
        return cudaErrorMemoryAllocation;
    if (operand->data.start)
        copy_elements(result, operand);
    return cudaSuccess;
}

static cudaError_t run_problem(const Call *call, int problem) {
    Argument given[MAX_ARGUMENTS], used[MAX_ARGUMENTS], scratch[MAX_ARGUMENTS];
    memcpy(given, call->arguments, sizeof given);
    TRY(fetch_problem(call, given, problem));
    memcpy(used, given, sizeof used);
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; given[i].kind != ARGUMENT_END && !error; i++)
        error = stand_in_for(call, &given[i], &used[i]);
    error = error ? error : call->method(call, memcpy(scratch, used, sizeof used));
    for (size_t i = 0; given[i].kind != ARGUMENT_END; i++) {
        bool is_result = given[i].data.is_written && !error;
        if (used[i].data.start != given[i].data.start) {
            if (is_result)
                copy_elements(&given[i], &used[i]);
            free(used[i].data.start);
        }
        if (is_result && is_on_device(call, &given[i]))
            error = cudac2c_commit_operand(given[i].data.start, bytes_of(&given[i]));
    }
    return error;
}

static cudaError_t run(const void *data) {
    const Call *call = data;
    for (int problem = 0; problem < call->problems; problem++)
        TRY(run_problem(call, problem));
    return cudaSuccess;
}

cublasStatus_t cudac2c_submit_blas(cublasHandle_t handle, Call *call) {
    if (!cudac2c_is_object(OBJECT_BLAS, handle))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    for (const Argument *argument = call->arguments; argument->kind != ARGUMENT_END; argument++)
        if (argument->is_invalid)
            return CUBLAS_STATUS_INVALID_VALUE;
    call->has_host_scalars = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    call->problems = 1;
    bool writes = false, waits = false;
    size_t copies = 0;
    for (const Argument *argument = call->arguments; argument->kind != ARGUMENT_END; argument++) {
        const Pointer *data = &argument->data;
        bool is_on_host = argument->kind == ARGUMENT_SCALAR && call->has_host_scalars;
        if (argument->kind == ARGUMENT_BATCH)
            call->problems = argument->value;
        if (argument->kind == ARGUMENT_HOST_INFO)
            *(int *)data->start = 0;
        if (is_on_host && !data->is_written)
            memcpy(call->host_scalars[copies++], data->start, bytes_of(argument));
        waits |= is_on_host && data->is_written;
        writes |= data->is_written && bytes_of(argument) > 0;
    }
    if (!writes || call->problems == 0)
        return CUBLAS_STATUS_SUCCESS;
    LibraryWork work = {run, call, sizeof *call};
    return cudac2c_submit_library_work(handle->stream, work, waits) ? CUBLAS_STATUS_EXECUTION_FAILED
                                                                    : CUBLAS_STATUS_SUCCESS;
}
