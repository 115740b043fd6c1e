/* glTF, OFF, 3MF, DAE and FBX through Assimp. Its scene graph is flattened to meshes and rigid
 * placements, by polar decomposition. Skins and animations are left at rest. */
#include "read/formats/assimp.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include "mesh/polar.h"
#include "scene/origin.h"

#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* ---- Calling Assimp: through dlopen, with a virtual file system over the source's assets ---- */

static ew_assimp_api assimp;

/* Assimp keeps its last error in a global, so one import runs at a time. */
static pthread_mutex_t import_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_loaded;

#define FIND(library, name) (*(void **)&assimp.name = dlsym(library, #name))

static bool load(void)
{
    void *library = dlopen("libassimp.so.5", RTLD_LAZY);
    library = library ? library : dlopen("libassimp.so.6", RTLD_LAZY);
    return library && FIND(library, aiImportFileEx) && FIND(library, aiReleaseImport) &&
           FIND(library, aiGetErrorString) && FIND(library, aiGetMaterialColor) &&
           FIND(library, aiGetMaterialFloatArray) && FIND(library, aiGetMaterialIntegerArray) &&
           FIND(library, aiGetMaterialString) && FIND(library, aiGetMaterialTexture);
}

typedef struct {
    struct aiFileIO io;
    const ew_source *source;
    ew_map files;     /* Assimp opens each several times */
    ew_status status; /* the first failure, which Assimp has no way to pass on */
} file_system;

typedef struct {
    struct aiFile file;
    ew_bytes bytes;
    size_t position;
} open_file;

static size_t read_file(struct aiFile *file, char *to, size_t item_size, size_t count)
{
    open_file *opened = (open_file *)file;
    size_t held = item_size ? (opened->bytes.size - opened->position) / item_size : 0;
    count = count < held ? count : held;
    if (count)
        memcpy(to, opened->bytes.data + opened->position, count * item_size);
    opened->position += count * item_size;
    return count;
}

static size_t tell_position(struct aiFile *file)
{
    return ((open_file *)file)->position;
}

static size_t tell_size(struct aiFile *file)
{
    return ((open_file *)file)->bytes.size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *opened = (open_file *)file;
    if (origin != aiOrigin_SET)
        offset += origin == aiOrigin_CUR ? opened->position : opened->bytes.size;
    if (offset > opened->bytes.size)
        return aiReturn_FAILURE;
    opened->position = offset;
    return aiReturn_SUCCESS;
}

static ew_status remember(file_system *system, const char *name, ew_bytes bytes)
{
    ew_bytes *kept;
    EW_NEW_COPY(kept, system->source->scratch, &bytes, 1);
    return ew_map_set(&system->files, system->source->scratch, ew_digest_string(name), kept);
}

static ew_status find_file(open_file **opened, file_system *system, const char *name)
{
    const ew_bytes *known = ew_map_get(&system->files, ew_digest_string(name));
    ew_bytes bytes = known ? *known : (ew_bytes){0};
    if (!known) {
        EW_TRY(ew_source_search_asset(&bytes, system->source, name));
        EW_TRY(remember(system, name, bytes));
    }
    if (!bytes.data)
        return EW_OK;
    EW_NEW(*opened, system->source->scratch, 1);
    **opened = (open_file){{.ReadProc = read_file,
                            .TellProc = tell_position,
                            .FileSizeProc = tell_size,
                            .SeekProc = seek_file},
                           bytes};
    return EW_OK;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *mode)
{
    file_system *system = (file_system *)io;
    open_file *opened = NULL;
    if (system->status == EW_OK && *mode == 'r')
        system->status = find_file(&opened, system, name);
    return (struct aiFile *)opened;
}

/* An open file lives in the scratch. */
static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io, (void)file;
}

/* The caller releases the scene. Its indices have been checked. */
static ew_status import(const struct aiScene **scene, const ew_source *source)
{
    is_loaded = is_loaded || load();
    if (!is_loaded)
        return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                              "this format needs Assimp, and libassimp cannot be loaded");
    file_system system = {{open_named, close_file}, source};
    EW_TRY(remember(&system, source->name, source->bytes));
    *scene = assimp.aiImportFileEx(source->name, aiProcess_ValidateDataStructure, &system.io);
    if (system.status != EW_OK) {
        assimp.aiReleaseImport(*scene);
        return system.status;
    }
    if (!*scene)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "Assimp cannot read it: %s",
                              assimp.aiGetErrorString());
    return EW_OK;
}

