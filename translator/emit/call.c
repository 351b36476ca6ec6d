/* Spells calls: of the output's own functions, of the C library, and of the compiler's atomics. */
#include "translator/emit/nocl.h"
#include "translator/emit/snippet.h"
#include "translator/emit/vector.h"

#include <assert.h>
#include <string.h>

#define ORDER "__ATOMIC_SEQ_CST"

typedef const char *Speller(Emitter *em, Expr *expr);

static StringVector argument_texts(Emitter *em, const Expr *call, Speller *spell) {
    StringVector texts = {0};
    FOR_EACH(Expr, argument, call->call.arguments)
        PUSH(em->arena, texts, spell(em, argument));
    return texts;
}

static const char *applied(Emitter *em, const char *name, StringVector arguments) {
    return FORMAT(em, "%s(%s)", name, comma_list(em->arena, arguments));
}

const char *exact_call_text(Emitter *em, const char *name, const Expr *call) {
    return applied(em, name, argument_texts(em, call, exact_text));
}

static const char *plain_call(Emitter *em, const char *name, const Expr *call) {
    return applied(em, name, argument_texts(em, call, converted_text));
}

bool is_new_helper(Emitter *em, const char *wish, const Type *type, const char **name) {
    for (size_t i = 0; i < em->helpers.count; i++) {
        *name = em->helpers.at[i].name;
        if (em->helpers.at[i].type == type && strcmp(em->helpers.at[i].wish, wish) == 0)
            return false;
    }
    *name = name_private(em, wish);
    PUSH(em->arena, em->helpers, ((Helper){wish, *name, type}));
    return true;
}

/* Gives the name of the function that the snippet defines. */
static const char *use_snippet(Emitter *em, Text *out, const char *snippet) {
    const char *name;
    if (is_new_helper(em, snippet, NULL, &name))
        print_snippet(out, snippet, fill_blank, BLANKS({"F", name}));
    return name;
}

const char *use_macro(Emitter *em, const char *snippet) {
    size_t known = em->helpers.count;
    const char *name = use_snippet(em, &em->support, snippet);
    if (em->helpers.count > known)
        PUSH(em->arena, em->macros, name);
    return name;
}

/* An HLS tool's `long` may have 32 bits. */
const char *library_name(const Builtin *builtin) {
    static const char *const WIDER[] = {"llabs", "llrint", "llrintf", "llround", "llroundf"};
    for (size_t i = 0; i < COUNT_OF(WIDER); i++)
        if (strcmp(WIDER[i] + 1, builtin->name) == 0)
            return WIDER[i];
    return builtin->name;
}

/* C++ overloads these, so the arguments keep their casts. */
static const char *math_call(Emitter *em, const Expr *call) {
    const char *name = library_name(call->call.builtin);
    bool is_absolute = strstr(name, "abs") && call->type->kind == TYPE_INT;
    em->includes |= is_absolute ? INCLUDE_STDLIB : INCLUDE_MATH;
    const char *snippet =
        em->dialect && em->dialect->math_body ? em->dialect->math_body(name) : NULL;
    if (snippet) {
        em->includes |= INCLUDE_STDINT;
        name = use_snippet(em, &em->library, snippet);
    }
    return exact_call_text(em, name, call);
}

static const char *memory_call(Emitter *em, const Expr *call) {
    em->includes |= INCLUDE_STRING;
    Expr **arguments = call->call.arguments.at, *to = arguments[0];
    if (to->kind == EXPR_CAST && to->unary.operand->type->kind == TYPE_POINTER)
        to = to->unary.operand;
    StringVector texts = {0};
    PUSH(em->arena, texts, converted_text(em, arguments[0]));
    PUSH(em->arena, texts, converted_text(em, arguments[1]));
    PUSH(em->arena, texts, byte_count_text(em, arguments[2], type_innermost(to->type->element)));
    return applied(em, call->call.builtin->name, texts);
}

/* Moves past the next conversion or `*` of a format, and gives the integer type that it takes;
 * NULL for any other. */
