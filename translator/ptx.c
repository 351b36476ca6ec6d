#include "translator/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SPACE[] = " \t\r\n";

typedef VECTOR(PtxOperand) Operands;

typedef struct {
    Arena *arena;
    PtxProgram program;
    char sigil;
    StringVector constraints;
    StringVector names; /* of each register; "" if it has none, or its scope has ended */
    /* The instruction that is being read. */
    const char *instruction;
    StringVector parts, words; /* its name, split at the dots; its operands */
    bool is_guarded;
    PtxOperand guard;
} Reader;

static PtxOperand bits(uint64_t number) {
    return (PtxOperand){PTX_BITS, number};
}

static PtxOperand in_register(size_t number) {
    return (PtxOperand){PTX_REGISTER, number};
}

static size_t add_register(Reader *r, const char *name) {
    PUSH(r->arena, r->names, name);
    return r->names.count - 1;
}

static PtxOperand give_up(Reader *r) {
    if (!r->program.refused)
        r->program.refused = r->instruction;
    return bits(0);
}

static void add_step(Reader *r, size_t result, const char *name, const PtxOperand *operands,
                     size_t count) {
    PtxStep step = {r->instruction, .result = result};
    step.function = name ? arena_printf(r->arena, "ptx_%s", name) : NULL;
    for (size_t i = 0; i < count; i++)
        PUSH(r->arena, step.operands, operands[i]);
    PUSH(r->arena, r->program.steps, step);
}

static PtxOperand compute(Reader *r, const char *name, const PtxOperand *operands, size_t count) {
    size_t result = add_register(r, "");
    add_step(r, result, name, operands, count);
    return in_register(result);
}

#define COMPUTE(r, name, ...)                                                                      \
    compute(r, name, (PtxOperand[]){__VA_ARGS__}, COUNT_OF(((PtxOperand[]){__VA_ARGS__})))

/* Splits at each of `separators` that no bracket encloses, and drops all space. */
static StringVector split(Arena *arena, const char *text, const char *separators) {
    StringVector parts = {0};
    char *part = arena_alloc(arena, strlen(text) + 2), *end = part;
    for (int depth = 0;; text++) {
        if (!*text || (!depth && strchr(separators, *text))) {
            if (end > part)
                PUSH(arena, parts, part);
            part = ++end;
        } else if (!strchr(SPACE, *text)) {
            depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
            *end++ = *text;
        }
        if (!*text)
            return parts;
    }
}

/* The elements of `{a, b}`; any other word stands alone. */
static StringVector elements_of(const Reader *r, const char *word) {
    size_t length = strlen(word);
    bool is_vector = word[0] == '{' && word[length - 1] == '}';
    return split(r->arena, is_vector ? arena_strndup(r->arena, word + 1, length - 2) : word, ",");
}

/* SIZE_MAX if the word names none. */
static size_t find_register(const Reader *r, const char *word) {
    char *end;
    if (word[0] == r->sigil && isdigit((unsigned char)word[1])) {
        size_t number = strtoul(word + 1, &end, 10);
        if (*end || number >= r->constraints.count)
            return SIZE_MAX;
        const char *constraint = r->constraints.at[number];
        return isdigit((unsigned char)*constraint) ? strtoul(constraint, NULL, 10) : number;
    }
    word += strspn(word, "%");
    for (size_t i = r->names.count; *word && i-- > 0;)
        if (same_text(r->names.at[i], word))
            return i;
    return SIZE_MAX;
}

static const char *last_part(const Reader *r) {
    return r->parts.at[r->parts.count - 1];
}

/* `0f` precedes a float's bits, and `0d` a double's. Each converts to its instruction's type. */
static PtxOperand hex_float(const Reader *r, bool is_double, uint64_t number) {
    union {
        uint64_t bits;
        double real;
    } wide = {number};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)number};
    if (!r->parts.count || !same_text(last_part(r), is_double ? "f32" : "f64"))
        return bits(number);
    return (PtxOperand){PTX_DECIMAL, .decimal = is_double ? wide.real : narrow.real};
}

static PtxOperand read_number(Reader *r, const char *word) {
    char *end;
    bool is_hex_float = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    uint64_t number = is_hex_float ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
    if (is_hex_float && !*end)
        return hex_float(r, tolower(word[1]) == 'd', number);
    if (!*end || same_text(end, "U"))
        return bits(number);
    double decimal = strtod(word, &end);
    return *end ? give_up(r) : (PtxOperand){PTX_DECIMAL, .decimal = decimal};
}

