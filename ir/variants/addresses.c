// An address is expanded into a polynomial, in 64 bits and below each sext_small in 32, whose terms are then added in
// one order: what outer loops fix comes first, so that it can be hoisted. Both rings wrap, so any order is exact. Only
// a constant crosses from the narrow one to the wide one, which is what sext_small allows.
#include "ir/evaluate.h"
#include "ir/passes/steps.h"
#include "ir/variants/plan.h"

#include <string.h>

enum { MOST_TERMS = 8, MOST_FACTORS = 3, MOST_STEPS = 64, LONGEST_CHAIN = 8 };

typedef struct Term {
    uint64_t coefficient;
    IrValue *factors[MOST_FACTORS]; // in ascending rank
    uint32_t degree;
} Term;

typedef struct Polynomial {
    Term terms[MOST_TERMS];
    uint32_t count;
    uint64_t constant;
} Polynomial;

typedef struct Orderer {
    Arena scratch;
    IrLoops loops;
    IrBuilder builder;
    uint32_t steps;
    Map emitted; // in this block: operation and operands to value
} Orderer;

// ---- Polynomials

static uint64_t rank_of(const Orderer *orderer, const IrValue *factor) {
    // What this pass has just emitted stands at the access, but belongs where its operands do.
    if (factor->op == IR_SEXT && !ir_operand(factor, 0)->block) return factor->id;
    const IrLoop *loop = factor->block ? orderer->loops.innermost[factor->block->id] : NULL;
    return (uint64_t)(loop ? loop->depth : 0) << 32 | factor->id;
}

static bool add_term(Polynomial *sum, const Term *term) {
    if (!term->degree) {
        sum->constant += term->coefficient;
        return true;
    }
    for (uint32_t index = 0; index < sum->count; index++) {
        Term *like = &sum->terms[index];
        if (memcmp((const void *)like->factors, (const void *)term->factors, sizeof term->factors) != 0) continue;
        like->coefficient += term->coefficient;
        return true;
    }
    if (sum->count == MOST_TERMS) return false;
    sum->terms[sum->count++] = *term;
    return true;
}

// The constant is the term after the last.
static Term term_at(const Polynomial *polynomial, uint32_t index) {
    return index < polynomial->count ? polynomial->terms[index] : (Term){.coefficient = polynomial->constant};
}

static bool add_scaled(Polynomial *sum, const Polynomial *addend, uint64_t scale) {
    for (uint32_t index = 0; index <= addend->count; index++) {
        Term term = term_at(addend, index);
        term.coefficient *= scale;
        if (!add_term(sum, &term)) return false;
    }
    return true;
}

static bool multiply_term(const Orderer *orderer, Term *product, Term other) {
    if (product->degree + other.degree > MOST_FACTORS) return false;
    product->coefficient *= other.coefficient;
    for (uint32_t index = 0; index < other.degree; index++) {
        uint32_t place = product->degree++;
        for (; place && rank_of(orderer, product->factors[place - 1]) > rank_of(orderer, other.factors[index]); place--)
            product->factors[place] = product->factors[place - 1];
        product->factors[place] = other.factors[index];
    }
    return true;
}

static bool multiply(const Orderer *orderer, Polynomial *product, const Polynomial *left, const Polynomial *right) {
    for (uint32_t first = 0; first <= left->count; first++) {
        for (uint32_t second = 0; second <= right->count; second++) {
            Term term = term_at(left, first);
            if (!multiply_term(orderer, &term, term_at(right, second))) return false;
            if (term.coefficient && !add_term(product, &term)) return false;
        }
    }
    return true;
}

// ---- Emitting

// Reuses what this block has, so that factors that are equal are the same value at once.
static IrValue *emit(Orderer *orderer, IrOp op, IrType type, IrValue *left, IrValue *right) {
    const uint32_t key[] = {op, left->id, right ? right->id : 0};
    IrValue *value = map_find(&orderer->emitted, key, sizeof key);
    if (value) return value;
    value = ir_emit_folded(&orderer->builder, op, type, 0, (IrValue *[]){left, right}, right ? 2 : 1);
    *map_insert(&orderer->scratch, &orderer->emitted, key, sizeof key) = value;
    return value;
}

// Terms that are the same for the whole launch come last, as they are what tells neighbouring rows apart.
static bool comes_before(const Orderer *orderer, const Term *left, const Term *right) {
    uint64_t keys[2][MOST_FACTORS + 1] = {0};
    for (uint32_t side = 0; side < 2; side++) {
        const Term *term = side ? right : left;
        bool is_uniform = true;
        for (uint32_t index = 0; index < term->degree; index++) {
            const IrValue *factor = term->factors[term->degree - 1 - index];
            keys[side][index + 1] = rank_of(orderer, factor) + 1;
            is_uniform &= (ir_has_property(factor, IR_CONVERTS) ? ir_operand(factor, 0) : factor)->op == IR_ARGUMENT;
        }
        keys[side][0] = keys[side][1] >> 32 << 1 | is_uniform;
    }
    uint32_t index = 0;
    while (index < MOST_FACTORS && keys[0][index] == keys[1][index]) index++;
    return keys[0][index] < keys[1][index];
}

