/* Places, types, entities and the layouts of classes. */
#include "translator/import/adapter/reader.hpp"

namespace clang {

inline Location Reader::location(SourceLocation place) {
    const SourceManager &sources = context.getSourceManager();
    auto [id, offset] = sources.getDecomposedLoc(sources.getFileLoc(place));
    OptionalFileEntryRef file = id.isValid() ? sources.getFileEntryRefForID(id) : std::nullopt;
    if (!file)
        return {};
    if (!map_get(&files, &file->getMapEntry()))
        map_put(&files, &file->getMapEntry(), const_cast<char *>(text(file->getName())));
    return {static_cast<const char *>(map_get(&files, &file->getMapEntry())),
            sources.getLineNumber(id, offset), sources.getColumnNumber(id, offset)};
}

static Scalar scalar_for(const BuiltinType *type) {
    static const std::pair<BuiltinType::Kind, Scalar> SCALARS[] = {
        {BuiltinType::Void, SCALAR_VOID},
        {BuiltinType::Bool, SCALAR_BOOL},
        {BuiltinType::Char_S, SCALAR_CHAR},
        {BuiltinType::Char_U, SCALAR_U8},
        {BuiltinType::SChar, SCALAR_I8},
        {BuiltinType::UChar, SCALAR_U8},
        {BuiltinType::Char8, SCALAR_U8},
        {BuiltinType::Short, SCALAR_I16},
        {BuiltinType::UShort, SCALAR_U16},
        {BuiltinType::Char16, SCALAR_U16},
        {BuiltinType::Char32, SCALAR_U32},
        {BuiltinType::WChar_S, SCALAR_I32},
        {BuiltinType::WChar_U, SCALAR_U32},
        {BuiltinType::Int, SCALAR_I32},
        {BuiltinType::UInt, SCALAR_U32},
        {BuiltinType::Long, SCALAR_I64},
        {BuiltinType::ULong, SCALAR_U64},
        {BuiltinType::LongLong, SCALAR_LONG_LONG},
        {BuiltinType::ULongLong, SCALAR_ULONG_LONG},
        {BuiltinType::Float, SCALAR_F32},
        {BuiltinType::Double, SCALAR_F64}};
    for (auto [kind, scalar] : SCALARS)
        if (type && type->getKind() == kind)
            return scalar;
    return SCALAR_COUNT;
}

inline const SourceType *Reader::type(QualType written) {
    if (written.isNull())
        return nullptr;
    QualType exact = written.getCanonicalType();
    if (void *known = map_get(&types, exact.getAsOpaquePtr()))
        return static_cast<SourceType *>(known);
    SourceType *made = make<SourceType>();
    map_put(&types, exact.getAsOpaquePtr(), made);
    made->tree = tree();
    made->clang = exact.getAsOpaquePtr();
    made->is_const = exact.isConstQualified();
    made->is_volatile = exact.isVolatileQualified();
    made->is_restrict = exact.isRestrictQualified();
    const auto *enumeration = exact->getAs<EnumType>();
    QualType number = enumeration ? enumeration->getDecl()->getIntegerType() : exact;
    made->scalar = number.isNull() ? SCALAR_COUNT : scalar_for(number->getAs<BuiltinType>());
    if (made->scalar != SCALAR_COUNT) {
        made->kind = SOURCE_SCALAR;
    } else if (exact->isPointerType() || exact->isReferenceType() || exact->isNullPtrType()) {
        made->kind = exact->isReferenceType() ? SOURCE_REFERENCE : SOURCE_POINTER;
        made->element = type(exact->isNullPtrType() ? context.VoidTy : exact->getPointeeType());
    } else if (exact->isConstantArrayType() || exact->isIncompleteArrayType()) {
        const auto *bounded = context.getAsConstantArrayType(exact);
        made->kind = SOURCE_ARRAY;
        made->element = type(context.getAsArrayType(exact)->getElementType());
        made->length = bounded ? bounded->getZExtSize() : 0;
    } else if (exact->isRecordType()) {
        made->kind = SOURCE_CLASS;
        made->entity = entity(exact->getAsRecordDecl());
    } else {
        made->kind = exact->isFunctionType()        ? SOURCE_FUNCTION
                     : exact->isVariableArrayType() ? SOURCE_VARIABLE_ARRAY
                     : exact->isMemberPointerType() ? SOURCE_MEMBER_POINTER
                                                    : SOURCE_OTHER;
    }
    return made;
}

inline const char *Reader::spelling(QualType type) {
    return text(type.getAsString(PrintingPolicy(context.getLangOpts())));
}

/* A CUDA keyword is an attribute in clang's CUDA mode, and an annotation otherwise. */
template <class Keyword>
static bool has_keyword(const Decl *declaration, StringRef annotation) {
    for (const Attr *mark : declaration->attrs()) {
        const auto *written = dyn_cast<AnnotateAttr>(mark);
        if (written ? written->getAnnotation() == annotation
                    : isa<Keyword>(mark) && !mark->isImplicit())
            return true;
    }
    return false;
}

inline void Reader::describe(Entity *made, const NamedDecl *declaration) {
    const SourceManager &sources = context.getSourceManager();
    SourceLocation place = sources.getExpansionLoc(declaration->getLocation());
    const DeclContext *scope = declaration->getDeclContext()->getRedeclContext();
    made->name = text(declaration->getIdentifier() ? declaration->getName()
                                                   : StringRef(declaration->getNameAsString()));
    made->is_pattern = declaration->isTemplated();
    made->is_library = place.isValid() && sources.isInSystemHeader(place);
    made->is_in_user_header =
        place.isValid() && !made->is_library && sources.getFileID(place) != sources.getMainFileID();
    made->is_at_file_scope = scope->isTranslationUnit();
    for (const DeclContext *outer = scope; outer; outer = outer->getParent())
        made->is_in_std |= outer->isStdNamespace();
    if (scope->isRecord() || scope->isFunctionOrMethod())
        made->owner = entity(cast<Decl>(scope));
    made->has_linkage = !made->is_pattern && declaration->hasLinkage();
    made->has_external_linkage = made->has_linkage && declaration->isExternallyVisible();
    made->is_kernel = has_keyword<CUDAGlobalAttr>(declaration, "cuda_global");
    made->is_device = has_keyword<CUDADeviceAttr>(declaration, "cuda_device");
    made->is_shared = has_keyword<CUDASharedAttr>(declaration, "cuda_shared");
    made->is_constant = has_keyword<CUDAConstantAttr>(declaration, "cuda_constant");
    for (const auto *mark : declaration->specific_attrs<AnnotateAttr>())
        push(made->annotations, text(mark->getAnnotation()));
}

inline void Reader::describe(Entity *made, const FunctionDecl *function) {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    made->kind = isa<CXXConstructorDecl>(function)  ? ENTITY_CONSTRUCTOR
                 : isa<CXXDestructorDecl>(function) ? ENTITY_DESTRUCTOR
                 : isa<CXXConversionDecl>(function) ? ENTITY_CONVERSION
                                                    : ENTITY_FUNCTION;
    made->type = type(function->getReturnType());
    made->is_defined = function->getBody() != nullptr;
    made->takes_object = method && method->isImplicitObjectMemberFunction();
    made->is_virtual = method && method->isVirtual();
    made->is_constexpr = function->isConstexpr();
    made->is_variadic = function->isVariadic();
    made->runs_by_itself =
        function->hasAttr<ConstructorAttr>() || function->hasAttr<DestructorAttr>();
    made->is_heap_function = function->isReplaceableGlobalAllocationFunction();
    made->is_placement_new = function->getOverloadedOperator() != OO_None &&
                             function->isReservedGlobalPlacementOperator();
}

inline void Reader::describe(Entity *made, const VarDecl *variable) {
    const auto *parameter = dyn_cast<ParmVarDecl>(variable);
    QualType declared = variable->getType();
    made->kind = parameter ? ENTITY_PARAMETER : ENTITY_VARIABLE;
    made->type = type(declared);
    made->is_defined = variable->hasDefinition() || variable->getAnyInitializer();
    made->is_static = variable->hasGlobalStorage();
    made->is_extern = variable->hasExternalStorage();
    made->is_result = variable->isNRVOVariable();
    if (made->is_pattern || variable->isInvalidDecl())
        return;
    uint64_t bits = variable->getMaxAlignment();
    if (!declared->isIncompleteType() && !declared->isUndeducedType() &&
        context.isAlignmentRequired(declared))
        bits = std::max<uint64_t>(bits, context.getTypeAlign(declared));
    made->alignment = bits / CHAR_BIT;
    if (const auto *array =
            parameter ? context.getAsConstantArrayType(parameter->getOriginalType()) : nullptr)
        made->declared_length = array->getZExtSize();
}

static const Decl *defining_declaration(const Decl *declaration) {
    const Decl *definition = nullptr;
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
        definition = function->getDefinition();
    else if (const auto *variable = dyn_cast<VarDecl>(declaration))
        definition = variable->getDefinition();
    else if (const auto *record = dyn_cast<RecordDecl>(declaration))
        definition = record->getDefinition();
    return definition ? definition : declaration->getMostRecentDecl();
}

inline Entity *Reader::entity(const Decl *declaration) {
    if (void *known = map_get(&entities, declaration->getCanonicalDecl()))
        return static_cast<Entity *>(known);
    Entity *made = make<Entity>();
    map_put(&entities, declaration->getCanonicalDecl(), made);
    declaration = defining_declaration(declaration);
    *made = {ENTITY_OTHER, ""};
    made->tree = tree();
    made->clang = declaration;
    if (const auto *named = dyn_cast<NamedDecl>(declaration))
        describe(made, named);
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        describe(made, function);
    } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        describe(made, variable);
    } else if (const auto *binding = dyn_cast<BindingDecl>(declaration)) {
        made->kind = ENTITY_BINDING;
        made->type = type(binding->getType());
    } else if (const auto *record = dyn_cast<RecordDecl>(declaration)) {
        made->kind = ENTITY_CLASS;
        made->type = type(context.getRecordType(record));
        made->is_closure = record->isLambda();
        made->has_tag = record->getIdentifier() != nullptr;
        if (const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl())
            made->name = text(alias->getName());
    }
    return made;
}

