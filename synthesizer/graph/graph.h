/* Makes and asks about nodes. Logic and wiring are simplified as they are made, and equal ones are
 * the same node. */
#ifndef SYNTHESIZER_GRAPH_GRAPH_H
#define SYNTHESIZER_GRAPH_GRAPH_H

#include "ir/basics.h"
#include "synthesizer/hardware.h"

enum { WORD_BITS = 64, MAX_OPERANDS = 4 /* of logic */ };

/* numbers.c */
uint64_t low_mask(unsigned bits);
unsigned bits_for(uint64_t value);      /* that hold it; 0 for 0 */
unsigned address_bits(uint64_t length); /* that hold each index below it */
unsigned trailing_zeros(uint64_t value);
bool is_power_of_two(uint64_t value);
int64_t as_signed(uint64_t value, unsigned bits);
uint64_t least(uint64_t a, uint64_t b);
uint64_t most(uint64_t a, uint64_t b);
uint64_t ceil_div(uint64_t a, uint64_t b);
uint64_t modular_inverse(uint64_t odd); /* modulo 2^64 */

/* node.c */
Node *new_node(Circuit *c, NodeKind kind, unsigned width); /* distinct from all others */
/* The node with these parts, as it is. */
Node *intern(Circuit *c, NodeKind kind, unsigned width, uint64_t value, Circuit *callee,
             Node *const *operands, size_t count);
Node *operand(const Node *node, size_t index);
Node *predicate_of(const Node *effect);
Node *final_operand(const Node *node);
bool is_constant(const Node *node);
bool is_value(const Node *node, uint64_t value);
bool is_wiring(const Node *node);
bool is_logic(const Node *node);
bool is_effect(const Node *node);
bool is_extension(const Node *node);
/* Whether `source` is among the nearest nodes that `value` comes from, through wiring and those
 * that `passes` accepts. */
bool follows_from(Circuit *c, Node *value, const Node *source, bool passes(const Node *));
Region *new_region(Circuit *c, Loop *loop);
Node *add_phi(Circuit *c, Region *region, unsigned width);
Edge *add_edge(Circuit *c, Region *from, Region *to, Node *predicate);
Node *new_effect(Circuit *c, Region *region, NodeKind kind, unsigned width, Node *predicate);
Node *add_effect(Circuit *c, Region *region, NodeKind kind, unsigned width, Node *predicate);
void add_fault(Circuit *c, Region *region, Node *predicate, const char *reason);
size_t phi_index(const Node *phi);
bool loop_holds(const Loop *loop, const Region *region);
Edge *self_edge(const Region *region); /* or NULL */

/* facts.c */
Facts no_facts(unsigned width);
Facts derive_facts(const Node *node); /* from those of its operands */
Facts either_facts(Facts a, Facts b);
bool may_be_equal(Facts a, Facts b);
uint64_t known_alignment(const Node *node); /* of its value less `facts.residue` */
uint64_t known_factor(const Node *node);    /* a power of two that divides it */
bool is_nonnegative(const Node *node);
unsigned unsigned_bits(const Node *node); /* that hold its value */
unsigned signed_bits(const Node *node);
/* Some of what `p` implies, itself included. */
typedef struct {
    Node *at[24];
    size_t count;
} Conjuncts;

Conjuncts conjuncts_of(Node *p);
/* Whether, where `p` holds, `q` does; and whether `q` cannot. False if that is not evident. */
bool implies(Node *p, Node *q);
bool excludes(Node *p, Node *q);

/* wiring.c */
Node *constant(Circuit *c, unsigned width, uint64_t value);
Node *extract(Circuit *c, Node *node, unsigned low, unsigned width);
Node *concat(Circuit *c, Node *low, Node *high); /* `low` may be NULL */
/* To any width: these truncate too. */
Node *zero_extend(Circuit *c, Node *node, unsigned width);
Node *sign_extend(Circuit *c, Node *node, unsigned width);
/* `whole`, with `part` in place of its bits from `low` up. */
Node *deposit(Circuit *c, Node *whole, unsigned low, Node *part);
/* The node that gives a bit of a value, and which of its bits that is; NULL for a constant. */
const Node *source_of_bit(const Node *node, unsigned *bit);

/* logic.c */
/* On operands of `width` bits. The result is not masked. */
uint64_t fold_binary(NodeKind kind, unsigned width, uint64_t a, uint64_t b);
Node *binary(Circuit *c, NodeKind kind, Node *a, Node *b);
Node *with_constant(Circuit *c, NodeKind kind, Node *a, uint64_t b);
Node *not_node(Circuit *c, Node *node);
Node *both(Circuit *c, Node *a, Node *b);
Node *either(Circuit *c, Node *a, Node *b);
/* The same, of two paths' predicates. The arms of a branch cancel, in whatever order they meet. */
Node *rejoined(Circuit *c, Node *p, Node *q);
Node *select_node(Circuit *c, Node *condition, Node *then, Node *otherwise);
/* A condition that holds where `p` does, and not where `q` does. They exclude each other. */
Node *distinguishing(Node *p, Node *q);
/* values[index], for an index below `count`. NULL stands for one that is never chosen. */
Node *multiplex(Circuit *c, Node *index, Node *const *values, size_t count);
/* Logic or wiring like `node`, on other operands. */
Node *remake(Circuit *c, const Node *node, Node *const *operands);

/* rebuild.c */
/* Puts each node's `replacement` in its place, simplifies all again, and removes what cannot run or
 * is not used. Brings the lists of the circuit, and its dominators, up to date. */
void rebuild(Circuit *c);
Node *resolved(Circuit *c, Node *node);
Region *common_dominator(Region *a, Region *b); /* `a` may be NULL */

/* Gives what takes a node's place. Its operands have been rewritten. A phi that it makes must be
 * new, and an effect the same one. */
typedef Node *Rewrite(Circuit *c, Node *node, Node **operands, void *context);
void rewrite_graph(Circuit *c, Rewrite *rewrite, void *context); /* and rebuilds it */

/* linear.c */
typedef struct {
    Node *node;
    uint64_t scale;
} Term;

/* A sum of terms and a constant, modulo 2^bits. */
typedef struct {
    VECTOR(Term) terms;
    uint64_t constant;
    unsigned bits;
} Linear;

/* An extension hides its operand's sum if `is_opaque` says so. That may be NULL. */
typedef bool IsOpaque(Node *extension, void *context);
Linear linear_form(Arena *arena, Node *node, IsOpaque *is_opaque, void *context);
/* Whether a - b is a constant, modulo 2^*bits. */
bool constant_difference(const Linear *a, const Linear *b, uint64_t *difference, unsigned *bits);

#endif
