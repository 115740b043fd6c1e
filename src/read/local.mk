libcore_la_SOURCES += \
	src/read/dir_index.c \
	src/read/dir_index.h \
	src/read/formats/assimp.c \
	src/read/formats/assimp.h \
	src/read/formats/assimp_materials.c \
	src/read/formats/importer.c \
	src/read/formats/importer.h \
	src/read/formats/materials.c \
	src/read/formats/materials.h \
	src/read/formats/mesh_materials.c \
	src/read/formats/mtl.c \
	src/read/formats/mtl.h \
	src/read/formats/mtl_map.c \
	src/read/formats/mtl_map.h \
	src/read/formats/mtl_texture.c \
	src/read/formats/obj.c \
	src/read/formats/ply.c \
	src/read/formats/scanner.c \
	src/read/formats/scanner.h \
	src/read/formats/scene_graph.c \
	src/read/formats/scene_graph.h \
	src/read/formats/stl.c \
	src/read/isolate.c \
	src/read/json_mesh/json_mesh.c \
	src/read/json_mesh/passes.c \
	src/read/json_mesh/reader.h \
	src/read/json_mesh/sets.c \
	src/read/json_mesh/vertices.c \
	src/read/ldraw/baked_part.c \
	src/read/ldraw/block.c \
	src/read/ldraw/color_def.c \
	src/read/ldraw/control_points.c \
	src/read/ldraw/document.h \
	src/read/ldraw/editors.c \
	src/read/ldraw/geometry.c \
	src/read/ldraw/ldraw.c \
	src/read/ldraw/ldraw.h \
	src/read/ldraw/link.c \
	src/read/ldraw/link.h \
	src/read/ldraw/material.c \
	src/read/ldraw/parallel_bake.c \
	src/read/ldraw/parse.c \
	src/read/ldraw/parser.h \
	src/read/ldraw/pe_tex.c \
	src/read/ldraw/plan.c \
	src/read/ldraw/plan.h \
	src/read/ldraw/prefetch.c \
	src/read/ldraw/print.c \
	src/read/ldraw/print_projection.c \
	src/read/ldraw/print_projection.h \
	src/read/ldraw/soup.c \
	src/read/ldraw/spare_parts.c \
	src/read/ldraw/spare_parts.h \
	src/read/ldraw/studio_colors.c \
	src/read/ldraw/studio_colors.h \
	src/read/ldraw/texmap.c \
	src/read/ldraw/timeline.c \
	src/read/ldraw/timeline.h \
	src/read/ldraw/tokeniser.h \
	src/read/library.c \
	src/read/library.h \
	src/read/source.c \
	src/read/source.h

check_PROGRAMS += tests/check-formats tests/check-file-materials tests/check-polygon \
	tests/check-mtl tests/check-scene-graph
tests_check_mtl_LDADD = $(TEST_LIBS)
tests_check_scene_graph_LDADD = $(TEST_LIBS)
tests_check_file_materials_SOURCES = tests/check-file-materials.c $(FIGURES)
tests_check_file_materials_LDADD = $(TEST_LIBS)
tests_check_polygon_LDADD = $(TEST_LIBS)
tests_check_formats_LDADD = $(TEST_LIBS)

TESTS += tests/assimp.sh tests/real-meshes.sh tests/creases.sh
EXTRA_DIST += tests/assimp.sh tests/real-meshes.sh tests/creases.sh
