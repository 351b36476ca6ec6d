/* Makes logic in a canonical form: a constant is the right operand, and comes last in a sum. */
#include "synthesizer/graph/graph.h"

#include <assert.h>

static bool is_comparison(NodeKind kind) {
    return kind == NODE_EQ || kind == NODE_ULT || kind == NODE_SLT;
}

static bool commutes(NodeKind kind) {
    return kind == NODE_AND || kind == NODE_OR || kind == NODE_XOR || kind == NODE_ADD ||
           kind == NODE_MUL || kind == NODE_EQ;
}

uint64_t fold_binary(NodeKind kind, unsigned width, uint64_t a, uint64_t b) {
    switch (kind) {
    case NODE_AND:
        return a & b;
    case NODE_OR:
        return a | b;
    case NODE_XOR:
        return a ^ b;
    case NODE_ADD:
        return a + b;
    case NODE_SUB:
        return a - b;
    case NODE_MUL:
        return a * b;
    case NODE_DIV:
        return a / b;
    case NODE_REM:
        return a % b;
    case NODE_SHL:
        return b < width ? a << b : 0;
    case NODE_SHR:
        return b < width ? a >> b : 0;
    case NODE_SAR:
        return as_signed(a, width) >> least(b, width - 1);
    case NODE_EQ:
        return a == b;
    case NODE_ULT:
        return a < b;
    default:
        assert(kind == NODE_SLT);
        return as_signed(a, width) < as_signed(b, width);
    }
}

static bool has_constant(const Node *node, NodeKind kind) {
    return node->kind == kind && is_constant(operand(node, 1));
}

static bool are_opposite(const Node *a, const Node *b) {
    return (a->kind == NODE_NOT && operand(a, 0) == b) ||
           (b->kind == NODE_NOT && operand(b, 0) == a);
}

/* If a is p & c and b is p & ~c, gives p. Sets `own` to c. */
static Node *common_factor(const Node *a, const Node *b, Node **own) {
    for (int i = 0; a->kind == NODE_AND && b->kind == NODE_AND && i < 4; i++) {
        *own = operand(a, 1 - i / 2);
        if (operand(a, i / 2) == operand(b, i % 2) && are_opposite(*own, operand(b, 1 - i % 2)))
            return operand(a, i / 2);
    }
    return NULL;
}

/* A constant mask is wiring if its ones, or its zeros, are one run. */
static Node *simplify_mask(Circuit *c, NodeKind kind, Node *a, uint64_t mask) {
    unsigned width = a->width, low = trailing_zeros(mask);
    if (mask == 0)
        return kind == NODE_AND ? constant(c, width, 0) : a;
    if (kind == NODE_XOR && mask == low_mask(width))
        return not_node(c, a);
    unsigned run = bits_for(mask) - low;
    if (mask >> low != low_mask(run))
        return NULL;
    if (kind == NODE_OR)
        return deposit(c, a, low, constant(c, run, UINT64_MAX));
    if (kind == NODE_XOR)
        return NULL;
    if (low == 0 && a->facts.max <= mask)
        return a;
    Node *field = concat(c, low ? constant(c, low, 0) : NULL, extract(c, a, low, run));
    return zero_extend(c, field, width);
}

/* Fields that do not overlap are joined by wires. */
static Node *join_fields(Circuit *c, Node *low, Node *high) {
    unsigned shift = trailing_zeros(known_factor(high));
    if (!shift || shift >= low->width || bits_for(low->facts.max) > shift)
        return NULL;
    return concat(c, extract(c, low, 0, shift), extract(c, high, shift, high->width - shift));
}

/* The width to which both were extended in this way from less, or 0. */
static unsigned extended_from(const Node *a, const Node *b, NodeKind extension) {
    unsigned width = 0;
    for (int i = 0; i < 2; i++) {
        const Node *side = i ? b : a;
        if (side->kind == extension)
            width = most(width, operand(side, 0)->width);
        else if (is_constant(side))
            width =
                most(width, (extension == NODE_ZERO_EXTEND ? unsigned_bits : signed_bits)(side));
        else
            return 0;
    }
    return width < a->width ? width : 0;
}