static PtxOperand read_operand(Reader *r, const char *word) {
    if (*word == '!')
        return COMPUTE(r, "not_pred", read_operand(r, word + 1));
    if (find_register(r, word) != SIZE_MAX)
        return in_register(find_register(r, word));
    if (*word != '%')
        return same_text(word, "WARP_SZ") ? bits(32) : read_number(r, word);
    StringVector name = split(r->arena, word + strspn(word, "%"), ".");
    return compute(r, join_texts(r->arena, name, "_"), NULL, 0);
}

static void set_register(Reader *r, size_t number, PtxOperand value) {
    if (r->is_guarded)
        value = COMPUTE(r, "selp_u64", value, in_register(number), r->guard);
    add_step(r, number, NULL, &value, 1);
}

static void write_operand(Reader *r, const char *word, PtxOperand value) {
    if (find_register(r, word) != SIZE_MAX)
        set_register(r, find_register(r, word), value);
    else if (!same_text(word, "_"))
        give_up(r);
}

static bool is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; *word && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool is_cache_hint(const char *modifier) {
    return starts_with(modifier, "L1::") || starts_with(modifier, "L2::");
}

/* Takes the listed modifiers, and any cache hint, out of the instruction's name, and says whether
 * it had any. */
static bool take(Reader *r, const char *modifiers) {
    size_t count = 1, before = r->parts.count;
    for (size_t i = 1; i < before; i++)
        if (!is_one_of(r->parts.at[i], modifiers) && !is_cache_hint(r->parts.at[i]))
            r->parts.at[count++] = r->parts.at[i];
    r->parts.count = count;
    return count < before;
}

static const char *function_of(const Reader *r) {
    return join_texts(r->arena, r->parts, "_");
}

static Operands read_operands(Reader *r, size_t first) {
    Operands operands = {0};
    for (size_t i = first; i < r->words.count; i++) {
        PtxOperand operand = read_operand(r, r->words.at[i]);
        PUSH(r->arena, operands, operand);
    }
    return operands;
}

/* A vector on one side is the parts of the other, lowest first. */
static void read_move(Reader *r) {
    StringVector to = elements_of(r, r->words.at[0]), from = elements_of(r, r->words.at[1]);
    uint64_t width = strtoul(last_part(r) + 1, NULL, 10);
    if (!to.count || !from.count || r->parts.count != 2 || width > 64) {
        give_up(r);
        return;
    }
    PtxOperand whole = read_operand(r, from.at[0]);
    if (whole.kind == PTX_BITS && width && width < 64)
        whole.number &= (UINT64_C(1) << width) - 1;
    if (whole.kind == PTX_DECIMAL)
        whole = COMPUTE(r, function_of(r), whole);
    for (size_t i = 1; i < from.count; i++)
        whole = COMPUTE(r, "bfi_u64", read_operand(r, from.at[i]), whole,
                        bits(i * width / from.count), bits(width / from.count));
    uint64_t part = width / to.count;
    for (size_t i = 0; i < to.count; i++)
        write_operand(r, to.at[i],
                      to.count > 1 ? COMPUTE(r, "bfe_u64", whole, bits(i * part), bits(part))
                                   : whole);
}

/* `[pointer+offset]` gives a guard, the pointer and the offset in elements. */
static Operands read_address(Reader *r, const char *word) {
    StringVector terms = split(r->arena, arena_strndup(r->arena, word + 1, strlen(word) - 2), "+");
    int64_t size = (int64_t)strtoul(last_part(r) + 1, NULL, 10) / 8;
    PtxOperand offset = terms.count == 2 ? read_operand(r, terms.at[1]) : bits(0);
    if (!terms.count || terms.count > 2 || offset.kind != PTX_BITS || !size ||
        (int64_t)offset.number % size)
        give_up(r);
    Operands operands = {0};
    PtxOperand pointer = read_operand(r, terms.count ? terms.at[0] : "0");
    PUSH(r->arena, operands, r->is_guarded ? r->guard : bits(1));
    PUSH(r->arena, operands, pointer);
    PUSH(r->arena, operands, bits(size ? (uint64_t)((int64_t)offset.number / size) : 0));
    return operands;
}

