/* The primitives of Thrust's CUDA system, on cudac2c's kernels. Thrust builds its other algorithms
 * on these and on parallel_for. The build makes the headers that lead here.
 *
 * Thrust's headers include each other in cycles, so this one needs little of them until its end. */
#pragma once

#include <cudac2c/algorithms/radix_sort.h>
#include <cudac2c/algorithms/select.h>

#include <functional>
#include <thrust/detail/seq.h>
#include <thrust/distance.h>
#include <thrust/functional.h>
#include <thrust/pair.h>
#include <thrust/system/cuda/detail/parallel_for.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <class Item, class System>
class temporary_array;
}

namespace cuda_cub {
namespace on_host {

namespace kernels = ::cudac2c::algorithms;
using kernels::Absent;
using kernels::Count;
using kernels::ItemOf;
using kernels::Selection;
using kernels::Work;

/* Runs `steps` with storage from the policy's allocator. They give the address of a result, or
 * null. That result is all that needs a wait, under par_nosync. */
template <class Result, class Derived, class Steps>
void run(execution_policy<Derived> &policy, const char *name, Result *result, Steps steps) {
    cudaStream_t stream = cuda_cub::stream(policy);
    Work trial(nullptr, stream);
    steps(trial);
    thrust::detail::temporary_array<char, Derived> storage(policy, trial.bytes());
    Work work(storage.data().get(), stream);
    const Result *found = steps(work);
    if (found)
        work.copy(result, found, 1);
    cuda_cub::throw_on_error(work.status, name);
    cuda_cub::throw_on_error(
        found ? cuda_cub::synchronize(policy) : cuda_cub::synchronize_optional(policy), name);
}

template <class Derived, class Steps>
void run(execution_policy<Derived> &policy, const char *name, Steps steps) {
    on_host::run(policy, name, (Count *)nullptr, [&](Work &work) -> Count * {
        steps(work);
        return nullptr;
    });
}

/* `steps` give a Selection, and this gives how many items it has. */
template <class Derived, class Steps>
Count run_selection(execution_policy<Derived> &policy, const char *name, Steps steps) {
    Count total = 0;
    on_host::run(policy, name, &total, [&](Work &work) { return steps(work).total(); });
    return total;
}

template <class Derived, class In, class Value, class Operator>
Value reduce(execution_policy<Derived> &policy, In first, In last, Value init, Operator combine) {
    Value result = init;
    on_host::run(policy, "reduce failed", &result, [&](Work &work) {
        Value *total = work.take<Value>(1);
        kernels::reduce(work, cuda_cub::raw(first), last - first, total, init, combine);
        return total;
    });
    return result;
}

template <class Derived, class In, class Out, class Operator>
Out inclusive_scan(execution_policy<Derived> &policy, In first, In last, Out out,
                   Operator combine) {
    on_host::run(policy, "inclusive_scan failed", [&](Work &work) {
        kernels::scan<kernels::INCLUSIVE, ItemOf<In>>(work, cuda_cub::raw(first), Absent(),
                                                      last - first, cuda_cub::raw(out), Absent(),
                                                      combine);
    });
    return out + (last - first);
}

template <class Derived, class In, class Out, class Value, class Operator>
Out exclusive_scan(execution_policy<Derived> &policy, In first, In last, Out out, Value init,
                   Operator combine) {
    on_host::run(policy, "exclusive_scan failed", [&](Work &work) {
        kernels::scan<kernels::EXCLUSIVE, Value>(work, cuda_cub::raw(first), Absent(), last - first,
                                                 cuda_cub::raw(out), init, combine);
    });
    return out + (last - first);
}

template <class Derived, class Keys, class In, class Out, class Equal, class Operator>
Out inclusive_scan_by_key(execution_policy<Derived> &policy, Keys first, Keys last, In values,
                          Out out, Equal equal, Operator combine) {
    on_host::run(policy, "inclusive_scan_by_key failed", [&](Work &work) {
        kernels::scan_by_key<kernels::INCLUSIVE, ItemOf<In>>(
            work, cuda_cub::raw(first), cuda_cub::raw(values), last - first, cuda_cub::raw(out),
            Absent(), equal, combine);
    });
    return out + (last - first);
}

template <class Derived, class Keys, class In, class Out, class Value, class Equal, class Operator>
Out exclusive_scan_by_key(execution_policy<Derived> &policy, Keys first, Keys last, In values,
                          Out out, Value init, Equal equal, Operator combine) {
    on_host::run(policy, "exclusive_scan_by_key failed", [&](Work &work) {
        kernels::scan_by_key<kernels::EXCLUSIVE, Value>(work, cuda_cub::raw(first),
                                                        cuda_cub::raw(values), last - first,
                                                        cuda_cub::raw(out), init, equal, combine);
    });
    return out + (last - first);
}

template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal,
          class Operator>
pair<KeysOut, Out> reduce_by_key(execution_policy<Derived> &policy, Keys first, Keys last,
                                 In values, KeysOut keys_out, Out out, Equal equal,
                                 Operator combine) {
    Count runs = on_host::run_selection(policy, "reduce_by_key failed", [&](Work &work) {
        return kernels::reduce_by_key<ItemOf<In>>(work, cuda_cub::raw(first), cuda_cub::raw(values),
                                                  last - first, cuda_cub::raw(keys_out),
                                                  cuda_cub::raw(out), equal, combine);
    });
    return pair<KeysOut, Out>(keys_out + runs, out + runs);
}

template <class Derived, class In, class Stencil, class Out, class Test>
Out copy_if(execution_policy<Derived> &policy, In first, In last, Stencil stencil, Out out,
            Test test) {
    return out + on_host::run_selection(policy, "copy_if failed", [&](Work &work) {
               Selection chosen = kernels::select(work, cuda_cub::raw(stencil), last - first, test);
               kernels::compact(work, chosen, cuda_cub::raw(first), cuda_cub::raw(out));
               return chosen;
           });
}

template <class Derived, class In, class Out, class Equal>
Out unique_copy(execution_policy<Derived> &policy, In first, In last, Out out, Equal equal) {
    return out + on_host::run_selection(policy, "unique failed", [&](Work &work) {
               Selection heads =
                   kernels::select_heads(work, cuda_cub::raw(first), last - first, equal);
               kernels::compact(work, heads, cuda_cub::raw(first), cuda_cub::raw(out));
               return heads;
           });
}

template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal>
pair<KeysOut, Out> unique_by_key_copy(execution_policy<Derived> &policy, Keys first, Keys last,
                                      In values, KeysOut keys_out, Out out, Equal equal) {
    Count runs = on_host::run_selection(policy, "unique_by_key failed", [&](Work &work) {
        Selection heads = kernels::select_heads(work, cuda_cub::raw(first), last - first, equal);
        kernels::compact(work, heads, cuda_cub::raw(first), cuda_cub::raw(keys_out));
        kernels::compact(work, heads, cuda_cub::raw(values), cuda_cub::raw(out));
        return heads;
    });
    return pair<KeysOut, Out>(keys_out + runs, out + runs);
}

/* Numbers in their own order, or its reverse, take a radix sort. */
template <class Derived, class Keys, class Values, class Less>
void sort_any(execution_policy<Derived> &policy, Keys keys, Values values, Count count, Less less) {
    typedef ItemOf<Keys> Key;
    constexpr bool ASCENDS =
        std::is_same<Less, thrust::less<Key>>::value || std::is_same<Less, std::less<Key>>::value;
    constexpr bool DESCENDS = std::is_same<Less, thrust::greater<Key>>::value ||
                              std::is_same<Less, std::greater<Key>>::value;
    on_host::run(policy, "sort failed", [&](Work &work) {
        if constexpr (std::is_arithmetic<Key>::value && (ASCENDS || DESCENDS))
            kernels::sort_numbers(work, keys, values, count, DESCENDS);
        else
            kernels::sort(work, keys, values, count, less);
    });
}

template <class Derived, class Keys, class Less>
void stable_sort(execution_policy<Derived> &policy, Keys first, Keys last, Less less) {
    on_host::sort_any(policy, cuda_cub::raw(first), Absent(), last - first, less);
}

template <class Derived, class Keys, class Values, class Less>
void stable_sort_by_key(execution_policy<Derived> &policy, Keys first, Keys last, Values values,
                        Less less) {
    on_host::sort_any(policy, cuda_cub::raw(first), cuda_cub::raw(values), last - first, less);
}

template <class Derived, class Left, class Right, class Out, class Less>
Out merge(execution_policy<Derived> &policy, Left left, Left left_end, Right right, Right right_end,
          Out out, Less less) {
    on_host::run(policy, "merge failed", [&](Work &work) {
        kernels::merge(work, cuda_cub::raw(left), Absent(), left_end - left, cuda_cub::raw(right),
                       Absent(), right_end - right, cuda_cub::raw(out), Absent(), less);
    });
    return out + ((left_end - left) + (right_end - right));
}

/* Of equal items in two sorted ranges, the first in each pair off, then the second, and so on. */
template <class Left, class Right, class Less>
struct HasPartner : kernels::Sequence<bool> {
    HasPartner(Left left, Right right, Count right_count, Less less)
        : left(left), right(right), right_count(right_count), less(less) {}
    __device__ bool operator[](Count i) {
        ItemOf<Left> item = kernels::load(left, i);
        Count partner = lower_bound(right, right_count, item) + i - lower_bound(left, i, item);
        if (partner >= right_count)
            return false;
        ItemOf<Right> other = kernels::load(right, partner);
        return !less(item, other);
    }

