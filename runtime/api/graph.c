/* Graphs. An executable graph is a copy of the nodes' work, in an order that respects the edges. */
#include "runtime/api/call.h"
#include "runtime/api/graph_memory.h"
#include "runtime/api/stream.h"
#include "runtime/api/texture.h"

#include <stdlib.h>
#include <string.h>

struct CUgraphNode_st {
    cudaGraph_t graph;
    size_t index;
    Work work; /* it owns a launch's arguments */
    NodeSet after;
};

struct CUgraph_st {
    cudaGraphNode_t *nodes;
    size_t count;
};

typedef struct {
    const void *node; /* only to be compared: it may be gone */
    size_t index;
    Work work;
    NodeSet after;
} Step;

struct CUgraphExec_st {
    Step *steps;
    size_t count;
    bool frees_on_launch;
};

static bool names_memory(const Work *work) {
    return work->kind == WORK_GRAPH_ALLOCATE || work->kind == WORK_GRAPH_FREE;
}

static Work keep_work(const Work *work) {
    Work kept = *work;
    if (work->kind == WORK_LAUNCH)
        kept.launch.launch.arguments = cudac2c_copy_arguments(&work->launch);
    if (work->kind == WORK_LIBRARY)
        kept.library.call = cudac2c_copy_call(&work->library);
    if (names_memory(work))
        work->memory->users++;
    return kept;
}

static void drop_work(const Work *work) {
    if (work->kind == WORK_LAUNCH)
        free((void *)work->launch.launch.arguments);
    if (work->kind == WORK_LIBRARY)
        free((void *)work->library.call);
    if (names_memory(work))
        cudac2c_drop_graph_memory(work->memory);
}

static cudaError_t check(HandleKind kind, const void *handle) {
    return require(cudac2c_check_handle(kind, handle) == cudaSuccess);
}

static cudaError_t check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count) {
    TRY(check(HANDLE_GRAPH, graph));
    TRY(require(nodes || count == 0));
    for (size_t i = 0; i < count; i++) {
        TRY(check(HANDLE_NODE, nodes[i]));
        TRY(require(nodes[i]->graph == graph));
    }
    return cudaSuccess;
}

static cudaGraphNode_t new_node(cudaGraph_t graph, const Work *work) {
    cudaGraphNode_t node = cudac2c_new_handle(HANDLE_NODE, sizeof(*node));
    *node = (struct CUgraphNode_st){graph, graph->count, keep_work(work)};
    graph->nodes = cudac2c_resize(graph->nodes, graph->count + 1, sizeof(cudaGraphNode_t));
    graph->nodes[graph->count++] = node;
    return node;
}

static bool set_holds(NodeSet set, size_t index) {
    for (size_t i = 0; i < set.count; i++)
        if (set.at[i] == index)
            return true;
    return false;
}

void cudac2c_add_to_set(NodeSet *set, size_t index) {
    if (set_holds(*set, index))
        return;
    set->at = cudac2c_resize(set->at, set->count + 1, sizeof(*set->at));
    set->at[set->count++] = index;
}

static NodeSet copy_set(NodeSet set) {
    size_t bytes = set.count * sizeof(*set.at);
    return (NodeSet){bytes ? memcpy(cudac2c_new(bytes), set.at, bytes) : NULL, set.count};
}

void cudac2c_append_to_graph(cudaGraph_t graph, const Work *work, NodeSet *after) {
    cudaGraphNode_t node = new_node(graph, work);
    node->after = *after;
    *after = (NodeSet){0};
    cudac2c_add_to_set(after, node->index);
}

/* Edges lead to later nodes, so a node that has a successor is before one that has none. */
bool cudac2c_follows_all(cudaGraph_t graph, NodeSet last) {
    bool *is_followed = cudac2c_new(graph->count * sizeof(bool)), all_are = true;
    for (size_t i = 0; i < last.count; i++)
        is_followed[last.at[i]] = true;
    for (size_t i = graph->count; i-- > 0;) {
        all_are &= is_followed[i];
        for (size_t edge = 0; edge < graph->nodes[i]->after.count; edge++)
            is_followed[graph->nodes[i]->after.at[edge]] = true;
    }
    free(is_followed);
    return all_are;
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags) {
    if (flags != 0)
        return API_CALL(cudaErrorInvalidValue);
    return API_ANSWER(graph, cudac2c_new_handle(HANDLE_GRAPH, sizeof(**graph)));
}

static cudaError_t clone_graph(cudaGraph_t *clone, cudaGraph_t graph) {
    TRY(check(HANDLE_GRAPH, graph));
    TRY(cudaGraphCreate(clone, 0));
    for (size_t i = 0; i < graph->count; i++)
        new_node(*clone, &graph->nodes[i]->work)->after = copy_set(graph->nodes[i]->after);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    return API_CALL(clone_graph(clone, graph));
}

