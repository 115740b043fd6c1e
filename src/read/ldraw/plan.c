#include "read/ldraw/plan.h"

#include "base/vec.h"
#include "scene/color.h"
#include "scene/origin.h"

/* The largest real models come to about a hundredth of each. */
#define MAX_REFERENCES 2000000
#define MAX_BAKED_PRIMITIVES 32000000

/* A group costs about as much as this many references. */
#define REFERENCES_PER_VARIANT 4

/* Of the volume that the matrix's columns would span if they were square to each other. */
#define SINGULAR_SHARE 1e-6f

/* The mesh of some steps of a variant, while its pieces are gathered. */
typedef struct {
    ew_variant *variant;
    const ew_showing *when;
    ew_piece *first, *last;
} gathering;

static ew_status spend(ew_plan *plan, size_t references, double primitives)
{
    plan->references += references;
    plan->primitives += primitives;
    if (plan->references > MAX_REFERENCES)
        return EW_SOURCE_FAIL(plan->source, EW_OVER_LIMIT,
                              "expands past the limit of %d references that are not shared",
                              MAX_REFERENCES);
    if (plan->primitives > MAX_BAKED_PRIMITIVES)
        return EW_SOURCE_FAIL(plan->source, EW_OVER_LIMIT,
                              "expands past the limit of %d faces and lines that are not shared",
                              MAX_BAKED_PRIMITIVES);
    return EW_OK;
}

static ew_status visit_once(ew_plan *plan, ew_node *node)
{
    if (node->is_visited)
        return EW_OK;
    node->is_visited = true;
    for (uint32_t i = 0; i < node->block->fault_count; i++) {
        const ew_fault *fault = &node->block->faults[i];
        EW_TRY(fault->loses_geometry
                   ? ew_builder_note(plan->builder, EW_NOTE_INCOMPLETE, node->label, fault->line,
                                     NULL, "%s", fault->text)
                   : ew_note_fault(plan, node, fault->line, "%s", fault->text));
    }
    return ew_prepare_images(plan, node);
}

static ew_status note_missing(ew_plan *plan, const ew_node *node, const ew_reference *reference)
{
    const ew_name *name = &node->block->names[reference->name];
    if (ew_map_find(&plan->missing, name->key))
        return EW_OK;
    EW_TRY(ew_map_put(&plan->missing, plan->scratch, name->key, (ew_value){0}));
    const char *text = name->folded;
    const char *reason = *text == '/' || strstr(text, "../") || strstr(text, ":/")
                             ? " within the model's folder and the libraries"
                         : !plan->from->library->layers
                             ? ", and there is no LDraw library; name one with -L or $LDRAWDIR"
                             : "";
    return ew_builder_note(plan->builder, EW_NOTE_MISSING, node->label, reference->style.line,
                           name->written, "cannot find %s%s", name->written, reason);
}

static ew_status note_missing_in_steps(const ew_plan *plan, const ew_node *node,
                                       const ew_reference *reference)
{
    plan->builder->model->flags |= EW_STEPS_INCOMPLETE;
    return ew_note_fault(plan, node, reference->style.line,
                         "cannot find %s, which only some building steps show",
                         node->block->names[reference->name].written);
}

static bool is_singular(const ew_affine *m)
{
    double volume = 1;
    for (int c = 0; c < 3; c++)
        volume *= ew_dot(ew_affine_column(m, c), ew_affine_column(m, c));
    double determinant = ew_determinant(m);
    return determinant * determinant <= volume * SINGULAR_SHARE * SINGULAR_SHARE;
}

static bool is_within_reach(const ew_affine *m)
{
    float largest = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            largest = ew_max(largest, fabsf(m->row[r][c]));
    return largest <= EW_MAX_COORDINATE;
}

static ew_status inherit_colors(ew_context *inner, const ew_plan *plan, const ew_block *block,
                                uint32_t defined)
{
    ew_color_scope scope = {inner->colors, block, defined};
    ew_color_scope outer = scope.outer ? *scope.outer : (ew_color_scope){0};
    const ew_definition *last = &block->definitions[defined - 1];
    scope.digest = ew_digest_chain(outer.digest, &last->digest, sizeof last->digest);
    scope.codes = outer.codes | last->codes;
    EW_NEW_COPY(inner->colors, plan->scratch, &scope, 1);
    return EW_OK;
}

