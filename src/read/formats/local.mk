libcore_la_SOURCES += \
	src/read/formats/assimp_library.c \
	src/read/formats/assimp_library.h \
	src/read/formats/assimp_scene.c \
	src/read/formats/importer.c \
	src/read/formats/importer.h \
	src/read/formats/materials.c \
	src/read/formats/materials.h \
	src/read/formats/mtl.c \
	src/read/formats/mtl.h \
	src/read/formats/obj.c \
	src/read/formats/ply.c \
	src/read/formats/scanner.c \
	src/read/formats/scanner.h \
	src/read/formats/stl.c

check_PROGRAMS += tests/check-formats tests/check-polygon
tests_check_polygon_LDADD = $(TEST_LIBS)
tests_check_formats_LDADD = $(TEST_LIBS)

TESTS += tests/assimp.sh tests/real-meshes.sh
EXTRA_DIST += tests/assimp.sh tests/real-meshes.sh
