/* Expressions. A node that changes nothing at run time is left out. */
#include "translator/import/adapter/reader.hpp"

namespace clang {

inline Node *Reader::make_node(NodeKind kind, QualType type,
                               std::initializer_list<Node *> operands) {
    Node *made = make<Node>();
    made->kind = kind;
    made->type = this->type(type);
    for (Node *operand : operands)
        push(made->operands, operand);
    return made;
}

inline Node *Reader::make_place(NodeKind kind, QualType type,
                                std::initializer_list<Node *> operands) {
    Node *made = make_node(kind, type, operands);
    made->is_glvalue = true;
    return made;
}

/* With the type and the value category of `expr`. */
inline Node *Reader::like(const Expr *expr, NodeKind kind, std::initializer_list<Node *> operands) {
    Node *made = make_node(kind, expr->getType(), operands);
    made->is_glvalue = expr->isGLValue();
    return made;
}

inline Node *Reader::unsupported(const Stmt *stmt, const char *name) {
    static const std::pair<Stmt::StmtClass, const char *> NAMES[] = {
        {Stmt::IndirectGotoStmtClass, "a computed goto"},
        {Stmt::AddrLabelExprClass, "the address of a label"},
        {Stmt::CXXTryStmtClass, "exception handling"},
        {Stmt::CXXThrowExprClass, "exception handling"},
        {Stmt::CXXTypeidExprClass, "typeid"},
        {Stmt::CXXDynamicCastExprClass, "dynamic_cast"},
        {Stmt::CoroutineBodyStmtClass, "a coroutine"},
        {Stmt::VAArgExprClass, "va_arg"},
        {Stmt::AtomicExprClass, "an atomic operation of C or GCC"},
        {Stmt::OffsetOfExprClass, "offsetof with a variable index"},
        {Stmt::UnaryExprOrTypeTraitExprClass, "the size of a variable-length array"},
        {Stmt::DesignatedInitUpdateExprClass, "a designator that overrides part of a value"}};
    for (auto [kind, words] : NAMES)
        if (!name && stmt->getStmtClass() == kind)
            name = words;
    const auto *expr = dyn_cast_or_null<Expr>(stmt);
    Node *made = expr ? like(expr, NODE_UNSUPPORTED) : make_node(NODE_UNSUPPORTED, {});
    made->text = name ? name : arena_printf(arena, "clang's %s", stmt->getStmtClassName());
    return stmt ? with_all(made, stmt->children()) : made;
}

/* The class object that `expr` is, or points to. */
inline Node *Reader::object(const Expr *expr) {
    QualType type = expr->getType();
    if (type->isPointerType())
        return make_place(NODE_DEREFERENCE, type->getPointeeType(), {node(expr)});
    return expr->isGLValue() ? node(expr) : make_place(NODE_TEMPORARY, type, {node(expr)});
}

inline Node *Reader::part(Node *whole, const FieldDecl *field) {
    Node *made = make_place(NODE_PART, field->getType(), {whole});
    made->number = part_number(field);
    return made;
}

inline Node *Reader::name(const Expr *expr, const ValueDecl *declaration) {
    QualType type = expr ? expr->getType() : declaration->getType();
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration)) {
        Node *made = integer(type, enumerator->getInitVal().extOrTrunc(64).getZExtValue());
        made->name = text(enumerator->getName());
        return made;
    }
    if (const auto *argument = dyn_cast<TemplateParamObjectDecl>(declaration))
        return unnamed_object(argument, &argument->getValue(), type);
    if (const auto *global = dyn_cast<UnnamedGlobalConstantDecl>(declaration))
        return unnamed_object(global, &global->getValue(), type);
    if (!isa<VarDecl, BindingDecl, FunctionDecl>(declaration))
        return unsupported(nullptr, "a pointer to a member");
    Node *made = make_place(isa<FunctionDecl>(declaration) ? NODE_FUNCTION : NODE_VARIABLE, type);
    made->entity = entity(declaration);
    return made;
}

inline Node *Reader::member(const MemberExpr *expr) {
    const auto *field = dyn_cast<FieldDecl>(expr->getMemberDecl());
    if (!field)
        return like(expr, NODE_COMMA, {node(expr->getBase()), name(expr, expr->getMemberDecl())});
    Node *made = part(object(expr->getBase()), field);
    if (field->getType()->isReferenceType())
        return like(expr, NODE_DEREFERENCE, {made});
    made->type = type(expr->getType());
    return expr->isGLValue() ? made : like(expr, NODE_LOAD, {made});
}