inline const char *Reader::symbol(const NamedDecl *declaration) {
    if (const auto *record = dyn_cast<CXXRecordDecl>(declaration)) {
        std::string table;
        llvm::raw_string_ostream out(table);
        std::unique_ptr<MangleContext>(context.createMangleContext())->mangleCXXVTable(record, out);
        return text(table);
    }
    CXString mangled =
        clang_Cursor_getMangling({CXCursor_UnexposedDecl, 0, {declaration, nullptr, unit}});
    const char *copy = text(clang_getCString(mangled));
    clang_disposeString(mangled);
    return copy;
}

inline const char *Reader::template_arguments(const Decl *declaration) {
    SmallVector<TemplateArgument> arguments;
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
        llvm::append_range(arguments, instance->getTemplateArgs().asArray());
    else if (!function || !function->getTemplateSpecializationArgs())
        return "";
    else if (const auto *written = function->getTemplateSpecializationArgsAsWritten())
        for (const TemplateArgumentLoc &argument : written->arguments())
            arguments.push_back(argument.getArgument());
    else
        llvm::append_range(arguments, function->getTemplateSpecializationArgs()->asArray());
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    std::string printed;
    llvm::raw_string_ostream out(printed);
    llvm::interleaveComma(arguments, out, [&](const TemplateArgument &argument) {
        argument.print(policy, out, /*IncludeType=*/function != nullptr);
    });
    return text("<" + printed + ">");
}

