libcore_la_SOURCES += \
	src/read/gltf/accessors.c \
	src/read/gltf/buffers.c \
	src/read/gltf/document.c \
	src/read/gltf/draco.c \
	src/read/gltf/draco_module.h \
	src/read/gltf/edges.c \
	src/read/gltf/extensions.c \
	src/read/gltf/gltf.c \
	src/read/gltf/materials.c \
	src/read/gltf/meshopt.c \
	src/read/gltf/nodes.c \
	src/read/gltf/primitives.c \
	src/read/gltf/reader.h \
	src/read/gltf/vertices.c

if DRACO
module_LTLIBRARIES += edgewise-draco.la
edgewise_draco_la_SOURCES = src/read/gltf/draco_module.cpp
edgewise_draco_la_LDFLAGS = $(MODULE_LDFLAGS)
edgewise_draco_la_LIBADD = -ldraco
endif

check_PROGRAMS += tests/check-gltf
tests_check_gltf_LDADD = $(TEST_LIBS)

TESTS += tests/gltf.sh
EXTRA_DIST += tests/gltf.sh