/* One node for each step between a class and a direct base. */
inline Node *Reader::base_conversion(const CastExpr *expr) {
    const Expr *operand = expr->getSubExpr();
    bool is_pointer = expr->getType()->isPointerType();
    bool is_down = expr->getCastKind() == CK_BaseToDerived;
    QualType derived = (is_down ? expr : operand)->getType();
    derived = is_pointer ? derived->getPointeeType() : derived;
    SmallVector<Node *> steps;
    for (const CXXBaseSpecifier *base : expr->path()) {
        const CXXRecordDecl *owner = derived->getAsCXXRecordDecl()->getDefinition();
        QualType result = is_down ? derived : base->getType();
        Node *step = is_pointer || is_down ? make_node(is_down ? NODE_TO_DERIVED : NODE_TO_BASE,
                                                       context.getPointerType(result))
                                           : make_place(NODE_PART, result);
        for (unsigned i = 0; i < owner->getNumBases(); i++)
            if (context.hasSameUnqualifiedType(owner->bases_begin()[i].getType(), base->getType()))
                step->number = i;
        step->may_be_null = is_pointer && expr->getCastKind() != CK_UncheckedDerivedToBase &&
                            !isa<CXXThisExpr>(operand->IgnoreParenImpCasts());
        steps.insert(is_down ? steps.begin() : steps.end(), step);
        derived = base->getType();
    }
    Node *made = is_pointer ? node(operand) : object(operand);
    if (is_down && !is_pointer)
        made = make_node(NODE_ADDRESS, context.getPointerType(operand->getType()), {made});
    for (Node *step : steps) {
        push(step->operands, made);
        made = step;
    }
    if (is_down && !is_pointer)
        return like(expr, NODE_DEREFERENCE, {made});
    made->type = type(expr->getType());
    return is_pointer || expr->isGLValue() ? made : like(expr, NODE_LOAD, {made});
}

inline Node *Reader::conversion(const CastExpr *expr) {
    const Expr *operand = expr->getSubExpr();
    QualType from = operand->getType(), to = expr->getType();
    switch (expr->getCastKind()) {
    case CK_LValueToRValue:
        return like(expr, NODE_LOAD, {node(operand)});
    case CK_ToVoid:
        return like(expr, NODE_DISCARD, {node(operand)});
    case CK_ArrayToPointerDecay:
        return like(expr, NODE_DECAY, {node(operand)});
    case CK_LValueBitCast:
        return like(expr, NODE_RETYPE, {node(operand)});
    case CK_LValueToRValueBitCast:
        return like(expr, NODE_BIT_CAST, {node(operand)});
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
        return base_conversion(expr);
    case CK_ToUnion:
        return list(expr, const_cast<Expr *>(operand), nullptr, expr->getTargetUnionField());
    case CK_FunctionToPointerDecay:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion:
        return node(operand);
    case CK_NoOp:
        if (expr->isGLValue() && !operand->isGLValue())
            return like(expr, NODE_TEMPORARY, {node(operand)});
        if (expr->isGLValue() && (!context.hasSameUnqualifiedType(from, to) ||
                                  from.isVolatileQualified() != to.isVolatileQualified()))
            return like(expr, NODE_RETYPE, {node(operand)});
        if (expr->isGLValue() || !to->isScalarType())
            return node(operand);
        [[fallthrough]];
    case CK_BitCast:
    case CK_NullToPointer:
    case CK_IntegralToPointer:
    case CK_PointerToIntegral:
    case CK_PointerToBoolean:
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_FloatingToIntegral:
    case CK_FloatingToBoolean:
    case CK_FloatingCast:
        return like(expr, NODE_CONVERT, {node(operand)});
    default:
        return unsupported(expr, isa<CXXDynamicCastExpr>(expr) ? nullptr : "this conversion");
    }
}

