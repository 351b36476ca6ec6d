/* What a stream does or a graph's node holds. Work is checked when it is made. */
#ifndef RUNTIME_API_WORK_H
#define RUNTIME_API_WORK_H

#include "runtime/api/device.h"

/* The first byte of a box of memory, and the distances between its rows and slices. */
typedef struct {
    unsigned char *start;
    size_t row_pitch, slice_pitch;
} Box;

typedef struct {
    Box to, from;
    struct cudaExtent extent; /* its width is in bytes */
} CopyWork;

typedef struct {
    Box to;
    struct cudaExtent extent;
    unsigned value, value_bytes;
} FillWork;

typedef struct {
    const struct HostKernel *kernel;
    Cudac2cLaunch launch;
} LaunchWork;

typedef struct {
    enum { WORK_NOTHING, WORK_COPY, WORK_FILL, WORK_LAUNCH, WORK_HOST } kind;
    union {
        CopyWork copy;
        FillWork fill;
        LaunchWork launch;
        struct cudaHostNodeParams host;
    };
} Work;

cudaError_t cudac2c_make_copy(Work *work, const struct cudaMemcpy3DParms *copy);
cudaError_t cudac2c_make_linear_copy(Work *work, void *to, const void *from, size_t bytes,
                                     enum cudaMemcpyKind kind);
cudaError_t cudac2c_make_fill(Work *work, const struct cudaMemsetParams *fill);
cudaError_t cudac2c_make_launch(Work *work, const struct cudaKernelNodeParams *request);

void cudac2c_do_copy(const CopyWork *copy);
void cudac2c_do_fill(const FillWork *fill);
void cudac2c_do_launch(const LaunchWork *work);
void cudac2c_do_work(const Work *work);

/* A copy of a launch's arguments that outlives the call. It is one block, for free(). */
void **cudac2c_copy_arguments(const LaunchWork *work);

/* Does the work now, or adds it to the graph that the stream is capturing. */
cudaError_t cudac2c_submit(cudaStream_t stream, const Work *work);
cudaError_t cudac2c_check_stream(cudaStream_t stream);
cudaError_t cudac2c_check_not_capturing(cudaStream_t stream);
/* The graph that a valid stream is capturing, or NULL. */
cudaGraph_t cudac2c_capture_of(cudaStream_t stream);
void cudac2c_reset_streams(void);

/* Adds work that follows all else in the graph. */
void cudac2c_append_to_graph(cudaGraph_t graph, const Work *work);

#endif
