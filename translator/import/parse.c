/* Runs clang on a source file.
 *
 * Real CUDA is parsed as CUDA, on the device side. FCUDA's kernel files are not valid CUDA, so
 * they are parsed with the keywords as annotations: as C, which is fast, or else as C++ with the
 * device library. Plain HLS C gets no prelude. */
#include "translator/import/importer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { DIALECT_CUDA, DIALECT_C, DIALECT_CXX } Dialect;

static void add_flags(Arena *arena, StringVector *flags, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        PUSH(arena, *flags, arena_strndup(arena, words, length));
        words += length + (words[length] == ' ');
    }
}

static StringVector dialect_flags(const Importer *im, Dialect dialect) {
    static const char *const LANGUAGES[] = {
        "-x cuda -std=c++17 -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-device-only "
        "--cuda-gpu-arch=sm_70 -Xclang -target-sdk-version=11.0 -Xclang "
        "-fcuda-allow-variadic-functions",
        /* What would mean something else in CUDA's C++ is an error. */
        ("-x c -std=gnu11 -Werror=vla -Werror=absolute-value -Werror=gnu-folding-constant "
         "-Werror=gnu-empty-struct"),
        "-x c++ -std=gnu++17"};
    Arena *arena = im->arena;
    StringVector flags = {0};
    PUSH(arena, flags, CUDAC2C_CLANG);
    PUSH(arena, flags, "-resource-dir=" CUDAC2C_CLANG_RESOURCES);
    add_flags(arena, &flags,
              im->is_plain && dialect == DIALECT_C ? "-x c -std=gnu11" : LANGUAGES[dialect]);
    PUSH(arena, flags, im->options->skips_host_code ? "-ferror-limit=1000" : "-ferror-limit=50");
    add_flags(arena, &flags,
              "-fsigned-char -Wno-register "
              "-Wno-c++11-narrowing -Wno-reserved-user-defined-literal");
    if (im->options->is_fcuda)
        add_flags(arena, &flags, "-D__FCUDA__ -D__MCUDA__ -D__DEVICE_EMULATION__");
    if (im->is_plain) {
        add_flags(arena, &flags, "-D__SYNTHESIS__");
    } else {
        PUSH(arena, flags,
             arena_printf(arena, "-isystem%s/lib/cudac2c/include", im->options->prefix));
        add_flags(arena, &flags, "-D__CUDAC2C_TRANSLATE__ -include");
        PUSH(arena, flags, dialect == DIALECT_CUDA ? "cuda_runtime.h" : "cudac2c/fcuda_prelude.h");
    }
    if (im->options->prefix)
        PUSH(arena, flags, arena_printf(arena, "-idirafter%s/include", im->options->prefix));
    for (size_t i = 0; i < im->options->flags.count; i++) {
        const char *flag = im->options->flags.at[i];
        if (!starts_with(flag, "-std=") || (dialect == DIALECT_C) == !strstr(flag, "++"))
            PUSH(arena, flags, flag);
    }
    return flags;
}

static CXTranslationUnit run_clang(const Importer *im, const char *path, StringVector flags) {
    CXTranslationUnit unit = NULL;
    clang_parseTranslationUnit2FullArgv(im->index, path, flags.at, (int)flags.count, NULL, 0,
                                        CXTranslationUnit_DetailedPreprocessingRecord, &unit);
    return unit;
}

static unsigned count_errors(CXTranslationUnit unit) {
    unsigned errors = 0;
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        errors += clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        clang_disposeDiagnostic(diagnostic);
    }
    return errors;
}

/* nvcc includes <cmath> for every file, and with it much of namespace std. That is slow to parse,
 * so it is added only for a file that seems to count on it. */
static bool misses_standard_name(Arena *arena, CXTranslationUnit unit) {
    bool misses = false;
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit); i < count && !misses; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        const char *fact = take_string(arena, clang_getDiagnosticSpelling(diagnostic));
        misses = strstr(fact, "in namespace 'std'") || strstr(fact, "undeclared identifier");
        clang_disposeDiagnostic(diagnostic);
    }
    return misses;
}

/* NULL if clang gave up. The unit may have errors. */
static Unit *parse_as(Importer *im, const char *path, Dialect dialect) {
    StringVector flags = dialect_flags(im, dialect);
    CXTranslationUnit clang = run_clang(im, path, flags);
    if (clang && !im->is_plain && count_errors(clang)) {
        StringVector macros = directives_missing_macros(directives_scan(im->module, clang, false));
        for (size_t i = 0; i < macros.count; i++)
            PUSH(im->arena, flags, macros.at[i]);
        bool adds_math = dialect == DIALECT_CUDA && misses_standard_name(im->arena, clang);
        if (adds_math)
            add_flags(im->arena, &flags, "-include math.h");
        if (macros.count)
            im->module->implied_macros = macros;
        if (macros.count || adds_math) {
            clang_disposeTranslationUnit(clang);
            clang = run_clang(im, path, flags);
        }
    }
    if (!clang)
        return NULL;
    Unit *unit = NEW(im->arena, Unit);
    *unit = (Unit){.clang = clang, .is_cuda = dialect == DIALECT_CUDA};
    unit->skips_host_code = unit->is_cuda && im->options->skips_host_code && count_errors(clang) &&
                            fails_only_on_host(clang);
    if (!count_errors(clang) || unit->skips_host_code)
        index_unit(im, unit);
    return unit;
}

static bool is_clean(const Unit *unit) {
    return unit && (unit->skips_host_code || !count_errors(unit->clang));
}

static void discard(Unit *unit) {
    if (unit)
        clang_disposeTranslationUnit(unit->clang);
}

