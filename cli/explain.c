// Checks are read from the variants' final code, and the other decisions from the passes' remarks. The copies that
// inlining, unrolling and merging make of one place in the source are reported once.
#include "cli/explain.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 64 };

// In the order in which they are printed for a line.
typedef enum Topic { TOPIC_CHECK, TOPIC_MERGING, TOPIC_WIDENING } Topic;

typedef struct Note {
    SourcePosition position;
    Topic topic;
    const char *text;
} Note;

// The checks at one place in the source that throw one type.
typedef struct Site {
    SourcePosition position;
    const char *exception;
    const char *reason; // why the fast variants keep it; NULL if they do not
} Site;

// What the optimiser made of the checks at one place.
typedef struct Verdict {
    bool is_provable, is_unprovable, is_hoisted;
} Verdict;

struct CliExplanation {
    const IrKernel *kernel;
    Arena *arena;
    uint32_t fast_count;
    Map verdicts, site_names;
    VEC(Site *) sites;
    VEC(Note) notes;
};

static SourcePosition position_of(const CliExplanation *explanation, const IrLocation *location) {
    const IrModule *module = explanation->kernel->function->module;
    IrTrace trace = ir_trace_location(module, explanation->arena, location);
    if (!trace.count) trace = ir_trace_location(module, explanation->arena, explanation->kernel->location);
    SourcePosition position = trace.count ? trace.items[0] : (SourcePosition){0};
    if (!position.method) position.method = explanation->kernel->name;
    if (!position.line) position.file = position.method;
    return position;
}

// Finds or adds the zeroed record with this name.
static void *find_record(Arena *arena, Map *map, SourcePosition position, const char *detail, size_t size) {
    const char *name = arena_format(arena, "%s %u %u %s", position.method, position.line, position.il_offset, detail);
    void **record = map_insert(arena, map, name, strlen(name));
    if (!*record) *record = ARENA_ARRAY(arena, uint8_t, size);
    return *record;
}

static Verdict *verdict_at(CliExplanation *explanation, const IrLocation *location) {
    return find_record(explanation->arena, &explanation->verdicts, position_of(explanation, location), "",
                       sizeof(Verdict));
}

// ---- Checks

static bool depends_on_memory(const IrValue *value, uint32_t *steps) {
    if (ir_has_property(value, IR_READS)) return true;
    for (uint32_t index = 0; index < value->operand_count && ++*steps < MOST_STEPS; index++) {
        if (depends_on_memory(ir_operand(value, index), steps)) return true;
    }
    return false;
}

static const char *find_reason(CliExplanation *explanation, const IrValue *check, const char *exception) {
    const Verdict *verdict = verdict_at(explanation, check->location);
    uint32_t steps = 0;
    if (verdict->is_hoisted) return "it is tested once before the loop, and in the loop only if that test fails";
    if (verdict->is_provable && !verdict->is_unprovable && !explanation->fast_count)
        return "it costs too little to be worth a fast variant";
    if (check->op != IR_CHECK) return "the code throws here";
    bool is_index = !strcmp(exception, "IndexOutOfRangeException");
    if (depends_on_memory(ir_operand(check, 0), &steps)) {
        return is_index ? "the index or the length is read from memory; clamp or mask the index, and the host can "
                          "test it once"
                        : "it depends on a value that is read from memory";
    }
    return is_index ? "the index has no known range; use sums and products of indices, counters and arguments, or "
                      "Math.Clamp"
                    : "it does not follow from the launch's indices and arguments";
}

static void visit_checks(CliExplanation *explanation, const IrFunction *function, bool is_fastest) {
    VEC_EACH (location, function->hoisted_checks) verdict_at(explanation, *location)->is_hoisted |= is_fastest;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (value->op != IR_CHECK && value->op != IR_EXCEPTION) continue;
            const char *type = function->module->faults.items[value->imm].exception;
            const char *exception = arena_copy_text(explanation->arena, type, strcspn(type, ",["));
            if (strrchr(exception, '.')) exception = strrchr(exception, '.') + 1;
            SourcePosition position = position_of(explanation, value->location);
            Site *site = find_record(explanation->arena, &explanation->site_names, position, exception, sizeof(Site));
            if (!site->exception) VEC_PUSH(explanation->arena, explanation->sites, site);
            site->position = position;
            site->exception = exception;
            if (is_fastest) site->reason = find_reason(explanation, value, exception);
        }
    }
}