/* A 3MF is a zip, and Assimp aborts on a damaged one and sets no limit on its size. */
static ew_status check_zip(ew_zip *zip, const ew_source *source)
{
    EW_TRY(ew_zip_open(zip, ew_store_of(source->bytes, source->path), source->error));
    bool has_model = false;
    for (size_t i = 0; i < zip->entry_count; i++) {
        ew_mark mark = ew_arena_mark(source->scratch);
        ew_bytes bytes;
        EW_TRY(ew_zip_read(&bytes, source->scratch, zip, i, source->path, source->error));
        ew_arena_rewind(source->scratch, mark);
        const char *extension = ew_extension(ew_zip_name(zip, i));
        has_model |= !strcasecmp(extension, ".model") || !strcasecmp(extension, ".dae");
    }
    return has_model ? EW_OK : EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is a zip that holds no model");
}

/* ---- Converting its scene ---- */

/* Nodes whose stretches agree to within this share use one mesh. */
#define STRETCH_STEP 1e-4

/* The share of a mesh's size by which Assimp may round its coordinates without a note. */
#define UNSEEN_ROUNDING 1e-4

typedef struct {
    uint32_t mesh;     /* or EW_NONE */
    ew_double3 centre; /* what is taken off the points of a mesh that lies far out */
} baked_node;

/* A node's place in the world. Only its position needs doubles. */
typedef struct {
    ew_affine linear;
    ew_double3 position;
} node_pose;

typedef struct {
    ew_importer importer;
    ew_assimp_import from;
    ew_assimp_material *materials; /* EW_NONE until they are used */
    ew_map meshes;                 /* by a node's list of Assimp's meshes, and its stretch */
    EW_LIST(ew_face_vertex) corners;
    ew_box bounds;
    double farthest_vertex;  /* from its node, among the meshes that lie far out */
    double longest_moves[2]; /* of nodes from their parents: the longest, and the next */
} converter;

static ew_vec3 to_vec3(struct aiVector3D v)
{
    return (ew_vec3){v.x, v.y, v.z};
}

static ew_double3 pose_point(const node_pose *pose, ew_double3 point)
{
    return d3_add(pose->position, d3_transform_vector(&pose->linear, point));
}

/* Only the points stay in the importer's lists from one of Assimp's meshes to the next. */
static ew_status add_vertices(converter *with, const struct aiMesh *mesh, const ew_affine *stretch,
                              ew_double3 centre)
{
    ew_importer *importer = &with->importer;
    const ew_assimp_material *material = &with->materials[mesh->mMaterialIndex];
    const struct aiVector3D *uvs = material->uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS
                                       ? mesh->mTextureCoords[material->uv_set]
                                       : NULL;
    ew_affine for_normals = ew_affine_cofactors(stretch);
    importer->uvs.count = importer->normals.count = importer->colors.count = 0;
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        ew_vec3 point = d3_round(d3_sub(d3_of(to_vec3(mesh->mVertices[v])), centre));
        EW_TRY(ew_importer_add_point(importer, d3_of(ew_transform(stretch, point))));
        if (uvs)
            EW_PUSH(importer->uvs, importer->scratch, (ew_uv){uvs[v].x, 1 - uvs[v].y});
        if (mesh->mNormals)
            EW_PUSH(importer->normals, importer->scratch,
                    ew_transform_vector(&for_normals, to_vec3(mesh->mNormals[v])));
    }
    return ew_assimp_add_colors(importer, &with->from, mesh);
}

static ew_status add_face(converter *with, const struct aiFace *face, uint32_t first,
                          uint32_t material)
{
    ew_importer *importer = &with->importer;
    const unsigned *index = face->mIndices;
    if (face->mNumIndices == 1)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING, "points are not drawn");
    if (face->mNumIndices == 2)
        return ew_importer_add_line(importer, first + index[0], first + index[1], material);
    EW_RESERVE(with->corners, importer->scratch, face->mNumIndices);
    for (unsigned k = 0; k < face->mNumIndices; k++)
        with->corners.items[k] =
            (ew_face_vertex){first + index[k], importer->uvs.count ? index[k] : EW_NONE,
                             importer->normals.count ? index[k] : EW_NONE,
                             importer->colors.count ? index[k] : EW_NONE};
    return ew_importer_add_polygon(importer, with->corners.items, face->mNumIndices, material);
}

static ew_double3 find_centre(const converter *with, const struct aiNode *node)
{
    ew_box box = EW_EMPTY_BOX;
    for (unsigned m = 0; m < node->mNumMeshes; m++) {
        const struct aiMesh *mesh = with->from.scene->mMeshes[node->mMeshes[m]];
        for (unsigned v = 0; v < mesh->mNumVertices; v++)
            box = ew_box_add(box, to_vec3(mesh->mVertices[v]));
    }
    ew_double3 centre = {0};
    ew_origin_for_box(&centre, box);
    /* Prefer the model's origin, so that a node that is selected alone keeps its coordinates. */
    ew_double3 origin = with->importer.source->builder->model->origin;
    return d3_length(d3_sub(centre, origin)) < d3_length(centre) / 2 ? origin : centre;
}

