/* Paths, and how they part and meet. Paths that meet in one region choose their values by
 * predicate. Paths from different regions, or from a loop that has ended, meet in a new one,
 * through phis. */
#include "synthesizer/lower/lowering.h"

#include <string.h>

enum { CHUNK_SLOTS = 32 };

typedef struct Chunk {
    unsigned owner;
    Node *values[CHUNK_SLOTS];
} Chunk;

size_t new_slot(Lowering *l, unsigned width) {
    PUSH(l->arena, l->slot_widths, width);
    return l->slot_widths.count - 1;
}

size_t first_slot(Lowering *l, Object *registers) {
    if (!registers->first_slot) {
        registers->first_slot = new_slot(l, 0) + 1;
        for (size_t i = 0; i < registers->cells.count; i++)
            new_slot(l, 8 * registers->cells.at[i].bytes);
    }
    return registers->first_slot;
}

static Chunk *chunk_at(const Path *path, size_t index) {
    return index < path->chunk_count ? path->chunks[index] : NULL;
}

static Node *stored_value(const Path *path, size_t slot) {
    const Chunk *chunk = chunk_at(path, slot / CHUNK_SLOTS);
    return chunk ? chunk->values[slot % CHUNK_SLOTS] : NULL;
}

Node *slot_value(const Lowering *l, const Path *path, size_t slot) {
    Node *value = stored_value(path, slot);
    return value ? value : constant(l->c, l->slot_widths.at[slot], 0);
}

static void copy_chunk_list(Lowering *l, Path *path, size_t count) {
    Chunk **chunks = NEW_ARRAY(l->arena, Chunk *, count);
    if (path->chunk_count)
        memcpy(chunks, path->chunks, path->chunk_count * sizeof *chunks);
    path->chunks = chunks;
    path->chunk_count = count;
}

/* A path with no owner shares even its list of chunks. */
static void store_value(Lowering *l, Path *path, size_t slot, Node *value) {
    size_t index = slot / CHUNK_SLOTS;
    if (stored_value(path, slot) == value)
        return;
    if (!path->owner || index >= path->chunk_count)
        copy_chunk_list(l, path, most(path->chunk_count, index + 1));
    if (!path->owner)
        path->owner = ++l->owners;
    Chunk *chunk = path->chunks[index];
    if (!chunk || chunk->owner != path->owner) {
        path->chunks[index] = NEW(l->arena, Chunk);
        if (chunk)
            *path->chunks[index] = *chunk;
        path->chunks[index]->owner = path->owner;
    }
    path->chunks[index]->values[slot % CHUNK_SLOTS] = value;
}

void set_slot(Lowering *l, size_t slot, Node *value) {
    store_value(l, &l->path, slot, value);
}

static void restrict_path(Lowering *l, Path *path, Node *condition) {
    path->predicate = both(l->c, path->predicate, condition);
    if (is_value(path->predicate, 0))
        path->region = NULL;
}

Path branch_off(Lowering *l, Node *condition) {
    l->path.owner = 0;
    Path taken = l->path;
    restrict_path(l, &taken, condition);
    restrict_path(l, &l->path, not_node(l->c, condition));
    return taken;
}

Path take_path(Lowering *l) {
    return branch_off(l, constant(l->c, 1, 1));
}

static SlotVector differing_slots(Lowering *l, const Path *paths, size_t count) {
    SlotVector slots = {0};
    for (size_t index = 0; index * CHUNK_SLOTS < l->slot_widths.count; index++) {
        bool is_shared = true;
        for (size_t i = 1; i < count; i++)
            is_shared &= chunk_at(&paths[i], index) == chunk_at(paths, index);
        for (size_t slot = index * CHUNK_SLOTS; !is_shared && slot / CHUNK_SLOTS == index; slot++) {
            size_t i = 1;
            while (i < count && stored_value(&paths[i], slot) == stored_value(paths, slot))
                i++;
            if (i < count)
                PUSH(l->arena, slots, slot);
        }
    }
    return slots;
}

/* A slot that one of the paths has never set holds nothing that the program may read. */
static Path select_between(Lowering *l, Path a, Path b) {
    SlotVector slots = differing_slots(l, (Path[]){a, b}, 2);
    Node *takes_b = distinguishing(b.predicate, a.predicate);
    for (size_t i = 0; i < slots.count; i++) {
        Node *one = stored_value(&a, slots.at[i]), *other = stored_value(&b, slots.at[i]);
        Node *value = !one ? other : !other ? one : select_node(l->c, takes_b, other, one);
        if (one && other && !value->name)
            value->name = one->name ? one->name : other->name;
        store_value(l, &a, slots.at[i], value);
    }
    a.predicate = rejoined(l->c, a.predicate, b.predicate);
    return a;
}

static void add_path_edge(Lowering *l, const Path *path, const Header *header) {
    Edge *edge = add_edge(l->c, path->region, header->region, path->predicate);
    for (size_t i = 0; i < header->slots.count; i++) {
        Node *value = slot_value(l, path, header->slots.at[i]), *phi = header->region->phis.at[i];
        PUSH(l->arena, edge->values, value);
        if (!phi->name)
            phi->name = value->name;
    }
}

/* The current path goes on in a new region, which `paths` lead to. */
static Header enter_region(Lowering *l, const Path *paths, size_t count, SlotVector slots) {
    Header header = {new_region(l->c, l->loop), slots};
    for (size_t i = 0; i < slots.count; i++)
        add_phi(l->c, header.region, l->slot_widths.at[slots.at[i]]);
    for (size_t i = 0; i < count; i++)
        add_path_edge(l, &paths[i], &header);
    for (size_t i = 0; i < slots.count; i++)
        set_slot(l, slots.at[i], header.region->phis.at[i]);
    l->path.region = header.region;
    l->path.predicate = constant(l->c, 1, 1);
    return header;
}

/* The last paths to part are merged first, so that their predicates cancel. */
void merge(Lowering *l, const Path *paths, size_t count) {
    PathVector groups = {0};
    for (size_t i = 0; i <= count; i++) {
        Path path = i ? paths[count - i] : l->path;
        size_t k = 0;
        while (k < groups.count && groups.at[k].region != path.region)
            k++;
        if (k < groups.count)
            groups.at[k] = select_between(l, groups.at[k], path);
        else if (path.region)
            PUSH(l->arena, groups, path);
    }
    if (!groups.count)
        return;
    l->path = groups.at[0];
    if (groups.count > 1 || l->path.region->loop != l->loop) {
        l->path.owner = 0;
        enter_region(l, groups.at, groups.count, differing_slots(l, groups.at, groups.count));
    }
}

Header *open_header(Lowering *l, Footprint written) {
    SlotVector slots = {0};
    FOR_EACH(Object, object, written.writes)
        for (size_t i = 0; i < object->cells.count; i++)
            PUSH(l->arena, slots, first_slot(l, object) + i);
    Path entry = take_path(l);
    Header *header = NEW(l->arena, Header);
    *header = enter_region(l, &entry, entry.region != NULL, slots);
    Node **phi = header->region->phis.at;
    FOR_EACH(Object, object, written.writes)
        for (size_t i = 0; i < object->cells.count; i++)
            (*phi++)->name = object->name;
    return header;
}

void jump_back(Lowering *l, const Header *header) {
    Path path = take_path(l);
    if (path.region)
        add_path_edge(l, &path, header);
}
