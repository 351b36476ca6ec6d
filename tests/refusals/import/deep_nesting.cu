#define TEN(x) x x x x x x x x x x

__global__ void sum(int *out, int n) {
    *out = n TEN(TEN(TEN(+n +n))); // error: nested more than 1000 levels deep
}
