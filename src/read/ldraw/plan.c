/* A depth-first walk of subfile references, memoised by node and inherited context. */
#include "read/ldraw/plan.h"

#include "base/vec.h"
#include "scene/origin.h"

#include <assert.h>

/* The largest real models come to about a hundredth of each. */
#define MAX_REFERENCES 2000000
#define MAX_BAKED_PRIMITIVES 32000000

/* A group costs about as much as this many references. */
#define REFERENCES_PER_VARIANT 4

/* A matrix is singular if its determinant is under this share of its columns' lengths' product. */
#define SINGULAR_SHARE 1e-6f

/* A variant's own geometry in one interval of steps. */
typedef struct {
    ew_variant *variant;
    const ew_step_interval *when;
    ew_placed_slice *first, *last;
} planned_mesh;

static ew_status charge_limit(ew_plan *plan, size_t references, double primitives)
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

static ew_status visit_once(ew_plan *plan, ew_link_node *node)
{
    if (node->is_visited)
        return EW_OK;
    node->is_visited = true;
    for (uint32_t i = 0; i < node->block->diagnostic_count; i++) {
        const ew_diagnostic *diagnostic = &node->block->diagnostics[i];
        EW_TRY(diagnostic->loses_geometry
                   ? ew_builder_note(plan->builder, EW_NOTE_INCOMPLETE, node->label,
                                     diagnostic->line, NULL, "%s", diagnostic->text)
                   : ew_note_fault(plan, node, diagnostic->line, "%s", diagnostic->text));
    }
    if (node->block->print_count)
        EW_TRY(ew_prepare_prints(plan, node));
    return ew_prepare_images(plan, node);
}

static size_t count_prints(const ew_bound_print *list)
{
    size_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

/* Adds the node's own prints to the context. */
static ew_status add_prints(const ew_ldraw_context **context, ew_plan *plan,
                            const ew_link_node *node)
{
    EW_TRY(charge_limit(plan, node->block->print_count, 0));
    ew_ldraw_context *own;
    EW_NEW_COPY(own, plan->scratch, *context, 1);
    *context = own;
    return ew_bind_prints(&own->prints, plan, node);
}

static ew_status note_missing(ew_plan *plan, const ew_link_node *node,
                              const ew_subfile_ref *reference)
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
    return ew_builder_note(plan->builder, EW_NOTE_MISSING, node->label, reference->state.line,
                           name->written, "cannot find %s%s", name->written, reason);
}

