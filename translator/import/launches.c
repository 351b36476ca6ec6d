/* What the host code says of each kernel's block in its <<<>>> launches. */
#include "translator/import/importer.h"

#include <string.h>

enum { MAX_INDIRECTIONS = 16 };

typedef struct {
    unsigned uses, launches, constant_blocks, constant_bytes;
    BlockBound largest;
    uint32_t narrowest;
    bool shapes_differ;
    unsigned likely_blocks; /* that are all `likely` */
    uint32_t likely[AXES];
} Facts;

typedef struct {
    Tree *tree;
    Map facts;    /* by Entity */
    bool guesses; /* that a variable has what was last assigned to it, in the order of the source */
} Survey;

static bool is_variable(const Node *node, const Entity *variable) {
    while (node->kind == NODE_PART)
        node = operand(node, 0);
    return node->kind == NODE_VARIABLE && node->entity == variable;
}

static bool takes_const(const Node *node, size_t index) {
    if ((node->kind != NODE_CALL && node->kind != NODE_CONSTRUCT) || !node->entity)
        return false;
    EntityVector parameters = function_parameters(node->entity);
    index -= node->kind == NODE_CALL && node->entity->takes_object;
    return index < parameters.count && parameters.at[index]->type->element->is_const;
}

/* Whether an operand of `node` is the variable, or a field of it, and is not just read. */
static bool may_change(const Node *node, const void *variable) {
    if (node->kind == NODE_LOAD || node->kind == NODE_PART)
        return false;
    for (size_t i = 0; i < node->operands.count; i++) {
        if (!operand(node, i) || !is_variable(operand(node, i), variable) || takes_const(node, i))
            continue;
        bool is_captured = node->kind == NODE_LIST && node->entity && !node->entity->is_pattern &&
                           class_layout(node->type->entity)->parts.at[i].captured == variable;
        if (!is_captured || any_node(function_body_of(node->entity).block, may_change, variable))
            return true;
    }
    return false;
}

/* If `node` reads a variable that nothing changes, that variable's initializer; else NULL. */
static const Node *lasting_initializer(const Node *node) {
    const Entity *variable = node->kind == NODE_VARIABLE ? node->entity : NULL;
    if (!variable || variable->kind != ENTITY_VARIABLE || variable->type->is_volatile ||
        variable->type->kind == SOURCE_REFERENCE)
        return NULL;
    if (!variable->type->is_const &&
        (variable->is_static || !variable->owner || variable->is_pattern ||
         any_node(function_body_of(variable->owner).block, may_change, variable)))
        return NULL;
    return variable_initializer(variable);
}

/* Follows the assignments to a variable, or to one of its parts, up to a place that reads it. */
typedef struct {
    const Node *read;
    uint64_t part;
    const Node *value;
} Tracker;

static bool is_reached(const Node *node, const void *context) {
    const Node *read = ((const Tracker *)context)->read;
    return node->at.file == read->at.file && node->at.line >= read->at.line;
}

static void track(Tracker *t, const Node *node, bool always_runs) {
    if (!node || is_reached(node, t))
        return;
    const Node *target = node->kind == NODE_ASSIGN ? operand(node, 0) : NULL;
    if (target && is_variable(target, t->read->entity)) {
        if (target->kind != NODE_PART || target->number == t->part)
            t->value =
                always_runs && node->binary == CXBinaryOperator_Assign ? operand(node, 1) : NULL;
    } else if (may_change(node, t->read->entity)) {
        t->value = NULL;
    }
    always_runs &= node->kind == NODE_BLOCK || node->kind == NODE_GROUP ||
                   node->kind == NODE_DISCARD || any_node(node, is_reached, t);
    for (size_t i = 0; i < node->operands.count; i++)
        track(t, operand(node, i), always_runs);
}

/* What `node` passes on or reads, or that part of it; else NULL. */
static const Node *source_of(const Survey *survey, const Node *node, uint64_t part) {
    if (node->kind == NODE_LOAD || node->kind == NODE_TEMPORARY)
        return operand(node, 0);
    const Entity *variable = node->kind == NODE_VARIABLE ? node->entity : NULL;
    if (!survey->guesses || !variable || variable->kind != ENTITY_VARIABLE || !variable->owner ||
        variable->is_pattern)
        return lasting_initializer(node);
    Tracker tracker = {node, part, variable_initializer(variable)};
    track(&tracker, function_body_of(variable->owner).block, true);
    return tracker.value;
}

static bool constant_number(const Survey *survey, const Node *node, int depth, uint32_t *number) {
    if (!node || depth > MAX_INDIRECTIONS)
        return false;
    const Node *constant = node->clang ? node_constant(survey->tree, node) : NULL;
    if (constant && constant->kind == NODE_INTEGER) {
        *number = (uint32_t)constant->number;
        return true;
    }
    bool keeps_number = node->kind == NODE_CONVERT && node->type->scalar >= SCALAR_I32 &&
                        node->type->scalar <= SCALAR_ULONG_LONG;
    return constant_number(survey, keeps_number ? operand(node, 0) : source_of(survey, node, 0),
                           depth + 1, number);
}

