/* The values that clang's evaluator finds, as nodes. */
#include "translator/import/adapter/reader.hpp"

namespace clang {

static unsigned part_number(const FieldDecl *field) {
    const auto *owner = dyn_cast<CXXRecordDecl>(field->getParent());
    return (owner ? owner->getNumBases() : 0) + field->getFieldIndex();
}

inline Node *Reader::integer(QualType type, uint64_t number) {
    Node *made = make_node(NODE_INTEGER, type);
    made->number = number;
    return made;
}

/* A temporary, a compound literal or a template's argument, with static storage. */
inline Node *Reader::unnamed_object(const void *key, const APValue *value, QualType type) {
    auto *object = static_cast<Entity *>(map_get(&entities, key));
    if (!object) {
        object = make<Entity>();
        map_put(&entities, key, object);
        *object = {ENTITY_VARIABLE, "object", this->type(type)};
        object->is_defined = object->is_static = object->is_evaluated = true;
        object->tree = tree();
        object->value = value ? constant(*value, type) : nullptr;
    }
    Node *made = make_place(NODE_VARIABLE, type);
    made->entity = object;
    return made;
}

inline Node *Reader::constant_address(const APValue &value, QualType type) {
    APValue::LValueBase base = value.getLValueBase();
    uint64_t offset = value.getLValueOffset().getQuantity();
    if (!base)
        return make_node(NODE_CONVERT, type, {integer(context.getSizeType(), offset)});
    const auto *expr = base.dyn_cast<const Expr *>();
    Node *place;
    if (const auto *declaration = base.dyn_cast<const ValueDecl *>()) {
        place = name(nullptr, declaration);
    } else if (const auto *temporary = dyn_cast_or_null<MaterializeTemporaryExpr>(expr)) {
        bool is_static = temporary->getStorageDuration() == SD_Static;
        place = unnamed_object(expr, is_static ? temporary->getOrCreateValue(false) : nullptr,
                               base.getType());
    } else if (const auto *compound = dyn_cast_or_null<CompoundLiteralExpr>(expr)) {
        Expr::EvalResult result;
        bool is_known = compound->getInitializer()->EvaluateAsRValue(result, context);
        place = unnamed_object(expr, is_known ? &result.Val : nullptr, expr->getType());
    } else {
        place = expr ? node(expr) : unsupported(nullptr, "typeid");
    }
    Node *made = make_node(NODE_OFFSET, type, {place});
    made->number = offset;
    return made;
}

inline Node *Reader::constant_object(const APValue &value, QualType type) {
    if (type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->isDynamicClass())
        return unsupported(nullptr, "a constant object with virtual functions");
    Node *made = make_node(NODE_LIST, type);
    if (value.isArray()) {
        QualType element = context.getAsArrayType(type)->getElementType();
        for (unsigned i = 0; i < value.getArrayInitializedElts(); i++)
            push(made->operands, constant(value.getArrayInitializedElt(i), element));
        made->filler = value.hasArrayFiller() ? constant(value.getArrayFiller(), element) : nullptr;
    } else if (value.isStruct()) {
        for (unsigned i = 0; i < value.getStructNumBases(); i++)
            push(made->operands, constant(value.getStructBase(i),
                                          type->getAsCXXRecordDecl()->bases_begin()[i].getType()));
        for (const FieldDecl *field : type->getAsRecordDecl()->fields())
            push(made->operands,
                 constant(value.getStructField(field->getFieldIndex()), field->getType()));
    } else if (const FieldDecl *field = value.getUnionField()) {
        made->number = part_number(field);
        push(made->operands, constant(value.getUnionValue(), field->getType()));
    }
    return made;
}

inline Node *Reader::constant(const APValue &value, QualType type) {
    Node *made;
    if (value.isInt()) {
        made = integer(type, value.getInt().extOrTrunc(64).getZExtValue());
    } else if (value.isFloat()) {
        made = make_node(NODE_FLOAT, type);
        made->number = value.getFloat().bitcastToAPInt().zextOrTrunc(64).getZExtValue();
    } else if (value.isLValue()) {
        made = constant_address(value, type);
    } else if (value.isArray() || value.isStruct() || value.isUnion()) {
        made = constant_object(value, type);
    } else {
        made =
            value.hasValue() ? unsupported(nullptr, "this constant") : make_node(NODE_ZERO, type);
        made->type = this->type(type);
    }
    made->type = made->type ? made->type : this->type(type);
    made->is_constant = true;
    return made;
}

/* What C++ leaves undefined is not folded, since a GPU has its own answers. */
inline Node *Reader::folded(const Expr *expr) {
    Expr::EvalResult result;
    if (expr->isValueDependent() || !expr->EvaluateAsRValue(result, context) ||
        result.HasSideEffects || result.HasUndefinedBehavior)
        return nullptr;
    return constant(result.Val, expr->getType());
}

inline Node *Reader::first_value(const VarDecl *variable) {
    const Expr *written = variable->getAnyInitializer(variable);
    if (!written || written->isValueDependent())
        return nullptr;
    QualType type = variable->getType();
    if (variable->hasGlobalStorage() || variable->isUsableInConstantExpressions(context)) {
        const APValue *value = variable->evaluateValue();
        return value ? constant(*value, type) : nullptr;
    }
    return type.isConstQualified() ? folded(written) : nullptr;
}

} // namespace clang
