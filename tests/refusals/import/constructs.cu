// Every refusal of a file comes in one run, each at the user's own line.
struct Shape {
    __device__ virtual int area() const;
};
struct Point {
    int x, y;
};
struct Ticket {
    int *out;
    __device__ ~Ticket() { --*out; }
    __device__ operator bool() const { return *out; }
};

__device__ int missing(int);
extern __device__ int elsewhere;

__device__ int helper(int x) {
    asm("ld.shared.u32 %0, [%0 + 4];" : "+r"(x)); // error: inline PTX is not supported
    return x;
}

__global__ void first(int *out, Shape *shape, int (*callback)(int)) {
    out[0] = shape->area();         // error: virtual
    out[1] = callback(1);           // error: this function pointer has no target
    if (missing(2))                 // error: the function 'missing' is declared but not defined
        out[2] = elsewhere;         // error: the variable 'elsewhere' is declared but not defined
    __int128 wide = out[3];         // error: the type '__int128' is not supported
    int Point::*member = &Point::x; // error: a pointer to a member is not supported
    out[4] = helper(out[3]);
}

__global__ void second(int *out) {
    out[1] = __builtin_bitreverse32(*out); // error: '__builtin_bitreverse32' is not supported
    for (; Ticket ticket{out}; out[1]++)   // error: a variable with a destructor is not supported
        out[2]++;
}
