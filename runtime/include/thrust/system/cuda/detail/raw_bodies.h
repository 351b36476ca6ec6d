/* Rebuilds the loop bodies of Thrust's CUDA system round plain pointers. A kernel then has no proxy
 * references, so it has vector code, and is shared by the calls on vectors and on device_ptrs. */
#pragma once

#include <thrust/type_traits/is_contiguous_iterator.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

/* Thrust defines these after it includes this header. */
/* clang-format off */
template <class, class> struct for_each_f;
namespace __fill { template <class, class> struct functor; }
namespace __tabulate { template <class, class, class> struct functor; }
namespace __uninitialized_copy { template <class, class> struct functor; }
namespace __uninitialized_fill { template <class, class> struct functor; }
namespace __transform {
struct no_stencil_tag;
template <class, class, class, class, class> struct unary_transform_f;
template <class, class, class, class, class, class> struct binary_transform_f;
}
/* clang-format on */

template <class Iterator>
using Raw = thrust::detail::try_unwrap_contiguous_iterator_return_t<Iterator>;

template <class Iterator>
__host__ __device__ Raw<Iterator> raw(Iterator items) {
    return thrust::detail::try_unwrap_contiguous_iterator(items);
}

template <class Body>
__host__ __device__ Body raw_body(Body body) {
    return body;
}

template <class In, class Operator>
__host__ __device__ for_each_f<Raw<In>, Operator> raw_body(for_each_f<In, Operator> body) {
    return {cuda_cub::raw(body.input), body.op};
}

template <class Out, class Value>
__host__ __device__ __fill::functor<Raw<Out>, Value> raw_body(__fill::functor<Out, Value> body) {
    return {cuda_cub::raw(body.it), body.value};
}

template <class Out, class Value>
__host__ __device__ __uninitialized_fill::functor<Raw<Out>, Value>
raw_body(__uninitialized_fill::functor<Out, Value> body) {
    return {cuda_cub::raw(body.items), body.value};
}

template <class Out, class Operator, class Size>
__host__ __device__ __tabulate::functor<Raw<Out>, Operator, Size>
raw_body(__tabulate::functor<Out, Operator, Size> body) {
    return {cuda_cub::raw(body.items), body.op};
}

template <class In, class Out>
__host__ __device__ __uninitialized_copy::functor<Raw<In>, Raw<Out>>
raw_body(__uninitialized_copy::functor<In, Out> body) {
    return {cuda_cub::raw(body.input), cuda_cub::raw(body.output)};
}

template <class Stencil, class Body>
__host__ __device__ Raw<Stencil> raw_stencil(const Body &body) {
    if constexpr (std::is_same<Stencil, __transform::no_stencil_tag>::value)
        return {};
    else
        return cuda_cub::raw(body.stencil);
}

template <class In, class Out, class Stencil, class Operator, class Test>
__host__ __device__ __transform::unary_transform_f<Raw<In>, Raw<Out>, Raw<Stencil>, Operator, Test>
raw_body(__transform::unary_transform_f<In, Out, Stencil, Operator, Test> body) {
    return {cuda_cub::raw(body.input), cuda_cub::raw(body.output), raw_stencil<Stencil>(body),
            body.op, body.pred};
}

template <class Left, class Right, class Out, class Stencil, class Operator, class Test>
__host__ __device__
    __transform::binary_transform_f<Raw<Left>, Raw<Right>, Raw<Out>, Raw<Stencil>, Operator, Test>
    raw_body(__transform::binary_transform_f<Left, Right, Out, Stencil, Operator, Test> body) {
    return {cuda_cub::raw(body.input1),
            cuda_cub::raw(body.input2),
            cuda_cub::raw(body.output),
            raw_stencil<Stencil>(body),
            body.op,
            body.pred};
}

} // namespace cuda_cub
THRUST_NAMESPACE_END
