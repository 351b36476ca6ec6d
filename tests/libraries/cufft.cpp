// cuFFT against the definition of the discrete Fourier transform.
#include "arrays.h"

#include <cufftXt.h>

enum Placement { APART, IN_PLACE, EMBEDDED };

// A batch of two signals, of which each entry of the last dimension is a column.
static void checkTransform(std::vector<int> n, bool isReal, Placement placement) {
    int rank = n.size(), length = n.back(), width = isReal ? length / 2 + 1 : length, rows = 1;
    for (int i = 0; i + 1 < rank; i++)
        rows *= n[i];
    int step = placement == EMBEDDED ? 2 : 1, gap = placement == EMBEDDED ? 3 : 0;
    int pitch = placement == IN_PLACE && isReal ? 2 * width : length + gap;
    std::vector<int> signalBox = n, spectrumBox = n;
    signalBox.back() = pitch, spectrumBox.back() = width + gap;
    int signalSize = rows * pitch * step + gap, spectrumSize = rows * (width + gap) * step + gap;
    auto stored = [&](int columns, int pitch, int size) {
        return Stored(2 * rows, columns, 2 * size, [=](int i, int j) {
            return i / rows * size + (i % rows * pitch + j) * step;
        });
    };
    isComplex = !isReal;
    Stored signal = stored(length, pitch, signalSize);
    isComplex = true;
    Stored spectrum = stored(width, width + gap, spectrumSize);
    if (placement == IN_PLACE)
        spectrum.data = signal.data;

    Matrix x = signal.value(), wanted(2 * rows, width, [&](int row, int column) {
        Number sum = 0;
        for (int i = 0; i < rows * length; i++) {
            double turns = 0;
            for (int d = rank - 1, from = i, to = row % rows * length + column; d >= 0;
                 from /= n[d], to /= n[d], d--)
                turns += double(from % n[d] * (to % n[d]) % n[d]) / n[d];
            sum +=
                x(row / rows * rows + i / length, i % length) * std::polar(1.0, -2 * M_PI * turns);
        }
        return sum;
    });
    int *signalShape = gap ? signalBox.data() : nullptr,
        *spectrumShape = gap ? spectrumBox.data() : nullptr;
    int wide = isDouble ? CUFFT_Z2Z - CUFFT_C2C : 0;
    cufftHandle forward, inverse;
    CHECK(!cufftPlanMany(&forward, rank, n.data(), signalShape, step, signalSize, spectrumShape,
                         step, spectrumSize, cufftType((isReal ? CUFFT_R2C : CUFFT_C2C) + wide),
                         2));
    CHECK(!cufftPlanMany(&inverse, rank, n.data(), spectrumShape, step, spectrumSize, signalShape,
                         step, signalSize, cufftType((isReal ? CUFFT_C2R : CUFFT_C2C) + wide), 2));
    GIVES(spectrum, wanted,
          isReal     ? (isDouble ? cufftExecD2Z(forward, signal, spectrum)
                                 : cufftExecR2C(forward, signal, spectrum))
          : isDouble ? cufftExecZ2Z(forward, signal, spectrum, CUFFT_FORWARD)
                     : cufftExecC2C(forward, signal, spectrum, CUFFT_FORWARD));
    spectrum.assign(wanted * (1.0 / rows / length));
    GIVES(signal, x,
          !isReal    ? cufftXtExec(inverse, spectrum, signal, CUFFT_INVERSE)
          : isDouble ? cufftExecZ2D(inverse, spectrum, signal)
                     : cufftExecC2R(inverse, spectrum, signal));
    CHECK(!cufftDestroy(forward) && !cufftDestroy(inverse));
}

// Each way to state a shape gives the plan that PlanMany gives.
static void checkPlans() {
    chooseType(2);
    Array in(24), wanted(24), got(24);
    int n[] = {2, 3, 4};
    long long sizes[] = {2, 3, 4};
    size_t bytes;
    cufftHandle plans[4], many;
    CHECK(!cufftPlan1d(&plans[0], 2, CUFFT_C2C, 1) && !cufftPlan2d(&plans[1], 2, 3, CUFFT_C2C));
    CHECK(!cufftPlan3d(&plans[2], 2, 3, 4, CUFFT_C2C) && !cufftCreate(&plans[3]));
    CHECK(cufftExecC2C(plans[3], in, got, CUFFT_FORWARD) == CUFFT_INVALID_PLAN);
    CHECK(!cufftXtMakePlanMany(plans[3], 3, sizes, nullptr, 1, 0, CUDA_C_32F, nullptr, 1, 0,
                               CUDA_C_32F, 1, &bytes, CUDA_C_32F));
    for (int i = 0; i < 4; i++) {
        cudaMemcpy(got, wanted, 24 * got.size(), cudaMemcpyDefault);
        CHECK(!cufftPlanMany(&many, i < 3 ? i + 1 : 3, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C,
                             1));
        CHECK(!cufftExecC2C(many, in, wanted, CUFFT_FORWARD) &&
              !cufftExecC2C(plans[i], in, got, CUFFT_FORWARD));
        CHECK(!cudaDeviceSynchronize() && got.holds(wanted.all()));
    }
    CHECK(cufftExecC2C(many, in, got, 0) == CUFFT_INVALID_VALUE);
    CHECK(cufftExecR2C(many, in, got) == CUFFT_INVALID_TYPE);
    CHECK(!cufftDestroy(many) && cufftDestroy(many) == CUFFT_INVALID_PLAN);
    CHECK(cufftPlan1d(&many, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE);
    CHECK(cufftPlan3d(&many, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C) == CUFFT_INVALID_SIZE);
    CHECK(cufftPlan1d(&many, 8, cufftType(0), 1) == CUFFT_INVALID_TYPE);
}

int main() {
    for (std::vector<int> n :
         std::vector<std::vector<int>>{{1}, {64}, {21}, {59}, {5, 6}, {53, 1}, {3, 4, 5}}) {
        for (int kind = 0; kind < 4; kind++) {
            isDouble = kind & 1;
            for (Placement placement : {APART, IN_PLACE, EMBEDDED})
                checkTransform(n, kind & 2, placement);
        }
    }
    checkPlans();
    return verdict();
}
