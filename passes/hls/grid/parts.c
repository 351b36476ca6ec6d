#include "passes/hls/grid/parts.h"

bool runs_in_parts(const Kernel *kernel, const PassOptions *options) {
    return options->in_parts && !kernel->blocks_communicate;
}

static Expr *as_unsigned(const Builder *b, Expr *value) {
    return cast_expr(b, scalar_type(b, SCALAR_U32), value);
}

static Expr *as_int(const Builder *b, Expr *value) {
    return cast_expr(b, scalar_type(b, SCALAR_I32), value);
}

Expr *part_count(const Builder *b) {
    return as_int(b, var_expr(b, b->module->launch.parts));
}

Expr *floor_of(const Builder *b, Expr *dividend, Expr *divisor) {
    return as_int(b, binary_expr(b, OP_DIV, as_unsigned(b, dividend), as_unsigned(b, divisor)));
}

Expr *ceiling_of(const Builder *b, Expr *dividend, Expr *divisor) {
    Expr *spare = binary_expr(b, OP_SUB, as_unsigned(b, divisor), u32_expr(b, 1));
    return floor_of(b, binary_expr(b, OP_ADD, as_unsigned(b, dividend), spare), divisor);
}

Expr *part_start(const Builder *b, Expr *total, Expr *size) {
    Expr *start = binary_expr(b, OP_MUL, as_unsigned(b, size),
                              as_unsigned(b, var_expr(b, b->module->launch.part)));
    return as_int(b, min_expr(b, start, as_unsigned(b, total)));
}
