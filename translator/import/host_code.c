/* Tells whether a file's errors are all in code that no kernel can depend on. */
#include "translator/import/importer.h"

#include <string.h>

typedef struct {
    CXFile file;
    unsigned offset;
    bool is_on_host;
} Search;

static enum CXChildVisitResult find_device_mark(CXCursor cursor, CXCursor parent, void *found) {
    (void)parent;
    *(bool *)found |=
        cursor.kind == CXCursor_CUDADeviceAttr || cursor.kind == CXCursor_CUDAGlobalAttr ||
        cursor.kind == CXCursor_CUDASharedAttr || cursor.kind == CXCursor_CUDAConstantAttr;
    return CXChildVisit_Continue;
}

static bool holds_word(const char *text, size_t length, const char *word) {
    return memmem(text, length, word, strlen(word)) != NULL;
}

/* A kernel may call a constexpr function or a __device__ lambda, and read a constant. */
static bool is_for_host(CXCursor declaration, const char *text, size_t length) {
    bool is_marked = false;
    clang_visitChildren(declaration, find_device_mark, &is_marked);
    const char *body = memchr(text, '{', length);
    if (is_marked || holds_word(text, body ? (size_t)(body - text) : length, "constexpr"))
        return false;
    if (declaration.kind == CXCursor_VarDecl && holds_word(text, length, "const"))
        return false;
    return !holds_word(text, length, "__global__") &&
           !(holds_word(text, length, "__device__") && (!body || holds_word(text, length, "<<<")));
}

static enum CXChildVisitResult find_owner(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    Search *search = context;
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file;
    unsigned start, end;
    clang_getExpansionLocation(clang_getRangeStart(extent), &file, NULL, NULL, &start);
    clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    if (!file || !clang_File_isEqual(file, search->file) || search->offset < start ||
        search->offset > end)
        return CXChildVisit_Continue;
    bool is_code = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
                   cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_VarDecl ||
                   cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor;
    if (!is_code)
        return CXChildVisit_Recurse;
    const char *text = clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, NULL);
    search->is_on_host = text && is_for_host(cursor, text + start, end - start);
    return CXChildVisit_Break;
}

/* The headers declare some of what is missing, as unavailable. */
static bool uses_absent_function(CXTranslationUnit unit) {
    bool uses = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && !uses; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        CXString fact = clang_getDiagnosticSpelling(diagnostic);
        uses = strstr(clang_getCString(fact), "is unavailable: cudac2c") != NULL;
        clang_disposeString(fact);
        clang_disposeDiagnostic(diagnostic);
    }
    return uses;
}

bool fails_only_on_host(CXTranslationUnit unit) {
    bool is_on_host = includes_absent_library(unit) || uses_absent_function(unit);
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && is_on_host; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        Search search = {0};
        clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &search.file, NULL,
                                   NULL, &search.offset);
        if (severity == CXDiagnostic_Error)
            clang_visitChildren(clang_getTranslationUnitCursor(unit), find_owner, &search);
        is_on_host = severity < CXDiagnostic_Error || search.is_on_host;
        clang_disposeDiagnostic(diagnostic);
    }
    return is_on_host;
}
