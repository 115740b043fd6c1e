libcore_la_SOURCES += \
	src/write/coordinates.h \
	src/write/decimal.c \
	src/write/decimal.h \
	src/write/drawing_json.c \
	src/write/export.c \
	src/write/export.h \
	src/write/glb.c \
	src/write/glb.h \
	src/write/glb_material.c \
	src/write/glb_shape.c \
	src/write/glb_sides.c \
	src/write/lines_json.c \
	src/write/obj_mtl.c \
	src/write/paint.c \
	src/write/paint.h \
	src/write/png.c \
	src/write/sink.c \
	src/write/sink.h \
	src/write/solid.c \
	src/write/svg.c

check_PROGRAMS += tests/check-decimal tests/check-export
tests_check_decimal_LDADD = $(TEST_LIBS)
tests_check_export_LDADD = $(TEST_LIBS)

TESTS += tests/export.sh tests/interop.sh
EXTRA_DIST += tests/export.sh tests/interop.sh tests/interop
