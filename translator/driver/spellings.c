/* Spellings that nvcc takes and clang does not, rewritten as text. Every line keeps its number. */
#include "translator/driver/spellings.h"

#include "ir/basics.h"

#include <ctype.h>
#include <string.h>

static const char SPACE[] = " \t\r\n";

/* Past one comment, literal, word or other character. */
static const char *skip_token(const char *at) {
    const char *next = skip_comment_or_literal(at);
    size_t length = word_length(at);
    if (next > at || !*at)
        return next;
    bool is_raw_prefix = length > 1 && at[length - 1] == 'R' && at[length] == '"';
    return at + (length ? length - is_raw_prefix : 1);
}

/* Past the bracket that closes the one at `at`, or at the end of the text. */
static const char *skip_brackets(const char *at) {
    int depth = 0;
    do {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        at = skip_token(at);
    } while (*at && depth > 0);
    return at;
}

static bool is_blank(const char *at) {
    return isspace((unsigned char)*at) || (*at == '/' && skip_comment_or_literal(at) > at);
}

static bool is_word(const char *at, const char *word) {
    return word_length(at) == strlen(word) && starts_with(at, word);
}

static const char *splice(Arena *arena, const char *text, const char *from, const char *to,
                          const char *middle) {
    return arena_printf(arena, "%.*s%s%s", (int)(from - text), text, middle, to);
}

/* The length of three of `chevron` with any space between them, or 0. */
static size_t measure_triple(const char *at, char chevron) {
    size_t length = 0;
    for (int count = 0; count < 3; count++) {
        length += count > 0 ? strspn(at + length, SPACE) : 0;
        if (at[length++] != chevron)
            return 0;
    }
    return length;
}

static bool follows_operator(const char *text, const char *at) {
    static const char WORD[] = "operator";
    while (at > text && isspace((unsigned char)at[-1]))
        at--;
    size_t before = (size_t)(at - text), length = strlen(WORD);
    return before >= length && memcmp(at - length, WORD, length) == 0 &&
           (before == length || !is_word_character(text[before - length - 1]));
}

static void close_up(char *at, size_t length) {
    for (size_t from = 1, to = 1; from < length; from++) {
        if (at[from] == at[0]) {
            at[from] = at[to];
            at[to++] = at[0];
        }
    }
}

static void close_up_chevrons(const char *text, char *copy) {
    bool is_in_launch = false;
    for (const char *at = text, *next; *at; at = next > at ? next : at + 1) {
        next = skip_comment_or_literal(at);
        size_t length = measure_triple(at, is_in_launch ? '>' : '<');
        bool is_call = at[length + strspn(at + length, length ? SPACE : "")] == '(';
        if (length > 0 && (is_in_launch ? is_call : !follows_operator(text, at))) {
            close_up(copy + (at - text), length);
            next = at + length;
            is_in_launch = !is_in_launch;
        }
        is_in_launch = is_in_launch && *at != ';';
    }
}

/* Gives each braced list that starts one of a launch's arguments the type dim3. */
static const char *name_launch_shapes(Arena *arena, const char *text) {
    bool is_in_launch = false, starts_argument = false;
    for (const char *at = text; *at;) {
        if (starts_with(at, "<<<") && !follows_operator(text, at)) {
            is_in_launch = starts_argument = true;
            at += 3;
        } else if (*at == '{' && starts_argument) {
            size_t offset = (size_t)(at - text);
            text = splice(arena, text, at, at, "dim3");
            at = text + offset;
        } else {
            is_in_launch = is_in_launch && *at != ';' && !starts_with(at, ">>>");
            if (!is_blank(at) && *at != '\\')
                starts_argument = is_in_launch && *at == ',';
            at = is_in_launch && strchr("([{", *at) ? skip_brackets(at) : skip_token(at);
        }
    }
    return text;
}

static bool is_among(const char *at, const char *const *words) {
    while (*words && !is_word(at, *words))
        words++;
    return *words != NULL;
}

static const char *const QUALIFIERS[] = {"__host__",     "__device__",      "__global__",
                                         "__shared__",   "__managed__",     "__constant__",
                                         "__noinline__", "__forceinline__", NULL};
static const char *const SPECIFIERS[] = {"static", "extern",    "inline", "volatile",
                                         "const",  "constexpr", NULL};

/* One of CUDA's, a macro that is defined as some, or one that is named as they usually are. */
static bool is_qualifier(const char *at, StringVector macros) {
    static const char END[] = "DEVICE";
    size_t length = word_length(at);
    for (size_t i = 0; i < macros.count; i++)
        if (is_word(at, macros.at[i]))
            return true;
    return is_among(at, QUALIFIERS) ||
           (length >= strlen(END) && starts_with(at + length - strlen(END), END));
}