/* ld, st, atom and red. A cache hint changes no result, and every scope is served by the widest. */
static void read_access(Reader *r) {
    bool has_result = is_one_of(r->parts.at[0], "ld ldu atom");
    bool is_atomic = is_one_of(r->parts.at[0], "atom red");
    bool releases = has_text(r->parts, "release") || has_text(r->parts, "acq_rel");
    bool acquires = has_text(r->parts, "acquire") || has_text(r->parts, "acq_rel");
    take(r, "global nc ca cs lu wb wt weak cta gpu sys v2 v4");
    bool is_volatile = take(r, "volatile relaxed acquire release acq_rel cg cv");
    r->parts.at[0] = is_atomic ? "atom" : has_result ? "ld" : "st";
    const char *name = arena_printf(r->arena, "%s%s", is_volatile && !is_atomic ? "volatile_" : "",
                                    function_of(r));
    const char *address = r->words.at[has_result];
    if (*address != '[' || !strchr(address, ']') || (!is_atomic && r->words.count != 2)) {
        give_up(r);
        return;
    }
    Operands operands = read_address(r, address), results = {0};
    StringVector data = elements_of(r, r->words.at[!has_result]);
    Operands rest = read_operands(r, is_atomic ? 1U + has_result : r->words.count);
    for (size_t i = 0; i < rest.count; i++)
        PUSH(r->arena, operands, rest.at[i]);
    if (releases)
        add_step(r, PTX_NO_RESULT, "fence", NULL, 0);
    for (size_t i = 0; i < data.count; i++, operands.at[2].number++) {
        if (has_result || is_atomic) {
            PtxOperand result = compute(r, name, operands.at, operands.count);
            PUSH(r->arena, results, result);
        } else {
            PtxOperand all[] = {operands.at[0], operands.at[1], operands.at[2],
                                read_operand(r, data.at[i])};
            add_step(r, PTX_NO_RESULT, name, all, COUNT_OF(all));
        }
    }
    if (acquires)
        add_step(r, PTX_NO_RESULT, "fence", NULL, 0);
    for (size_t i = 0; has_result && i < data.count; i++)
        write_operand(r, data.at[i], results.at[i]);
}

/* `mad.hi.cc` is a `mul.hi` and an `add.cc`, and `add.cc` an `addc.cc` with no carry in. */
static void read_carry_arithmetic(Reader *r) {
    bool reads = r->parts.at[0][3] == 'c', writes = take(r, "cc");
    const char *operation = starts_with(r->parts.at[0], "sub") ? "sub" : "add";
    Operands in = read_operands(r, 1);
    if (starts_with(r->parts.at[0], "mad") && in.count == 3) {
        r->parts.at[0] = "mul";
        in.at[1] = compute(r, function_of(r), in.at, 2);
        in = (Operands){in.at + 1, 2};
    } else if (r->parts.count != 2 || in.count != 2) {
        give_up(r);
        return;
    }
    PtxProgram *program = &r->program;
    program->reads_carry |= (reads || r->is_guarded) && !program->writes_carry;
    program->writes_carry |= writes;
    PtxOperand all[] = {in.at[0], in.at[1], reads ? in_register(program->carry) : bits(0)};
    const char *name = arena_printf(r->arena, "%sc_u%s", operation, last_part(r) + 1);
    PtxOperand result = compute(r, name, all, COUNT_OF(all));
    if (writes)
        set_register(r, program->carry,
                     compute(r, arena_printf(r->arena, "carry_of_%s", name), all, COUNT_OF(all)));
    write_operand(r, r->words.at[0], result);
}

/* Any instruction of the form `name result, operands`. A shuffle may have `result|predicate`. */
static void read_arithmetic(Reader *r) {
    StringVector results = split(r->arena, r->words.at[0], "|");
    Operands in = read_operands(r, 1);
    bool is_cvt = same_text(r->parts.at[0], "cvt");
    bool flushes = !is_cvt && same_text(last_part(r), "f32") && take(r, "ftz");
    for (size_t i = 0; flushes && i < in.count; i++)
        in.at[i] = COMPUTE(r, "flush", in.at[i]);
    if (!is_cvt && *last_part(r) == 'f')
        take(r, is_one_of(r->parts.at[0], "add sub mul") ? "" : "rn approx full");
    PtxOperand result = compute(r, function_of(r), in.at, in.count);
    if (flushes && !same_text(r->parts.at[0], "setp"))
        result = COMPUTE(r, "flush", result);
    if (results.count == 2)
        write_operand(
            r, results.at[1],
            compute(r, arena_printf(r->arena, "reach_of_%s", function_of(r)), in.at, in.count));
    write_operand(r, results.count ? results.at[0] : "", result);
}

static void read_declaration(Reader *r, const char *text) {
    while (*(text += strspn(text, SPACE)) == '.')
        text += strcspn(text, SPACE);
    StringVector names = split(r->arena, text, ",");
    for (size_t i = 0; i < names.count; i++) {
        enum { MOST = 4096 };
        const char *name = names.at[i] + strspn(names.at[i], "%"), *count = strchr(name, '<');
        size_t first = r->names.count;
        if (!count)
            add_register(r, name);
        for (size_t k = 0; count && k < strtoul(count + 1, NULL, 10) && k < MOST; k++)
            add_register(r, arena_printf(r->arena, "%.*s%zu", (int)(count - name), name, k));
        for (size_t k = first; k < r->names.count; k++)
            add_step(r, k, NULL, &(PtxOperand){PTX_BITS}, 1);
    }
}

