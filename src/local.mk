libcore_la_SOURCES += \
	src/base/arena.c \
	src/base/arena.h \
	src/base/digest.c \
	src/base/digest.h \
	src/base/file.c \
	src/base/file.h \
	src/base/image.c \
	src/base/image.h \
	src/base/map.c \
	src/base/map.h \
	src/base/number.c \
	src/base/number.h \
	src/base/status.c \
	src/base/status.h \
	src/base/text.c \
	src/base/text.h \
	src/base/vec.c \
	src/base/vec.h \
	src/scene/builder.c \
	src/scene/builder.h \
	src/scene/color.c \
	src/scene/color.h \
	src/scene/measure.c \
	src/scene/measure.h \
	src/scene/palette.c \
	src/scene/query.c \
	src/mesh/assemble.c \
	src/mesh/bake.c \
	src/mesh/bake.h \
	src/mesh/baking.h \
	src/mesh/coverage.c \
	src/mesh/edges.c \
	src/mesh/normals.c \
	src/mesh/weld.c \
	src/mesh/weld.h \
	src/read/folder.h \
	src/read/source.h

edgewise_SOURCES += \
	src/cli/command.h \
	src/cli/main.c \
	src/cli/messages.c \
	src/cli/messages.h \
	src/cli/options.h
