/* Runs loops on the machine. A long loop is sampled at evenly spread trips. Of a pipelined loop,
 * the first trips are overlapped to find its interval. */
#include "ir/query.h"
#include "translator/estimate/statements.h"

#include <math.h>

enum { MAX_TRIPS_RUN = 4096, PIPELINE_PROBES = 5 };

/* Moves the loop's counters on by `trips`. False if its step is not just such increments. */
static bool skip_trips(Machine *machine, const Stmt *loop, int64_t trips) {
    bool is_linear = loop->loop.step.first != NULL;
    FOR_STMTS(step, loop->loop.step) {
        Counting counting;
        if (!is_increment(step, &counting) || expr_mentions(counting.stride, counting.counter) ||
            uses_of(&effects_of(machine, &loop->body)->usages, counting.counter) &
                (USE_WRITE | USE_LEND)) {
            is_linear = false;
            continue;
        }
        Value stride = foresee(machine, counting.stride),
              *counter = value_in(machine, counting.counter);
        uint64_t distance = (uint64_t)stride.bits * (uint64_t)trips;
        counter->bits =
            (int64_t)((uint64_t)counter->bits + (counting.counts_down ? -distance : distance));
        counter->is_known &= stride.is_known;
    }
    return is_linear;
}

static bool holds_at(Machine *machine, const Stmt *loop, int64_t trip) {
    skip_trips(machine, loop, trip);
    Value condition = foresee(machine, loop->loop.condition);
    skip_trips(machine, loop, -trip);
    return condition.is_known && condition.bits;
}