  private:
    template <class In>
    __device__ Count lower_bound(In &in, Count high, const ItemOf<Left> &item) {
        Count low = 0;
        while (low < high) {
            Count middle = (low + high) / 2;
            ItemOf<In> other = kernels::load(in, middle);
            if (less(other, item))
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    Left left;
    Right right;
    Count right_count;
    Less less;
};

struct Is {
    bool wanted;
    __device__ bool operator()(bool value) const {
        return value == wanted;
    }
};

/* Copies the items on the left that have a partner on the right, or those that have none. */
template <class Derived, class Left, class Right, class Out, class Less>
Out copy_by_partner(execution_policy<Derived> &policy, Left left, Left left_end, Right right,
                    Right right_end, Out out, Less less, bool has_partner) {
    typedef kernels::ReadOnly<Raw<Left>> RawLeft;
    typedef kernels::ReadOnly<Raw<Right>> RawRight;
    HasPartner<RawLeft, RawRight, Less> stencil(cuda_cub::raw(left), cuda_cub::raw(right),
                                                right_end - right, less);
    return on_host::copy_if(policy, left, left_end, stencil, out, Is{has_partner});
}

template <class Derived, class Left, class Right, class Out, class Less>
Out set_intersection(execution_policy<Derived> &policy, Left left, Left left_end, Right right,
                     Right right_end, Out out, Less less) {
    return on_host::copy_by_partner(policy, left, left_end, right, right_end, out, less, true);
}

template <class Derived, class Left, class Right, class Out, class Less>
Out set_difference(execution_policy<Derived> &policy, Left left, Left left_end, Right right,
                   Right right_end, Out out, Less less) {
    return on_host::copy_by_partner(policy, left, left_end, right, right_end, out, less, false);
}

template <class Derived, class Left, class Right, class Out, class Less>
Out set_union(execution_policy<Derived> &policy, Left left, Left left_end, Right right,
              Right right_end, Out out, Less less) {
    thrust::detail::temporary_array<ItemOf<Right>, Derived> only(0, policy, right_end - right);
    ItemOf<Right> *first = only.data().get();
    ItemOf<Right> *last =
        on_host::set_difference(policy, right, right_end, left, left_end, first, less);
    return on_host::merge(policy, left, left_end, first, last, out, less);
}

template <class Derived, class Left, class Right, class Out, class Less>
Out set_symmetric_difference(execution_policy<Derived> &policy, Left left, Left left_end,
                             Right right, Right right_end, Out out, Less less) {
    thrust::detail::temporary_array<ItemOf<Left>, Derived> only_left(0, policy, left_end - left);
    thrust::detail::temporary_array<ItemOf<Right>, Derived> only_right(0, policy,
                                                                       right_end - right);
    ItemOf<Left> *a = only_left.data().get();
    ItemOf<Right> *b = only_right.data().get();
    ItemOf<Left> *a_end =
        on_host::set_difference(policy, left, left_end, right, right_end, a, less);
    ItemOf<Right> *b_end =
        on_host::set_difference(policy, right, right_end, left, left_end, b, less);
    return on_host::merge(policy, a, a_end, b, b_end, out, less);
}

} // namespace on_host

/* Each entry takes the arguments of its namesake above. In a kernel it is Thrust's sequential
 * algorithm, which is found by its first argument when the template is instantiated. */
#define CUDAC2C_ENTRY(name, Result, types, parameters, arguments)                                  \
    template <class Derived, CUDAC2C_LIST types>                                                   \
    __host__ __device__ CUDAC2C_LIST Result name(execution_policy<Derived> &policy,                \
                                                 CUDAC2C_LIST parameters) {                        \
        CUDAC2C_ON_EACH_SIDE(on_host::name(policy, CUDAC2C_LIST arguments),                        \
                             name(thrust::detail::seq_t(), CUDAC2C_LIST arguments));               \
    }
#define CUDAC2C_LIST(...) __VA_ARGS__
#define CUDAC2C_SET_ENTRY(name)                                                                    \
    CUDAC2C_ENTRY(name, (Out), (class Left, class Right, class Out, class Less),                   \
                  (Left left, Left left_end, Right right, Right right_end, Out out, Less less),    \
                  (left, left_end, right, right_end, out, less))

/* clang-format off */
CUDAC2C_ENTRY(reduce, (Value), (class In, class Value, class Operator),
              (In first, In last, Value init, Operator combine), (first, last, init, combine))
CUDAC2C_ENTRY(inclusive_scan, (Out), (class In, class Out, class Operator),
              (In first, In last, Out out, Operator combine), (first, last, out, combine))
CUDAC2C_ENTRY(exclusive_scan, (Out), (class In, class Out, class Value, class Operator),
              (In first, In last, Out out, Value init, Operator combine),
              (first, last, out, init, combine))
CUDAC2C_ENTRY(inclusive_scan_by_key, (Out),
              (class Keys, class In, class Out, class Equal, class Operator),
              (Keys first, Keys last, In values, Out out, Equal equal, Operator combine),
              (first, last, values, out, equal, combine))
CUDAC2C_ENTRY(exclusive_scan_by_key, (Out),
              (class Keys, class In, class Out, class Value, class Equal, class Operator),
              (Keys first, Keys last, In values, Out out, Value init, Equal equal, Operator combine),
              (first, last, values, out, init, equal, combine))
CUDAC2C_ENTRY(reduce_by_key, (pair<KeysOut, Out>),
              (class Keys, class In, class KeysOut, class Out, class Equal, class Operator),
              (Keys first, Keys last, In values, KeysOut keys_out, Out out, Equal equal,
               Operator combine),
              (first, last, values, keys_out, out, equal, combine))
CUDAC2C_ENTRY(copy_if, (Out), (class In, class Stencil, class Out, class Test),
              (In first, In last, Stencil stencil, Out out, Test test),
              (first, last, stencil, out, test))
CUDAC2C_ENTRY(unique_copy, (Out), (class In, class Out, class Equal),
              (In first, In last, Out out, Equal equal), (first, last, out, equal))
CUDAC2C_ENTRY(unique_by_key_copy, (pair<KeysOut, Out>),
              (class Keys, class In, class KeysOut, class Out, class Equal),
              (Keys first, Keys last, In values, KeysOut keys_out, Out out, Equal equal),
              (first, last, values, keys_out, out, equal))
CUDAC2C_ENTRY(stable_sort, (void), (class Keys, class Less),
              (Keys first, Keys last, Less less), (first, last, less))
CUDAC2C_ENTRY(stable_sort_by_key, (void), (class Keys, class Values, class Less),
              (Keys first, Keys last, Values values, Less less), (first, last, values, less))
CUDAC2C_SET_ENTRY(merge)
CUDAC2C_SET_ENTRY(set_difference)
CUDAC2C_SET_ENTRY(set_intersection)
CUDAC2C_SET_ENTRY(set_symmetric_difference)
CUDAC2C_SET_ENTRY(set_union)
/* clang-format on */
#undef CUDAC2C_SET_ENTRY
#undef CUDAC2C_LIST
#undef CUDAC2C_ENTRY

template <class Derived, class In, class Out, class Test>
__host__ __device__ Out copy_if(execution_policy<Derived> &policy, In first, In last, Out out,
                                Test test) {
    return cuda_cub::copy_if(policy, first, last, first, out, test);
}

/* The parts of Thrust's own system that remain call these. */
template <class Derived, class In, class Size, class Value, class Operator>
__host__ __device__ Value reduce_n(execution_policy<Derived> &policy, In first, Size count,
                                   Value init, Operator combine) {
    return cuda_cub::reduce(policy, first, first + count, init, combine);
}

template <class Derived, class In, class Size, class Out, class Operator>
__host__ __device__ Out inclusive_scan_n(execution_policy<Derived> &policy, In first, Size count,
                                         Out out, Operator combine) {
    return cuda_cub::inclusive_scan(policy, first, first + count, out, combine);
}

template <class Derived, class In, class Size, class Out, class Value, class Operator>
__host__ __device__ Out exclusive_scan_n(execution_policy<Derived> &policy, In first, Size count,
                                         Out out, Value init, Operator combine) {
    return cuda_cub::exclusive_scan(policy, first, first + count, out, init, combine);
}

} // namespace cuda_cub
THRUST_NAMESPACE_END

#include <thrust/detail/temporary_array.h>