/* libclang numbers the operators as clang does, from 1. */
inline Node *Reader::unary(const UnaryOperator *expr) {
    UnaryOperatorKind op = expr->getOpcode();
    if (op == UO_Extension)
        return node(expr->getSubExpr());
    if (op == UO_Real || op == UO_Imag || op == UO_Coawait)
        return unsupported(expr, op == UO_Coawait ? "a coroutine" : "a complex number");
    NodeKind kind = expr->isIncrementDecrementOp() ? NODE_INCREMENT
                    : op == UO_AddrOf              ? NODE_ADDRESS
                    : op == UO_Deref               ? NODE_DEREFERENCE
                                                   : NODE_UNARY;
    Node *made = like(expr, kind, {node(expr->getSubExpr())});
    made->unary = static_cast<CXUnaryOperatorKind>(op + 1);
    return made;
}

inline Node *Reader::binary(const BinaryOperator *expr) {
    if (expr->isPtrMemOp())
        return unsupported(expr, "a pointer to a member");
    NodeKind kind = expr->isAssignmentOp()        ? NODE_ASSIGN
                    : expr->isCommaOp()           ? NODE_COMMA
                    : expr->getOpcode() == BO_Cmp ? NODE_THREE_WAY
                                                  : NODE_BINARY;
    Node *made = like(expr, kind, {node(expr->getLHS()), node(expr->getRHS())});
    made->binary = static_cast<CXBinaryOperatorKind>(expr->getOpcode() + 1);
    if (const auto *update = dyn_cast<CompoundAssignOperator>(expr))
        made->computation = type(update->getComputationLHSType());
    if (kind == NODE_THREE_WAY) {
        const ComparisonCategoryInfo &order =
            context.CompCategories.getInfoForType(expr->getType());
        for (const auto *result : {order.getLess(), order.getEqualOrEquiv(), order.getGreater(),
                                   order.isPartial() ? order.getUnordered() : order.getGreater()})
            push(made->operands, integer(context.IntTy, result->getIntValue().getExtValue()));
    }
    return made;
}

/* Null if it is chosen at run time. */
inline const FunctionDecl *Reader::callee(const CallExpr *expr) {
    const Expr *written = expr->getCallee();
    const FunctionDecl *function = expr->getDirectCallee();
    const Expr *inner = written->IgnoreParenImpCasts();
    if (function && isa<DeclRefExpr, MemberExpr>(inner))
        return function;
    Expr::EvalResult result;
    if (!written->getType()->isPointerType() || !written->EvaluateAsRValue(result, context) ||
        result.HasSideEffects || !result.Val.isLValue())
        return nullptr;
    function =
        dyn_cast_or_null<FunctionDecl>(result.Val.getLValueBase().dyn_cast<const ValueDecl *>());
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
    /* Only clang's code generator gives a body to what a lambda converts to. */
    return method && method->isLambdaStaticInvoker() ? nullptr : function;
}

/* As in clang's code generator, a defaulted copy of a union copies its bytes. */
static bool copies_bytes(const CXXMethodDecl *method) {
    return method->isTrivial() || (method->isDefaulted() && method->getParent()->isUnion());
}

