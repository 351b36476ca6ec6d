/* Streams and events. Work is done as it is submitted, so neither ever has any pending. */
#include "runtime/api/call.h"
#include "runtime/api/work.h"

#include <stdlib.h>
#include <time.h>

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -1, EVENT_FLAGS = 0x07 };

/* Work that is captured keeps the order of its submission, across all the streams that joined. */
typedef struct Capture {
    cudaGraph_t graph;
    cudaStream_t origin;
    bool is_invalid;
    unsigned long long number;
    struct Capture *next;
} Capture;

struct CUstream_st {
    unsigned flags;
    int priority;
    unsigned long long capture; /* the number of the last one that it joined */
};

struct CUevent_st {
    unsigned flags;
    bool is_recorded;
    struct timespec time;
    unsigned long long capture;
};

static struct CUstream_st legacy_stream;
static _Thread_local struct CUstream_st thread_stream;
static Capture *open_captures;
static unsigned long long capture_count;

static cudaError_t resolve(cudaStream_t *stream) {
    if (!*stream || *stream == cudaStreamLegacy)
        *stream = &legacy_stream;
    else if (*stream == cudaStreamPerThread)
        *stream = &thread_stream;
    else
        return cudac2c_check_handle(HANDLE_STREAM, *stream);
    return cudaSuccess;
}

