/* The order that a region's effects must keep, within a trip and from one trip to another. */
#include "synthesizer/elaborate/elaborate.h"
#include "synthesizer/optimize/accesses.h"
#include "synthesizer/schedule/schedule.h"

enum { FAR = 1 << 16 };

typedef struct {
    Circuit *c;
    const Region *region;
    unsigned levels; /* of loops whose trips overlap */
    DependenceVector all;
} Finder;

static void add(Finder *f, Node *from, Node *to, unsigned cycles, uint64_t distance) {
    if (distance < FAR)
        PUSH(f->c->arena, f->all, ((Dependence){from, to, cycles, distance}));
}

/* An access off chip begins with its request, and has taken effect once that is answered. */
static bool begins(const Node *node) {
    return !node->bus || node->resource->kind == RESOURCE_READ_REQUEST ||
           node->resource->kind == RESOURCE_WRITE_REQUEST;
}

static bool ends(const Node *node) {
    return !node->bus || node->resource->kind == RESOURCE_READ_DATA ||
           node->resource->kind == RESOURCE_WRITE_RESPONSE;
}

/* A bus keeps its writes in order by itself. */
static bool is_hazard(const Node *from, const Node *to) {
    bool first_writes = from->accesses.at[0]->is_write,
         second_writes = to->accesses.at[0]->is_write;
    return from != to && ends(from) && begins(to) &&
           (from->bus ? first_writes != second_writes : first_writes || second_writes);
}

/* Single accesses off chip, in the two arms of a branch. A burst's handshakes span many trips. */
static bool never_share_a_trip(const Node *from, const Node *to) {
    return from->bus && from->request && is_value(operand(from->request, 2), 1) &&
           is_value(operand(to, 2), 1) && excludes(predicate_of(from), predicate_of(to));
}

static void order_pair(Finder *f, Node *from, Node *to, bool is_earlier) {
    if (!is_hazard(from, to))
        return;
    is_earlier = is_earlier && !never_share_a_trip(from, to);
    uint64_t distance = FAR;
    FOR_EACH(Access, a, from->accesses) {
        FOR_EACH(Access, b, to->accesses) {
            if (is_earlier && may_meet_in_a_trip(a, b))
                distance = 0;
            for (unsigned level = 0; level < f->levels && distance; level++) {
                uint64_t trips = carried_distance(a, b, level);
                distance = trips == NEVER ? distance : least(distance, trips);
            }
        }
    }
    add(f, from, to, 1, distance ? most(distance, to->bypassed_trips + 1) : 0);
}

static NodeVector *list_for(Arena *arena, Map *lists, const void *key) {
    if (!map_get(lists, key))
        map_put(lists, key, NEW(arena, NodeVector));
    return map_get(lists, key);
}

static void order_accesses(Finder *f) {
    Map lists = {f->c->arena};
    FOR_EACH(Node, effect, f->region->effects) {
        if (!effect->accesses.count)
            continue;
        NodeVector *earlier =
            list_for(f->c->arena, &lists, effect->bus ? (void *)effect->bus : effect->resource);
        FOR_EACH(Node, other, *earlier) {
            order_pair(f, other, effect, true);
            order_pair(f, effect, other, false);
        }
        PUSH(f->c->arena, *earlier, effect);
    }
}

static const void *queue_of(const Node *effect) {
    if (effect->kind == NODE_SPAWN)
        return effect->callee;
    return has_handshake(effect->resource) ? effect->resource : NULL;
}

/* What passes through one handshake keeps its order, in a trip and from trip to trip. */
static void order_handshakes(Finder *f) {
    Map first = {f->c->arena}, last = {f->c->arena};
    FOR_EACH(Node, effect, f->region->effects) {
        const void *queue = queue_of(effect);
        if (!queue)
            continue;
        if (map_get(&last, queue))
            add(f, map_get(&last, queue), effect, 1, 0);
        else
            map_put(&first, queue, effect);
        map_put(&last, queue, effect);
    }
    FOR_EACH(Node, effect, f->region->effects) {
        const void *queue = queue_of(effect);
        if (queue && f->levels && map_get(&last, queue) == effect &&
            map_get(&first, queue) != effect)
            add(f, effect, map_get(&first, queue), 1, 1);
    }
}

static void order_after_request(Finder *f, Node *effect) {
    Node *request = effect->request;
    if (effect->resource->kind == RESOURCE_WRITE_REQUEST) {
        FOR_EACH(Node, source, request->sources)
            if (source->region == f->region)
                add(f, source, effect, timing_of(source).latency, 0);
    } else if (effect->resource->kind == RESOURCE_WRITE_RESPONSE) {
        FOR_EACH(Node, data, f->region->effects)
            if (data->request == request && data->resource->kind == RESOURCE_WRITE_DATA)
                add(f, data, effect, effect->bus->latency, 0);
    } else if (request->region == f->region) {
        add(f, request, effect, effect->width ? effect->bus->latency : 0, 0);
    }
}

static void order_fence(Finder *f, Node *fence) {
    FOR_EACH(Node, effect, f->region->effects)
        if (effect->bus == fence->bus && effect != fence)
            add(f, effect, fence, 1, 0);
}

static bool reaches(ObjectVector objects, const Object *object, const Bus *bus) {
    FOR_EACH(Object, other, objects)
        if (bus ? other->bus == bus : other == object && other->kind != OBJECT_ROM)
            return true;
    return false;
}

static bool call_uses(const Node *call, const Object *object, const Bus *bus) {
    const Footprint *footprint = &call->callee->frame->footprint;
    return reaches(footprint->reads, object, bus) || reaches(footprint->writes, object, bus);
}

static bool uses_any(const Node *call, ObjectVector objects) {
    FOR_EACH(Object, object, objects)
        if (call_uses(call, object, object->bus))
            return true;
    return false;
}

/* A callee has the ports of all that it uses to itself. Calls that share nothing run side by side.
 */
static bool conflicts(const Node *call, const Node *other) {
    if (call->kind == NODE_JOIN || other->kind == NODE_JOIN)
        return true;
    if (!other->callee)
        return call_uses(call, other->object, other->bus);
    if (call->kind == NODE_SPAWN && call->dataflow == other->dataflow)
        return false;
    const Footprint *footprint = &other->callee->frame->footprint;
    return call->callee == other->callee || uses_any(call, footprint->reads) ||
           uses_any(call, footprint->writes);
}

static bool starts_circuit(const Node *effect) {
    return effect->kind >= NODE_CALL && effect->kind <= NODE_JOIN;
}

static void order_calls(Finder *f) {
    NodeVector effects = f->region->effects;
    for (size_t i = 0; i < effects.count; i++) {
        Node *call = effects.at[i];
        for (size_t k = 0; starts_circuit(call) && k < effects.count; k++) {
            Node *other = effects.at[k];
            if (k < i && conflicts(call, other))
                add(f, other, call, 1, 0);
            else if (k > i && !starts_circuit(other) && conflicts(call, other))
                add(f, call, other, call->kind == NODE_CALL ? 2 : 1, 0);
        }
    }
}

DependenceVector find_dependences(Circuit *c, const Region *region, bool is_pipelined) {
    Finder f = {c, region};
    for (const Loop *loop = is_pipelined ? region->loop : NULL; loop; loop = loop->inner)
        f.levels++;
    order_accesses(&f);
    order_handshakes(&f);
    FOR_EACH(Node, effect, region->effects) {
        if (effect->request)
            order_after_request(&f, effect);
        else if (is_fence(effect))
            order_fence(&f, effect);
    }
    order_calls(&f);
    return f.all;
}
