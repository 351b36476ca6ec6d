/* Runs a transform in double precision, one dimension at a time.
 *
 * The spectrum of a real signal is symmetric, so only the first n / 2 + 1 entries of its last
 * dimension are kept. That dimension comes first in a transform from real numbers, and last in one
 * to them. */
#include "runtime/libraries/cufft/transform.h"

#include "runtime/libraries/cufft/line.h"

#include <stdlib.h>

typedef struct {
    const Transform *transform;
    int64_t rows, length; /* of the last dimension's lines */
    int64_t width;        /* how many entries of such a line's spectrum are kept */
    Number *line, *result;
    bool has_failed;
} Pass;

static int64_t width_of(const Pass *pass, const Layout *layout) {
    return is_complex(layout->type) ? pass->width : pass->length;
}

/* An in-place transform has room for the spectrum in each real row. */
static Layout chosen_layout(const Pass *pass, Layout layout) {
    if (!layout.is_packed)
        return layout;
    const Transform *t = pass->transform;
    bool is_padded = !is_complex(layout.type) && t->in.start == t->out.start;
    layout.steps[2] = 1;
    layout.steps[1] = is_padded ? 2 * pass->width : width_of(pass, &layout);
    layout.steps[0] = layout.steps[1] * t->sizes[1];
    layout.distance = layout.steps[0] * t->sizes[0];
    return layout;
}

static int64_t row_start(const Pass *pass, const Layout *layout, int64_t signal, int64_t row) {
    int64_t height = pass->transform->sizes[1];
    return signal * layout->distance + row / height * layout->steps[0] +
           row % height * layout->steps[1];
}

static size_t bytes_of(const Pass *pass, const Layout *layout) {
    int64_t last = row_start(pass, layout, pass->transform->batch - 1, pass->rows - 1) +
                   (width_of(pass, layout) - 1) * layout->steps[2];
    return span_of(layout->type, last + 1, 1, 0);
}

static void transform_line(Pass *pass, const Number *in, int64_t step, int64_t count) {
    pass->has_failed |=
        !cudac2c_transform_line(in, step, pass->result, count, pass->transform->is_inverse);
}

static void load_signal(Pass *pass, const Layout *in, int64_t signal, Number *box) {
    bool is_to_real = !is_complex(pass->transform->out.type);
    for (int64_t row = 0; row < pass->rows; row++) {
        int64_t start = row_start(pass, in, signal, row);
        for (int64_t i = 0; i < width_of(pass, in); i++)
            pass->line[i] = load_number(in->type, in->start, start + i * in->steps[2]);
        if (!is_to_real)
            transform_line(pass, pass->line, 1, pass->length);
        memcpy(box + row * pass->width, is_to_real ? pass->line : pass->result,
               pass->width * sizeof *box);
    }
}

/* The dimension has `count` entries, `step` apart. */
static void transform_dimension(Pass *pass, Number *box, int64_t count, int64_t step) {
    for (int64_t outer = 0; count > 1 && outer < pass->rows * pass->width; outer += count * step) {
        for (Number *line = box + outer; line < box + outer + step; line++) {
            transform_line(pass, line, step, count);
            for (int64_t i = 0; i < count; i++)
                line[i * step] = pass->result[i];
        }
    }
}

static void store_signal(Pass *pass, const Layout *out, int64_t signal, const Number *box) {
    for (int64_t row = 0; row < pass->rows; row++) {
        const Number *line = box + row * pass->width;
        if (!is_complex(out->type)) {
            for (int64_t i = 0; i < pass->length; i++)
                pass->line[i] = i < pass->width ? line[i] : conj(line[pass->length - i]);
            transform_line(pass, pass->line, 1, pass->length);
            line = pass->result;
        }
        int64_t start = row_start(pass, out, signal, row);
        for (int64_t i = 0; i < width_of(pass, out); i++)
            store_number(out->type, out->start, start + i * out->steps[2], line[i]);
    }
}

/* In place, one signal's output may lie over another's input, unless the two layouts are alike. */
static bool may_clash(const Layout *in, const Layout *out) {
    bool is_alike = in->type == out->type && in->distance == out->distance &&
                    memcmp(in->steps, out->steps, sizeof in->steps) == 0;
    return in->start == out->start && !is_alike && !(in->is_packed && out->is_packed);
}

cudaError_t cudac2c_run_transform(const void *transform) {
    const Transform *t = transform;
    bool is_real = t->in.type != t->out.type;
    Pass pass = {t, t->sizes[0] * t->sizes[1], t->sizes[2],
                 is_real ? t->sizes[2] / 2 + 1 : t->sizes[2]};
    Layout in = chosen_layout(&pass, t->in), out = chosen_layout(&pass, t->out);
    TRY(cudac2c_fetch_operand(t->name, in.start, bytes_of(&pass, &in)));
    TRY(cudac2c_fetch_operand(t->name, out.start, bytes_of(&pass, &out)));
    int64_t longest = t->sizes[0] + t->sizes[1] + t->sizes[2], volume = pass.rows * pass.width;
    int64_t group = may_clash(&in, &out) ? t->batch : 1;
    Number *boxes = calloc(group * volume + 2 * longest, sizeof *boxes);
    if (!boxes)
        return cudaErrorMemoryAllocation;
    pass.line = boxes + group * volume;
    pass.result = pass.line + longest;
    for (int64_t first = 0; first < t->batch; first += group) {
        for (int64_t i = 0; i < group; i++) {
            load_signal(&pass, &in, first + i, boxes + i * volume);
            transform_dimension(&pass, boxes + i * volume, t->sizes[1], pass.width);
            transform_dimension(&pass, boxes + i * volume, t->sizes[0], t->sizes[1] * pass.width);
        }
        for (int64_t i = 0; i < group; i++)
            store_signal(&pass, &out, first + i, boxes + i * volume);
    }
    free(boxes);
    return pass.has_failed ? cudaErrorMemoryAllocation
                           : cudac2c_commit_operand(out.start, bytes_of(&pass, &out));
}
