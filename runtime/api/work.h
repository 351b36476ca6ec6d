/* What a stream does or a graph's node holds. Work is checked when it is made. */
#ifndef RUNTIME_API_WORK_H
#define RUNTIME_API_WORK_H

#include "runtime/api/device.h"
#include "runtime/cpu/pool.h"

/* The first byte of a box of memory, and the distances between its rows and slices. */
typedef struct {
    unsigned char *start;
    size_t row_pitch, slice_pitch;
} Box;

typedef struct {
    Box to, from;
    struct cudaExtent extent; /* its width is in bytes */
    bool is_staged;           /* its source is read when it is submitted */
} CopyWork;

typedef struct {
    Box to;
    struct cudaExtent extent;
    unsigned value, value_bytes;
} FillWork;

typedef struct {
    const struct HostKernel *kernel;
    size_t version; /* which of the kernel's */
    Cudac2cLaunch launch;
} LaunchWork;

typedef struct {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
} CallbackWork;

/* A call of a library. `run` gets a copy of the bytes at `call`, and its error fails the device. */
typedef struct {
    cudaError_t (*run)(const void *call);
    const void *call;
    size_t bytes;
} LibraryWork;

typedef struct {
    enum {
        WORK_NOTHING,
        WORK_COPY,
        WORK_FILL,
        WORK_LAUNCH,
        WORK_HOST,
        WORK_CALLBACK,
        WORK_LIBRARY,
        WORK_FREE,
        WORK_GRAPH_ALLOCATE, /* these two do all that they do when their graph is launched */
        WORK_GRAPH_FREE,
    } kind;
    union {
        CopyWork copy;
        FillWork fill;
        LaunchWork launch;
        struct cudaHostNodeParams host;
        CallbackWork callback;
        LibraryWork library;
        void *doomed;
        struct GraphMemory *memory;
    };
} Work;

cudaError_t cudac2c_make_copy(Work *work, const struct cudaMemcpy3DParms *copy);
cudaError_t cudac2c_make_linear_copy(Work *work, void *to, const void *from, size_t bytes,
                                     enum cudaMemcpyKind kind);
cudaError_t cudac2c_make_fill(Work *work, const struct cudaMemsetParams *fill);
cudaError_t cudac2c_make_launch(Work *work, const struct cudaKernelNodeParams *request);

void cudac2c_do_copy(const CopyWork *copy);
void cudac2c_do_fill(const FillWork *fill);
void cudac2c_do_free(void *doomed);

/* A task that does the work on that device, with its own copy of a launch's arguments. */
Task *cudac2c_task_for(const Work *work, int device);
/* Whether the host must stay out of the work's way until it is done. */
bool cudac2c_needs_quiet_host(const Work *work);

/* A copy of a launch's arguments that outlives the call. It is one block, for free(). */
void **cudac2c_copy_arguments(const LaunchWork *work);
void *cudac2c_copy_call(const LibraryWork *work);

/* Nodes of one graph, by their indices. */
typedef struct {
    size_t *at, count;
} NodeSet;

void cudac2c_add_to_set(NodeSet *set, size_t index);
/* Adds a node that follows those of `after`, and takes their place in it. */
void cudac2c_append_to_graph(cudaGraph_t graph, const Work *work, NodeSet *after);
/* Whether each node is in `last`, or before one that is. Needs: a graph that was only appended to.
 */
bool cudac2c_follows_all(cudaGraph_t graph, NodeSet last);

#endif
