// Where libclang does not show what the compiler chose, a guess could be silently wrong.
#include <initializer_list>

struct Listed {
    int value;
    __device__ Listed(int a, int b) : value(a * b) {}
    __device__ Listed(std::initializer_list<int> all) : value(all.size()) {}
};
struct Product {
    int value;
    __device__ Product(int a, int b = 7) : value(a * b) {}
};
struct Heir : Product {
    using Product::Product;
    int extra = 4;
};
template <class Base>
struct Mixed : Base {
    using Base::Base;
    int extra = 4;
};
struct Ticket {
    int *out;
    __device__ Ticket(int *out) : out(out) {}
    __device__ Ticket(const Ticket &) : out(nullptr) {}
    __device__ Ticket(Ticket &&other) : out(other.out) {}
    __device__ ~Ticket() {
        --*out;
    }
    __device__ operator bool() const {
        return *out;
    }
};

__global__ void kernel(int *out, int n) {
    Listed listed[] = {{n, 2}};        // error: the constructor of 'Listed' that this element calls
    Heir heirs[] = {{n, 2}};           // error: the constructor of 'Heir' that this element calls
    Mixed<Product> mixed[] = {{n, 2}}; // error: the constructor of 'Mixed<Product>'
    Ticket first(out);
    Ticket moved[] = {(Ticket &&)first}; // error: whether this cast in a list moves or copies
    for (; Ticket ticket{out}; out[1]++) // error: a variable with a destructor is not supported
        out[2]++;
}
