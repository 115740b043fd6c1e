/* OFF, DAE, FBX and glTF 1 through Assimp, in a process of its own. Skins and animations are left
 * at rest. */
#include "read/formats/assimp.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include "base/text.h"
#include "read/formats/scene_graph.h"

#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* ---- Calling Assimp: through dlopen, with a virtual file system over the source's assets ---- */

/* Assimp believes the counts in a file, so its memory is limited. */
#define BASE_MEMORY ((rlim_t)1 << 30)
#define MEMORY_PER_BYTE 500

#define QUOTED(number) #number
#define SONAME(major) "libassimp.so." QUOTED(major)

static ew_assimp_api assimp;
static bool is_loaded;

#define FIND(library, name) (*(void **)&assimp.name = dlsym(library, #name))

/* Another major version lays its structs out otherwise. */
static void load(void)
{
    void *library = dlopen(SONAME(ASSIMP_MAJOR), RTLD_LAZY);
    is_loaded = library && FIND(library, aiGetVersionMajor) &&
                assimp.aiGetVersionMajor() == ASSIMP_MAJOR && FIND(library, aiImportFileEx) &&
                FIND(library, aiGetErrorString) && FIND(library, aiGetMaterialColor) &&
                FIND(library, aiGetMaterialFloatArray) &&
                FIND(library, aiGetMaterialIntegerArray) && FIND(library, aiGetMaterialString) &&
                FIND(library, aiGetMaterialTexture);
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

/* The size of this process's address space, in bytes, or 0. */
static rlim_t find_mapped_size(ew_arena *scratch)
{
    ew_bytes text;
    ew_error ignored;
    if (ew_file_read(&text, scratch, "/proc/self/statm", &ignored) != EW_OK)
        return 0;
    return strtoull(text.data, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* The scene lasts as long as the process. Its indices have been checked. */
static ew_status import(const struct aiScene **scene, const ew_source *source)
{
    file_system system = {{open_named, close_file}, source};
    ew_bytes bytes = source->bytes;
    EW_TRY(ew_text_decode(&bytes, source->scratch, source->path, source->error));
    EW_TRY(remember(&system, source->name, bytes));
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    rlim_t mapped = find_mapped_size(source->scratch);
    rlim_t most = mapped + BASE_MEMORY + MEMORY_PER_BYTE * source->bytes.size;
    if (mapped && most < usual.rlim_cur)
        setrlimit(RLIMIT_AS, &(struct rlimit){most, usual.rlim_max});
    *scene = assimp.aiImportFileEx(source->name, aiProcess_ValidateDataStructure, &system.io);
    setrlimit(RLIMIT_AS, &usual);
    EW_TRY(system.status);
    if (!*scene)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "Assimp cannot read it: %s",
                              assimp.aiGetErrorString());
    return EW_OK;
}

/* ---- Converting its scene ---- */

/* The share of the model's size by which Assimp may round its coordinates without a note. */
#define UNSEEN_ROUNDING 1e-4

typedef struct {
    ew_importer importer;
    ew_assimp_import from;
    ew_assimp_material *materials; /* EW_NONE until they are used */
    EW_LIST(ew_scene_node) nodes;
    EW_LIST(const struct aiNode *) shapes; /* the first node with each list of Assimp's meshes */
    ew_map shape_numbers;
    EW_LIST(ew_face_vertex) corners;

    /* In the world, for the note on rounding. */
    ew_box *mesh_bounds; /* but these are in each mesh's own coordinates */
    ew_double_box bounds;
    double farthest_vertex;  /* from its node */
    double longest_moves[2]; /* of nodes from their parents: the longest, and the next */
} converter;

static ew_vec3 to_vec3(struct aiVector3D v)
{
    return (ew_vec3){v.x, v.y, v.z};
}

/* Only the points stay in the importer's lists from one of Assimp's meshes to the next. */
static ew_status add_vertices(converter *with, const struct aiMesh *mesh)
{
    ew_importer *importer = &with->importer;
    const ew_assimp_material *material = &with->materials[mesh->mMaterialIndex];
    const struct aiVector3D *uvs = material->uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS
                                       ? mesh->mTextureCoords[material->uv_set]
                                       : NULL;
    importer->uvs.count = importer->normals.count = importer->colors.count = 0;
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        EW_TRY(ew_importer_add_point(importer, d3_of(to_vec3(mesh->mVertices[v]))));
        if (uvs)
            EW_PUSH(importer->uvs, importer->scratch, (ew_uv){uvs[v].x, 1 - uvs[v].y});
        if (mesh->mNormals)
            EW_PUSH(importer->normals, importer->scratch, to_vec3(mesh->mNormals[v]));
    }
    return ew_assimp_add_colors(importer, &with->from, mesh);
}

static ew_status add_face(converter *with, const struct aiFace *face, uint32_t first,
                          uint32_t material)
{
    ew_importer *importer = &with->importer;
    const unsigned *index = face->mIndices;
    if (face->mNumIndices == 1)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE, "left out its points");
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

/* A node's meshes are one shape, since they are the materials of one surface. */
static ew_status read_shape(void *context, uint32_t shape)
{
    converter *with = context;
    ew_importer *importer = &with->importer;
    const struct aiNode *node = with->shapes.items[shape];
    for (unsigned m = 0; m < node->mNumMeshes; m++) {
        const struct aiMesh *mesh = with->from.scene->mMeshes[node->mMeshes[m]];
        ew_assimp_material *material = &with->materials[mesh->mMaterialIndex];
        if (material->material == EW_NONE)
            EW_TRY(ew_assimp_convert_material(material, &importer->materials, &with->from,
                                              mesh->mMaterialIndex));
        uint32_t first = (uint32_t)importer->points.count;
        EW_TRY(add_vertices(with, mesh));
        for (unsigned f = 0; f < mesh->mNumFaces; f++)
            EW_TRY(add_face(with, &mesh->mFaces[f], first, material->material));
    }
    return EW_OK;
}

static ew_status bound_meshes(converter *with)
{
    const struct aiScene *scene = with->from.scene;
    EW_NEW(with->mesh_bounds, with->importer.scratch, scene->mNumMeshes);
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        ew_box box = EW_EMPTY_BOX;
        for (unsigned v = 0; v < scene->mMeshes[m]->mNumVertices; v++)
            box = ew_box_add(box, to_vec3(scene->mMeshes[m]->mVertices[v]));
        with->mesh_bounds[m] = box;
    }
    return EW_OK;
}

