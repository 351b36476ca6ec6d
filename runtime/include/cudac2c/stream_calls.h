/* The calls that can use a default stream: the name, the parameters, and their names. The includer
 * defines CUDAC2C_STREAM_CALL. */
/* clang-format off */
CUDAC2C_STREAM_CALL(cudaLaunchKernel, (const void *kernel, dim3 grid, dim3 block, void **arguments,
    size_t shared_bytes, cudaStream_t stream), kernel, grid, block, arguments, shared_bytes, stream)
CUDAC2C_STREAM_CALL(cudaLaunchCooperativeKernel, (const void *kernel, dim3 grid, dim3 block, void
    **arguments, size_t shared_bytes, cudaStream_t stream), kernel, grid, block, arguments,
    shared_bytes, stream)
CUDAC2C_STREAM_CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void
    **arguments), config, kernel, arguments)
CUDAC2C_STREAM_CALL(cudaStreamGetFlags, (cudaStream_t stream, unsigned int *flags), stream, flags)
CUDAC2C_STREAM_CALL(cudaStreamGetPriority, (cudaStream_t stream, int *priority), stream, priority)
CUDAC2C_STREAM_CALL(cudaStreamQuery, (cudaStream_t stream), stream)
CUDAC2C_STREAM_CALL(cudaStreamSynchronize, (cudaStream_t stream), stream)
CUDAC2C_STREAM_CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned int
    flags), stream, event, flags)
CUDAC2C_STREAM_CALL(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void
    *data, unsigned int flags), stream, callback, data, flags)
CUDAC2C_STREAM_CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
    stream, function, data)
CUDAC2C_STREAM_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), event, stream)
CUDAC2C_STREAM_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned int
    flags), event, stream, flags)
CUDAC2C_STREAM_CALL(cudaMemPrefetchAsync, (const void *pointer, size_t bytes, int device,
    cudaStream_t stream), pointer, bytes, device, stream)
CUDAC2C_STREAM_CALL(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t bytes,
    unsigned int flags), stream, pointer, bytes, flags)
CUDAC2C_STREAM_CALL(cudaMallocAsync, (void **pointer, size_t bytes, cudaStream_t stream), pointer,
    bytes, stream)
CUDAC2C_STREAM_CALL(cudaMallocFromPoolAsync, (void **pointer, size_t bytes, cudaMemPool_t pool,
    cudaStream_t stream), pointer, bytes, pool, stream)
CUDAC2C_STREAM_CALL(cudaFreeAsync, (void *pointer, cudaStream_t stream), pointer, stream)
CUDAC2C_STREAM_CALL(cudaMemcpy, (void *to, const void *from, size_t bytes, enum cudaMemcpyKind
    kind), to, from, bytes, kind)
CUDAC2C_STREAM_CALL(cudaMemcpyAsync, (void *to, const void *from, size_t bytes, enum cudaMemcpyKind
    kind, cudaStream_t stream), to, from, bytes, kind, stream)
CUDAC2C_STREAM_CALL(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device,
    size_t bytes), to, to_device, from, from_device, bytes)
CUDAC2C_STREAM_CALL(cudaMemcpyPeerAsync, (void *to, int to_device, const void *from, int
    from_device, size_t bytes, cudaStream_t stream), to, to_device, from, from_device, bytes,
    stream)
CUDAC2C_STREAM_CALL(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch,
    size_t width, size_t height, enum cudaMemcpyKind kind), to, to_pitch, from, from_pitch, width,
    height, kind)
CUDAC2C_STREAM_CALL(cudaMemcpy2DAsync, (void *to, size_t to_pitch, const void *from, size_t
    from_pitch, size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream), to,
    to_pitch, from, from_pitch, width, height, kind, stream)
CUDAC2C_STREAM_CALL(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy)
CUDAC2C_STREAM_CALL(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *copy, cudaStream_t stream),
    copy, stream)
CUDAC2C_STREAM_CALL(cudaMemset, (void *pointer, int value, size_t bytes), pointer, value, bytes)
CUDAC2C_STREAM_CALL(cudaMemsetAsync, (void *pointer, int value, size_t bytes, cudaStream_t stream),
    pointer, value, bytes, stream)
CUDAC2C_STREAM_CALL(cudaMemset2D, (void *pointer, size_t pitch, int value, size_t width, size_t
    height), pointer, pitch, value, width, height)
CUDAC2C_STREAM_CALL(cudaMemset2DAsync, (void *pointer, size_t pitch, int value, size_t width, size_t
    height, cudaStream_t stream), pointer, pitch, value, width, height, stream)
CUDAC2C_STREAM_CALL(cudaMemset3D, (struct cudaPitchedPtr pointer, int value, struct cudaExtent
    extent), pointer, value, extent)
CUDAC2C_STREAM_CALL(cudaMemset3DAsync, (struct cudaPitchedPtr pointer, int value, struct cudaExtent
    extent, cudaStream_t stream), pointer, value, extent, stream)
CUDAC2C_STREAM_CALL(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t bytes, size_t
    offset, enum cudaMemcpyKind kind), symbol, from, bytes, offset, kind)
CUDAC2C_STREAM_CALL(cudaMemcpyToSymbolAsync, (const void *symbol, const void *from, size_t bytes,
    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream), symbol, from, bytes, offset,
    kind, stream)
CUDAC2C_STREAM_CALL(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t bytes, size_t
    offset, enum cudaMemcpyKind kind), to, symbol, bytes, offset, kind)
CUDAC2C_STREAM_CALL(cudaMemcpyFromSymbolAsync, (void *to, const void *symbol, size_t bytes, size_t
    offset, enum cudaMemcpyKind kind, cudaStream_t stream), to, symbol, bytes, offset, kind, stream)
CUDAC2C_STREAM_CALL(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t
    bytes, enum cudaMemcpyKind kind), to, x, y, from, bytes, kind)
CUDAC2C_STREAM_CALL(cudaMemcpyToArrayAsync, (cudaArray_t to, size_t x, size_t y, const void *from,
    size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream), to, x, y, from, bytes, kind,
    stream)
CUDAC2C_STREAM_CALL(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y,
    size_t bytes, enum cudaMemcpyKind kind), to, from, x, y, bytes, kind)
CUDAC2C_STREAM_CALL(cudaMemcpy2DToArray, (cudaArray_t to, size_t x, size_t y, const void *from,
    size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind), to, x, y, from, pitch,
    width, height, kind)
CUDAC2C_STREAM_CALL(cudaMemcpy2DToArrayAsync, (cudaArray_t to, size_t x, size_t y, const void *from,
    size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream), to,
    x, y, from, pitch, width, height, kind, stream)
CUDAC2C_STREAM_CALL(cudaMemcpy2DFromArray, (void *to, size_t pitch, cudaArray_const_t from, size_t
    x, size_t y, size_t width, size_t height, enum cudaMemcpyKind kind), to, pitch, from, x, y,
    width, height, kind)
CUDAC2C_STREAM_CALL(cudaMemcpy2DFromArrayAsync, (void *to, size_t pitch, cudaArray_const_t from,
    size_t x, size_t y, size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
    to, pitch, from, x, y, width, height, kind, stream)
CUDAC2C_STREAM_CALL(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
    stream, mode)
CUDAC2C_STREAM_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), stream, graph)
CUDAC2C_STREAM_CALL(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus
    *status), stream, status)
CUDAC2C_STREAM_CALL(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), executable,
    stream)
/* clang-format on */
#undef CUDAC2C_STREAM_CALL
