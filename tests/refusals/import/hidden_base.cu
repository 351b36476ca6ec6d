// An empty base that only a typedef names may have a constructor, which must not be lost.
// flags: --block 1
__device__ int made;

struct Counted {
    __device__ Counted() { made++; }
};
struct Traits {
    typedef Counted Base;
};
template <class T>
struct Holder : T::Base {
    int value;
};

__global__ void make(int *out) {
    Holder<Traits> holder; // error: cannot be identified
    holder.value = 1;
    *out = holder.value + made;
}
