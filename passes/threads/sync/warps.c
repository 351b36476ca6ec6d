#include "passes/threads/sync/warps.h"

#include "ir/query.h"

static uint64_t warp_count(const Kernel *kernel) {
    return (kernel->bound.threads + WARP_SIZE - 1) / WARP_SIZE;
}

Expr *warp_index(const Builder *b, const Kernel *kernel) {
    if (warp_count(kernel) == 1)
        return u32_expr(b, 0);
    return binary_expr(b, OP_DIV, thread_number(b, kernel), u32_expr(b, WARP_SIZE));
}

Expr *lane_bit(const Builder *b, const Kernel *kernel) {
    Expr *lane = binary_expr(b, OP_REM, thread_number(b, kernel), u32_expr(b, WARP_SIZE));
    return binary_expr(b, OP_SHL, u32_expr(b, 1), lane);
}

Expr *zero_outside_mask(const Builder *b, Expr *mask, Expr *lane, Expr *value) {
    if (expr_is_int(mask, UINT32_MAX))
        return value;
    Expr *bit = binary_expr(b, OP_AND, binary_expr(b, OP_SHR, mask, lane), u32_expr(b, 1));
    return select_expr(b, binary_expr(b, OP_NE, bit, u32_expr(b, 0)), value,
                       zero_expr(b, value->type));
}

Expr *new_block_cell(const Builder *b, const char *name, Type *type) {
    Var *var = new_var(b, name, type, STORAGE_SHARED);
    var->is_temporary = true;
    return var_expr(b, var);
}

Expr *new_warp_cell(const Builder *b, const Kernel *kernel, const char *name, Type *type) {
    Expr *array = new_block_cell(b, name, type_array(&b->module->types, type, warp_count(kernel)));
    return index_expr(b, array, warp_index(b, kernel));
}

Expr *new_lane_array(const Builder *b, const Kernel *kernel, const char *name, Type *type) {
    return new_block_cell(b, name,
                          type_array(&b->module->types, type, warp_count(kernel) * WARP_SIZE));
}

Expr *lane_element(const Builder *b, const Kernel *kernel, Expr *array, Expr *lane) {
    Expr *first = binary_expr(b, OP_MUL, warp_index(b, kernel), u32_expr(b, WARP_SIZE));
    return index_expr(b, array, binary_expr(b, OP_ADD, first, lane));
}
