libcore_la_SOURCES += \
	src/scene/auto_view.c \
	src/scene/auto_view.h \
	src/scene/bricks/bricks.h \
	src/scene/bricks/logo.c \
	src/scene/bricks/meshes.c \
	src/scene/bricks/mortar.c \
	src/scene/bricks/restyle.c \
	src/scene/bricks/seams.c \
	src/scene/bricks/studs.c \
	src/scene/builder.c \
	src/scene/builder.h \
	src/scene/camera.c \
	src/scene/camera.h \
	src/scene/color.c \
	src/scene/color.h \
	src/scene/material.c \
	src/scene/material.h \
	src/scene/origin.c \
	src/scene/origin.h \
	src/scene/query.c \
	src/scene/saved_camera.c \
	src/scene/sheet.c \
	src/scene/support.c \
	src/scene/support.h \
	src/scene/texture.c \
	src/scene/texture.h \
	src/scene/totals.c \
	src/scene/visitor.c \
	src/scene/visitor.h

TESTS += tests/bricks.sh
EXTRA_DIST += tests/bricks.sh
check_PROGRAMS += tests/check-instances tests/check-materials tests/check-auto-view \
	tests/check-bricks
tests_check_auto_view_LDADD = $(TEST_LIBS)
tests_check_bricks_LDADD = tests/libsupport.la $(TEST_LIBS)
tests_check_materials_LDADD = $(TEST_LIBS)
tests_check_instances_LDADD = $(TEST_LIBS)
