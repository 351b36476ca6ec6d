/* Evaluates and schedules expressions, within the ports that each memory has. */
#include "ir/walk.h"
#include "passes/estimate/machine.h"

#include <math.h>

enum { CELLS = 1024, PORTS_PER_BANK = 2, AXI_LATENCY = 32, AXI_SINGLE_INTERVAL = 4 };

static const double LOAD_SETTLING = 0.4; /* the share of a cycle that a loaded value has used */

/* The last access to an address. Within one run of code, a second load is free. */
typedef struct {
    int64_t offset;
    uint64_t era, block;
    Value value;
} Cell;

struct Memory {
    const Store *store;
    double next_slot[2]; /* for reads and writes, or all in the first: when a port is next free */
    double stored;       /* when the last store to an unknown address ends */
    uint64_t era;        /* cells of earlier ones are forgotten */
    Cell cells[CELLS];
};

Value *value_in(Machine *machine, const Var *var) {
    Value *value = map_get(&machine->values, var);
    if (!value) {
        value = NEW(machine->arena, Value);
        value->memory = memory_of(machine, var);
        value->is_known = value->memory != NULL;
        map_put(&machine->values, var, value);
    }
    return value;
}

Memory *memory_of(Machine *machine, const Var *var) {
    const Store *store = map_get(&machine->model->store_of, var);
    Memory *memory = store ? map_get(&machine->memories, store) : NULL;
    if (store && !memory) {
        memory = NEW(machine->arena, Memory);
        memory->store = store;
        memory->era = 1;
        map_put(&machine->memories, store, memory);
        if (store->is_off_chip && !machine->off_chip)
            machine->off_chip = memory;
    }
    return memory;
}

void forget_value(Machine *machine, const Var *var) {
    Value *value = value_in(machine, var);
    if (value->variable)
        value->variable->is_known = false;
    else if (value->memory)
        value->memory->era++;
    else
        value->is_known = false;
}

void spend_cycles(Machine *machine, double cycles) {
    machine->cycles += machine->weight * cycles;
    machine->stage->cycles += machine->weight * cycles;
}

void end_run(Machine *machine) {
    double end = fmax(ceil(machine->finish), machine->start);
    spend_cycles(machine, end - machine->start);
    machine->start = machine->finish = end;
    machine->block++;
}

/* When an operator ends whose operands are there at `ready`. */
static double schedule(Machine *machine, double ready, double delay) {
    ready = fmax(ready, machine->start);
    bool chains = delay < 1 && ready + delay <= floor(ready) + 1;
    double end = (chains ? ready : ceil(ready)) + delay;
    machine->finish = fmax(machine->finish, end);
    return end;
}

static bool is_registers(const Store *store) {
    return !store->is_off_chip &&
           store->var->type->size <= store->banks * type_innermost(store->var->type)->size;
}

/* The cycle in which an access gets a port. Earlier accesses never hold up later ones by waiting.
 */
static double take_port(Machine *machine, Memory *memory, double ready, bool writes, bool bursts) {
    const Store *store = memory->store;
    double *slot = &memory->next_slot[0], interval = 1.0 / (PORTS_PER_BANK * store->banks);
    if (store->is_off_chip && machine->for_bambu) {
        slot = &machine->off_chip->next_slot[0];
    } else if (store->is_off_chip) {
        slot = &memory->next_slot[writes];
        interval = bursts ? 1 : AXI_SINGLE_INTERVAL;
    }
    *slot = fmax(*slot, machine->start);
    double cycle = floor(fmax(*slot, ready) + 1e-9);
    *slot += interval;
    return cycle;
}

static Cell *cell_at(Value address) {
    return &address.memory->cells[(uint64_t)address.bits / sizeof(int32_t) % CELLS];
}

/* Gives the time when a load's value is there, or a store is done. */
static double access_memory(Machine *machine, const Expr *lvalue, Value address, bool writes) {
    const Store *store = address.memory->store;
    double ready = fmax(fmax(address.ready, address.memory->stored), machine->start);
    if (is_registers(store))
        return ready;
    Transfer *transfer = map_get(&machine->model->transfer_of, lvalue);
    if (transfer)
        transfer->bytes += machine->weight * (double)lvalue->type->size;
    double end =
        take_port(machine, address.memory, ready, writes, transfer && !transfer->obstacle) + 1;
    if (!writes)
        end += LOAD_SETTLING + (store->is_off_chip && !machine->for_bambu ? AXI_LATENCY : 0);
    machine->finish = fmax(machine->finish, end);
    return end;
}