static Node *simplify_bitwise(Circuit *c, NodeKind kind, Node *a, Node *b) {
    Node *simple = is_constant(b) ? simplify_mask(c, kind, a, b->value) : NULL, *own;
    if (simple)
        return simple;
    if (a == b)
        return kind == NODE_XOR ? constant(c, a->width, 0) : a;
    if (are_opposite(a, b))
        return constant(c, a->width, kind == NODE_AND ? 0 : UINT64_MAX);
    if (kind == NODE_OR && ((simple = common_factor(a, b, &own)) ||
                            (simple = join_fields(c, a, b)) || (simple = join_fields(c, b, a))))
        return simple;
    unsigned narrow = extended_from(a, b, NODE_ZERO_EXTEND);
    if (!narrow)
        return NULL;
    return zero_extend(c, binary(c, kind, extract(c, a, 0, narrow), extract(c, b, 0, narrow)),
                       a->width);
}

static Node *simplify_sum(Circuit *c, NodeKind kind, Node *a, Node *b) {
    if (is_value(b, 0))
        return a;
    if (kind == NODE_SUB && a == b)
        return constant(c, a->width, 0);
    if (kind == NODE_SUB && is_constant(b))
        return with_constant(c, NODE_ADD, a, -b->value);
    if (has_constant(a, NODE_ADD) && is_constant(b))
        return with_constant(c, NODE_ADD, operand(a, 0), operand(a, 1)->value + b->value);
    if (has_constant(a, NODE_ADD))
        return binary(c, NODE_ADD, binary(c, kind, operand(a, 0), b), operand(a, 1));
    if (has_constant(b, NODE_ADD))
        return binary(c, kind, binary(c, kind, a, operand(b, 0)), operand(b, 1));
    if (kind == NODE_SUB && a->kind == NODE_ADD && (operand(a, 0) == b || operand(a, 1) == b))
        return operand(a, operand(a, 0) == b);
    return NULL;
}

static Node *simplify_product(Circuit *c, NodeKind kind, Node *a, Node *b) {
    if (!is_constant(b))
        return NULL;
    if (kind == NODE_MUL && has_constant(a, NODE_MUL) && !c->is_narrowed)
        return with_constant(c, NODE_MUL, operand(a, 0), operand(a, 1)->value * b->value);
    if (kind == NODE_MUL)
        return b->value == 0 ? b : b->value == 1 ? a : NULL;
    if (is_power_of_two(b->value))
        return kind == NODE_DIV ? with_constant(c, NODE_SHR, a, trailing_zeros(b->value))
                                : with_constant(c, NODE_AND, a, b->value - 1);
    return kind == NODE_REM && a->facts.max < b->value ? a : NULL;
}

/* Until widths are narrowed, a constant shift to the left is a product, so that addresses stay
 * linear. */
static Node *simplify_shift(Circuit *c, NodeKind kind, Node *a, Node *count) {
    unsigned width = a->width;
    if (kind == NODE_SAR && is_nonnegative(a))
        return binary(c, NODE_SHR, a, count);
    if (!is_constant(count))
        return NULL;
    if (kind != NODE_SAR && count->value >= width)
        return constant(c, width, 0);
    unsigned by = least(count->value, width - 1);
    if (kind == NODE_SHL && c->is_narrowed)
        return concat(c, by ? constant(c, by, 0) : NULL, extract(c, a, 0, width - by));
    if (kind == NODE_SHL)
        return with_constant(c, NODE_MUL, a, (uint64_t)1 << by);
    return (kind == NODE_SAR ? sign_extend : zero_extend)(c, extract(c, a, by, width - by), width);
}