static const char *next_integer_type(const char **format, bool *within) {
    const char *c = *format;
    while (!*within && (c = strchr(c, '%')) && c[1] == '%')
        c += 2;
    if (!c)
        return NULL;
    c += !*within;
    c += strspn(c, "-+ #0123456789.");
    size_t modifier = strspn(c, "hlzjt");
    *within = *c == '*';
    *format = c + modifier + (c[modifier] != '\0');
    if (!c[modifier] || !strchr("*cdiuoxX", c[modifier]))
        return NULL;
    if (!modifier || *c == 'h')
        return "int";
    return modifier == 2 ? "long long" : "long";
}

/* Casts the integers whose width is not the one that the format names. */
static const char *printf_call(Emitter *em, const Expr *call) {
    em->includes |= INCLUDE_STDIO;
    ExprVector arguments = call->call.arguments;
    StringVector texts = argument_texts(em, call, exact_text);
    const char *format = arguments.at[0]->kind == EXPR_STRING ? arguments.at[0]->string.bytes : "";
    bool within = false;
    for (size_t i = 1; i < arguments.count; i++) {
        const char *wanted = next_integer_type(&format, &within);
        Expr *argument = arguments.at[i];
        if (!wanted || !type_is_integer(argument->type))
            continue;
        if (argument->type->size == 8 || strcmp(wanted, "int") != 0)
            texts.at[i] =
                FORMAT(em, expr_is_lvalue(argument) ? "(%s)%s" : "(%s)(%s)", wanted, texts.at[i]);
    }
    return applied(em, em->options->module_symbol ? "cudac2c_printf" : "printf", texts);
}

static const char *assertion_helper(Emitter *em) {
    const char *name;
    if (!is_new_helper(em, "assertion_failed", NULL, &name))
        return name;
    em->includes |= INCLUDE_STDIO | INCLUDE_STDLIB;
    Text definition = {em->arena};
    print_snippet(&definition, "assertion_failed", fill_blank, BLANKS({"F", name}));
    if (em->dialect) {
        text_gap(&em->support);
        text_directive(&em->support, "%s\n%s#endif", em->dialect->if_software,
                       text_string(&definition));
    } else {
        text_section(&em->support, &definition);
    }
    return name;
}

static const char *stop_call(Emitter *em, const Expr *call) {
    bool is_trap = call->call.builtin->op == BUILTIN_TRAP;
    if (em->options->module_symbol)
        return is_trap ? "cudac2c_kernel_abort(NULL, NULL, 0, NULL)"
                       : plain_call(em, "cudac2c_kernel_abort", call);
    em->includes |= INCLUDE_STDLIB;
    return is_trap ? "abort()" : plain_call(em, assertion_helper(em), call);
}

/* `native` is the compiler's builtin for integers, and `next` the value to store. */
static const struct {
    const char *name, *native, *next;
} ATOMICS[] = {
    [BUILTIN_ATOMIC_ADD] = {"add", "__atomic_fetch_add", "old + value"},
    [BUILTIN_ATOMIC_SUB] = {"sub", "__atomic_fetch_sub", "old - value"},
    [BUILTIN_ATOMIC_EXCHANGE] = {"exchange", "__atomic_exchange_n", "value"},
    [BUILTIN_ATOMIC_MIN] = {"min", NULL, "value < old ? value : old"},
    [BUILTIN_ATOMIC_MAX] = {"max", NULL, "value > old ? value : old"},
    [BUILTIN_ATOMIC_INC] = {"inc", NULL, "old >= value ? 0 : old + 1"},
    [BUILTIN_ATOMIC_DEC] = {"dec", NULL, "old == 0 || old > value ? value : old - 1"},
    [BUILTIN_ATOMIC_AND] = {"and", "__atomic_fetch_and"},
    [BUILTIN_ATOMIC_OR] = {"or", "__atomic_fetch_or"},
    [BUILTIN_ATOMIC_XOR] = {"xor", "__atomic_fetch_xor"},
    [BUILTIN_ATOMIC_CAS] = {"cas"},
};

