#include "translator/emit/vector.h"

#include "passes/cpu/vector.h"
#include "translator/emit/snippet.h"

#include <assert.h>
#include <string.h>

static const char *const OP_NAMES[] = {
#define VECTOR_OP(op, name, effects) name,
#include "passes/cpu/vector_ops.def"
#undef VECTOR_OP
};

static const char *const SNIPPETS[] = {
#define VECTOR_OP(op, name, effects) #op,
#include "passes/cpu/vector_ops.def"
#undef VECTOR_OP
};

static const char *const OPERATORS[COUNT_OF(OP_NAMES)] = {
    [VECTOR_ADD] = "+", [VECTOR_SUB] = "-", [VECTOR_MUL] = "*", [VECTOR_DIV] = "/",
    [VECTOR_AND] = "&", [VECTOR_OR] = "|",  [VECTOR_XOR] = "^", [VECTOR_EQ] = "==",
    [VECTOR_NE] = "!=", [VECTOR_LT] = "<",  [VECTOR_LE] = "<="};

/* What the prelude and the runtime define. */
static const char VECTOR_MACROS[] =
    "PART_BYTES VECTOR_OF PART_LANES PART_AS SET_PART LANE_OF UNROLLED EACH_PART EACH_BIT "
    "VECTOR_INLINE VECTOR_FORCED PLAIN_LOOP YMM_AT EACH_YMM GATHER_YMM ymm_int32_t ymm_uint32_t "
    "ymm_float ymm_double xmm_float WIDEN NARROW YMM_OF FUSED HORNER KEEP_WHOLE cudac2c_are_apart "
    "cudac2c_are_short";

void reserve_vector_names(Emitter *em) {
    names_take_words(em->names, VECTOR_MACROS, "", TAKEN_RESERVED);
}

static Text *definitions(Emitter *em) {
    if (!em->vectors.bytes.count)
        print_snippet(&em->vectors, "vector_prelude", NULL, NULL);
    em->includes |= INCLUDE_STDINT;
    text_gap(&em->vectors);
    return &em->vectors;
}

const char *plain_loop_hint(Emitter *em) {
    definitions(em);
    return "PLAIN_LOOP";
}

static const char *short_name(Emitter *em, const Type *scalar) {
    const char *kind = scalar->kind == TYPE_FLOAT ? "f" : scalar->is_signed ? "i" : "u";
    return FORMAT(em, "%s%d", kind, 8 * (int)scalar->size);
}

const char *vector_type_name(Emitter *em, Type *vector) {
    const char *name = map_get(&em->name_of, vector);
    if (name)
        return name;
    name = name_private(em, FORMAT(em, "%sx%u", short_name(em, vector->lane), vector->lanes));
    map_put(&em->name_of, vector, (void *)name);
    text_line(definitions(em), "typedef VECTOR_OF(%s, %u) %s;", type_name(em, vector->lane),
              vector->lanes, name);
    return name;
}

static Type *integer_of(Emitter *em, const Type *scalar, bool is_signed) {
    return type_integer(&em->module->types, scalar->size == 8 ? 8 : 4, is_signed);
}

static const char *holder_name(Emitter *em, const VectorCall *call, Type *scalar) {
    Type *lane = scalar->kind == TYPE_FLOAT ? scalar : integer_of(em, scalar, true);
    return vector_type_name(em, type_vector(&em->module->types, lane, call->lanes));
}

static const char *function_name(Emitter *em, VectorCall call);

/* Another operation, with the types that it has in this one's company. */
static const char *companion_name(Emitter *em, VectorCall call, const char *name) {
    for (call.op = 0; strcmp(OP_NAMES[call.op], name) != 0;)
        call.op++;
    if (call.op == VECTOR_BITS || call.op == VECTOR_IS_RUN || call.op == VECTOR_IS_BUTTERFLY ||
        call.op == VECTOR_STEPS_BY)
        call.element = type_scalar(&em->module->types, SCALAR_I32);
    if (call.op != VECTOR_SCATTER_RUN && call.op != VECTOR_GATHER && call.op != VECTOR_LOAD_EACH &&
        call.op != VECTOR_STORE_EACH)
        call.other = NULL;
    return function_name(em, call);
}

