libcore_la_SOURCES += \
	src/mesh/assemble.c \
	src/mesh/bake.c \
	src/mesh/bake.h \
	src/mesh/baking.h \
	src/mesh/coverage.c \
	src/mesh/edge_uses.h \
	src/mesh/edges.c \
	src/mesh/normals.c \
	src/mesh/polygon.c \
	src/mesh/polygon.h \
	src/mesh/split.c \
	src/mesh/split.h \
	src/mesh/weld.c \
	src/mesh/weld.h