static bool constant_axis(const Survey *survey, const Node *node, size_t axis, uint32_t *number) {
    for (int depth = 0; node && depth <= MAX_INDIRECTIONS; depth++) {
        if (node->type->kind == SOURCE_SCALAR)
            return constant_number(survey, node, 0, number);
        node = node->kind != NODE_CONSTRUCT   ? source_of(survey, node, axis)
               : node->operands.count == AXES ? operand(node, axis)
                                              : NULL;
    }
    return false;
}

static bool constant_extent(const Survey *survey, const Node *node, uint32_t extent[AXES]) {
    for (size_t axis = 0; axis < AXES; axis++)
        if (!constant_axis(survey, node, axis, &extent[axis]))
            return false;
    return true;
}

static bool is_valid_block(const uint32_t extent[AXES]) {
    uint64_t threads = 1;
    for (int axis = 0; axis < AXES; axis++)
        threads *= extent[axis] <= CUDA_MAX_THREADS ? extent[axis] : 0;
    return threads && threads <= CUDA_MAX_THREADS && extent[2] <= CUDA_MAX_BLOCK_Z;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* A launch that CUDA would reject says nothing of the block that the kernel needs. */
static void note_block(Facts *facts, const uint32_t extent[AXES]) {
    facts->constant_blocks++;
    if (!is_valid_block(extent))
        return;
    for (int axis = 0; axis < AXES; axis++) {
        facts->shapes_differ |= facts->narrowest && facts->largest.extent[axis] != extent[axis];
        facts->largest.extent[axis] = larger(facts->largest.extent[axis], extent[axis]);
    }
    if (!facts->narrowest || extent[0] < facts->narrowest)
        facts->narrowest = extent[0];
    facts->largest.threads = larger(facts->largest.threads, extent[0] * extent[1] * extent[2]);
}

/* The launch's second child is the call that takes its grid, block and shared bytes. */
static void note_launch(const Survey *survey, Facts *facts, CXCursor launch) {
    CursorVector children = children_of(survey->facts.arena, launch);
    const Node *configuration = children.count > 1 ? tree_node(survey->tree, children.at[1]) : NULL;
    if (!configuration || configuration->kind != NODE_CALL || configuration->operands.count < 3 ||
        !configuration->entity || !strstr(configuration->entity->name, "Configur"))
        return;
    facts->launches++;
    uint32_t extent[AXES], bytes = 0;
    if (constant_extent(survey, operand(configuration, 1), extent))
        note_block(facts, extent);
    Survey guesser = {survey->tree, .guesses = true};
    if (constant_extent(&guesser, operand(configuration, 1), extent) && is_valid_block(extent) &&
        (!facts->likely_blocks || !memcmp(facts->likely, extent, sizeof extent))) {
        memcpy(facts->likely, extent, sizeof extent);
        facts->likely_blocks++;
    }
    facts->constant_bytes += constant_number(survey, operand(configuration, 2), 0, &bytes);
    facts->largest.shared_bytes = larger(facts->largest.shared_bytes, bytes);
}

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    const Survey *survey = context;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    CXCursor named = clang_getCursorReferenced(cursor);
    Facts *facts = named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_CXXMethod
                       ? map_get(&survey->facts, tree_entity(survey->tree, named))
                       : NULL;
    if (facts && cursor.kind == CXCursor_CallExpr)
        note_launch(survey, facts, cursor);
    else if (facts)
        facts->uses++;
    return CXChildVisit_Recurse;
}

static void survey_all(Survey *survey, EntityVector entities) {
    for (size_t i = 0; i < entities.count; i++)
        if (!entities.at[i]->is_library)
            clang_visitChildren(entity_cursor(entities.at[i]), note_use, survey);
}

void note_launches(Importer *im, const Unit *unit, RoutineVector kernels) {
    Survey survey = {unit->tree, {im->arena}};
    Facts *all = NEW_ARRAY(im->arena, Facts, kernels.count);
    for (size_t i = 0; i < kernels.count; i++)
        map_put(&survey.facts, kernels.at[i]->definition, &all[i]);
    survey_all(&survey, unit->functions);
    survey_all(&survey, unit->variables);
    for (size_t i = 0; i < kernels.count; i++) {
        Kernel *kernel = kernels.at[i]->function->kernel;
        const Facts *facts = &all[i];
        kernel->launched = facts->largest;
        kernel->block_is_constant = facts->largest.threads && facts->constant_blocks == facts->uses;
        if (facts->likely_blocks == facts->launches)
            memcpy(kernel->likely_block, facts->likely, sizeof facts->likely);
        kernel->narrowest_launch = facts->narrowest;
        kernel->launches_are_alike = kernel->block_is_constant && !facts->shapes_differ;
        kernel->shared_bytes_are_constant = facts->launches && facts->constant_bytes == facts->uses;
    }
}
