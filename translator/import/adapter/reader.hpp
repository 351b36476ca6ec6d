/* What the adapter's parts share. They are in clang's namespace, since the IR has many of its
 * names. */
#ifndef TRANSLATOR_IMPORT_ADAPTER_READER_HPP
#define TRANSLATOR_IMPORT_ADAPTER_READER_HPP

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

#include "translator/import/tree.h"

extern "C" {
#include "ir/map.h"
}

namespace clang {

struct Reader {
    Arena *arena;
    ASTContext &context;
    CXTranslationUnit unit;
    ::Map entities = {arena}, types = {arena}, files = {arena};
    const Expr *default_use = nullptr; /* the outermost default argument or initializer */
    unsigned depth = 0;
    Node *too_deep = nullptr;

    template <class T>
    T *make() {
        return static_cast<T *>(arena_alloc(arena, sizeof(T)));
    }
    template <class Vector, class T>
    void push(Vector &vector, T item) {
        vector.at = static_cast<decltype(vector.at)>(
            arena_reserve(arena, vector.at, vector.count, &vector.capacity, sizeof *vector.at));
        vector.at[vector.count++] = item;
    }
    const char *text(StringRef string) {
        return arena_strndup(arena, string.empty() ? "" : string.data(), string.size());
    }
    Tree *tree();

    /* declarations.hpp */
    Location location(SourceLocation place);
    const SourceType *type(QualType type);
    const char *spelling(QualType type);
    Entity *entity(const Decl *declaration);
    void describe(Entity *made, const NamedDecl *declaration);
    void describe(Entity *made, const FunctionDecl *function);
    void describe(Entity *made, const VarDecl *variable);
    const char *symbol(const NamedDecl *declaration);
    const char *template_arguments(const Decl *declaration);
    const ClassLayout *layout(const RecordDecl *record);

    /* constants.hpp */
    Node *integer(QualType type, uint64_t number);
    Node *constant(const APValue &value, QualType type);
    Node *constant_object(const APValue &value, QualType type);
    Node *constant_address(const APValue &value, QualType type);
    Node *unnamed_object(const void *key, const APValue *value, QualType type);
    Node *folded(const Expr *expr);
    Node *first_value(const VarDecl *variable);

    /* expressions.hpp */
    Node *make_node(NodeKind kind, QualType type, std::initializer_list<Node *> operands = {});
    Node *make_place(NodeKind kind, QualType type, std::initializer_list<Node *> operands = {});
    Node *like(const Expr *expr, NodeKind kind, std::initializer_list<Node *> operands = {});
    template <class Range>
    Node *with_all(Node *parent, Range children) {
        for (const Stmt *child : children)
            push(parent->operands, node(child));
        return parent;
    }
    Node *unsupported(const Stmt *stmt, const char *name = nullptr);
    Node *object(const Expr *expr);
    Node *part(Node *whole, const FieldDecl *field);
    Node *name(const Expr *expr, const ValueDecl *declaration);
    Node *member(const MemberExpr *expr);
    Node *base_conversion(const CastExpr *expr);
    Node *conversion(const CastExpr *expr);
    Node *unary(const UnaryOperator *expr);
    Node *binary(const BinaryOperator *expr);
    const FunctionDecl *callee(const CallExpr *expr);
    Node *call(const CallExpr *expr);
    Node *construction(const CXXConstructExpr *expr);
    Node *list(const Expr *expr, ArrayRef<Expr *> items, const Expr *filler,
               const FieldDecl *field);
    Node *braced_list(const InitListExpr *expr);
    Node *standard_list(const CXXStdInitializerListExpr *expr);
    Node *by_default(const Expr *use, const Expr *value);
    Node *allocation(const Expr *expr);
    Node *literal(const Expr *expr);
    Node *implicit_expression(const Expr *expr);
    Node *expression(const Expr *expr);

    /* statements.hpp */
    Node *declaration(const VarDecl *variable);
    Node *declarations(const DeclStmt *stmt);
    Node *with_hints(const AttributedStmt *stmt);
    Node *loop(const Stmt *stmt);
    Node *statement(const Stmt *stmt);
    Node *node(const Stmt *stmt); /* of a statement or an expression, which may be null */
    Node *initializer(const CXXConstructorDecl *constructor, const CXXCtorInitializer *written);
    FunctionBody body(const FunctionDecl *function);
};

} // namespace clang

struct Tree : clang::Reader {};

inline Tree *clang::Reader::tree() {
    return static_cast<Tree *>(this);
}

#endif