/* The C library's headers declare functions, such as __expf, that only the device library has. */
static bool calls_undefined(const Node *node, const void *context) {
    (void)context;
    const Entity *callee = node->kind == NODE_CALL ? node->entity : NULL;
    return callee && !callee->is_defined && !builtin_named(callee->name) &&
           !starts_with(callee->name, "__builtin_");
}

static bool needs_device_library(const Unit *unit) {
    for (size_t i = 0; i < unit->functions.count; i++)
        if (!unit->functions.at[i]->is_library &&
            any_node(function_body_of(unit->functions.at[i]).block, calls_undefined, NULL))
            return true;
    return false;
}

/* Only the `fcuda` command tries C first. A whole program's host and reference are C++. */
static Unit *parse_annotated(Importer *im, const char *path) {
    bool tries_c_first = im->options->is_fcuda;
    Unit *first = parse_as(im, path, tries_c_first ? DIALECT_C : DIALECT_CXX);
    if (is_clean(first) && !(tries_c_first && needs_device_library(first)))
        return first;
    Unit *second = parse_as(im, path, tries_c_first ? DIALECT_CXX : DIALECT_C);
    Unit *c = tries_c_first ? first : second, *cxx = tries_c_first ? second : first;
    bool prefers_c = is_clean(c) && !is_clean(cxx);
    discard(prefers_c ? cxx : c);
    return prefers_c ? c : cxx;
}

typedef struct {
    CXTranslationUnit unit;
    bool found;
} FcudaSearch;

static void search_file(CXFile file, CXSourceLocation *stack, unsigned depth, void *context) {
    (void)stack, (void)depth;
    FcudaSearch *search = context;
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(search->unit, file, 0)))
        return;
    const char *text = clang_getFileContents(search->unit, file, NULL);
    search->found |= text && (strcasestr(text, "pragma fcuda") || strstr(text, "fcuda.h"));
}

static bool is_written_for_fcuda(const Unit *unit) {
    FcudaSearch search = {unit->clang, false};
    clang_getInclusions(unit->clang, search_file, &search);
    return search.found;
}

static Unit *parse_cuda(Importer *im, const char *path) {
    Unit *cuda = parse_as(im, path, DIALECT_CUDA);
    if (!cuda || is_clean(cuda) || !is_written_for_fcuda(cuda))
        return cuda;
    Unit *annotated = parse_annotated(im, path);
    bool is_better = annotated && count_errors(annotated->clang) < count_errors(cuda->clang);
    discard(is_better ? cuda : annotated);
    return is_better ? annotated : cuda;
}

Unit *parse_unit(Importer *im, const char *path) {
    Diagnostics *diag = im->module->diag;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? !S_ISREG(status.st_mode) : !has_text(im->options->flags, "-ivfsoverlay")) {
        diag_error(diag, (Location){0}, "cannot read '%s': %s", path,
                   exists ? "not a regular file" : strerror(errno));
        return NULL;
    }
    if (!tree_releases_match()) {
        diag_error(diag, (Location){0}, "libclang and libclang-cpp are of different releases");
        diag_note(diag, "install both from the release of LLVM that cudac2c was built with");
        return NULL;
    }
    if (*path == '-')
        path = arena_printf(im->arena, "./%s", path);
    const char *suffix = strrchr(path, '.');
    Dialect plain = suffix && same_text(suffix, ".c") ? DIALECT_C : DIALECT_CXX;
    Unit *unit = im->is_plain            ? parse_as(im, path, plain)
                 : im->options->is_fcuda ? parse_annotated(im, path)
                                         : parse_cuda(im, path);
    if (!unit) {
        diag_error(diag, (Location){0}, "clang could not parse '%s'", path);
        diag_note(diag, "check the -std option, and that no expression is nested very deeply");
        return NULL;
    }
    if (!is_clean(unit)) {
        report_clang_errors(im, unit->clang);
        discard(unit);
        return NULL;
    }
    if (unit->skips_host_code)
        report_skipped_host_code(im, unit->clang);
    unit->directives = directives_scan(im->module, unit->clang, im->is_plain);
    unit->flushes_subnormals = has_text(im->options->flags, FLUSH_FLAG);
    im->module->lacks_device_marks |= !unit->is_cuda;
    PUSH(im->arena, im->units, unit);
    return unit;
}

static void note_dependency(CXFile file, CXSourceLocation *stack, unsigned depth, void *importer) {
    (void)stack, (void)depth;
    Module *module = ((Importer *)importer)->module;
    const char *name = take_string(module->arena, clang_getFileName(file));
    add_new_text(module->arena, &module->dependencies, name);
}

static enum CXVisitorResult note_include(void *importer, CXCursor cursor, CXSourceRange range) {
    (void)range;
    Module *module = ((Importer *)importer)->module;
    CXFile file;
    unsigned offset;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
    const char *text =
        clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, NULL) + offset;
    const char *name = cursor_name(module->arena, cursor);
    bool is_angled = text[strcspn(text, "<\"\n")] == '<';
    PUSH(module->arena, module->includes,
         arena_printf(module->arena, is_angled ? "#include <%s>" : "#include \"%s\"", name));
    return CXVisit_Continue;
}

void note_includes(Importer *im, const Unit *unit) {
    clang_getInclusions(unit->clang, note_dependency, im);
    if (unit != im->units.at[0])
        return;
    if (im->options->is_fcuda)
        note_typedefs(im, unit);
    const char *path = take_string(im->arena, clang_getTranslationUnitSpelling(unit->clang));
    clang_findIncludesInFile(unit->clang, clang_getFile(unit->clang, path),
                             (CXCursorAndRangeVisitor){im, note_include});
}
