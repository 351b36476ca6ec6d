/* Implements tree.h. clang's headers are slow to compile, so the parts are one translation unit. */
#include "translator/import/adapter/reader.hpp"

#include "translator/import/adapter/constants.hpp"
#include "translator/import/adapter/declarations.hpp"
#include "translator/import/adapter/expressions.hpp"
#include "translator/import/adapter/statements.hpp"

#include <clang/Basic/Version.h>

template <class T>
static const T *declaration_of(const Entity *entity) {
    return llvm::dyn_cast_or_null<T>(static_cast<const clang::Decl *>(entity->clang));
}

bool tree_releases_match(void) {
    CXString version = clang_getClangVersion();
    std::string ours = clang::getClangFullVersion();
    bool matches = ours == clang_getCString(version) &&
                   llvm::StringRef(ours).contains(CLANG_VERSION_MAJOR_STRING ".");
    clang_disposeString(version);
    return matches;
}

/* A cursor holds clang's own node: a declaration first, or a statement second. */
Tree *tree_create(Arena *arena, CXTranslationUnit unit) {
    const auto *root =
        static_cast<const clang::Decl *>(clang_getTranslationUnitCursor(unit).data[0]);
    return new (arena_alloc(arena, sizeof(Tree))) Tree{{arena, root->getASTContext(), unit}};
}

Entity *tree_entity(Tree *tree, CXCursor declaration) {
    return tree->entity(static_cast<const clang::Decl *>(declaration.data[0]));
}

Node *tree_node(Tree *tree, CXCursor expression) {
    tree->too_deep = nullptr;
    return tree->node(static_cast<const clang::Stmt *>(expression.data[1]));
}

const SourceType *tree_type(Tree *tree, CXType type) {
    return tree->type(clang::QualType::getFromOpaquePtr(type.data[0]));
}

CXCursor entity_cursor(const Entity *entity) {
    CXCursor vague = {CXCursor_UnexposedDecl, 0, {entity->clang, nullptr, entity->tree->unit}};
    CXCursor exact = clang_getCursorDefinition(vague);
    return clang_Cursor_isNull(exact) ? vague : exact;
}

CXCursor node_cursor(const Tree *tree, const Node *node) {
    const auto *stmt = static_cast<const clang::Stmt *>(node->clang);
    CXCursorKind kind = llvm::isa<clang::DeclStmt>(stmt)   ? CXCursor_DeclStmt
                        : llvm::isa<clang::NullStmt>(stmt) ? CXCursor_NullStmt
                                                           : CXCursor_UnexposedStmt;
    return {kind, 0, {nullptr, stmt, tree->unit}};
}

const char *source_type_spelling(const SourceType *type) {
    clang::QualType exact = clang::QualType::getFromOpaquePtr(type->clang);
    return type->tree->spelling(exact.getUnqualifiedType());
}

Location entity_location(const Entity *entity) {
    const auto *declaration = declaration_of<clang::Decl>(entity);
    return declaration ? entity->tree->location(declaration->getLocation()) : Location{};
}

const char *entity_symbol(const Entity *entity) {
    return entity->tree->symbol(declaration_of<clang::NamedDecl>(entity));
}

const char *entity_template_arguments(const Entity *entity) {
    return entity->tree->template_arguments(declaration_of<clang::Decl>(entity));
}

EntityVector function_parameters(const Entity *function) {
    EntityVector parameters = {};
    for (const auto *parameter : declaration_of<clang::FunctionDecl>(function)->parameters())
        function->tree->push(parameters, function->tree->entity(parameter));
    return parameters;
}

const char *parameter_spelling(const Entity *entity) {
    const auto *parameter = declaration_of<clang::ParmVarDecl>(entity);
    clang::QualType type = parameter->getType();
    return entity->tree->spelling(parameter->getOriginalType()->isArrayType()
                                      ? type.getCanonicalType().getUnqualifiedType()
                                      : type);
}

FunctionBody function_body_of(const Entity *function) {
    return function->tree->body(declaration_of<clang::FunctionDecl>(function));
}

Node *annotation_argument(const Entity *entity, const char *name) {
    for (const auto *mark :
         declaration_of<clang::Decl>(entity)->specific_attrs<clang::AnnotateAttr>())
        if (mark->getAnnotation() == name && mark->args_size())
            return entity->tree->folded(*mark->args_begin());
    return nullptr;
}

EntityVector variable_instances(const Entity *entity) {
    EntityVector instances = {};
    if (const auto *pattern = declaration_of<clang::VarTemplateDecl>(entity))
        for (const auto *instance : pattern->specializations())
            entity->tree->push(instances, entity->tree->entity(instance));
    return instances;
}

Node *variable_initializer(const Entity *entity) {
    entity->tree->too_deep = nullptr;
    if (const auto *binding = declaration_of<clang::BindingDecl>(entity))
        return entity->tree->node(binding->getBinding());
    const auto *variable = declaration_of<clang::VarDecl>(entity);
    return variable ? entity->tree->node(variable->getAnyInitializer()) : entity->value;
}

Node *variable_constant(Entity *entity) {
    if (!entity->is_evaluated && entity->kind == ENTITY_VARIABLE)
        entity->value = entity->tree->first_value(declaration_of<clang::VarDecl>(entity));
    entity->is_evaluated = true;
    return entity->value;
}

Node *node_constant(Tree *tree, const Node *expression) {
    const auto *stmt = static_cast<const clang::Stmt *>(expression->clang);
    return tree->folded(llvm::cast<clang::Expr>(stmt));
}

const ClassLayout *class_layout(const Entity *entity) {
    return entity->tree->layout(declaration_of<clang::RecordDecl>(entity));
}

EntityVector virtual_methods(const Entity *entity) {
    EntityVector methods = {};
    for (const auto *method : declaration_of<clang::CXXRecordDecl>(entity)->methods())
        if (method->isVirtual())
            entity->tree->push(methods, entity->tree->entity(method));
    return methods;
}

Entity *final_overrider(const Entity *method, const Entity *derived) {
    const auto *found = declaration_of<clang::CXXMethodDecl>(method)->getCorrespondingMethodInClass(
        declaration_of<clang::CXXRecordDecl>(derived));
    return found && !found->getCanonicalDecl()->isPureVirtual() ? derived->tree->entity(found)
                                                                : nullptr;
}

Entity *call_operator(const Entity *closure) {
    return closure->tree->entity(
        declaration_of<clang::CXXRecordDecl>(closure)->getLambdaCallOperator());
}