static cudaError_t destroy_graph(cudaGraph_t graph) {
    TRY(check(HANDLE_GRAPH, graph));
    for (size_t i = 0; i < graph->count; i++) {
        drop_work(&graph->nodes[i]->work);
        free(graph->nodes[i]->after.at);
        cudac2c_free_handle(HANDLE_NODE, graph->nodes[i]);
    }
    free(graph->nodes);
    return cudac2c_free_handle(HANDLE_GRAPH, graph);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return API_CALL(destroy_graph(graph));
}

static cudaError_t list_nodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    TRY(check(HANDLE_GRAPH, graph));
    TRY(require(count));
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->count ? graph->nodes[i] : NULL;
    if (!nodes || *count > graph->count)
        *count = graph->count;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return API_CALL(list_nodes(graph, nodes, count));
}

/* `made` tells whether `work` could be filled in. */
static cudaError_t add_node(cudaGraphNode_t *result, cudaGraph_t graph,
                            const cudaGraphNode_t *after, size_t after_count, cudaError_t made,
                            const Work *work) {
    TRY(made);
    TRY(require(result));
    TRY(check_nodes(graph, after, after_count));
    cudaGraphNode_t node = new_node(graph, work);
    for (size_t i = 0; i < after_count; i++)
        cudac2c_add_to_set(&node->after, after[i]->index);
    *result = node;
    return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t after_count) {
    Work work = {.kind = WORK_NOTHING};
    return API_CALL(add_node(node, graph, after, after_count, cudaSuccess, &work));
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaKernelNodeParams *launch) {
    Work work;
    return API_CALL(
        add_node(node, graph, after, after_count, cudac2c_make_launch(&work, launch), &work));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaMemcpy3DParms *copy) {
    Work work;
    return API_CALL(
        add_node(node, graph, after, after_count, cudac2c_make_copy(&work, copy), &work));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t after_count, void *to,
                                     const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    Work work;
    return API_CALL(add_node(node, graph, after, after_count,
                             cudac2c_make_linear_copy(&work, to, from, bytes, kind), &work));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaMemsetParams *fill) {
    Work work;
    return API_CALL(
        add_node(node, graph, after, after_count, cudac2c_make_fill(&work, fill), &work));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t after_count,
                                 const struct cudaHostNodeParams *call) {
    if (!call || !call->fn)
        return API_CALL(cudaErrorInvalidValue);
    Work work = {.kind = WORK_HOST, .host = *call};
    return API_CALL(add_node(node, graph, after, after_count, cudaSuccess, &work));
}

static cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to, size_t count) {
    TRY(check_nodes(graph, from, count));
    TRY(check_nodes(graph, to, count));
    for (size_t i = 0; i < count; i++)
        TRY(require(from[i] != to[i] && !set_holds(to[i]->after, from[i]->index)));
    for (size_t i = 0; i < count; i++)
        cudac2c_add_to_set(&to[i]->after, from[i]->index);
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
    return API_CALL(add_edges(graph, from, to, count));
}

static cudaError_t replace_launch(Work *work, const struct cudaKernelNodeParams *launch) {
    Work made;
    TRY(require(work->kind == WORK_LAUNCH));
    TRY(cudac2c_make_launch(&made, launch));
    drop_work(work);
    *work = keep_work(&made);
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *launch) {
    return API_CALL(check(HANDLE_NODE, node) == cudaSuccess ? replace_launch(&node->work, launch)
                                                            : cudaErrorInvalidValue);
}

/* Executable graphs. */

static void drop_steps(const struct CUgraphExec_st *executable) {
    for (size_t i = 0; i < executable->count; i++) {
        drop_work(&executable->steps[i].work);
        free(executable->steps[i].after.at);
    }
    free(executable->steps);
}

static bool is_ready(cudaGraphNode_t node, const bool *is_placed) {
    for (size_t i = 0; i < node->after.count; i++)
        if (!is_placed[node->after.at[i]])
            return false;
    return !is_placed[node->index];
}

/* Each sweep places the nodes whose predecessors are placed. It fails on a cycle. */
static cudaError_t order_steps(struct CUgraphExec_st *ordered, cudaGraph_t graph) {
    TRY(check(HANDLE_GRAPH, graph));
    *ordered = (struct CUgraphExec_st){.steps = cudac2c_new(graph->count * sizeof(Step))};
    bool *is_placed = cudac2c_new(graph->count * sizeof(bool));
    for (size_t before = SIZE_MAX; before != ordered->count;) {
        before = ordered->count;
        for (size_t i = 0; i < graph->count; i++) {
            cudaGraphNode_t node = graph->nodes[i];
            if (!is_ready(node, is_placed))
                continue;
            is_placed[i] = true;
            ordered->steps[ordered->count++] =
                (Step){node, node->index, keep_work(&node->work), copy_set(node->after)};
        }
    }
    free(is_placed);
    if (ordered->count == graph->count)
        return cudaSuccess;
    drop_steps(ordered);
    return cudaErrorInvalidValue;
}