inline const ClassLayout *Reader::layout(const RecordDecl *record) {
    if (!record->isCompleteDefinition() || record->isInvalidDecl())
        return nullptr;
    const ASTRecordLayout &places = context.getASTRecordLayout(record);
    const auto *cxx = dyn_cast<CXXRecordDecl>(record);
    ClassLayout *made = make<ClassLayout>();
    made->size = places.getSize().getQuantity();
    made->alignment = places.getAlignment().getQuantity();
    made->data_size = cxx && cxx->isEmpty() ? 0 : places.getDataSize().getQuantity();
    made->is_union = record->isUnion();
    made->is_trivial_for_calls = record->canPassInRegisters();
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    if (cxx) {
        made->is_dynamic = cxx->isDynamicClass();
        made->has_virtual_base = cxx->getNumVBases() > 0;
        made->has_mutable = cxx->hasMutableFields();
        /* The members of an anonymous union are ended by the class around it, if at all. */
        if (!cxx->hasTrivialDestructor() && cxx->getDestructor() &&
            !(cxx->isUnion() && cxx->isAnonymousStructOrUnion()))
            made->destructor = entity(cxx->getDestructor());
        FieldDecl *self;
        if (cxx->isLambda())
            cxx->getCaptureFields(captures, self);
        for (const CXXBaseSpecifier &base : cxx->bases()) {
            const CXXRecordDecl *which = base.getType()->getAsCXXRecordDecl();
            uint64_t bit = base.isVirtual() ? 0 : context.toBits(places.getBaseClassOffset(which));
            push(made->parts, Subobject{"base", type(base.getType()), bit, 0, true});
        }
    }
    for (const FieldDecl *field : record->fields()) {
        Subobject part = {text(field->getName()), type(field->getType()),
                          places.getFieldOffset(field->getFieldIndex())};
        part.is_bit_field = field->isBitField();
        part.bit_width = part.is_bit_field ? field->getBitWidthValue(context) : 0;
        for (auto [variable, holder] : captures)
            if (holder == field)
                part.captured = entity(variable);
        push(made->parts, part);
    }
    return made;
}

} // namespace clang
