libcore_la_SOURCES += \
	src/dice/base_mesh.c \
	src/dice/base_mesh.h \
	src/dice/curves/arch_surface.h \
	src/dice/curves/arches.c \
	src/dice/curves/assemble.c \
	src/dice/curves/bulges.c \
	src/dice/curves/carriers.c \
	src/dice/curves/facets.c \
	src/dice/curves/folds.c \
	src/dice/curves/free_form.c \
	src/dice/curves/hinges.c \
	src/dice/curves/hinges.h \
	src/dice/curves/junctions.c \
	src/dice/curves/levels.c \
	src/dice/curves/levels.h \
	src/dice/curves/neighbours.c \
	src/dice/curves/neighbours.h \
	src/dice/curves/patches.c \
	src/dice/curves/rings.c \
	src/dice/curves/shell.c \
	src/dice/curves/shell.h \
	src/dice/curves/smoother.c \
	src/dice/curves/tessellate.c \
	src/dice/curves/tessellation.h \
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

edgewise_SOURCES += src/cli/commands/curves.c src/cli/commands/curves.h

dist_man_MANS += man/edgewise-mesh.5

check_PROGRAMS += tests/check-warps tests/check-dice tests/check-json-mesh
tests_check_warps_LDADD = $(TEST_LIBS)
tests_check_dice_LDADD = $(TEST_LIBS)
tests_check_json_mesh_LDADD = $(TEST_LIBS)
TESTS += tests/dice.sh
EXTRA_DIST += tests/dice.sh samples/meshes

check_PROGRAMS += tests/check-curves tests/check-curves-library
tests_check_curves_LDADD = $(TEST_LIBS)
tests_check_curves_library_LDADD = $(TEST_LIBS)
TESTS += tests/curves.sh
EXTRA_DIST += tests/curves.sh