static Node *simplify_equality(Circuit *c, Node *a, Node *b) {
    if (!may_be_equal(a->facts, b->facts))
        return constant(c, 1, 0);
    if (is_constant(b) && a->width == 1)
        return b->value ? a : not_node(c, a);
    if (is_constant(b) && has_constant(a, NODE_ADD))
        return with_constant(c, NODE_EQ, operand(a, 0), b->value - operand(a, 1)->value);
    return NULL;
}

static Node *simplify_comparison(Circuit *c, NodeKind kind, Node *a, Node *b) {
    if (a == b)
        return constant(c, 1, kind == NODE_EQ);
    if (kind == NODE_SLT && is_nonnegative(a) && is_nonnegative(b))
        return binary(c, NODE_ULT, a, b);
    if (kind == NODE_SLT && is_value(b, 0))
        return extract(c, a, a->width - 1, 1);
    if (kind == NODE_ULT && (a->facts.max < b->facts.residue || a->facts.residue >= b->facts.max))
        return constant(c, 1, a->facts.max < b->facts.residue);
    unsigned narrow = extended_from(a, b, kind == NODE_SLT ? NODE_SIGN_EXTEND : NODE_ZERO_EXTEND);
    if (narrow)
        return binary(c, kind, extract(c, a, 0, narrow), extract(c, b, 0, narrow));
    return kind == NODE_EQ ? simplify_equality(c, a, b) : NULL;
}

static Node *simplify(Circuit *c, NodeKind kind, Node *a, Node *b) {
    if (kind <= NODE_XOR)
        return simplify_bitwise(c, kind, a, b);
    if (kind <= NODE_SUB)
        return simplify_sum(c, kind, a, b);
    if (kind <= NODE_REM)
        return simplify_product(c, kind, a, b);
    if (kind <= NODE_SAR)
        return simplify_shift(c, kind, a, b);
    return simplify_comparison(c, kind, a, b);
}

Node *binary(Circuit *c, NodeKind kind, Node *a, Node *b) {
    assert(a->width <= WORD_BITS);
    assert(a->width == b->width || (kind >= NODE_SHL && kind <= NODE_SAR));
    unsigned width = is_comparison(kind) ? 1 : a->width;
    if (is_constant(a) && is_constant(b))
        return constant(c, width, fold_binary(kind, a->width, a->value, b->value));
    if (commutes(kind) && !is_constant(b) && (is_constant(a) || a->id > b->id))
        return binary(c, kind, b, a);
    Node *simple = simplify(c, kind, a, b);
    return simple ? simple : intern(c, kind, width, 0, NULL, (Node *[]){a, b}, 2);
}

Node *with_constant(Circuit *c, NodeKind kind, Node *a, uint64_t b) {
    bool is_shift = kind >= NODE_SHL && kind <= NODE_SAR;
    return binary(c, kind, a, constant(c, is_shift ? INDEX_BITS : a->width, b));
}

Node *not_node(Circuit *c, Node *node) {
    if (is_constant(node))
        return constant(c, node->width, ~node->value);
    if (node->kind == NODE_NOT)
        return operand(node, 0);
    return intern(c, NODE_NOT, node->width, 0, NULL, &node, 1);
}

Node *both(Circuit *c, Node *a, Node *b) {
    return binary(c, NODE_AND, a, b);
}

Node *either(Circuit *c, Node *a, Node *b) {
    return binary(c, NODE_OR, a, b);
}

enum { MAX_TERMS = 16 };

static void add_terms(Node *sum, Node **terms, size_t *count, size_t room) {
    if (sum->kind == NODE_OR && *count + 2 <= room) {
        add_terms(operand(sum, 0), terms, count, room - 1);
        add_terms(operand(sum, 1), terms, count, room);
    } else {
        terms[(*count)++] = sum;
    }
}