/* `at` is past the word "define". */
static void note_macro(Arena *arena, const char *at, StringVector *macros) {
    const char *name = at + strspn(at, " \t");
    bool has_qualifier = false;
    for (at = name + word_length(name); *at && *at != '\n'; at = skip_token(at)) {
        if (is_qualifier(at, *macros))
            has_qualifier = true;
        else if (!is_blank(at) && !is_among(at, SPECIFIERS))
            return;
    }
    if (has_qualifier)
        PUSH(arena, *macros, arena_strndup(arena, name, word_length(name)));
}

/* Gives `at` itself unless `[[...]]` or `alignas(...)` begins there. */
static const char *skip_attribute(const char *at) {
    if (!is_word(at, "alignas"))
        return starts_with(at, "[[") ? skip_brackets(at) : at;
    const char *bracket = at + word_length(at);
    bracket += strspn(bracket, SPACE);
    return *bracket == '(' ? skip_brackets(bracket) : at;
}

/* clang wants standard attributes before CUDA's qualifiers, which to it are GNU attributes. */
static void hoist_attributes(Arena *arena, char *text) {
    StringVector macros = {0};
    char *run = NULL; /* of qualifiers and specifiers */
    bool has_qualifier = false, is_directive = false;
    for (const char *at = text, *next; *at; at = next) {
        next = skip_attribute(at);
        if (next > at && has_qualifier) {
            size_t length = (size_t)(next - at);
            const char *attribute = arena_strndup(arena, at, length);
            memmove(run + length, run, (size_t)(at - run));
            memcpy(run, attribute, length);
            run += length;
            continue;
        }
        next = skip_token(at);
        bool is_defined = is_directive && is_word(at, "define");
        if (is_defined) {
            note_macro(arena, next, &macros);
            next += strspn(next, " \t");
            next += word_length(next);
        }
        bool ends_directive = is_directive && *at == '\n' && at[-1] != '\\';
        is_directive = (is_directive || *at == '#') && !ends_directive;
        if (is_qualifier(at, macros) || is_among(at, SPECIFIERS)) {
            run = run ? run : text + (at - text);
            has_qualifier = has_qualifier || is_qualifier(at, macros);
        } else if (!is_blank(at) || ends_directive) {
            run = NULL;
            has_qualifier = false;
        }
    }
}

static const char *skip_blanks(const char *at) {
    while (is_blank(at))
        at = skip_token(at);
    return at;
}

/* Whether the branch of a conditional at `at` has both __host__ and __device__, and only what goes
 * with them, in its own text or in the macros that it defines. */
static bool only_qualifies(const char *at) {
    bool has_host = false, has_device = false;
    for (at = skip_blanks(at); *at; at = skip_blanks(skip_token(at))) {
        if (*at == '#') {
            at = skip_blanks(at + 1);
            if (!is_word(at, "define"))
                return has_host && has_device && (is_word(at, "else") || is_word(at, "endif"));
            at = skip_blanks(skip_token(at));
        } else if (!is_among(at, QUALIFIERS) && !is_among(at, SPECIFIERS)) {
            return false;
        }
        has_host |= is_word(at, "__host__");
        has_device |= is_word(at, "__device__");
    }
    return false;
}

/* nvcc hides kernels from its host compiler. clang checks them on both sides, so what they call
 * must be __device__ on both. */
static void qualify_on_both_sides(char *text) {
    static const char ONE_SIDE[] = "__CUDA_ARCH__", BOTH_SIDES[] = "__CUDACC__   ";
    for (const char *at = text; *at; at = skip_token(at)) {
        const char *name = *at == '#' ? skip_blanks(at + 1) : "";
        if (is_word(name, "if"))
            name = skip_blanks(skip_token(name));
        if (!is_word(name, "ifdef") && !is_word(name, "defined"))
            continue;
        name = skip_token(name);
        name += strspn(name, " \t(");
        const char *end = name + word_length(name);
        if (is_word(name, ONE_SIDE) && only_qualifies(end + strspn(end, " \t)")))
            memcpy(text + (name - text), BOTH_SIDES, sizeof BOTH_SIDES - 1);
    }
}

