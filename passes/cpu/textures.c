/* Partial inlining of a texel's read.
 *
 * The library reads a texel of any format byte by byte, which is too much code to inline at each
 * fetch, and a call runs a lane at a time. A 32-bit channel of a linear texture needs one load. */
#include "ir/basics.h"
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/cpu/cpu.h"

/* One of the two functions of cudac2c/device/texel.h that take (image, place, channel). */
static bool reads_texel(const Function *function) {
    return function && function->is_library && function->parameters.count == 3 &&
           (same_text(function->name, "read_float") || same_text(function->name, "read_integer")) &&
           function->parameters.at[1]->type->kind == TYPE_RECORD &&
           same_text(function->parameters.at[1]->type->name, "TexelPlace");
}

static Expr *field_of(const Builder *b, Expr *image, const char *name) {
    Expr *record = deref_expr(b, image);
    size_t i = 0;
    while (!same_text(record->type->fields.at[i]->name, name))
        i++;
    return part_expr(b, record, i);
}

static Expr *both(const Builder *b, Expr *left, Expr *right) {
    return binary_expr(b, OP_LOGICAL_AND, left, right);
}

/* The same read, as a function of (image, x, y, z, channel). */
static Function *make_fetch(Module *module, Function *general) {
    Function *fetch = module_add_function(module, "fetch_word", general->result, general->at);
    fetch->is_library = true;
    Builder builder = {module, &fetch->body, general->at}, *b = &builder;
    Type *type = scalar_type(b, SCALAR_I32), *word = general->result;
    Expr *image = append_parameter(b, fetch, "image", general->parameters.at[0]->type);
    image->var->points_to_const = true;
    Expr *x = append_parameter(b, fetch, "x", type), *y = append_parameter(b, fetch, "y", type);
    Expr *z = append_parameter(b, fetch, "z", type);
    Expr *channel = append_parameter(b, fetch, "channel", type), *zero = i32_expr(b, 0);
    Expr *channels = field_of(b, image, "channels");
    Expr *is_word =
        both(b, binary_expr(b, OP_EQ, field_of(b, image, "channel_bytes"), i32_expr(b, 4)),
             binary_expr(b, OP_LT, channel, channels));
    Expr *in_first_row = both(b, binary_expr(b, OP_EQ, binary_expr(b, OP_OR, y, z), zero),
                              binary_expr(b, OP_GE, x, zero));
    Expr *words = cast_expr(b, type_pointer(&module->types, word), field_of(b, image, "data"));
    Expr *index = binary_expr(b, OP_ADD, binary_expr(b, OP_MUL, x, channels), channel);
    add_return_if(b, both(b, is_word, in_first_row), index_expr(b, words, index));
    Expr *place = new_expr(b, EXPR_AGGREGATE, general->parameters.at[1]->type);
    place->items = EXPRS(b, x, y, z);
    add_return(b, call_expr(b, general, EXPRS(b, image, place, channel)));
    function_update_effects(fetch);
    return fetch;
}

static Expr *redirect_read(const Builder *b, Expr *expr, void *fetches) {
    Function *general = callee_of(expr);
    if (!reads_texel(general) || !expr_is_lvalue(expr->call.arguments.at[1]))
        return expr;
    if (!map_get(fetches, general))
        map_put(fetches, general, make_fetch(b->module, general));
    Expr *const *given = expr->call.arguments.at;
    return call_expr(b, map_get(fetches, general),
                     EXPRS(b, given[0], part_expr(b, given[1], 0), part_expr(b, given[1], 1),
                           part_expr(b, given[1], 2), given[2]));
}

void split_texel_reads(Module *module, const PassOptions *options) {
    (void)options;
    Map fetches = {module->arena};
    FOR_EACH(Function, function, live_functions(module))
        if (!function->is_library)
            rewrite_exprs(&(Builder){module, NULL, function->at}, function->body, redirect_read,
                          &fetches);
}