static ew_status follow(ew_context *inner, const ew_plan *plan, const ew_node *node,
                        const ew_reference *reference, const ew_context *outer)
{
    const ew_node *target = node->targets[reference->name];
    *inner = (ew_context){
        .matrix = ew_affine_multiply(&outer->matrix, &reference->matrix),
        .colors = outer->colors,
        .inverted = outer->inverted != reference->inverted,
        .may_cull = outer->may_cull && reference->style.one_sided,
    };
    if (!is_within_reach(&inner->matrix))
        return EW_FAIL_AT(plan->source->error, EW_OVER_LIMIT, node->label, reference->style.line,
                          "has coordinates past the limit of %g", EW_MAX_COORDINATE);
    EW_TRY(ew_style_color(&inner->color, plan, node, &reference->style, outer));
    if (reference->style.defined && target->codes)
        EW_TRY(inherit_colors(inner, plan, node->block, reference->style.defined));
    if (inner->colors && !(inner->colors->codes & target->codes))
        inner->colors = NULL; /* so that it is baked once for all such scopes */

    /* A part is culled by its own winding, whatever the model above it says. */
    if (node->role == EW_ROLE_MODEL && !target->role_is_guessed &&
        (target->role == EW_ROLE_PART || target->role == EW_ROLE_SUBPART)) {
        inner->may_cull = true;
        inner->inverted = false;
    }
    if (is_singular(&reference->matrix))
        return ew_note_fault(plan, node, reference->style.line,
                             "the matrix is singular; its faces are drawn from both sides");
    return EW_OK;
}

/* Studs are most of a part, and are alike in all parts. */
static bool stays_instance(const ew_variant *parent, const ew_node *target, bool is_painted)
{
    if (target->baked || target->role == EW_ROLE_PART)
        return true;
    if (target->role == EW_ROLE_MODEL)
        return parent->kind == EW_GROUP_MODEL;
    return target->role == EW_ROLE_PRIMITIVE && parent->kind != EW_GROUP_DETAIL && !is_painted &&
           !strncmp(target->name, "stud", 4);
}

static ew_status find_variant(const ew_variant **result, ew_plan *plan, ew_node *node,
                              const ew_context *context);

static ew_status add_instance(ew_plan *plan, const gathering *mesh, ew_node *target,
                              ew_context context)
{
    if (target->baked && ew_has_origin(target->baked)) {
        ew_affine shift = ew_translation(d3_round(target->baked->origin));
        context.matrix = ew_affine_multiply(&context.matrix, &shift);
    }
    ew_slot slot = {.matrix = context.matrix, .color = context.color, .when = mesh->when};
    if (ew_affine_is_rigid(&context.matrix)) {
        context.matrix = EW_IDENTITY;
    } else {
        slot.matrix = EW_IDENTITY;
        for (int r = 0; r < 3; r++) {
            slot.matrix.row[r][3] = context.matrix.row[r][3];
            context.matrix.row[r][3] = 0;
        }
    }
    context.color = EW_INHERITED;
    EW_TRY(find_variant(&slot.variant, plan, target, &context));
    EW_PUSH(mesh->variant->slots, plan->scratch, slot);
    return EW_OK;
}

static ew_status gather_finished(ew_plan *plan, gathering *mesh, ew_node *node,
                                 const ew_context *context);

static ew_status gather_reference(ew_plan *plan, gathering *mesh, const ew_node *node,
                                  const ew_reference *reference, const ew_context *outer)
{
    ew_paint paint;
    if (!ew_style_paint(&paint, node, &reference->style, outer))
        return EW_OK;
    ew_node *target = node->targets[reference->name];
    if (!target)
        return mesh->when->end_step == EW_NONE ? note_missing(plan, node, reference)
                                               : note_missing_in_steps(plan, node, reference);
    ew_context inner;
    EW_TRY(follow(&inner, plan, node, reference, outer));
    if (paint.map) {
        paint.to_map = ew_affine_multiply(&paint.to_map, &reference->matrix);
        EW_NEW_COPY(inner.paint, plan->scratch, &paint, 1);
    }
    if (stays_instance(mesh->variant, target, paint.map))
        return add_instance(plan, mesh, target, inner);
    return gather_finished(plan, mesh, target, &inner);
}

static ew_status add_piece(ew_plan *plan, gathering *mesh, const ew_node *node, const ew_span *span,
                           const ew_context *context)
{
    ew_piece *piece;
    EW_NEW(piece, plan->scratch, 1);
    *piece = (ew_piece){NULL, node, span, *context};
    piece->context.may_cull &= !is_singular(&context->matrix);
    *(mesh->last ? &mesh->last->next : &mesh->first) = piece;
    mesh->last = piece;
    return EW_OK;
}

static ew_status gather(ew_plan *plan, gathering *mesh, const ew_node *node, const ew_span *span,
                        const ew_context *context)
{
    EW_TRY(spend(plan, span->references.count,
                 fmax((double)span->faces.count + span->lines.count, span->points.count / 4.0)));
    if (span->faces.count || span->lines.count)
        EW_TRY(add_piece(plan, mesh, node, span, context));
    const ew_reference *references = node->block->references + span->references.first;
    for (uint32_t i = 0; i < span->references.count; i++)
        EW_TRY(gather_reference(plan, mesh, node, &references[i], context));
    return EW_OK;
}