/* A node's meshes are baked as one, since they are the materials of one surface. */
static ew_status bake_node(baked_node *baked, converter *with, const struct aiNode *node,
                           const ew_affine *stretch)
{
    ew_importer *importer = &with->importer;
    importer->points.count = 0;
    *baked = (baked_node){EW_NONE, find_centre(with, node)};
    for (unsigned m = 0; m < node->mNumMeshes; m++) {
        const struct aiMesh *mesh = with->from.scene->mMeshes[node->mMeshes[m]];
        ew_assimp_material *material = &with->materials[mesh->mMaterialIndex];
        if (material->material == EW_NONE)
            EW_TRY(ew_assimp_convert_material(material, &importer->materials, &with->from,
                                              mesh->mMaterialIndex));
        uint32_t first = (uint32_t)importer->points.count;
        EW_TRY(add_vertices(with, mesh, stretch, baked->centre));
        for (unsigned f = 0; f < mesh->mNumFaces; f++)
            EW_TRY(add_face(with, &mesh->mFaces[f], first, material->material));
    }
    return ew_importer_is_empty(importer) ? EW_OK : ew_importer_bake(&baked->mesh, importer);
}

static ew_digest key_of(const struct aiNode *node, const ew_affine *stretch)
{
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        size += ew_length(ew_affine_column(stretch, axis)) / 3;
    double rounded[10] = {rint(log(size) / STRETCH_STEP) + 0.0};
    for (int i = 0; i < 9; i++)
        rounded[i + 1] = rint(stretch->row[i / 3][i % 3] / size / STRETCH_STEP) + 0.0;
    return ew_digest_chain(ew_digest_of(rounded, sizeof rounded), node->mMeshes,
                           node->mNumMeshes * sizeof *node->mMeshes);
}

static bool is_in_range(const node_pose *pose)
{
    bool is_valid = d3_length(pose->position) <= EW_MAX_ORIGIN;
    for (int i = 0; i < 9; i++)
        is_valid &= fabsf(pose->linear.row[i / 3][i % 3]) <= EW_MAX_COORDINATE;
    return is_valid;
}

static ew_status place_node(converter *with, const struct aiNode *node, const node_pose *pose)
{
    ew_importer *importer = &with->importer;
    if (!is_in_range(pose))
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "left out the node '%s', whose matrix is out of range",
                              node->mName.data);
    ew_affine rigid;
    ew_affine stretch;
    ew_polar_decompose(&rigid, &stretch, &pose->linear);
    ew_digest key = key_of(node, &stretch);
    baked_node *baked = ew_map_get(&with->meshes, key);
    if (!baked) {
        EW_NEW(baked, importer->scratch, 1);
        EW_TRY(bake_node(baked, with, node, &stretch));
        EW_TRY(ew_map_set(&with->meshes, importer->scratch, key, baked));
    }
    if (baked->mesh == EW_NONE)
        return EW_OK;
    ew_double3 place = pose_point(pose, baked->centre);
    ew_affine shift =
        ew_translation(d3_round(d3_sub(place, importer->source->builder->model->origin)));
    rigid = ew_affine_multiply(&shift, &rigid);
    with->bounds = ew_box_join(
        with->bounds,
        ew_box_transform(&rigid,
                         importer->source->builder->meshes.items[baked->mesh].totals.bounds));
    with->farthest_vertex = d_max(with->farthest_vertex, d3_largest(d3_sub(place, pose->position)));
    return ew_importer_place(importer, baked->mesh, node->mName.data, &rigid);
}

static ew_status convert_node(converter *with, const struct aiNode *node, const node_pose *above,
                              int depth)
{
    if (depth > EW_MAX_NESTING)
        return EW_SOURCE_FAIL(with->importer.source, EW_OVER_LIMIT,
                              "its nodes nest more than %d deep", EW_MAX_NESTING);
    ew_affine local;
    memcpy(&local, &node->mTransformation, sizeof local);
    node_pose pose = {.position = pose_point(above, d3_of(ew_affine_column(&local, 3)))};
    double move = d3_largest(d3_sub(pose.position, above->position));
    with->longest_moves[1] = d_max(with->longest_moves[1], d_min(with->longest_moves[0], move));
    with->longest_moves[0] = d_max(with->longest_moves[0], move);
    for (int r = 0; r < 3; r++)
        local.row[r][3] = 0;
    pose.linear = ew_affine_multiply(&above->linear, &local);
    if (node->mNumMeshes)
        EW_TRY(place_node(with, node, &pose));
    for (unsigned c = 0; c < node->mNumChildren; c++)
        EW_TRY(convert_node(with, node->mChildren[c], &pose, depth + 1));
    return EW_OK;
}

