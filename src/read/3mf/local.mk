libcore_la_SOURCES += \
	src/read/3mf/3mf.c \
	src/read/3mf/document.c \
	src/read/3mf/document.h \
	src/read/3mf/graph.c \
	src/read/3mf/lattice.c \
	src/read/3mf/layers.c \
	src/read/3mf/layers.h \
	src/read/3mf/model_part.c \
	src/read/3mf/package.c \
	src/read/3mf/package.h \
	src/read/3mf/paint.c \
	src/read/3mf/paint.h \
	src/read/3mf/pattern.c \
	src/read/3mf/pattern.h \
	src/read/3mf/project.c \
	src/read/3mf/project.h \
	src/read/3mf/project_json.c \
	src/read/3mf/properties.c \
	src/read/3mf/surface.c \
	src/read/3mf/triangles.c \
	src/read/3mf/xml.c \
	src/read/3mf/xml.h

check_PROGRAMS += tests/check-3mf
tests_check_3mf_LDADD = $(TEST_LIBS)

TESTS += tests/3mf.sh
EXTRA_DIST += tests/3mf.sh