static void measure_node(converter *with, const struct aiNode *node, const ew_pose *world,
                         const ew_pose *above)
{
    double move = d3_largest(d3_sub(world->position, above->position));
    with->longest_moves[1] = d_max(with->longest_moves[1], d_min(with->longest_moves[0], move));
    with->longest_moves[0] = d_max(with->longest_moves[0], move);
    for (unsigned m = 0; m < node->mNumMeshes; m++) {
        ew_box box = ew_box_transform(&world->linear, with->mesh_bounds[node->mMeshes[m]]);
        if (ew_box_is_empty(box) || !isfinite(ew_box_diagonal(box)))
            continue;
        ew_double_box_add(&with->bounds, box, world->position);
        with->farthest_vertex = d_max(with->farthest_vertex, ew_box_magnitude(box));
    }
}

/* Assimp throws away the digits that a float cannot hold. glTF's points have no more, and its
 * nodes may have. One node far out moves all alike. */
static ew_status note_rounding(converter *with)
{
    ew_importer *importer = &with->importer;
    double harmless = UNSEEN_ROUNDING * d3_length(d3_sub(with->bounds.max, with->bounds.min));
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

static ew_pose pose_of(const struct aiNode *node)
{
    ew_pose pose;
    memcpy(&pose.linear, &node->mTransformation, sizeof pose.linear);
    pose.position = d3_of(ew_affine_column(&pose.linear, 3));
    for (int r = 0; r < 3; r++)
        pose.linear.row[r][3] = 0;
    return pose;
}

/* The root, and the nodes that Assimp makes up for pivots and the like, are no submodels. */
static const char *name_of(const struct aiNode *node)
{
    const char *name = node->mName.data;
    bool is_made_up = !node->mParent || strstr(name, "$AssimpFbx$") || *name == '$';
    return is_made_up && !node->mNumMeshes ? NULL : name;
}

/* Lists a node, whose pose is set, after all that it holds. */
static ew_status add_node(ew_scene_child *added, converter *with, const struct aiNode *node,
                          const ew_pose *above, int depth)
{
    ew_arena *scratch = with->importer.scratch;
    if (depth > EW_MAX_NESTING)
        return EW_SOURCE_FAIL(with->importer.source, EW_OVER_LIMIT,
                              "its nodes nest more than %d deep", EW_MAX_NESTING);
    ew_pose world = ew_pose_multiply(above, &added->pose);
    measure_node(with, node, &world, above);
    ew_scene_child *children;
    EW_NEW(children, scratch, node->mNumChildren);
    for (unsigned c = 0; c < node->mNumChildren; c++) {
        children[c] = (ew_scene_child){.pose = pose_of(node->mChildren[c])};
        EW_TRY(add_node(&children[c], with, node->mChildren[c], &world, depth + 1));
    }
    ew_scene_node made = {name_of(node), EW_NONE, children, node->mNumChildren};
    if (node->mNumMeshes) {
        ew_digest key = ew_digest_of(node->mMeshes, node->mNumMeshes * sizeof *node->mMeshes);
        EW_TRY(ew_map_intern(&made.shape, &with->shape_numbers, scratch, key, with->shapes.count));
        if (made.shape == with->shapes.count)
            EW_PUSH(with->shapes, scratch, node);
    }
    added->node = (uint32_t)with->nodes.count;
    EW_PUSH(with->nodes, scratch, made);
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
    static const ew_up axes[3][2] = {
        {EW_UP_X, EW_UP_MINUS_X}, {EW_UP_Y, EW_UP_MINUS_Y}, {EW_UP_Z, EW_UP_MINUS_Z}};
    const struct aiMetadata *data = with->from.scene->mMetaData;
    ew_model *model = with->importer.source->builder->model;
    double centimetres = metadata_number(data, "UnitScaleFactor", 1);
    model->metres_per_unit = centimetres > 1e-9 && centimetres < 1e9 ? centimetres / 100 : 0.01;
    double axis = metadata_number(data, "UpAxis", 1);
    if (axis >= 0 && axis <= 2)
        model->up = axes[(int)axis][metadata_number(data, "UpAxisSign", 1) < 0];
}

static ew_status convert(converter *with, bool is_fbx)
{
    const struct aiScene *scene = with->from.scene;
    ew_arena *scratch = with->importer.scratch;
    /* Assimp calls a scene with no meshes incomplete, and may give it a skeleton to show. */
    if (!scene->mRootNode || !scene->mNumMaterials || scene->mFlags & AI_SCENE_FLAGS_INCOMPLETE)
        return ew_importer_finish(&with->importer);
    EW_NEW(with->materials, scratch, scene->mNumMaterials);
    for (unsigned m = 0; m < scene->mNumMaterials; m++)
        with->materials[m].material = EW_NONE;
    EW_TRY(bound_meshes(with));
    /* An FBX's root has no matrix. Later versions of Assimp give it one, for its axes and unit. */
    ew_scene_child top = {.pose = is_fbx ? EW_IDENTITY_POSE : pose_of(scene->mRootNode)};
    EW_TRY(add_node(&top, with, scene->mRootNode, &EW_IDENTITY_POSE, 0));
    EW_TRY(note_rounding(with));
    EW_PUSH(with->nodes, scratch, (ew_scene_node){NULL, EW_NONE, &top, 1});
    return ew_import_scene(&with->importer, &(ew_scene_graph){with->nodes.items, with->nodes.count,
                                                              top.node + 1, read_shape, with});
}

static ew_status read_scene(ew_source *source)
{
    ew_bytes extension = ew_token_of(ew_extension(source->name));
    bool is_fbx = ew_token_is_nocase(extension, ".fbx");
    converter with = {.from = {&assimp, .is_gltf = ew_token_in_nocase(extension, ".gltf|.glb")},
                      .bounds = EW_EMPTY_DOUBLE_BOX};
    EW_TRY(ew_importer_start(&with.importer, source, EW_UP_Y, 1));
    if (!ew_token_is_nocase(extension, ".off"))
        source->builder->model->flags = 0; /* the others state their axis and unit */
    EW_TRY(import(&with.from.scene, source));
    if (is_fbx)
        take_fbx_frame(&with);
    return convert(&with, is_fbx);
}

ew_status ew_read_through_assimp(ew_source *source)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded)
        return EW_SOURCE_FAIL(
            source, EW_UNAVAILABLE,
            "this format needs Assimp %d, and " SONAME(ASSIMP_MAJOR) " cannot be loaded",
            ASSIMP_MAJOR);
    return ew_read_isolated(source, read_scene, "Assimp");
}

#else

ew_status ew_read_through_assimp(ew_source *source)
{
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                          "this format needs Assimp, which this build of Edgewise lacks");
}

#endif