Node *rejoined(Circuit *c, Node *p, Node *q) {
    Node *terms[MAX_TERMS], *whole = either(c, p, q), *own;
    size_t count = 0;
    add_terms(whole, terms, &count, MAX_TERMS);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            Node *parent = are_opposite(terms[i], terms[j])
                               ? constant(c, 1, 1)
                               : common_factor(terms[i], terms[j], &own);
            if (!parent)
                continue;
            Node *rest = constant(c, 1, 0);
            for (size_t k = 0; k < count; k++)
                rest = k == i || k == j ? rest : either(c, rest, terms[k]);
            return rejoined(c, rest, parent);
        }
    }
    return whole;
}

Node *distinguishing(Node *p, Node *q) {
    Node *own;
    return common_factor(p, q, &own) ? own : p;
}

static Node *choose_bit(Circuit *c, Node *condition, Node *then, Node *otherwise) {
    if (is_constant(then))
        return then->value ? either(c, condition, otherwise)
                           : both(c, not_node(c, condition), otherwise);
    return otherwise->value ? either(c, not_node(c, condition), then) : both(c, condition, then);
}

Node *select_node(Circuit *c, Node *condition, Node *then, Node *otherwise) {
    assert(condition->width == 1 && then->width == otherwise->width);
    unsigned width = then->width;
    if (is_constant(condition) || then == otherwise)
        return is_value(condition, 0) ? otherwise : then;
    if (condition->kind == NODE_NOT)
        return select_node(c, operand(condition, 0), otherwise, then);
    if (then->kind == NODE_SELECT && operand(then, 0) == condition)
        return select_node(c, condition, operand(then, 1), otherwise);
    if (otherwise->kind == NODE_SELECT && operand(otherwise, 0) == condition)
        return select_node(c, condition, then, operand(otherwise, 2));
    if (width == 1 && (is_constant(then) || is_constant(otherwise)))
        return choose_bit(c, condition, then, otherwise);
    if (width > WORD_BITS) {
        Node *halves[2];
        for (unsigned i = 0, half = width / 2; i < 2; i++)
            halves[i] =
                select_node(c, condition, extract(c, then, i * half, i ? width - half : half),
                            extract(c, otherwise, i * half, i ? width - half : half));
        return concat(c, halves[0], halves[1]);
    }
    unsigned narrow = extended_from(then, otherwise, NODE_ZERO_EXTEND);
    if (narrow)
        return zero_extend(c,
                           select_node(c, condition, extract(c, then, 0, narrow),
                                       extract(c, otherwise, 0, narrow)),
                           width);
    return intern(c, NODE_SELECT, width, 0, NULL, (Node *[]){condition, then, otherwise}, 3);
}

Node *multiplex(Circuit *c, Node *index, Node *const *values, size_t count) {
    if (count == 1)
        return values[0];
    unsigned bit = address_bits(count) - 1;
    size_t half = (size_t)1 << bit;
    Node *low = multiplex(c, index, values, half);
    Node *high = bit < index->width ? multiplex(c, index, values + half, count - half) : NULL;
    if (!low || !high)
        return low ? low : high;
    return select_node(c, extract(c, index, bit, 1), high, low);
}

Node *remake(Circuit *c, const Node *node, Node *const *operands) {
    switch (node->kind) {
    case NODE_EXTRACT:
        return extract(c, operands[0], node->value, node->width);
    case NODE_CONCAT:
        return concat(c, operands[0], operands[1]);
    case NODE_ZERO_EXTEND:
        return zero_extend(c, operands[0], node->width);
    case NODE_SIGN_EXTEND:
        return sign_extend(c, operands[0], node->width);
    case NODE_NOT:
        return not_node(c, operands[0]);
    case NODE_SELECT:
        return select_node(c, operands[0], operands[1], operands[2]);
    case NODE_OPERATOR:
        return intern(c, NODE_OPERATOR, node->width, 0, node->callee, operands,
                      node->operands.count);
    default:
        return binary(c, node->kind, operands[0], operands[1]);
    }
}
