/* clang's errors about a source, each with the remedy that applies under cudac2c. */
#include "translator/import/importer.h"

#include <string.h>
#include <unistd.h>

static Location file_location(Arena *arena, CXSourceLocation location) {
    CXFile file;
    Location at = {0};
    clang_getFileLocation(location, &file, &at.line, &at.column, NULL);
    at.file = file ? take_string(arena, clang_getFileName(file)) : NULL;
    return at;
}

/* Device code uses the runtime API only to prepare and await launches of its own. */
static bool calls_runtime_from_device(Arena *arena, CXDiagnostic diagnostic, const char *fact) {
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    bool is_wrong_side = strstr(fact, "reference to __host__ function 'cuda") != NULL;
    for (unsigned i = 0; strstr(fact, "call to 'cuda") && i < clang_getNumDiagnosticsInSet(notes);
         i++) {
        CXString note = clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i));
        is_wrong_side |= strstr(take_string(arena, note), "call to __host__ function") != NULL;
    }
    return is_wrong_side;
}

/* These libraries have too many headers for each to have a stand-in. */
static const char *missing_header_remedy(const char *fact) {
    static const char *const REMEDIES[][2] = {
        {"'thrust/", "cudac2c takes Thrust 1.17 from the package libthrust-dev"},
        {"'cub/", "of CUB, cudac2c has only what <cub/cub.cuh> declares"},
        {"'cuda/std/", "cudac2c does not support libcu++: use the C++ library's header"}};
    for (size_t i = 0; i < COUNT_OF(REMEDIES); i++)
        if (starts_with(fact, REMEDIES[i][0]))
            return REMEDIES[i][1];
    return "add the header's folder with -I";
}

/* A toolkit may be installed where every compiler looks. */
static bool is_toolkit_header(const Importer *im, const char *path) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    if (!slash || starts_with(path, arena_printf(im->arena, "%s/lib/cudac2c", im->options->prefix)))
        return false;
    const char *mark =
        arena_printf(im->arena, "%.*s/crt/host_defines.h", (int)(slash - path), path);
    return access(mark, F_OK) == 0;
}

/* C and C++ stumble at the third chevron. */
static bool is_at_launch(CXTranslationUnit unit, CXDiagnostic diagnostic) {
    CXFile file;
    unsigned offset;
    clang_getSpellingLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    const char *text = file ? clang_getFileContents(unit, file, NULL) : NULL;
    return text && offset >= 2 && starts_with(text + offset - 2, "<<<");
}

static void report_error(const Importer *im, CXTranslationUnit unit, CXDiagnostic diagnostic) {
    enum { MAX_NOTES = 3 };
    Arena *arena = im->arena;
    Diagnostics *diag = im->module->diag;
    const char *fact = take_string(arena, clang_getDiagnosticSpelling(diagnostic));
    Location place = file_location(arena, clang_getDiagnosticLocation(diagnostic));
    bool is_launch = strstr(fact, "reference to __global__ function") ||
                     calls_runtime_from_device(arena, diagnostic, fact);
    diag_error(diag, place, "%s%s", is_launch ? "device-side launch is not supported: " : "", fact);
    if (is_launch)
        diag_note(diag, "launch the kernel from the host");
    if (im->options->is_fcuda && is_at_launch(unit, diagnostic))
        diag_note(diag, "fcuda takes a file of kernels with no launches; cudac2c takes both");
    if (strstr(fact, "incomplete type"))
        diag_note(diag, "define the type before this point; unlike nvcc, clang needs that even in "
                        "a template that is instantiated later");
    if (strstr(fact, "initialization is not supported for __shared__"))
        diag_note(diag, "give it no initializer; in a macro or under -rdc, also make its default "
                        "constructor empty");
    if (strstr(fact, "byte order mark"))
        diag_note(diag, "save the file as UTF-8");
    if (strstr(fact, "file not found"))
        diag_note(diag, "%s", missing_header_remedy(fact));
    if (strstr(fact, "redefinition") && is_toolkit_header(im, place.file))
        diag_note(diag, "a CUDA toolkit's headers clash with cudac2c's own: remove the #include "
                        "that leads here");
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes) && i < MAX_NOTES; i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        Location at = file_location(arena, clang_getDiagnosticLocation(note));
        if (at.file)
            diag_note(diag, "%s:%u:%u: %s", at.file, at.line, at.column,
                      take_string(arena, clang_getDiagnosticSpelling(note)));
        clang_disposeDiagnostic(note);
    }
}

typedef struct {
    const Importer *im;
    CXTranslationUnit unit;
    StringVector named;
    bool has_any;
} StandIns;

/* An absent library's header holds only a line `#warning "FACT: REMEDY"`. */
static const char START[] = "#warning \"cudac2c does not support ";

static void find_stand_in(CXFile file, CXSourceLocation *stack, unsigned depth, void *context) {
    (void)stack;
    StandIns *found = context;
    const char *text = depth ? clang_getFileContents(found->unit, file, NULL) : NULL;
    found->has_any |= text && strstr(text, START);
}

bool includes_absent_library(CXTranslationUnit unit) {
    StandIns found = {.unit = unit};
    clang_getInclusions(unit, find_stand_in, &found);
    return found.has_any;
}

static void report_stand_in(CXFile file, CXSourceLocation *stack, unsigned depth, void *context) {
    StandIns *found = context;
    Arena *arena = found->im->arena;
    const char *text = depth ? clang_getFileContents(found->unit, file, NULL) : NULL;
    text = text ? strstr(text, START) : NULL;
    if (!text)
        return;
    text += strlen(START);
    const char *library = arena_strndup(arena, text, strcspn(text, ":\""));
    const char *remedy = text + strlen(library) + strspn(text + strlen(library), ": ");
    if (!add_new_text(arena, &found->named, library))
        return;
    Diagnostics *diag = found->im->module->diag;
    diag_warning(diag, file_location(arena, stack[0]),
                 "cudac2c does not support %s, so this header declares nothing", library);
    diag_note(diag, "%.*s", (int)strcspn(remedy, "\""), remedy);
    diag_note(diag,
              "'cudac2c FILE.cu' still translates the kernels, if only host functions use it");
}

void report_skipped_host_code(const Importer *im, CXTranslationUnit unit) {
    Diagnostics *diag = im->module->diag;
    bool is_reported = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && !is_reported; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        is_reported = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        if (is_reported)
            diag_warning(diag, file_location(im->arena, clang_getDiagnosticLocation(diagnostic)),
                         "the host code does not compile, so its launches are not read: %s",
                         take_string(im->arena, clang_getDiagnosticSpelling(diagnostic)));
        clang_disposeDiagnostic(diagnostic);
    }
    diag_note(diag, "give the block's size with --block, and instantiate explicitly any kernel "
                    "template that the output lacks");
}

void report_clang_errors(const Importer *im, CXTranslationUnit unit) {
    enum { ERRORS_AFTER_STAND_IN = 3 }; /* each use of the library would be one more */
    StandIns stand_ins = {im, unit};
    clang_getInclusions(unit, report_stand_in, &stand_ins);
    unsigned count = clang_getNumDiagnostics(unit);
    unsigned room = stand_ins.named.count ? ERRORS_AFTER_STAND_IN : count;
    for (unsigned i = 0; i < count && room; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            report_error(im, unit, diagnostic);
            room--;
        }
        clang_disposeDiagnostic(diagnostic);
    }
}
