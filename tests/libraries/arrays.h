// Arrays of any of the four types in managed memory, and plain matrices to check them against.
#include "check.h"

#include <cuda_runtime.h>
#include <library_types.h>

#include <complex>
#include <functional>

using Number = std::complex<double>;

// The type that new arrays have.
static bool isComplex, isDouble;

static void chooseType(int number) {
    isDouble = number & 1;
    isComplex = number & 2;
}

static double randomPart() {
    return (rand() % 2001 - 1000) / 1024.0;
}

struct Array {
    size_t count;
    bool hasPairs, hasDoubles = isDouble;
    void *data;

    explicit Array(size_t count, bool hasPairs = isComplex) : count(count), hasPairs(hasPairs) {
        cudaMallocManaged(&data, count * size());
        for (size_t i = 0; i < count; i++)
            set(i, {randomPart(), randomPart()});
    }
    size_t size() const {
        return 4 << hasPairs << hasDoubles;
    }
    cudaDataType type() const {
        return hasPairs ? (hasDoubles ? CUDA_C_64F : CUDA_C_32F)
                        : (hasDoubles ? CUDA_R_64F : CUDA_R_32F);
    }
    double part(size_t i) const {
        return hasDoubles ? ((double *)data)[i] : ((float *)data)[i];
    }
    void setPart(size_t i, double x) const {
        hasDoubles ? ((double *)data)[i] = x : ((float *)data)[i] = x;
    }
    Number operator[](size_t i) const {
        return hasPairs ? Number(part(2 * i), part(2 * i + 1)) : part(i);
    }
    void set(size_t i, Number x) const {
        setPart(i << hasPairs, x.real());
        if (hasPairs)
            setPart(2 * i + 1, x.imag());
    }
    template <class T>
    operator T *() const {
        return (T *)data;
    }

    std::vector<Number> all() const {
        std::vector<Number> numbers;
        for (size_t i = 0; i < count; i++)
            numbers.push_back((*this)[i]);
        return numbers;
    }
    bool holds(const std::vector<Number> &wanted) const {
        bool isClose = cudaDeviceSynchronize() == cudaSuccess;
        for (size_t i = 0; i < count; i++)
            isClose &=
                abs((*this)[i] - wanted[i]) <= (hasDoubles ? 1e-12 : 1e-5) * (1 + abs(wanted[i]));
        return isClose;
    }
};

// A value, column by column.
struct Matrix {
    int rows, columns;
    std::vector<Number> at;

    Matrix(int rows, int columns, std::function<Number(int, int)> element)
        : rows(rows), columns(columns) {
        for (int i = 0; i < rows * columns; i++)
            at.push_back(element(i % rows, i / rows));
    }
    Number operator()(int i, int j) const {
        return at[i + j * rows];
    }
    // 1 transposes, and 2 also conjugates.
    Matrix turned(int op) const {
        auto element = [&](int i, int j) { return op == 2 ? conj((*this)(j, i)) : (*this)(j, i); };
        return op ? Matrix(columns, rows, element) : *this;
    }
    Matrix operator*(Number x) const {
        return {rows, columns, [&](int i, int j) { return x * (*this)(i, j); }};
    }
    Matrix operator+(const Matrix &b) const {
        return {rows, columns, [&](int i, int j) { return (*this)(i, j) + b(i, j); }};
    }
    Matrix operator*(const Matrix &b) const {
        return {rows, b.columns, [&](int i, int j) {
                    Number sum = 0;
                    for (int k = 0; k < columns; k++)
                        sum += (*this)(i, k) * b(k, j);
                    return sum;
                }};
    }
};

// A matrix in an array that ends with its last element. `place` gives -1 for one that is not
// stored.
struct Stored : Array {
    using Place = std::function<int(int, int)>;
    int rows, columns;
    Place place;

    Stored(int rows, int columns, size_t count, Place place)
        : Array(count), rows(rows), columns(columns), place(place) {}
    Stored(int rows, int columns, int pitch)
        : Stored(rows, columns, rows + (columns - 1) * pitch,
                 [=](int i, int j) { return i + j * pitch; }) {}
    Matrix value() const {
        return {rows, columns,
                [&](int i, int j) { return place(i, j) < 0 ? 0 : (*this)[place(i, j)]; }};
    }
    void assign(const Matrix &value) const {
        std::vector<Number> numbers = with(value);
        for (size_t i = 0; i < count; i++)
            set(i, numbers[i]);
    }
    // The whole array, were it to have this value.
    std::vector<Number> with(const Matrix &value) const {
        std::vector<Number> numbers = all();
        for (int j = 0; j < columns; j++)
            for (int i = 0; i < rows; i++)
                if (place(i, j) >= 0)
                    numbers[place(i, j)] = value(i, j);
        return numbers;
    }
};

// The call succeeds, gives `out` that value, and leaves the rest of its array alone.
#define GIVES(out, value, call)                                                                    \
    do {                                                                                           \
        std::vector<Number> expected = out.with(value);                                            \
        check((call) == 0 && out.holds(expected), #call, __LINE__);                                \
    } while (0)