// Leaves out the constant.
static IrValue *emit_terms(Orderer *orderer, Polynomial *polynomial, IrType type) {
    IrFunction *function = orderer->builder.function;
    IrValue *sum = ir_constant(function, type, 0);
    while (polynomial->count) {
        Term *first = polynomial->terms;
        for (uint32_t index = 1; index < polynomial->count; index++) {
            if (comes_before(orderer, &polynomial->terms[index], first)) first = &polynomial->terms[index];
        }
        IrValue *product = first->factors[0];
        for (uint32_t index = 1; index < first->degree; index++)
            product = emit(orderer, IR_MUL, type, product, first->factors[index]);
        product = emit(orderer, IR_MUL, type, product, ir_constant(function, type, first->coefficient));
        sum = emit(orderer, IR_ADD, type, sum, product);
        *first = polynomial->terms[--polynomial->count];
    }
    return sum;
}

// ---- Expanding

static Polynomial single(IrValue *value) {
    if (value->op == IR_CONST) return (Polynomial){.constant = value->imm};
    return (Polynomial){.terms = {{1, {value}, 1}}, .count = 1};
}

static Polynomial expand(Orderer *orderer, IrValue *value);

static Polynomial expand_index(Orderer *orderer, IrValue *extension) {
    Polynomial index = expand(orderer, ir_operand(extension, 0));
    int64_t constant = ir_extend_sign(IR_I32, index.constant & UINT32_MAX);
    if (constant < -IR_LARGEST_INDEX_OFFSET || constant > IR_LARGEST_INDEX_OFFSET) return single(extension);
    Polynomial wide = single(emit(orderer, IR_SEXT, IR_I64, emit_terms(orderer, &index, IR_I32), NULL));
    wide.constant += (uint64_t)constant;
    return wide;
}

static Polynomial expand(Orderer *orderer, IrValue *value) {
    if (++orderer->steps > MOST_STEPS) return single(value);
    if (value->op == IR_SEXT_SMALL) return expand_index(orderer, value);
    bool is_shift = ir_has_immediate(value, IR_SHL) && ir_immediate(value) < UINT64_C(8) * ir_type_size(value->type);
    if (value->op != IR_ADD && value->op != IR_SUB && value->op != IR_MUL && !is_shift) return single(value);
    Polynomial left = expand(orderer, ir_operand(value, 0));
    Polynomial right = expand(orderer, ir_operand(value, 1));
    if (is_shift) right.constant = UINT64_C(1) << right.constant;
    if (value->op == IR_ADD || value->op == IR_SUB)
        return add_scaled(&left, &right, value->op == IR_ADD ? 1 : UINT64_MAX) ? left : single(value);
    Polynomial product = {0};
    return multiply(orderer, &product, &left, &right) ? product : single(value);
}

static IrValue *order_address(Orderer *orderer, IrValue *address) {
    Polynomial sum = {0};
    IrValue *base = address;
    orderer->steps = 0;
    for (uint32_t step = 0; step < LONGEST_CHAIN && base->op == IR_OFFSET; step++, base = ir_operand(base, 0)) {
        Polynomial amount = expand(orderer, ir_operand(base, 1));
        if (!add_scaled(&sum, &amount, 1)) return address;
    }
    // An offset into other memory may be a pointer's own bits, which have to stay recognisable.
    if (base->op != IR_ARGUMENT) return address;
    IrValue *element = emit(orderer, IR_OFFSET, IR_PTR, base, emit_terms(orderer, &sum, IR_I64));
    return emit(orderer, IR_OFFSET, IR_PTR, element, ir_constant(orderer->builder.function, IR_I64, sum.constant));
}

// Loads of one address share the first, unless something is written between them.
static void order_block(Orderer *orderer, const IrBlock *block) {
    orderer->emitted = (Map){0};
    uint32_t writes = 0;
    IR_EACH_VALUE (value, block) {
        writes += ir_has_property(value, IR_WRITES | IR_CONVERGES);
        if (value->op != IR_LOAD && value->op != IR_STORE) continue;
        orderer->builder = ir_build_before(value);
        value->operands[0] = order_address(orderer, ir_operand(value, 0));
        if (value->op != IR_LOAD) continue;
        const uint32_t key[] = {value->operands[0]->id, writes, value->type, (uint32_t)value->imm};
        void **earlier = map_insert(&orderer->scratch, &orderer->emitted, key, sizeof key);
        if (*earlier) {
            ir_replace_value(value, *earlier);
        } else {
            *earlier = value;
        }
    }
}

void ir_order_addresses(IrFunction *function) {
    ir_number_values(function);
    ir_hoist_invariants(function);
    Orderer orderer = {0};
    IrDominators dominators = ir_find_dominators(function, &orderer.scratch);
    orderer.loops = ir_find_loops(function, &dominators, &orderer.scratch);
    for (uint32_t position = 0; position < dominators.count; position++)
        order_block(&orderer, dominators.order[position]);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_SEXT_SMALL) value->op = IR_SEXT;
        }
    }
    arena_free(&orderer.scratch);
    ir_remove_dead_values(function);
    ir_hoist_invariants(function);
    ir_simplify(function);
}