static const char *rounding_mode(const char *function) {
    static const char *const MODES[][2] = {{"floor", "9"}, {"ceil", "10"}, {"trunc", "11"}};
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        if (strstr(function, MODES[i][0]))
            return MODES[i][1];
    return "8";
}

/* What a letter stands for in a snippet:
 *
 *   $F  the function         $N  the number of lanes           $O  the operator or math function
 *   $T  its element          $V  the vector that holds those   $D  that math function for doubles
 *   $S  its other type       $W  the vector that holds those   $R  the rounding mode
 *   $M  the mask as wide as $V                 $K  the mask of 32-bit lanes
 *   $U  the unsigned integer of a lane's size  $A  the type in which $T wraps round
 *   $X  "ps" or "pd"                           $Y  the lanes in 256 bits
 */
static const char *placeholder(Emitter *em, const VectorCall *call, const char *name, char letter) {
    Type *element = call->element;
    switch (letter) {
    case 'F':
        return name;
    case 'N':
        return FORMAT(em, "%u", call->lanes);
    case 'O':
        return call->math ? call->math : OPERATORS[call->op];
    case 'D':
        return arena_strndup(em->arena, call->math, strlen(call->math) - 1);
    case 'T':
        return type_name(em, element);
    case 'S':
        return type_name(em, call->other);
    case 'U':
        return type_name(em, integer_of(em, element, false));
    case 'A':
        return type_name(em,
                         element->kind == TYPE_FLOAT ? element : integer_of(em, element, false));
    case 'V':
        return holder_name(em, call, element);
    case 'W':
        return holder_name(em, call, call->other);
    case 'M':
        return holder_name(em, call, integer_of(em, element, true));
    case 'K':
        return holder_name(em, call, type_scalar(&em->module->types, SCALAR_I32));
    case 'X':
        return element->size == 8 ? "pd" : "ps";
    case 'Y':
        return element->size == 8 ? "4" : "8";
    default:
        assert(letter == 'R');
        return rounding_mode(call->math);
    }
}

typedef struct {
    Emitter *em;
    const VectorCall *call;
    const char *name;
} Definition;

/* A word stands for that operation, on the same types. */
static const char *fill_definition(const char *key, void *context) {
    const Definition *d = context;
    return key[1] ? companion_name(d->em, *d->call, key)
                  : placeholder(d->em, d->call, d->name, *key);
}

static const char *wished_name(Emitter *em, const VectorCall *call) {
    const char *name = call->math ? call->math : OP_NAMES[call->op];
    if (!call->element)
        return FORMAT(em, "%s_lane_on", name);
    name = FORMAT(em, "%s_%sx%u", name, short_name(em, call->element), call->lanes);
    bool converts = call->op >= VECTOR_CONVERT && call->op <= VECTOR_BITCAST;
    return call->other
               ? FORMAT(em, "%s_%s_%s", name, converts ? "from" : "by", short_name(em, call->other))
               : name;
}

static const char *function_name(Emitter *em, VectorCall call) {
    const char *name;
    if (!is_new_helper(em, wished_name(em, &call), NULL, &name))
        return name;
    em->includes |= call.math ? INCLUDE_MATH : 0;
    print_snippet(definitions(em), SNIPPETS[call.op], fill_definition,
                  &(Definition){em, &call, name});
    return name;
}

const char *vector_function_name(Emitter *em, const Builtin *native) {
    const VectorCall *call = (const VectorCall *)native;
    bool asks_runtime = call->op == VECTOR_ARE_APART || call->op == VECTOR_ARE_SHORT;
    return asks_runtime ? native->name : function_name(em, *call);
}
