libcore_la_SOURCES += \
	src/dice/api.h \
	src/dice/affine_map.c \
	src/dice/affine_map.h \
	src/dice/deformation.c \
	src/dice/deformation.h \
	src/dice/dicer.c \
	src/dice/dicer.h \
	src/dice/dicing.h \
	src/dice/edges.c \
	src/dice/faces.c \
	src/dice/junctions.c \
	src/dice/lines.c \
	src/dice/model.c \
	src/dice/output.c \
	src/dice/pose.c \
	src/dice/pose.h \
	src/dice/sections.c \
	src/dice/sections.h \
	src/dice/stroke.c \
	src/dice/stroke.h \
	src/dice/topology.c \
	src/dice/topology.h \
	src/dice/triangles.c \
	src/dice/vertices.c \
	src/dice/warp.h \
	src/dice/warp_affine.c \
	src/dice/warp_lens.c \
	src/dice/warp_shapes.c \
	src/dice/warp_spec.c \
	src/read/json_mesh.c \
	src/read/json_mesh.h \
	src/read/json_mesh_parts.h \
	src/read/json_mesh_passes.c \
	src/read/json_mesh_sets.c \
	src/read/json_mesh_vertices.c

edgewise_SOURCES += \
	src/cli/dice.c \
	src/cli/warp_options.c \
	src/cli/warp_options.h

dist_man_MANS += man/edgewise-mesh.5

check_PROGRAMS += tests/check-warps tests/check-dice tests/check-json-mesh
tests_check_warps_LDADD = $(TEST_LIBS)
tests_check_dice_LDADD = $(TEST_LIBS)
tests_check_json_mesh_LDADD = $(TEST_LIBS)
TESTS += tests/dice.sh
EXTRA_DIST += tests/dice.sh samples/meshes
