/* Streams, events and capture, as the rest of the API uses them. */
#ifndef RUNTIME_API_STREAM_H
#define RUNTIME_API_STREAM_H

#include "runtime/api/queue.h"
#include "runtime/api/work.h"

typedef unsigned long long CaptureNumber;

struct CUstream_st {
    Queue queue;
    CaptureNumber capture; /* the last one that it joined */
};

/* What stream 0 stands for in this thread's calls; NULL for the legacy stream. */
void cudac2c_set_default_stream(cudaStream_t stream);
/* Checks a stream, and replaces a default one by the current device's. */
cudaError_t cudac2c_resolve_stream(cudaStream_t *stream);
/* Adds the work to the stream, or to the graph that it is capturing. */
cudaError_t cudac2c_submit(cudaStream_t stream, const Work *work, bool waits);

/* Both destroy the current device's, which is idle. */
void cudac2c_reset_streams(void);
void cudac2c_reset_events(void);

/* capture.c */
/* NULL unless that capture is open. */
cudaGraph_t cudac2c_captured_graph(CaptureNumber number);
bool cudac2c_is_capturing(cudaStream_t stream);
/* Resolves the stream for a call that cannot be captured, and so would spoil a capture. */
cudaError_t cudac2c_resolve_uncaptured(cudaStream_t *stream);
cudaError_t cudac2c_join_capture(cudaStream_t stream, CaptureNumber number);

#endif