static Value address_of(Machine *machine, const Expr *lvalue) {
    if (lvalue->kind == EXPR_VAR) {
        Value *value = value_in(machine, lvalue->var);
        return lvalue->type->kind == TYPE_ARRAY ? *value : (Value){.variable = value};
    }
    if (lvalue->kind == EXPR_MEMBER) {
        Value address = address_of(machine, lvalue->member.base);
        address.bits += (int64_t)lvalue->member.field->offset;
        address.variable = NULL;
        return address;
    }
    if (lvalue->kind != EXPR_INDEX)
        return (Value){.ready = run_expr(machine, lvalue).ready};
    const Expr *base = lvalue->index.base;
    Value address =
        base->type->kind == TYPE_ARRAY ? address_of(machine, base) : run_expr(machine, base);
    Value index = run_expr(machine, lvalue->index.index);
    address.is_known &= index.is_known;
    address.bits = (int64_t)((uint64_t)address.bits + (uint64_t)index.bits * lvalue->type->size);
    address.ready = fmax(address.ready, index.ready);
    return address;
}

static Value load(Machine *machine, const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER && lvalue->member.base->kind == EXPR_VAR) {
        Value record = *value_in(machine, lvalue->member.base->var);
        size_t axis = lvalue->member.field->offset / sizeof(uint32_t);
        return (Value){record.axes != NULL, record.axes ? record.axes[axis] : 0, record.ready};
    }
    Value address = address_of(machine, lvalue);
    if (lvalue->type->kind == TYPE_ARRAY)
        return address;
    if (!address.memory)
        return address.variable ? *address.variable : (Value){.ready = address.ready};
    Cell *cell = cell_at(address);
    bool hits =
        address.is_known && cell->offset == address.bits && cell->era == address.memory->era;
    Value value = hits ? cell->value : (Value){0};
    if (hits && cell->block == machine->block && !lvalue->is_volatile)
        return value;
    value.ready = access_memory(machine, lvalue, address, false);
    if (address.is_known)
        *cell = (Cell){address.bits, address.memory->era, machine->block, value};
    return value;
}

void run_store(Machine *machine, const Expr *target, Value value) {
    Value address = address_of(machine, target);
    if (address.variable)
        *address.variable = value;
    if (!address.memory)
        return;
    address.ready = fmax(address.ready, value.ready);
    double end = access_memory(machine, target, address, true);
    if (address.is_known && type_is_scalar(target->type)) {
        *cell_at(address) = (Cell){address.bits, address.memory->era, machine->block, value};
    } else {
        address.memory->era++;
        address.memory->stored = end;
    }
}

static int64_t wrap(const Type *type, int64_t bits) {
    if (type->kind == TYPE_BOOL)
        return bits != 0;
    if (type->size >= sizeof bits)
        return bits;
    uint64_t range = UINT64_C(1) << (8 * type->size), low = (uint64_t)bits & (range - 1);
    return (int64_t)(type->is_signed && low >= range / 2 ? low - range : low);
}

/* Sizes and indices are far from 2^63, so 64-bit operands are all taken as signed. */
static bool compute(BinaryOp op, int64_t x, int64_t y, int64_t *result) {
    if ((op == OP_DIV || op == OP_REM) && (y == 0 || (y == -1 && x == INT64_MIN)))
        return false;
    uint64_t a = (uint64_t)x, b = (uint64_t)y;
    const int64_t results[] = {
        [OP_ADD] = (int64_t)(a + b),
        [OP_SUB] = (int64_t)(a - b),
        [OP_MUL] = (int64_t)(a * b),
        [OP_DIV] = op == OP_DIV ? x / y : 0,
        [OP_REM] = op == OP_REM ? x % y : 0,
        [OP_SHL] = (int64_t)(a << (b % 64)),
        [OP_SHR] = x >> (b % 64),
        [OP_AND] = x & y,
        [OP_OR] = x | y,
        [OP_XOR] = x ^ y,
        [OP_EQ] = x == y,
        [OP_NE] = x != y,
        [OP_LT] = (x < y),
        [OP_LE] = x <= y,
        [OP_GT] = (x > y),
        [OP_GE] = x >= y,
        [OP_LOGICAL_AND] = x && y,
        [OP_LOGICAL_OR] = x || y,
    };
    *result = results[op];
    return true;
}