/* Assimp throws away the digits that a float cannot hold. glTF's points have no more, and its
 * nodes may have. One node far out moves all alike. */
static ew_status note_rounding(converter *with)
{
    ew_importer *importer = &with->importer;
    double harmless = UNSEEN_ROUNDING * ew_box_diagonal(with->bounds);
    double of_points = with->from.is_gltf ? 0 : with->farthest_vertex * FLT_EPSILON / 2;
    double of_nodes = with->longest_moves[1] * FLT_EPSILON / 2;
    if (of_points > harmless)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "lies so far out that Assimp rounds its points by up to %.2g; save "
                              "it as OBJ or PLY",
                              of_points);
    if (of_nodes > harmless && harmless > 0)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING,
                              "its nodes lie so far out that Assimp may move them by up to %.2g; "
                              "put them under one parent that lies there",
                              of_nodes);
    return EW_OK;
}

static double metadata_number(const struct aiMetadata *data, const char *key, double otherwise)
{
    for (unsigned i = 0; data && i < data->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &data->mValues[i];
        if (strcmp(data->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT || entry->mType == AI_DOUBLE)
            return entry->mType == AI_FLOAT ? *(const float *)entry->mData
                                            : *(const double *)entry->mData;
    }
    return otherwise;
}

/* An FBX file says which way is up, and how many centimetres its unit is. */
static void take_fbx_frame(converter *with)
{
    const struct aiMetadata *data = with->from.scene->mMetaData;
    ew_model *model = with->importer.source->builder->model;
    double centimetres = metadata_number(data, "UnitScaleFactor", 1);
    model->metres_per_unit = centimetres > 1e-9 && centimetres < 1e9 ? centimetres / 100 : 0.01;
    if (metadata_number(data, "UpAxis", 1) == 2)
        model->up = metadata_number(data, "UpAxisSign", 1) < 0 ? EW_UP_MINUS_Z : EW_UP_Z;
}

static ew_status convert(converter *with)
{
    const struct aiScene *scene = with->from.scene;
    EW_NEW(with->materials, with->importer.scratch, scene->mNumMaterials);
    for (unsigned m = 0; m < scene->mNumMaterials; m++)
        with->materials[m].material = EW_NONE;
    if (with->from.is_gltf && scene->mNumMaterials)
        EW_TRY(ew_assimp_load_base_textures(&with->importer.materials, &with->from));
    if (scene->mRootNode && scene->mNumMaterials)
        EW_TRY(convert_node(with, scene->mRootNode, &(node_pose){EW_IDENTITY}, 0));
    EW_TRY(note_rounding(with));
    ew_model *model = with->importer.source->builder->model;
    model->flags |= ew_has_origin(model) && !with->farthest_vertex ? EW_LOCAL_GROUPS : 0;
    /* The importer has only the last node's points, so it cannot choose an origin. */
    with->importer.source->builder->may_stop = false;
    return ew_importer_finish(&with->importer);
}

ew_status ew_read_through_assimp(ew_source *source)
{
    ew_bytes extension = ew_token_of(ew_extension(source->name));
    bool is_3mf = ew_token_is_nocase(extension, ".3mf");
    converter with = {.from = {&assimp, .is_gltf = ew_token_in_nocase(extension, ".gltf|.glb")},
                      .bounds = EW_EMPTY_BOX};
    EW_TRY(
        ew_importer_start(&with.importer, source, is_3mf ? EW_UP_Z : EW_UP_Y, is_3mf ? 0.001f : 1));
    with.importer.origin = (ew_double3){0}; /* it is taken off the placements instead */
    if (!ew_token_is_nocase(extension, ".off"))
        source->builder->model->flags = 0; /* the others state their axis and unit */
    ew_zip zip = {0};
    ew_status status = ew_zip_recognise(source->bytes) ? check_zip(&zip, source) : EW_OK;
    ew_zip_close(&zip);
    EW_TRY(status);
    pthread_mutex_lock(&import_lock);
    status = import(&with.from.scene, source);
    pthread_mutex_unlock(&import_lock);
    EW_TRY(status);
    if (ew_token_is_nocase(extension, ".fbx"))
        take_fbx_frame(&with);
    status = convert(&with);
    assimp.aiReleaseImport(with.from.scene);
    return status;
}

#else

ew_status ew_read_through_assimp(ew_source *source)
{
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                          "this format needs Assimp, which this build of Edgewise lacks");
}

#endif