inline Node *Reader::call(const CallExpr *expr) {
    const Expr *written = expr->getCallee()->IgnoreParenImpCasts();
    if (const auto *scalar = dyn_cast<CXXPseudoDestructorExpr>(written))
        return like(expr, NODE_DISCARD, {node(scalar->getBase())});
    const FunctionDecl *function = callee(expr);
    if (!function)
        return with_all(like(expr, NODE_CALL), expr->children());
    switch (function->getBuiltinID()) { /* clang instantiates no body for these */
    case Builtin::BImove:
    case Builtin::BImove_if_noexcept:
    case Builtin::BIforward:
    case Builtin::BIforward_like:
    case Builtin::BIas_const:
        return node(expr->getArg(0));
    case Builtin::BIaddressof:
    case Builtin::BI__addressof:
    case Builtin::BI__builtin_addressof:
        return like(expr, NODE_ADDRESS, {node(expr->getArg(0))});
    }
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const auto *infix = dyn_cast<CXXOperatorCallExpr>(expr);
    const auto *access = dyn_cast<MemberExpr>(written);
    bool is_infix_member = infix && method && !method->isExplicitObjectMemberFunction();
    const Expr *self = is_infix_member ? expr->getArg(0) : access ? access->getBase() : nullptr;
    bool takes_object = self && method->isImplicitObjectMemberFunction();
    Node *made = like(expr, NODE_CALL);
    if (takes_object)
        push(made->operands, object(self));
    with_all(made, llvm::drop_begin(expr->arguments(), is_infix_member));
    made->clang = expr;
    made->entity = entity(function);
    made->is_dispatched = takes_object && method->isVirtual() &&
                          !(access && access->hasQualifier()) &&
                          method->getDevirtualizedMethod(self, false) != method;
    made->is_right_to_left = infix && infix->isAssignmentOp();
    made->may_be_constant = function->getBuiltinID() || (function->isConstexpr() && !default_use);
    if (isa<CXXDestructorDecl>(function) && function->isTrivial())
        made->kind = NODE_DISCARD;
    if (takes_object && copies_bytes(method) &&
        (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
        made->kind = NODE_ASSIGN;
        made->binary = CXBinaryOperator_Assign;
    }
    return self && !takes_object ? like(expr, NODE_COMMA, {node(self), made}) : made;
}

inline Node *Reader::construction(const CXXConstructExpr *expr) {
    const CXXConstructorDecl *constructor = expr->getConstructor();
    if (expr->isElidable() && context.getLangOpts().ElideConstructors) {
        const Expr *source = expr->getArg(0)->IgnoreParens();
        while (isa<ImplicitCastExpr>(source) && cast<CastExpr>(source)->getCastKind() == CK_NoOp)
            source = cast<CastExpr>(source)->getSubExpr();
        if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(source))
            return node(temporary->getSubExpr());
    }
    if (constructor->isDefaultConstructor() && constructor->isTrivial())
        return like(expr, expr->requiresZeroInitialization() ? NODE_ZERO : NODE_NO_VALUE);
    if (constructor->isCopyOrMoveConstructor() && copies_bytes(constructor))
        return like(expr, NODE_LOAD, {node(expr->getArg(0))});
    Node *made = with_all(like(expr, NODE_CONSTRUCT), expr->arguments());
    made->entity = entity(constructor);
    made->zeroes_first = expr->requiresZeroInitialization();
    return made;
}

/* clang's list has no item for an unnamed bit-field. */
inline Node *Reader::list(const Expr *expr, ArrayRef<Expr *> items, const Expr *filler,
                          const FieldDecl *field) {
    Node *made = like(expr, NODE_LIST);
    const RecordDecl *record = expr->getType()->getAsRecordDecl();
    made->number = field ? part_number(field) : 0;
    made->filler = node(filler);
    if (!record || record->isUnion())
        return with_all(made, items);
    const auto *cxx = dyn_cast<CXXRecordDecl>(record);
    size_t next = cxx ? cxx->getNumBases() : 0;
    with_all(made, items.take_front(next));
    for (const FieldDecl *each : record->fields())
        push(made->operands,
             each->isUnnamedBitField() || next >= items.size() ? nullptr : node(items[next++]));
    return made;
}

inline Node *Reader::braced_list(const InitListExpr *expr) {
    if (!expr->isSemanticForm())
        expr = expr->getSemanticForm();
    if (expr->hadArrayRangeDesignator())
        return unsupported(expr, "a range designator with side effects");
    bool is_scalar = !expr->getType()->isArrayType() && !expr->getType()->isRecordType();
    if (is_scalar && !expr->getNumInits())
        return like(expr, NODE_ZERO);
    if (expr->isTransparent() || expr->isStringLiteralInit() ||
        (is_scalar && expr->getNumInits() == 1))
        return node(expr->getInit(0));
    return list(expr, expr->inits(), expr->getArrayFiller(), expr->getInitializedFieldInUnion());
}

/* std::initializer_list is the address of an array, and its length. */
inline Node *Reader::standard_list(const CXXStdInitializerListExpr *expr) {
    SmallVector<const FieldDecl *> fields(expr->getType()->getAsRecordDecl()->fields());
    if (fields.size() != 2 || !fields[1]->getType()->isIntegerType())
        return unsupported(expr, "this library's std::initializer_list");
    Node *array = node(expr->getSubExpr());
    return like(expr, NODE_LIST,
                {make_node(NODE_DECAY, fields[0]->getType(), {array}),
                 integer(fields[1]->getType(), array->type->length)});
}

/* __builtin_LINE and its like mean the place where the outermost default is used. */
inline Node *Reader::by_default(const Expr *use, const Expr *value) {
    const Expr *outer = std::exchange(default_use, default_use ? default_use : use);
    Node *made = node(value);
    default_use = outer;
    return made;
}