static const char *describe_site(const CliExplanation *explanation, const Site *site) {
    if (!site->reason)
        return arena_format(explanation->arena, "check for %s is only in the general variant", site->exception);
    return arena_format(explanation->arena, "check for %s remains: %s", site->exception, site->reason);
}

CliExplanation *cli_start_explanation(const IrKernel *kernel, IrVariants variants) {
    CliExplanation *explanation = ARENA_NEW(kernel->arena, CliExplanation);
    *explanation = (CliExplanation){.kernel = kernel, .arena = kernel->arena, .fast_count = variants.list.count - 1};
    VEC_EACH (remark, kernel->remarks) {
        if (remark->kind == IR_REMARK_CHECK_REMOVED) verdict_at(explanation, remark->location)->is_provable = true;
        if (remark->kind == IR_REMARK_CHECK_KEPT) verdict_at(explanation, remark->location)->is_unprovable = true;
    }
    visit_checks(explanation, variants.list.items[0].function, true);
    visit_checks(explanation, VEC_LAST(variants.list).function, false);
    VEC_EACH (site, explanation->sites)
        VEC_PUSH(kernel->arena, explanation->notes,
                 (Note){(*site)->position, TOPIC_CHECK, describe_site(explanation, *site)});
    return explanation;
}

// ---- Printing

static void add_note(CliExplanation *explanation, const IrLocation *location, Topic topic, const char *verdict,
                     const char *text) {
    VEC_PUSH(
        explanation->arena, explanation->notes,
        (Note){position_of(explanation, location), topic, arena_format(explanation->arena, "%s: %s", verdict, text)});
}

static void add_remarks(CliExplanation *explanation) {
    const IrKernel *kernel = explanation->kernel;
    if (!explanation->notes.count) add_note(explanation, NULL, TOPIC_CHECK, "no checks", "nothing in it can throw");
    bool is_widened = false;
    VEC_EACH (remark, kernel->remarks) {
        const IrLocation *location = remark->location;
        if (remark->kind == IR_REMARK_MERGED) add_note(explanation, location, TOPIC_MERGING, "merged", remark->text);
        if (remark->kind == IR_REMARK_NOT_MERGED)
            add_note(explanation, location, TOPIC_MERGING, "not merged", remark->text);
        if (remark->kind != IR_REMARK_WIDENED) continue;
        add_note(explanation, location, TOPIC_WIDENING, "widened", remark->text);
        is_widened = true;
    }
    if (!is_widened)
        add_note(explanation, NULL, TOPIC_WIDENING, "not widened",
                 "no thread reads or writes neighbouring elements that fill an aligned 4, 8 or 16 bytes");
}

static int compare_notes(const void *first, const void *second) {
    const Note *left = first;
    const Note *right = second;
    int order = strcmp(left->position.file, right->position.file);
    if (order) return order;
    if (left->position.line != right->position.line) return left->position.line < right->position.line ? -1 : 1;
    return left->topic != right->topic ? (int)left->topic - (int)right->topic : strcmp(left->text, right->text);
}

const char *cli_finish_explanation(CliExplanation *explanation) {
    Arena *arena = explanation->arena;
    add_remarks(explanation);
    Note *notes = explanation->notes.items;
    qsort(notes, explanation->notes.count, sizeof *notes, compare_notes);

    Text text = {0};
    uint32_t fast_count = explanation->fast_count;
    if (fast_count)
        text_append(arena, &text, "%u fast variant%s and the general one\n", fast_count, fast_count > 1 ? "s" : "");
    else
        text_append(arena, &text, "only the general variant\n");
    for (uint32_t first = 0, end = 0; first < explanation->notes.count; first = end) {
        const Note *note = &notes[first];
        while (end < explanation->notes.count && !compare_notes(note, &notes[end])) end++;
        text_append(arena, &text, "%s", note->position.file);
        if (note->position.line) text_append(arena, &text, "(%u)", note->position.line);
        text_append(arena, &text, ": %s", note->text);
        if (note->topic == TOPIC_CHECK && end - first > 1) text_append(arena, &text, " (%u places)", end - first);
        text_append(arena, &text, "\n");
    }
    return text.items;
}