static ew_status gather_finished(ew_plan *plan, gathering *mesh, ew_node *node,
                                 const ew_context *context)
{
    EW_TRY(visit_once(plan, node));
    const ew_block *block = node->block;
    if (!block->takes_away)
        return gather(plan, mesh, node, &block->whole, context);
    for (uint32_t i = 0; i < block->showing_count && block->showings[i].end_step == EW_NONE; i++)
        EW_TRY(gather(plan, mesh, node, &block->showings[i].span, context));
    return EW_OK;
}

static ew_status end_mesh(const ew_plan *plan, const gathering *mesh)
{
    if (mesh->first)
        EW_PUSH(mesh->variant->slots, plan->scratch,
                (ew_slot){NULL, mesh->first, EW_IDENTITY, EW_INHERITED, mesh->when});
    return EW_OK;
}

/* Only models and submodels have steps. */
static ew_status plan_finished(ew_plan *plan, ew_variant *variant, ew_node *node,
                               const ew_context *context)
{
    static const ew_showing always = {.end_step = EW_NONE};
    gathering mesh = {variant, &always};
    EW_TRY(gather_finished(plan, &mesh, node, context));
    return end_mesh(plan, &mesh);
}

/* The faces and lines that come and go together are one mesh. */
static ew_status plan_steps(ew_plan *plan, ew_variant *variant, ew_node *node,
                            const ew_context *context)
{
    EW_TRY(visit_once(plan, node));
    const ew_block *block = node->block;
    gathering mesh = {variant, block->showings};
    for (const ew_showing *at = mesh.when; at < block->showings + block->showing_count; at++) {
        if (at->step != mesh.when->step || at->end_step != mesh.when->end_step ||
            at->is_back != mesh.when->is_back) {
            EW_TRY(end_mesh(plan, &mesh));
            mesh = (gathering){variant, at};
        }
        EW_TRY(gather(plan, &mesh, node, &at->span, context));
    }
    return end_mesh(plan, &mesh);
}

static ew_status plan_variant(ew_variant **result, ew_plan *plan, ew_node *node,
                              const ew_context *context)
{
    ew_variant *variant;
    EW_NEW(variant, plan->scratch, 1);
    bool is_root = !plan->references;
    *variant = (ew_variant){node, context->matrix,
                            node->role == EW_ROLE_MODEL             ? EW_GROUP_MODEL
                            : node->role == EW_ROLE_PART || is_root ? EW_GROUP_PART
                                                                    : EW_GROUP_DETAIL};
    bool is_baked_again = node->baked && ew_needs_baking_again(plan, variant);
    EW_TRY(spend(plan, REFERENCES_PER_VARIANT, is_baked_again ? node->primitives : 0));
    if (node->block)
        EW_TRY(variant->kind == EW_GROUP_MODEL ? plan_steps(plan, variant, node, context)
                                               : plan_finished(plan, variant, node, context));
    EW_PUSH(plan->variants, plan->scratch, variant);
    *result = variant;
    return EW_OK;
}

static ew_status find_variant(const ew_variant **result, ew_plan *plan, ew_node *node,
                              const ew_context *context)
{
    struct {
        const ew_node *node;
        ew_digest colors;
        uint32_t inverted, may_cull;
        ew_affine matrix;
        ew_paint paint;
    } traits = {node, context->colors ? context->colors->digest : (ew_digest){0}, context->inverted,
                context->may_cull, context->matrix};
    if (context->paint)
        traits.paint = *context->paint;
    ew_digest key = ew_digest_of(&traits, sizeof traits - (context->paint ? 0 : sizeof(ew_paint)));
    ew_variant *variant = ew_map_get(&plan->variants_by_key, key);
    if (!variant) {
        EW_TRY(plan_variant(&variant, plan, node, context));
        EW_TRY(ew_map_set(&plan->variants_by_key, plan->scratch, key, variant));
    }
    *result = variant;
    return EW_OK;
}

ew_status ew_plan_model(ew_plan *plan, ew_node *root)
{
    if (root->primitives > EW_MAX_PRIMITIVES)
        return EW_SOURCE_FAIL(plan->source, EW_OVER_LIMIT,
                              "expands past the limit of %d triangles and lines",
                              EW_MAX_PRIMITIVES);
    ew_vec3 shift = ew_sub((ew_vec3){0}, d3_round(plan->builder->model->origin));
    ew_variant *variant;
    return plan_variant(&variant, plan, root,
                        &(ew_context){ew_translation(shift), EW_INHERITED, .may_cull = true});
}