inline Node *Reader::allocation(const Expr *expr) {
    if (const auto *deletion = dyn_cast<CXXDeleteExpr>(expr)) {
        const FunctionDecl *function = deletion->getOperatorDelete();
        unsigned count = function->getNumParams();
        if (count > 2 || (count == 2 && !function->getParamDecl(1)->getType()->isBuiltinType()))
            return unsupported(expr, "this form of 'delete'");
        Node *made = like(expr, NODE_DELETE, {node(deletion->getArgument())});
        made->entity = entity(function);
        made->number = count;
        made->is_array = deletion->isArrayForm();
        made->wants_size = deletion->doesUsualArrayDeleteWantSize();
        return made;
    }
    const auto *creation = cast<CXXNewExpr>(expr);
    if (creation->passAlignment())
        return unsupported(expr, "'new' of an over-aligned type");
    Node *made =
        like(expr, NODE_NEW,
             {node(creation->getArraySize().value_or(nullptr)), node(creation->getInitializer())});
    made->entity = entity(creation->getOperatorNew());
    made->may_be_null = creation->shouldNullCheckAllocation();
    made->wants_size = creation->doesUsualArrayDeleteWantSize();
    return with_all(made, creation->placement_arguments());
}

/* Null if `expr` is no constant by its nature. */
inline Node *Reader::literal(const Expr *expr) {
    if (const auto *string = dyn_cast<StringLiteral>(expr)) {
        Node *made = like(expr, NODE_STRING);
        made->text = string->getBytes().data();
        made->length = string->getLength();
        return made;
    }
    if (const auto *place = dyn_cast<SourceLocExpr>(expr))
        return constant(place->EvaluateInContext(context, default_use), expr->getType());
    if (const auto *number = dyn_cast<IntegerLiteral>(expr)) {
        const SourceManager &sources = context.getSourceManager();
        Node *made = integer(expr->getType(), number->getValue().zextOrTrunc(64).getZExtValue());
        // A macro from the command line gives no name, since the output may be built with it too.
        SourceLocation spelling = sources.getSpellingLoc(number->getLocation());
        if (spelling.isValid() && sources.getFileEntryRefForID(sources.getFileID(spelling))) {
            made->text = sources.getCharacterData(number->getLocation());
            made->length = sources.getSpellingColumnNumber(number->getLocation()) - 1;
        }
        return made;
    }
    switch (expr->getStmtClass()) {
    case Stmt::ImplicitValueInitExprClass:
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::CXXNullPtrLiteralExprClass:
    case Stmt::GNUNullExprClass:
        return like(expr, NODE_ZERO);
    case Stmt::FloatingLiteralClass:
    case Stmt::CharacterLiteralClass:
    case Stmt::CXXBoolLiteralExprClass:
    case Stmt::UnaryExprOrTypeTraitExprClass:
    case Stmt::OffsetOfExprClass:
    case Stmt::SizeOfPackExprClass:
    case Stmt::CXXNoexceptExprClass:
    case Stmt::TypeTraitExprClass:
    case Stmt::ArrayTypeTraitExprClass:
    case Stmt::ExpressionTraitExprClass:
    case Stmt::ConceptSpecializationExprClass:
    case Stmt::RequiresExprClass:
        return folded(expr);
    default:
        return nullptr;
    }
}

