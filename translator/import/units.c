/* Finds declarations in a translation unit, and across linked ones. */
#include "translator/import/importer.h"
#include "translator/ptx.h"

typedef struct {
    Unit *unit;
    Map seen;
} Indexer;

static void add_entity(Indexer *indexer, EntityVector *list, Entity *entity) {
    if (entity->is_defined && !entity->is_pattern && set_add(&indexer->seen, entity))
        PUSH(indexer->seen.arena, *list, entity);
}

static enum CXChildVisitResult index_cursor(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    Indexer *indexer = context;
    Unit *unit = indexer->unit;
    if (is_class(cursor) || cursor.kind == CXCursor_Namespace ||
        cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_FriendDecl)
        return CXChildVisit_Recurse;
    bool is_function = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
                       cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
                       cursor.kind == CXCursor_ConversionFunction;
    if (is_function && clang_isCursorDefinition(cursor))
        add_entity(indexer, &unit->functions, tree_entity(unit->tree, cursor));
    if (cursor.kind != CXCursor_VarDecl && cursor.kind != CXCursor_UnexposedDecl)
        return CXChildVisit_Continue;
    Entity *entity = tree_entity(unit->tree, cursor);
    if (entity->kind == ENTITY_VARIABLE)
        add_entity(indexer, &unit->variables, entity);
    EntityVector instances = entity->is_library ? (EntityVector){0} : variable_instances(entity);
    for (size_t i = 0; i < instances.count; i++)
        add_entity(indexer, &unit->variables, instances.at[i]);
    return CXChildVisit_Continue;
}

/* An index that excludes precompiled declarations walks the declarations that clang gave to its
 * consumer. Those include each instantiated function, which no other walk of libclang's reaches. */
void index_unit(Importer *im, Unit *unit) {
    unit->tree = tree_create(im->arena, unit->clang);
    Indexer indexer = {unit, {im->arena}};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), index_cursor, &indexer);
}

Unit *unit_of(const Importer *im, const Entity *entity) {
    size_t i = im->units.count - 1;
    while (i > 0 && im->units.at[i]->tree != entity->tree)
        i--;
    return im->units.at[i];
}

void parse_linked_sources(Importer *im) {
    const ImportOptions *own = im->options;
    for (size_t i = 0; i < own->linked_sources.count && !im->has_linked; i++) {
        ImportOptions other = *own;
        other.flags = own->linked_sources.at[i].flags;
        im->options = &other;
        Unit *unit = parse_unit(im, own->linked_sources.at[i].path);
        im->options = own;
        if (unit)
            note_includes(im, unit);
    }
    im->has_linked = true;
}

const Unit *ptx_library(Importer *im) {
    const ImportOptions *own = im->options;
    if (im->ptx)
        return im->ptx;
    im->options = &(ImportOptions){.prefix = own->prefix};
    im->ptx = parse_unit(im, arena_printf(im->arena, "%s/%s", own->prefix, PTX_LIBRARY));
    im->options = own;
    return im->ptx;
}

Entity *find_definition(Importer *im, Entity *entity) {
    if (entity->is_defined || entity->is_library || !entity->has_external_linkage)
        return entity->is_defined ? entity : NULL;
    parse_linked_sources(im);
    const char *symbol = entity_symbol(entity);
    for (size_t i = 0; i < im->units.count; i++) {
        const Unit *unit = im->units.at[i];
        EntityVector list = entity->kind == ENTITY_VARIABLE ? unit->variables : unit->functions;
        for (size_t k = 0; k < list.count; k++)
            if (!list.at[k]->is_library && list.at[k]->has_external_linkage &&
                same_text(list.at[k]->name, entity->name) &&
                same_text(entity_symbol(list.at[k]), symbol))
                return list.at[k];
    }
    return NULL;
}