static ew_status note_missing_in_steps(const ew_plan *plan, const ew_link_node *node,
                                       const ew_subfile_ref *reference)
{
    plan->builder->model->flags |= EW_STEPS_INCOMPLETE;
    return ew_note_fault(plan, node, reference->state.line,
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

static bool is_in_range(const ew_affine *m)
{
    float largest = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            largest = ew_max(largest, fabsf(m->row[r][c]));
    return largest <= EW_MAX_COORDINATE;
}

static ew_status inherit_colors(ew_ldraw_context *inner, const ew_plan *plan, const ew_block *block,
                                uint32_t defined)
{
    ew_color_scope scope = {inner->colors, block, defined};
    ew_color_scope outer = scope.outer ? *scope.outer : (ew_color_scope){0};
    const ew_color_def *last = &block->definitions[defined - 1];
    scope.digest = ew_digest_chain(outer.digest, &last->digest, sizeof last->digest);
    scope.codes = outer.codes | last->codes;
    EW_NEW_COPY(inner->colors, plan->scratch, &scope, 1);
    return EW_OK;
}

static ew_status inherit_context(ew_ldraw_context *inner, const ew_plan *plan,
                                 const ew_link_node *node, const ew_subfile_ref *reference,
                                 const ew_ldraw_context *outer)
{
    const ew_link_node *target = node->targets[reference->name];
    *inner = (ew_ldraw_context){
        .matrix = ew_affine_multiply(&outer->matrix, &reference->matrix),
        .colors = outer->colors,
        .inverted = outer->inverted != reference->inverted,
        .may_cull = outer->may_cull && reference->state.one_sided,
    };
    if (!is_in_range(&inner->matrix))
        return EW_FAIL_AT(plan->source->error, EW_OVER_LIMIT, node->label, reference->state.line,
                          "has coordinates past the limit of %g", EW_MAX_COORDINATE);
    EW_TRY(ew_state_color(&inner->color, plan, node, &reference->state, outer));
    if (reference->state.defined && target->codes)
        EW_TRY(inherit_colors(inner, plan, node->block, reference->state.defined));
    if (inner->colors && !(inner->colors->codes & target->codes))
        inner->colors = NULL; /* so that it is baked once for all such scopes */

    /* BFC starts afresh in a part, whatever the model above it says. */
    if (node->type == EW_LDRAW_MODEL && !target->type_is_guessed &&
        (target->type == EW_LDRAW_PART || target->type == EW_LDRAW_SUBPART)) {
        inner->may_cull = true;
        inner->inverted = false;
    }
    if (is_singular(&reference->matrix))
        return ew_note_fault(plan, node, reference->state.line,
                             "the matrix is singular; its faces are drawn from both sides");
    return EW_OK;
}

/* Studs are most of a part, and are alike in all parts. */
static bool stays_instance(const ew_variant *parent, const ew_link_node *target, bool has_decal)
{
    if (target->baked || target->type == EW_LDRAW_PART)
        return true;
    if (target->type == EW_LDRAW_MODEL)
        return parent->kind == EW_GROUP_MODEL;
    return target->type == EW_LDRAW_PRIMITIVE && parent->kind != EW_GROUP_DETAIL && !has_decal &&
           !strncmp(target->name, "stud", 4);
}

static ew_status find_variant(ew_variant **result, ew_plan *plan, ew_link_node *node,
                              const ew_ldraw_context *context);

static ew_status add_instance(ew_plan *plan, const planned_mesh *mesh, ew_link_node *target,
                              ew_ldraw_context context)
{
    if (target->baked && ew_has_origin(target->baked)) {
        ew_affine shift = ew_translation(d3_round(target->baked->origin));
        context.matrix = ew_affine_multiply(&context.matrix, &shift);
    }
    ew_planned_placement planned = {
        .matrix = context.matrix, .color = context.color, .when = mesh->when};
    if (ew_affine_is_rigid(&context.matrix)) {
        context.matrix = EW_IDENTITY;
    } else {
        planned.matrix = EW_IDENTITY;
        for (int r = 0; r < 3; r++) {
            planned.matrix.row[r][3] = context.matrix.row[r][3];
            context.matrix.row[r][3] = 0;
        }
    }
    context.color = EW_INHERITED;
    EW_TRY(find_variant(&planned.variant, plan, target, &context));
    EW_PUSH(mesh->variant->placements, plan->scratch, planned);
    return EW_OK;
}

static ew_status flatten_finished(ew_plan *plan, planned_mesh *mesh, ew_link_node *node,
                                  const ew_ldraw_context *context);

static ew_status follow_reference(ew_plan *plan, planned_mesh *mesh, const ew_link_node *node,
                                  const ew_subfile_ref *reference, const ew_ldraw_context *outer)
{
    ew_bound_texmap decal;
    if (!ew_state_decal(&decal, node, &reference->state, outer))
        return EW_OK;
    ew_link_node *target = node->targets[reference->name];
    if (!target)
        return mesh->when->end_step == EW_NONE ? note_missing(plan, node, reference)
                                               : note_missing_in_steps(plan, node, reference);
    ew_ldraw_context inner;
    EW_TRY(inherit_context(&inner, plan, node, reference, outer));
    if (decal.map) {
        decal.to_map = ew_affine_multiply(&decal.to_map, &reference->matrix);
        EW_NEW_COPY(inner.decal, plan->scratch, &decal, 1);
    }
    if (outer->prints)
        EW_TRY(ew_inherit_prints(&inner.prints, plan, outer->prints, node, reference));
    if (!inner.prints && stays_instance(mesh->variant, target, decal.map))
        return add_instance(plan, mesh, target, inner);
    return flatten_finished(plan, mesh, target, &inner);
}

static ew_status place_slice(ew_plan *plan, planned_mesh *mesh, const ew_link_node *node,
                             const ew_block_slice *slice, const ew_ldraw_context *context)
{
    ew_placed_slice *placed;
    EW_NEW(placed, plan->scratch, 1);
    *placed = (ew_placed_slice){NULL, node, slice, *context};
    placed->context.may_cull &= !is_singular(&context->matrix);
    *(mesh->last ? &mesh->last->next : &mesh->first) = placed;
    mesh->last = placed;
    return EW_OK;
}

static ew_status flatten_slice(ew_plan *plan, planned_mesh *mesh, const ew_link_node *node,
                               const ew_block_slice *slice, const ew_ldraw_context *context)
{
    size_t passes = 1 + count_prints(context->prints);
    double faces = (double)(passes * slice->faces.count);
    EW_TRY(charge_limit(plan, passes * slice->references.count,
                        fmax(faces + slice->lines.count, slice->points.count / 4.0)));
    if (slice->faces.count || slice->lines.count)
        EW_TRY(place_slice(plan, mesh, node, slice, context));
    const ew_subfile_ref *references = node->block->references + slice->references.first;
    for (uint32_t i = 0; i < slice->references.count; i++)
        EW_TRY(follow_reference(plan, mesh, node, &references[i], context));
    return EW_OK;
}

static ew_status flatten_finished(ew_plan *plan, planned_mesh *mesh, ew_link_node *node,
                                  const ew_ldraw_context *context)
{
    EW_TRY(visit_once(plan, node));
    const ew_block *block = node->block;
    if (block->print_count)
        EW_TRY(add_prints(&context, plan, node));
    if (!block->has_removals)
        return flatten_slice(plan, mesh, node, &block->whole, context);
    for (uint32_t i = 0; i < block->interval_count && block->intervals[i].end_step == EW_NONE; i++)
        EW_TRY(flatten_slice(plan, mesh, node, &block->intervals[i].slice, context));
    return EW_OK;
}

static ew_status end_mesh(const ew_plan *plan, const planned_mesh *mesh)
{
    if (mesh->first)
        EW_PUSH(mesh->variant->placements, plan->scratch,
                (ew_planned_placement){NULL, mesh->first, EW_IDENTITY, EW_INHERITED, mesh->when});
    return EW_OK;
}

/* Only models and submodels have steps. */
static ew_status plan_finished(ew_plan *plan, ew_variant *variant, ew_link_node *node,
                               const ew_ldraw_context *context)
{
    static const ew_step_interval always = {.end_step = EW_NONE};
    planned_mesh mesh = {variant, &always};
    EW_TRY(flatten_finished(plan, &mesh, node, context));
    return end_mesh(plan, &mesh);
}

/* The faces and lines that come and go together are one mesh. */
static ew_status plan_steps(ew_plan *plan, ew_variant *variant, ew_link_node *node,
                            const ew_ldraw_context *context)
{
    EW_TRY(visit_once(plan, node));
    const ew_block *block = node->block;
    if (block->print_count)
        EW_TRY(add_prints(&context, plan, node));
    planned_mesh mesh = {variant, block->intervals};
    for (const ew_step_interval *at = mesh.when; at < block->intervals + block->interval_count;
         at++) {
        if (at->step != mesh.when->step || at->end_step != mesh.when->end_step ||
            at->is_back != mesh.when->is_back) {
            EW_TRY(end_mesh(plan, &mesh));
            mesh = (planned_mesh){variant, at};
        }
        EW_TRY(flatten_slice(plan, &mesh, node, &at->slice, context));
    }
    return end_mesh(plan, &mesh);
}

static ew_status plan_variant(ew_variant **result, ew_plan *plan, ew_link_node *node,
                              const ew_ldraw_context *context)
{
    ew_variant *variant;
    EW_NEW(variant, plan->scratch, 1);
    bool is_root = !plan->references;
    *variant = (ew_variant){node, context->matrix,
                            node->type == EW_LDRAW_MODEL             ? EW_GROUP_MODEL
                            : node->type == EW_LDRAW_PART || is_root ? EW_GROUP_PART
                                                                     : EW_GROUP_DETAIL};
    bool is_baked_again = node->baked && ew_needs_baking_again(plan, variant);
    EW_TRY(charge_limit(plan, REFERENCES_PER_VARIANT, is_baked_again ? node->primitives : 0));
    if (node->block)
        EW_TRY(variant->kind == EW_GROUP_MODEL ? plan_steps(plan, variant, node, context)
                                               : plan_finished(plan, variant, node, context));
    EW_PUSH(plan->variants, plan->scratch, variant);
    *result = variant;
    return EW_OK;
}

static ew_status find_variant(ew_variant **result, ew_plan *plan, ew_link_node *node,
                              const ew_ldraw_context *context)
{
    struct {
        const ew_link_node *node;
        ew_digest colors;
        uint32_t inverted, may_cull;
        ew_affine matrix;
        ew_bound_texmap decal;
    } traits = {node, context->colors ? context->colors->digest : (ew_digest){0}, context->inverted,
                context->may_cull, context->matrix};
    if (context->decal)
        traits.decal = *context->decal;
    ew_digest key =
        ew_digest_of(&traits, sizeof traits - (context->decal ? 0 : sizeof(ew_bound_texmap)));
    if ((*result = ew_map_get(&plan->variants_by_key, key)))
        return EW_OK;
    EW_TRY(plan_variant(result, plan, node, context));
    return ew_map_set(&plan->variants_by_key, plan->scratch, key, *result);
}

ew_status ew_plan_model(ew_plan *plan, ew_link_node *root)
{
    assert(root->is_linked && !plan->variants.count);
    if (root->primitives > EW_MAX_PRIMITIVES)
        return EW_SOURCE_FAIL(plan->source, EW_OVER_LIMIT,
                              "expands past the limit of %d triangles and lines",
                              EW_MAX_PRIMITIVES);
    ew_vec3 shift = ew_sub((ew_vec3){0}, d3_round(plan->builder->model->origin));
    ew_variant *variant;
    return plan_variant(&variant, plan, root,
                        &(ew_ldraw_context){ew_translation(shift), EW_INHERITED, .may_cull = true});
}