/* Only atomics on global memory are left by now, and there a GPU's sum of floats flushes. */
static const char *next_value(Emitter *em, BuiltinOp op, const Type *type) {
    if (op != BUILTIN_ATOMIC_ADD || type->size != sizeof(float))
        return ATOMICS[op].next;
    const char *name = use_snippet(em, &em->support, "normal_or_zero");
    return FORMAT(em, "%s(%s(old) + %s(value))", name, name, name);
}

static const char *atomic_call(Emitter *em, const Expr *call) {
    BuiltinOp op = call->call.builtin->op;
    if (ATOMICS[op].native && call->type->kind == TYPE_INT) {
        StringVector arguments = argument_texts(em, call, converted_text);
        PUSH(em->arena, arguments, ORDER);
        return applied(em, ATOMICS[op].native, arguments);
    }
    const char *type = type_name(em, call->type), *name;
    if (is_new_helper(em, FORMAT(em, "atomic_%s_%s", ATOMICS[op].name, type), call->type, &name))
        print_snippet(&em->support, op == BUILTIN_ATOMIC_CAS ? "atomic_cas" : "atomic_loop",
                      fill_blank,
                      BLANKS({"F", name}, {"T", type}, {"O", next_value(em, op, call->type)}));
    return plain_call(em, name, call);
}

const char *call_text(Emitter *em, Expr *call) {
    if (call->call.function)
        return plain_call(em, map_get(&em->name_of, call->call.function), call);
    if (em->is_nocl)
        return nocl_call_text(em, call);
    switch (call->call.builtin->op) {
    case BUILTIN_MATH:
        return math_call(em, call);
    case BUILTIN_NATIVE:
        return applied(em, vector_function_name(em, call->call.builtin),
                       argument_texts(em, call, converted_text));
    case BUILTIN_MEMCPY:
    case BUILTIN_MEMSET:
        return memory_call(em, call);
    case BUILTIN_MALLOC:
        em->includes |= INCLUDE_STDLIB;
        return FORMAT(
            em, "%s%s",
            call->type->element->kind == TYPE_VOID ? ""
                                                   : FORMAT(em, "(%s)", type_name(em, call->type)),
            plain_call(em, em->options->module_symbol ? "cudac2c_malloc" : "malloc", call));
    case BUILTIN_FREE:
        em->includes |= INCLUDE_STDLIB;
        return plain_call(em, em->options->module_symbol ? "cudac2c_free" : "free", call);
    case BUILTIN_PRINTF:
        return printf_call(em, call);
    case BUILTIN_ASSERT_FAIL:
    case BUILTIN_TRAP:
        return stop_call(em, call);
    case BUILTIN_CLOCK:
        return FORMAT(em, "%s()", use_snippet(em, &em->support, "clock_ticks"));
    case BUILTIN_GRID_BARRIER:
        return "cudac2c_grid_barrier()";
    case BUILTIN_FENCE:
        return "__atomic_thread_fence(" ORDER ")";
    case BUILTIN_ATOMIC_ADD:
    case BUILTIN_ATOMIC_SUB:
    case BUILTIN_ATOMIC_EXCHANGE:
    case BUILTIN_ATOMIC_MIN:
    case BUILTIN_ATOMIC_MAX:
    case BUILTIN_ATOMIC_INC:
    case BUILTIN_ATOMIC_DEC:
    case BUILTIN_ATOMIC_AND:
    case BUILTIN_ATOMIC_OR:
    case BUILTIN_ATOMIC_XOR:
    case BUILTIN_ATOMIC_CAS:
        return atomic_call(em, call);
    case BUILTIN_BARRIER:
    case BUILTIN_BARRIER_COUNT:
    case BUILTIN_BARRIER_AND:
    case BUILTIN_BARRIER_OR:
    case BUILTIN_IS_COOPERATIVE:
    case BUILTIN_WARP_BARRIER:
    case BUILTIN_BALLOT:
    case BUILTIN_ACTIVE_MASK:
    case BUILTIN_SHUFFLE:
    case BUILTIN_BITCAST:
    case BUILTIN_TEXTURE:
        break;
    }
    assert(!"the passes leave no synchronizing call, bitcast or texture handle");
    return "";
}

bool is_simulation_only(const Emitter *em, const Stmt *stmt) {
    return em->dialect && stmt_needs_system(stmt);
}