static void read_name(Reader *r) {
    r->parts = split(r->arena, r->instruction, ".");
    for (size_t i = 1; i < r->parts.count; i++)
        if (is_one_of(r->parts.at[i], "b8 b16 b32 b64"))
            r->parts.at[i] = arena_printf(r->arena, "u%s", r->parts.at[i] + 1);
}

static void read_operation(Reader *r) {
    const char *name = r->parts.at[0];
    bool is_collective = is_one_of(name, "bar barrier shfl vote activemask");
    if (is_one_of(name, "prefetch prefetchu nanosleep"))
        return;
    if (is_one_of(name, "membar fence"))
        add_step(r, PTX_NO_RESULT, "fence", NULL, 0);
    else if (same_text(name, "trap"))
        add_step(r, PTX_NO_RESULT, name, r->is_guarded ? &r->guard : &(PtxOperand){PTX_BITS, 1}, 1);
    else if (!r->words.count || (is_collective && r->is_guarded))
        give_up(r);
    else if (is_one_of(r->instruction, "bar.sync barrier.sync barrier.sync.aligned") &&
             r->words.count == 1 && same_text(r->words.at[0], "0"))
        add_step(r, PTX_NO_RESULT, "bar_sync", NULL, 0);
    else if (same_text(r->instruction, "bar.warp.sync"))
        add_step(r, PTX_NO_RESULT, function_of(r), read_operands(r, 0).at, r->words.count);
    else if (r->words.count == 1 && !same_text(name, "activemask"))
        give_up(r);
    else if (same_text(name, "mov"))
        read_move(r);
    else if (is_one_of(name, "ld ldu st atom red"))
        read_access(r);
    else if (is_one_of(name, "addc subc madc") ||
             (is_one_of(name, "add sub mad") && has_text(r->parts, "cc")))
        read_carry_arithmetic(r);
    else
        read_arithmetic(r);
}

static void read_instruction(Reader *r, const char *text) {
    const char *guard = NULL;
    if (*text == '@') {
        guard = arena_strndup(r->arena, text + 1, strcspn(text + 1, SPACE));
        text += 1 + strlen(guard);
        text += strspn(text, SPACE);
    }
    size_t length = strcspn(text, " \t\r\n{[%$");
    r->instruction = arena_strndup(r->arena, text, length);
    r->is_guarded = guard != NULL;
    if (guard)
        r->guard = COMPUTE(r, NULL, read_operand(r, guard));
    read_name(r);
    r->words = split(r->arena, text + length, ",");
    if (!r->parts.count)
        give_up(r);
    else if (same_text(r->parts.at[0], "reg"))
        read_declaration(r, text + length);
    else
        read_operation(r);
}

/* Also undoes LLVM's spelling of braces and bars, which is "$(", "$)" and "$|". */
static const char *without_comments(Arena *arena, const char *text) {
    char *copy = arena_alloc(arena, strlen(text) + 1);
    for (char *end = copy; *text;) {
        if (starts_with(text, "//")) {
            text += strcspn(text, "\n");
        } else if (starts_with(text, "/*") && strstr(text + 2, "*/")) {
            text = strstr(text + 2, "*/") + 2;
        } else if (text[0] == '$' && text[1] && strchr("()|", text[1])) {
            *end++ = (char)(text[1] == '(' ? '{' : text[1] == ')' ? '}' : '|');
            text += 2;
        } else {
            *end++ = *text++;
        }
    }
    return copy;
}

PtxProgram read_ptx(Arena *arena, const char *text, char sigil, StringVector constraints) {
    Reader r = {arena, {.carry = constraints.count}, sigil, constraints};
    VECTOR(size_t) scopes = {0}; /* the first register of each */
    while (r.names.count <= constraints.count)
        add_register(&r, "");
    for (text = without_comments(arena, text); *text && !r.program.refused;) {
        size_t length = strchr(" \t\r\n;{}", *text) ? 0 : strcspn(text, ";");
        if (length)
            read_instruction(&r, arena_strndup(arena, text, length));
        if (*text == '{')
            PUSH(arena, scopes, r.names.count);
        if (*text == '}' && scopes.count)
            for (size_t i = scopes.at[--scopes.count]; i < r.names.count; i++)
                r.names.at[i] = "";
        text += length ? length : 1;
    }
    r.program.register_count = r.names.count;
    return r.program;
}
