#include "runtime/libraries/cufft/line.h"

#ifdef HAS_KISSFFT
#include <kissfft/kissfft.hh>
#include <map>
#include <memory>

namespace {

using Complex = std::complex<double>;

/* KISS FFT takes time in proportion to each prime factor. */
bool has_large_factor(size_t count) {
    for (size_t factor = 2; factor < 50; factor++)
        while (count % factor == 0)
            count /= factor;
    return count > 1;
}

size_t padded(size_t count) {
    size_t size = 1;
    while (size < 2 * count)
        size *= 2;
    return size;
}

/* For a size with a large prime factor it uses Bluestein's algorithm: a convolution with a chirp,
 * by transforms whose size is a power of two. */
class Line {
  public:
    Line(size_t count, bool is_inverse)
        : size(has_large_factor(count) ? padded(count) : count), fft(size, is_inverse) {
        if (size == count)
            return;
        std::vector<Complex> kernel(size);
        for (size_t i = 0; i < count; i++) {
            double half_turns = double((unsigned __int128)i * i % (2 * count)) / double(count);
            chirp.push_back(std::polar(1.0, (is_inverse ? M_PI : -M_PI) * half_turns));
            kernel[i] = kernel[(size - i) % size] = std::conj(chirp[i]) / double(size);
        }
        filter.resize(size);
        fft.transform(kernel.data(), filter.data());
    }

    void transform(const Complex *in, size_t step, Complex *out) const {
        if (chirp.empty())
            return fft.transform(in, out, 0, 1, step);
        std::vector<Complex> signal(size), spectrum(size);
        for (size_t i = 0; i < chirp.size(); i++)
            signal[i] = in[i * step] * chirp[i];
        fft.transform(signal.data(), spectrum.data());
        for (size_t i = 0; i < size; i++)
            spectrum[i] = std::conj(spectrum[i] * filter[i]);
        fft.transform(spectrum.data(), signal.data());
        for (size_t i = 0; i < chirp.size(); i++)
            out[i] = std::conj(signal[i]) * chirp[i];
    }

  private:
    size_t size;
    kissfft<double> fft;
    std::vector<Complex> chirp, filter;
};

/* Each thread keeps the twiddle factors of its last few sizes. */
bool transform_line(const void *in, size_t step, void *out, size_t count, bool is_inverse) try {
    thread_local std::map<std::pair<size_t, bool>, std::unique_ptr<Line>> lines;
    if (lines.size() > 8)
        lines.clear();
    std::unique_ptr<Line> &line = lines[{count, is_inverse}];
    if (!line)
        line = std::make_unique<Line>(count, is_inverse);
    line->transform(static_cast<const Complex *>(in), step, static_cast<Complex *>(out));
    return true;
} catch (const std::exception &) {
    return false;
}

} // namespace

decltype(cudac2c_transform_line) cudac2c_transform_line = transform_line;
#else
decltype(cudac2c_transform_line) cudac2c_transform_line = nullptr;
#endif