static Value combine(const Expr *expr, Value left, Value right) {
    BinaryOp op = expr->binary.op;
    Value value = {.ready = fmax(left.ready, right.ready)};
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR) {
        bool decisive = op == OP_LOGICAL_OR;
        if ((left.is_known && left.bits == decisive) || (right.is_known && right.bits == decisive))
            return (Value){true, decisive, value.ready};
    }
    if (expr->type->kind == TYPE_POINTER) {
        value.memory = left.memory;
        right.bits = (int64_t)((uint64_t)right.bits * expr->type->element->size);
    }
    value.is_known =
        left.is_known && right.is_known && compute(op, left.bits, right.bits, &value.bits);
    return value;
}

static Value choose(Machine *machine, const Expr *expr) {
    Value condition = run_expr(machine, expr->select.condition);
    Value then = run_expr(machine, expr->select.then),
          other = run_expr(machine, expr->select.otherwise);
    Value value = !condition.is_known || condition.bits ? then : other;
    value.is_known &= condition.is_known;
    value.ready = fmax(condition.ready, fmax(then.ready, other.ready));
    return value;
}

/* memcpy or memset: a burst, which runs alone. */
static void copy(Machine *machine, const Expr *call) {
    ExprVector arguments = call->call.arguments;
    Value size = run_expr(machine, arguments.at[2]);
    double element = fmax((double)type_innermost(arguments.at[0]->type->element)->size, 1);
    double bytes = size.is_known ? (double)size.bits : GUESSED_TRIPS * element, latency = 2;
    for (size_t i = 0; i < 2; i++) {
        Value address = run_expr(machine, arguments.at[i]);
        if (i == 0 && address.memory)
            address.memory->era++;
        Transfer *transfer = map_get(&machine->model->transfer_of, arguments.at[i]);
        if (transfer) {
            transfer->bytes += machine->weight * bytes;
            latency = AXI_LATENCY;
        }
    }
    end_run(machine);
    spend_cycles(machine, machine->for_bambu ? 3 * bytes : latency + bytes / element);
}

static Value from_operands(Machine *machine, const Expr *expr) {
    Value value = {0};
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++)
        value.ready = fmax(value.ready, run_expr(machine, expr_operand(expr, i)).ready);
    return value;
}

static Value call_builtin(Machine *machine, const Expr *call) {
    BuiltinOp op = call->call.builtin->op;
    if (op != BUILTIN_MEMCPY && op != BUILTIN_MEMSET)
        return from_operands(machine, call);
    copy(machine, call);
    return (Value){0};
}

static Value apply_unary(const Expr *expr, Value value) {
    uint64_t bits = (uint64_t)value.bits;
    UnaryOp op = expr->unary.op;
    value.bits = (int64_t)(op == UNARY_NEGATE ? -bits : op == UNARY_NOT ? !bits : ~bits);
    return value;
}

/* The value, ready when the operands are. */
static Value operate(Machine *machine, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT:
        return (Value){true, expr->integer.value};
    case EXPR_VAR:
        return *value_in(machine, expr->var);
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return load(machine, expr);
    case EXPR_ADDRESS:
        return address_of(machine, expr->unary.operand);
    case EXPR_UNARY:
        return apply_unary(expr, run_expr(machine, expr->unary.operand));
    case EXPR_CAST:
        return run_expr(machine, expr->unary.operand);
    case EXPR_BINARY: {
        Value left = run_expr(machine, expr->binary.left);
        return combine(expr, left, run_expr(machine, expr->binary.right));
    }
    case EXPR_SELECT:
        return choose(machine, expr);
    case EXPR_CALL:
        return expr->call.builtin ? call_builtin(machine, expr) : run_call(machine, expr);
    case EXPR_BITCAST:
        return from_operands(machine, expr);
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_AGGREGATE:
        break;
    }
    return (Value){0};
}

Value run_expr(Machine *machine, const Expr *expr) {
    machine->budget--;
    Value value = operate(machine, expr);
    if (type_is_integer(expr->type))
        value.bits = wrap(expr->type, value.bits);
    else if (expr->type->kind == TYPE_FLOAT)
        value.is_known = false;
    double delay = machine->weight > 0 ? cost_of(expr, machine->for_bambu).delay : 0;
    if (delay > 0)
        value.ready = schedule(machine, value.ready, delay);
    return value;
}

Value foresee(Machine *machine, const Expr *expr) {
    double weight = machine->weight;
    machine->weight = 0;
    Value value = run_expr(machine, expr);
    machine->weight = weight;
    return value;
}
