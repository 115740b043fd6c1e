/* Puts Draco's decoder behind a C function. Draco allocates whatever a file asks for, so its stages
 * are overridden to look at the counts first. */
#include "read/gltf/draco_module.h"

#include "base/module.h"

#include <cstdio>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <type_traits>

namespace
{

/* About what the decoder's own tables take for each point and each face. */
constexpr uint64_t connectivity_bytes = 32;

/* Where the second version of the bitstream took its last form. */
constexpr uint16_t version_2_2 = DRACO_BITSTREAM_VERSION(2, 2);

template <class Decoder> class limited : public Decoder
{
  public:
    explicit limited(ew_draco_job &given) : job(given)
    {
    }

  protected:
    /* Both methods start with the counts of points and faces, in one order or the other. */
    bool DecodeGeometryData() override
    {
        draco::DecoderBuffer ahead = *this->buffer();
        constexpr bool is_edgebreaker = std::is_same_v<Decoder, draco::MeshEdgebreakerDecoder>;
        uint16_t version = this->bitstream_version();
        bool has_varints =
            version >= (is_edgebreaker ? DRACO_BITSTREAM_VERSION(2, 0) : version_2_2);
        for (int left = is_edgebreaker && version < version_2_2 ? 3 : 2; left; left--) {
            uint32_t count;
            if (!(has_varints ? draco::DecodeVarint(&count, &ahead) : ahead.Decode(&count)) ||
                !take(count * connectivity_bytes))
                return false;
        }
        return Decoder::DecodeGeometryData();
    }

    bool DecodeAllAttributes() override
    {
        const draco::PointCloud &cloud = *this->point_cloud();
        for (int a = 0; a < cloud.num_attributes(); a++)
            if (!take(sizeof(float) * cloud.attribute(a)->num_components() * cloud.num_points()))
                return false;
        return Decoder::DecodeAllAttributes();
    }

  private:
    bool take(uint64_t size)
    {
        job.needed_bytes += size;
        return job.needed_bytes <= job.most_bytes;
    }

    ew_draco_job &job;
};

draco::Status decode(draco::Mesh &mesh, ew_draco_job &job)
{
    draco::DecoderBuffer buffer;
    buffer.Init(job.bytes, job.size);
    draco::DecoderBuffer ahead = buffer;
    draco::DracoHeader header;
    DRACO_RETURN_IF_ERROR(draco::PointCloudDecoder::DecodeHeader(&ahead, &header));
    draco::DecoderOptions options;
    if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING)
        return limited<draco::MeshEdgebreakerDecoder>(job).Decode(options, &buffer, &mesh);
    return limited<draco::MeshSequentialDecoder>(job).Decode(options, &buffer, &mesh);
}

template <class Item> Item *allocate(const ew_draco_job &job, size_t count)
{
    void *memory = job.allocate(job.context, count * sizeof(Item));
    return memory ? static_cast<Item *>(memory) : throw std::bad_alloc();
}

uint32_t component_of(draco::DataType type)
{
    constexpr uint32_t gltf_byte = 5120, gltf_float = 5126;
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32)
        return gltf_byte + (type - draco::DT_INT8);
    return type == draco::DT_FLOAT32 ? gltf_float : 0;
}

ew_draco_attribute copy_attribute(const ew_draco_job &job, const draco::PointAttribute &given)
{
    size_t size = size_t{given.num_components()} * draco::DataTypeLength(given.data_type());
    if (!given.buffer() || given.buffer()->data_size() < given.size() * size ||
        size != static_cast<size_t>(given.byte_stride()) ||
        (!given.is_mapping_identity() && given.indices_map_size() < job.point_count))
        throw std::runtime_error("An attribute is cut short.");
    char *data = allocate<char>(job, job.point_count * size);
    for (uint32_t point = 0; point < job.point_count; point++) {
        draco::AttributeValueIndex value = given.mapped_index(draco::PointIndex(point));
        if (value.value() >= given.size())
            throw std::runtime_error("A point has no value of an attribute.");
        given.GetValue(value, data + point * size);
    }
    return {data, given.unique_id(), given.num_components(), component_of(given.data_type())};
}

void copy_mesh(ew_draco_job &job, const draco::Mesh &mesh)
{
    job.point_count = mesh.num_points();
    job.face_count = mesh.num_faces();
    job.attribute_count = mesh.num_attributes();
    uint32_t *indices = allocate<uint32_t>(job, size_t{3} * job.face_count);
    job.indices = indices;
    for (draco::FaceIndex face(0); face < job.face_count; ++face)
        for (draco::PointIndex point : mesh.face(face))
            *indices++ = point.value();
    auto *attributes = allocate<ew_draco_attribute>(job, job.attribute_count);
    job.attributes = attributes;
    for (uint32_t a = 0; a < job.attribute_count; a++)
        attributes[a] = copy_attribute(job, *mesh.attribute(a));
}

} // namespace

extern "C" EW_MODULE_EXPORT ew_draco_result ew_draco_decode(ew_draco_job *job)
{
    try {
        draco::Mesh mesh;
        draco::Status status = decode(mesh, *job);
        if (job->needed_bytes > job->most_bytes)
            return EW_DRACO_TOO_LARGE;
        if (!status.ok())
            throw std::runtime_error(status.error_msg_string());
        copy_mesh(*job, mesh);
        return EW_DRACO_DONE;
    } catch (const std::bad_alloc &) {
        return EW_DRACO_NO_MEMORY;
    } catch (const std::exception &fault) {
        snprintf(job->fault, sizeof job->fault, "%s", fault.what());
        return EW_DRACO_DAMAGED;
    }
}