static cudaError_t instantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                               unsigned long long flags) {
    struct CUgraphExec_st ordered;
    TRY(require(executable));
    TRY(order_steps(&ordered, graph));
    *executable = cudac2c_new_handle(HANDLE_EXECUTABLE, sizeof(ordered));
    ordered.frees_on_launch = flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    **executable = ordered;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
    return API_CALL(instantiate(executable, graph, flags));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 cudaGraphNode_t *error_node, char *log, size_t log_bytes) {
    if (error_node)
        *error_node = NULL;
    if (log && log_bytes > 0)
        *log = '\0';
    return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

static cudaError_t replace_step(cudaGraphExec_t executable, cudaGraphNode_t node,
                                const struct cudaKernelNodeParams *launch) {
    TRY(check(HANDLE_EXECUTABLE, executable));
    for (size_t i = 0; i < executable->count; i++)
        if (executable->steps[i].node == node)
            return replace_launch(&executable->steps[i].work, launch);
    return cudaErrorInvalidValue;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *launch) {
    return API_CALL(replace_step(executable, node, launch));
}

/* Nodes are paired in the order of their making, and edges likewise. */
static enum cudaGraphExecUpdateResult compare_step(const Step *step, cudaGraphNode_t node) {
    if (step->after.count != node->after.count)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < step->after.count; i++)
        if (step->after.at[i] != node->after.at[i])
            return cudaGraphExecUpdateErrorTopologyChanged;
    return step->work.kind == node->work.kind ? cudaGraphExecUpdateSuccess
                                              : cudaGraphExecUpdateErrorNodeTypeChanged;
}

static cudaError_t update(cudaGraphExec_t executable, cudaGraph_t graph,
                          cudaGraphNode_t *error_node, enum cudaGraphExecUpdateResult *result) {
    *error_node = NULL;
    TRY(require(result));
    *result = cudaGraphExecUpdateError;
    TRY(check(HANDLE_EXECUTABLE, executable));
    TRY(check(HANDLE_GRAPH, graph));
    *result = graph->count == executable->count ? cudaGraphExecUpdateSuccess
                                                : cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < graph->count && *result == cudaGraphExecUpdateSuccess; i++) {
        cudaGraphNode_t node = graph->nodes[executable->steps[i].index];
        *result = compare_step(&executable->steps[i], node);
        *error_node = *result == cudaGraphExecUpdateSuccess ? NULL : node;
    }
    if (*result != cudaGraphExecUpdateSuccess)
        return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < graph->count; i++) {
        Step *step = &executable->steps[i];
        Work old = step->work;
        step->work = keep_work(&graph->nodes[step->index]->work);
        drop_work(&old);
    }
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphNode_t *error_node,
                                enum cudaGraphExecUpdateResult *result) {
    cudaGraphNode_t unwanted;
    return API_CALL(update(executable, graph, error_node ? error_node : &unwanted, result));
}

/* A launch may not allocate what an earlier one did, and nothing has freed. */
static cudaError_t track_memory(cudaGraphExec_t executable) {
    const Step *steps = executable->steps;
    for (size_t i = 0; i < executable->count; i++)
        if (steps[i].work.kind == WORK_GRAPH_ALLOCATE)
            TRY(require(steps[i].work.memory->base &&
                        (!steps[i].work.memory->is_allocated || executable->frees_on_launch)));
    for (size_t i = 0; i < executable->count; i++)
        if (names_memory(&steps[i].work))
            steps[i].work.memory->is_allocated = steps[i].work.kind == WORK_GRAPH_ALLOCATE;
    return cudaSuccess;
}

static cudaError_t launch_graph(cudaGraphExec_t executable, cudaStream_t stream) {
    cudac2c_refresh_references();
    TRY(check(HANDLE_EXECUTABLE, executable));
    TRY(cudac2c_resolve_uncaptured(&stream));
    TRY(track_memory(executable));
    bool needs_quiet_host = false;
    for (size_t i = 0; i < executable->count; i++) {
        const Work *work = &executable->steps[i].work;
        cudac2c_enqueue(&stream->queue, cudac2c_task_for(work, stream->queue.device), NULL, false);
        needs_quiet_host |= cudac2c_needs_quiet_host(work);
    }
    cudac2c_pace(&stream->queue, needs_quiet_host);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return API_CALL(launch_graph(executable, stream));
}

static cudaError_t destroy_executable(cudaGraphExec_t executable) {
    TRY(check(HANDLE_EXECUTABLE, executable));
    drop_steps(executable);
    return cudac2c_free_handle(HANDLE_EXECUTABLE, executable);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return API_CALL(destroy_executable(executable));
}