/* By bisection, for a loop that only counts; -1 for any other. */
static int64_t count_trips(Machine *machine, Stmt *loop) {
    const Effects *body = effects_of(machine, &loop->body);
    Expr *condition = loop->loop.condition;
    if (!condition || loop->loop.test_last || body->has_jump || !skip_trips(machine, loop, 0) ||
        !is_invariant(condition, &body->usages) || !foresee(machine, condition).is_known ||
        (condition->kind == EXPR_BINARY && condition->binary.op == OP_NE))
        return -1;
    int64_t low = 0, high = 0; /* the condition holds before `low`, and fails at `high` */
    for (; holds_at(machine, loop, high); high = 2 * high + 1) {
        if (high > INT32_MAX)
            return -1;
        low = high + 1;
    }
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (holds_at(machine, loop, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The stages of a dataflow loop overlap, so a trip takes as long as the slowest. */
static void run_overlapped(Machine *machine, const Stmt *loop, double trips) {
    double start = machine->cycles, slowest = 0;
    FOR_STMTS(stage, loop->body) {
        double before = machine->cycles;
        run_stmt(machine, stage);
        slowest = fmax(slowest, machine->cycles - before);
    }
    machine->cycles = start + slowest + (machine->cycles - start - slowest) / trips;
}

static Flow run_trip(Machine *machine, const Stmt *loop, double trips) {
    Flow flow = {FLOW_ON};
    if (loop->loop.hints.dataflow && !machine->for_bambu)
        run_overlapped(machine, loop, trips);
    else
        flow = run_from(machine, loop->body.first);
    /* In Bambu a counter steps alongside the trip's other work. */
    double weight = machine->weight;
    machine->weight = machine->for_bambu ? 0 : weight;
    if (flow.kind == FLOW_ON || flow.kind == FLOW_CONTINUE)
        flow = run_from(machine, loop->loop.step.first);
    machine->weight = weight;
    return flow;
}

static bool is_rolled(const Machine *machine, const Stmt *loop) {
    return !set_has(&machine->model->unrolled, loop);
}

/* A rolled trip starts a run of code, which takes a cycle at least. */
static void start_trip(Machine *machine, const Stmt *loop, int64_t trip) {
    if (machine->is_flat || !is_rolled(machine, loop))
        return;
    machine->finish = fmax(machine->finish, machine->start + 1);
    machine->hoisted = 0;
    machine->continues_loop = trip > 0;
    mark_writes(machine, &loop->body, machine->depth);
    mark_writes(machine, &loop->loop.step, machine->depth);
}

static int64_t trips_together(const Stmt *loop) {
    return loop->loop.hints.unroll > 1 ? loop->loop.hints.unroll : 1;
}

static void run_sampled(Machine *machine, const Stmt *loop, int64_t trips) {
    int64_t group = is_rolled(machine, loop) ? trips_together(loop) : 1,
            groups = (trips + group - 1) / group;
    int64_t samples = groups < (int64_t)machine->samples ? groups : (int64_t)machine->samples;
    double weight = machine->weight;
    machine->weight *= samples ? (double)groups / (double)samples : 1;
    machine->has_skipped |= samples < groups;
    int64_t trip = 0;
    for (int64_t sample = 0; sample < samples && machine->budget > 0; sample++) {
        int64_t first = (2 * sample + 1) * groups / (2 * samples) * group;
        if (first > trip) {
            skip_trips(machine, loop, first - trip);
            forget_writes(machine, &loop->body, false);
        }
        start_trip(machine, loop, first);
        for (trip = first; trip < first + group && trip < trips; trip++)
            run_trip(machine, loop, (double)trips);
        if (is_rolled(machine, loop))
            end_unless_flat(machine);
    }
    skip_trips(machine, loop, trips - trip);
    if (samples < groups)
        forget_writes(machine, &loop->body, false);
    machine->weight = weight;
}

static void run_pipelined(Machine *machine, const Stmt *loop, int64_t trips) {
    int64_t probes = trips < PIPELINE_PROBES ? trips : PIPELINE_PROBES;
    double start = machine->start, first_end = start, weight = machine->weight;
    machine->weight *= probes ? (double)trips / (double)probes : 1; /* for the bytes moved */
    machine->is_flat = true;
    for (int64_t trip = 0; trip < probes; trip++) {
        machine->start = start + (double)trip;
        machine->finish = fmax(machine->finish, machine->start + 1);
        machine->block++;
        run_trip(machine, loop, (double)trips);
        if (trip == 0)
            first_end = ceil(machine->finish);
    }
    machine->is_flat = false;
    machine->weight = weight;
    double interval = probes > 1 ? (ceil(machine->finish) - first_end) / (double)(probes - 1) : 1;
    if (trips > 0)
        spend_cycles(machine, first_end - start + fmax(interval, 1) * (double)(trips - 1));
    machine->start = machine->finish = ceil(machine->finish);
    skip_trips(machine, loop, trips - probes);
    forget_writes(machine, &loop->body, trips > probes);
}

static void note_guess(Machine *machine, const Stmt *loop) {
    Estimate *estimate = machine->model->estimate;
    for (size_t i = 0; i < estimate->guessed_loops.count; i++)
        if (estimate->guessed_loops.at[i].line == loop->at.line)
            return;
    PUSH(machine->model->module->arena, estimate->guessed_loops, loop->at);
}

static void run_counted(Machine *machine, const Stmt *loop, int64_t trips) {
    if (loop->loop.hints.pipeline && !machine->for_bambu && !machine->is_flat)
        run_pipelined(machine, loop, trips);
    else
        run_sampled(machine, loop, trips);
}

static void run_guessed(Machine *machine, const Stmt *loop) {
    note_guess(machine, loop);
    forget_writes(machine, &loop->loop.step, false);
    uint64_t most = loop->loop.hints.max_trips;
    run_counted(machine, loop, most ? (int64_t)most : GUESSED_TRIPS);
}

/* Trip by trip, for as long as the condition is known. */
static Flow run_stepwise(Machine *machine, const Stmt *loop) {
    for (int64_t trip = 0; trip < MAX_TRIPS_RUN && machine->budget > 0; trip++) {
        Value goes_on = {true, true};
        if (loop->loop.condition && (trip > 0 || !loop->loop.test_last))
            goes_on = foresee(machine, loop->loop.condition);
        if (!goes_on.is_known) {
            run_guessed(machine, loop);
            break;
        }
        if (!goes_on.bits)
            break;
        if (trip % trips_together(loop) == 0)
            start_trip(machine, loop, trip);
        Flow flow = run_trip(machine, loop, 1);
        if (is_rolled(machine, loop) && (trip + 1) % trips_together(loop) == 0)
            end_unless_flat(machine);
        if (flow.kind != FLOW_ON)
            return flow.kind == FLOW_BREAK ? (Flow){FLOW_ON} : flow;
        /* With no condition, it ends by a jump that depends on data. */
        if ((!loop->loop.condition && trip + 1 == GUESSED_TRIPS) || trip + 1 == MAX_TRIPS_RUN) {
            note_guess(machine, loop);
            break;
        }
    }
    if (machine->budget <= 0)
        note_guess(machine, loop);
    return (Flow){FLOW_ON};
}

Flow run_loop(Machine *machine, Stmt *loop) {
    if (loop->loop.counter)
        run_stmt(machine, loop->loop.counter);
    if (!is_rolled(machine, loop))
        return run_stepwise(machine, loop);
    end_unless_flat(machine);
    double outer_hoisted = machine->hoisted;
    machine->hoisted = 0;
    machine->depth += machine->for_bambu;
    Flow flow = {FLOW_ON};
    int64_t trips = count_trips(machine, loop);
    if (trips < 0)
        flow = run_stepwise(machine, loop);
    else
        run_counted(machine, loop, trips);
    machine->depth -= machine->for_bambu;
    spend_cycles(machine, ceil(machine->hoisted));
    machine->hoisted = outer_hoisted;
    mark_writes(machine, &loop->body, machine->depth);
    mark_writes(machine, &loop->loop.step, machine->depth);
    return flow;
}