/* What the source does not spell. Null for any other expression. */
inline Node *Reader::implicit_expression(const Expr *expr) {
    if (const auto *known = dyn_cast<ConstantExpr>(expr)) {
        /* A name or a literal is kept, for the output to show. */
        bool is_plain =
            isa<DeclRefExpr, IntegerLiteral>(known->getSubExpr()->IgnoreParenImpCasts());
        if (is_plain || !known->hasAPValueResult())
            return expr->getType()->isVoidType() && known->isImmediateInvocation()
                       ? like(expr, NODE_ZERO)
                       : node(known->getSubExpr());
        if (!expr->isGLValue())
            return constant(known->getAPValueResult(), expr->getType());
        QualType pointer = context.getPointerType(expr->getType());
        return like(expr, NODE_DEREFERENCE, {constant(known->getAPValueResult(), pointer)});
    }
    if (const auto *full = dyn_cast<FullExpr>(expr))
        return node(full->getSubExpr());
    if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expr))
        return node(bound->getSubExpr());
    if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expr))
        return node(parameter->getReplacement());
    if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr))
        return node(rewritten->getSemanticForm());
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expr))
        return by_default(expr, argument->getExpr());
    if (const auto *field = dyn_cast<CXXDefaultInitExpr>(expr))
        return like(expr, NODE_DEFAULT_MEMBER, {by_default(expr, field->getExpr())});
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) {
        Node *made = like(expr, NODE_TEMPORARY, {node(temporary->getSubExpr())});
        made->is_extended = temporary->getStorageDuration() != SD_FullExpression;
        return made;
    }
    if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(expr)) {
        Node *made = like(expr, NODE_CONSTRUCT);
        made->entity = entity(inherited->getConstructor());
        made->is_inherited = true;
        return made;
    }
    if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(expr))
        return like(expr, NODE_LET,
                    {node(copy->getCommonExpr()), node(copy->getCommonExpr()->getSourceExpr()),
                     like(expr, NODE_EACH_ELEMENT, {node(copy->getSubExpr())})});
    if (isa<OpaqueValueExpr, ArrayInitIndexExpr>(expr))
        return like(expr, isa<OpaqueValueExpr>(expr) ? NODE_OPAQUE : NODE_ELEMENT_INDEX);
    if (const auto *elements = dyn_cast<CXXStdInitializerListExpr>(expr))
        return standard_list(elements);
    return nullptr;
}

inline Node *Reader::expression(const Expr *expr) {
    if (const auto *reference = dyn_cast<DeclRefExpr>(expr))
        return name(expr, reference->getDecl());
    if (const auto *cast = dyn_cast<CastExpr>(expr))
        return conversion(cast);
    if (const auto *operation = dyn_cast<BinaryOperator>(expr))
        return binary(operation);
    if (const auto *operation = dyn_cast<UnaryOperator>(expr))
        return unary(operation);
    if (const auto *access = dyn_cast<MemberExpr>(expr))
        return member(access);
    if (const auto *invocation = dyn_cast<CallExpr>(expr))
        return call(invocation);
    if (const auto *constructed = dyn_cast<CXXConstructExpr>(expr))
        return construction(constructed);
    if (isa<CXXThisExpr>(expr))
        return like(expr, NODE_THIS);
    if (isa<ArraySubscriptExpr, ConditionalOperator>(expr))
        return with_all(
            like(expr, isa<ArraySubscriptExpr>(expr) ? NODE_SUBSCRIPT : NODE_CONDITIONAL),
            expr->children());
    if (const auto *choice = dyn_cast<BinaryConditionalOperator>(expr))
        return like(expr, NODE_LET,
                    {node(choice->getOpaqueValue()), node(choice->getCommon()),
                     like(expr, NODE_CONDITIONAL,
                          {node(choice->getCond()), node(choice->getTrueExpr()),
                           node(choice->getFalseExpr())})});
    if (const auto *braced = dyn_cast<InitListExpr>(expr))
        return braced_list(braced);
    if (const auto *round = dyn_cast<CXXParenListInitExpr>(expr))
        return list(expr, round->getInitExprs(), round->getArrayFiller(),
                    round->getInitializedFieldInUnion());
    if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
        Node *made = with_all(like(expr, NODE_LIST), lambda->capture_inits());
        made->entity = entity(lambda->getCallOperator());
        return made;
    }
    if (const auto *compound = dyn_cast<CompoundLiteralExpr>(expr))
        return expr->isGLValue() ? like(expr, NODE_TEMPORARY, {node(compound->getInitializer())})
                                 : node(compound->getInitializer());
    if (const auto *statements = dyn_cast<StmtExpr>(expr))
        return like(expr, NODE_STATEMENTS, {node(statements->getSubStmt())});
    if (isa<CXXNewExpr, CXXDeleteExpr>(expr))
        return allocation(expr);
    if (const auto *predefined = dyn_cast<PredefinedExpr>(expr))
        return node(predefined->getFunctionName());
    if (expr->IgnoreParens() != expr) /* also _Generic and __builtin_choose_expr */
        return node(expr->IgnoreParens());
    Node *made = literal(expr);
    made = made ? made : implicit_expression(expr);
    return made ? made : unsupported(expr);
}

} // namespace clang