const char *respell_for_clang(Arena *arena, const char *text) {
    char *copy = arena_strdup(arena, text);
    close_up_chevrons(text, copy);
    if (strstr(text, "[[") || strstr(text, "alignas"))
        hoist_attributes(arena, copy);
    if (strstr(text, "__CUDA_ARCH__"))
        qualify_on_both_sides(copy);
    const char *respelled = name_launch_shapes(arena, copy);
    return same_text(respelled, text) ? text : respelled;
}

/* The first token of the declaration that holds `place`. */
static const char *declaration_start(const char *text, const char *place) {
    const char *start = NULL;
    bool is_directive = false;
    for (const char *at = text; at < place; at = skip_token(at)) {
        is_directive = is_directive ? *at != '\n' || at[-1] == '\\' : *at == '#';
        if (is_directive || strchr(";{}", *at))
            start = NULL;
        else if (!start && !is_blank(at))
            start = at;
    }
    return start ? start : place;
}

/* Lists the names that a declaration declares. Gives its end, or NULL if it has an initializer. */
static const char *read_declarators(Arena *arena, const char *at, StringVector *names) {
    const char *name = NULL;
    for (int angles = 0; *at; at = strchr("([", *at) ? skip_brackets(at) : skip_token(at)) {
        const char *after = at + word_length(at);
        angles += (*at == '<') - (*at == '>');
        if (!angles && strchr("={", *at))
            return NULL;
        if (!angles && after > at && after[strspn(after, SPACE)] != '(')
            name = at;
        if (!angles && name && strchr(",;", *at))
            PUSH(arena, *names, arena_strndup(arena, name, word_length(name)));
        if (*at == ';')
            return at + 1;
    }
    return NULL;
}

const char *skip_shared_constructor(Arena *arena, const char *text, const char *place) {
    const char *start = declaration_start(text, place);
    StringVector names = {0};
    const char *end = read_declarators(arena, start, &names);
    if (!end || !has_text(names, arena_strndup(arena, place, word_length(place))))
        return text;
    char *fields = arena_strndup(arena, start, (size_t)(end - start));
    bool is_shared = false;
    for (const char *at = fields; *at; at = skip_token(at)) {
        is_shared = is_shared || is_word(at, "__shared__");
        if (is_word(at, "static") || is_among(at, QUALIFIERS))
            memset(fields + (at - fields), ' ', word_length(at));
    }
    if (!is_shared)
        return text;
    const char *first = names.at[0];
    const char *whole = arena_printf(
        arena,
        "struct %s_fields { %s }; static __shared__ ::cudac2c::Unconstructed<%s_fields> %s_;",
        first, fields, first, first);
    for (size_t i = 0; i < names.count; i++)
        whole = arena_printf(arena, "%s static constexpr auto &%s = %s_.value.%s;", whole,
                             names.at[i], first, names.at[i]);
    return splice(arena, text, start, end, whole);
}

/* `body` is the brace that follows `head`. A lambda's body decides its captures, so it must stay.
 */
static bool is_for_device_alone(const char *head, const char *body) {
    bool is_for_device = false, has_parameters = false;
    for (const char *at = head; at < body; at = *at == '(' ? skip_brackets(at) : skip_token(at)) {
        if (*at == '#')
            at += strcspn(at, "\n");
        if (is_word(at, "__host__") || *at == '[')
            return false;
        is_for_device |= is_word(at, "__global__") || is_word(at, "__device__");
        has_parameters |= *at == '(';
    }
    return is_for_device && has_parameters;
}

static void blank_all_but_directives(char *text, const char *from, const char *end) {
    bool is_directive = false;
    for (const char *at = from, *next; at < end; at = next) {
        next = skip_token(at);
        is_directive = is_directive ? *at != '\n' || at[-1] == '\\'
                                    : *at == '#' && !is_word(skip_blanks(at + 1), "pragma");
        for (char *c = text + (at - text); c < next && !is_directive; c++)
            *c = *c == '\n' ? '\n' : ' ';
    }
}

/* Should a macro make it a host function too, the host's use of __trap is an error. */
const char *blank_device_function(Arena *arena, const char *text, const char *place) {
    const char *head = text;
    for (const char *at = text; *at && at < place; at = skip_token(at)) {
        const char *end = *at == '{' && is_for_device_alone(head, at) ? skip_brackets(at) : at;
        if (end > place && !starts_with(at, "{__trap();")) {
            char *copy = arena_strdup(arena, text), *body = copy + (at + 1 - text);
            blank_all_but_directives(copy, body, copy + (end - 1 - text));
            return splice(arena, copy, body, body, "__trap();");
        }
        head = strchr(";{}", *at) ? at + 1 : head;
    }
    return text;
}
