libcore_la_SOURCES += \
	src/dice/base_mesh.c \
	src/dice/base_mesh.h \
	src/dice/deformation.c \
	src/dice/deformation.h \
	src/dice/dice_state.h \
	src/dice/dicer.c \
	src/dice/dicer.h \
	src/dice/edges.c \
	src/dice/faces.c \
	src/dice/junctions.c \
	src/dice/lines.c \
	src/dice/mesh.c \
	src/dice/model.c \
	src/dice/pose.c \
	src/dice/pose.h \
	src/dice/sections.c \
	src/dice/sections.h \
	src/dice/vertices.c \
	src/dice/warp.h \
	src/dice/warp_affine.c \
	src/dice/warp_lens.c \
	src/dice/warp_shapes.c \
	src/dice/warp_spec.c

dist_man_MANS += man/edgewise-mesh.5

check_PROGRAMS += tests/check-warps tests/check-dice tests/check-json-mesh
tests_check_warps_LDADD = $(TEST_LIBS)
tests_check_dice_LDADD = $(TEST_LIBS)
tests_check_json_mesh_LDADD = $(TEST_LIBS)
TESTS += tests/dice.sh
EXTRA_DIST += tests/dice.sh samples/meshes