/* The link that holds the open capture of that number, or else the NULL that ends the list. */
static Capture **find_capture(unsigned long long number) {
    Capture **link = &open_captures;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

cudaError_t cudac2c_check_stream(cudaStream_t stream) {
    return resolve(&stream);
}

cudaGraph_t cudac2c_capture_of(cudaStream_t stream) {
    Capture *capture = resolve(&stream) == cudaSuccess ? *find_capture(stream->capture) : NULL;
    return capture ? capture->graph : NULL;
}

cudaError_t cudac2c_check_not_capturing(cudaStream_t stream) {
    TRY(resolve(&stream));
    Capture *capture = *find_capture(stream->capture);
    if (!capture)
        return cudaSuccess;
    capture->is_invalid = true;
    return cudaErrorStreamCaptureUnsupported;
}

void cudac2c_do_work(const Work *work) {
    switch (work->kind) {
    case WORK_NOTHING:
        break;
    case WORK_COPY:
        cudac2c_do_copy(&work->copy);
        break;
    case WORK_FILL:
        cudac2c_do_fill(&work->fill);
        break;
    case WORK_LAUNCH:
        cudac2c_do_launch(&work->launch);
        break;
    case WORK_HOST:
        /* The function may wait for a thread that uses the runtime. */
        cudac2c_unlock();
        work->host.fn(work->host.userData);
        cudac2c_lock();
        break;
    }
}

cudaError_t cudac2c_submit(cudaStream_t stream, const Work *work) {
    TRY(cudac2c_check_stream(stream));
    cudaGraph_t graph = cudac2c_capture_of(stream);
    if (graph)
        cudac2c_append_to_graph(graph, work);
    else
        cudac2c_do_work(work);
    return cudaSuccess;
}

void cudac2c_reset_streams(void) {
    cudac2c_free_handles(HANDLE_STREAM);
    cudac2c_free_handles(HANDLE_EVENT);
}

static cudaStream_t new_stream(unsigned flags, int priority) {
    cudaStream_t stream = cudac2c_new_handle(HANDLE_STREAM, sizeof(*stream));
    stream->flags = flags;
    stream->priority = priority < LEAST_PRIORITY ? GREATEST_PRIORITY : LEAST_PRIORITY;
    return stream;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority) {
    if (flags > cudaStreamNonBlocking)
        return API_CALL(cudaErrorInvalidValue);
    return API_ANSWER(stream, new_stream(flags, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags) {
    return cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return API_CALL(cudac2c_free_handle(HANDLE_STREAM, stream));
}

static cudaError_t describe_stream(cudaStream_t stream, unsigned *flags, int *priority) {
    TRY(require(flags && priority));
    TRY(resolve(&stream));
    *flags = stream->flags;
    *priority = stream->priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags) {
    int priority;
    return API_CALL(describe_stream(stream, flags, &priority));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    unsigned flags;
    return API_CALL(describe_stream(stream, &flags, priority));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return API_CALL(cudaSuccess);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return API_CALL(cudac2c_check_not_capturing(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    Work work = {.kind = WORK_HOST, .host = {function, data}};
    return API_CALL(function ? cudac2c_submit(stream, &work) : cudaErrorInvalidValue);
}

/* Unlike a host function, a callback runs after a failed kernel too, and is told of it. */
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned int flags) {
    cudac2c_enter();
    cudaError_t status = cudac2c_sticky_error();
    TRY(cudac2c_leave(callback && flags == 0 ? cudac2c_check_not_capturing(stream)
                                             : cudaErrorInvalidValue));
    callback(stream, status, data);
    return cudaSuccess;
}

/* Events. */

static cudaEvent_t new_event(unsigned flags) {
    cudaEvent_t event = cudac2c_new_handle(HANDLE_EVENT, sizeof(*event));
    event->flags = flags;
    return event;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    return flags <= EVENT_FLAGS ? API_ANSWER(event, new_event(flags))
                                : API_CALL(cudaErrorInvalidValue);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return API_CALL(cudac2c_free_handle(HANDLE_EVENT, event));
}

static cudaError_t record_event(cudaEvent_t event, cudaStream_t stream) {
    TRY(cudac2c_check_handle(HANDLE_EVENT, event));
    TRY(resolve(&stream));
    event->capture = stream->capture;
    event->is_recorded = !*find_capture(stream->capture);
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return API_CALL(record_event(event, stream));
}

static cudaError_t check_event(cudaEvent_t event) {
    TRY(cudac2c_check_handle(HANDLE_EVENT, event));
    return *find_capture(event->capture) ? cudaErrorCapturedEvent : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return API_CALL(check_event(event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

static cudaError_t check_timed(cudaEvent_t event) {
    TRY(check_event(event));
    bool is_timed = event->is_recorded && !(event->flags & cudaEventDisableTiming);
    return is_timed ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t measure(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    TRY(require(milliseconds));
    TRY(check_timed(start));
    TRY(check_timed(end));
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return API_CALL(measure(milliseconds, start, end));
}

/* Waiting for a captured event makes the stream part of that capture. */
static cudaError_t wait_for_event(cudaStream_t stream, cudaEvent_t event) {
    TRY(resolve(&stream));
    TRY(cudac2c_check_handle(HANDLE_EVENT, event));
    if (!*find_capture(event->capture) || stream->capture == event->capture)
        return cudaSuccess;
    if (*find_capture(stream->capture))
        return cudaErrorStreamCaptureMerge;
    if (stream == &legacy_stream)
        return cudaErrorStreamCaptureUnsupported;
    stream->capture = event->capture;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    return API_CALL(flags == 0 ? wait_for_event(stream, event) : cudaErrorInvalidValue);
}

/* Capture. */

static cudaError_t begin_capture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    TRY(require((unsigned)mode <= cudaStreamCaptureModeRelaxed));
    TRY(resolve(&stream));
    if (stream == &legacy_stream)
        return cudaErrorStreamCaptureUnsupported;
    if (*find_capture(stream->capture))
        return cudaErrorIllegalState;
    cudaGraph_t graph;
    TRY(cudaGraphCreate(&graph, 0));
    Capture *capture = cudac2c_new(sizeof(*capture));
    *capture = (Capture){graph, stream, .number = ++capture_count, .next = open_captures};
    open_captures = capture;
    stream->capture = capture->number;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    return API_CALL(begin_capture(stream, mode));
}

static cudaError_t end_capture(cudaStream_t stream, cudaGraph_t *graph) {
    TRY(require(graph));
    TRY(resolve(&stream));
    Capture **link = find_capture(stream->capture);
    if (!*link)
        return cudaErrorIllegalState;
    Capture capture = **link;
    if (capture.origin != stream)
        return cudaErrorStreamCaptureUnmatched;
    free(*link);
    *link = capture.next;
    *graph = capture.is_invalid ? NULL : capture.graph;
    if (!capture.is_invalid)
        return cudaSuccess;
    cudaGraphDestroy(capture.graph);
    return cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return API_CALL(end_capture(stream, graph));
}

static cudaError_t get_capture_status(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    TRY(require(status));
    TRY(resolve(&stream));
    const Capture *capture = *find_capture(stream->capture);
    if (!capture)
        *status = cudaStreamCaptureStatusNone;
    else if (capture->is_invalid)
        *status = cudaStreamCaptureStatusInvalidated;
    else
        *status = cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return API_CALL(get_capture_status(stream, status));
}
