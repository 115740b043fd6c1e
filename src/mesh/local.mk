libcore_la_SOURCES += \
	src/mesh/adjacency.c \
	src/mesh/adjacency.h \
	src/mesh/assemble.c \
	src/mesh/bake.c \
	src/mesh/bake.h \
	src/mesh/bake_state.h \
	src/mesh/chains.c \
	src/mesh/coverage.c \
	src/mesh/creases.c \
	src/mesh/disjoint_sets.h \
	src/mesh/edges.c \
	src/mesh/normals.c \
	src/mesh/planes.c \
	src/mesh/point_bvh.h \
	src/mesh/polar.c \
	src/mesh/polar.h \
	src/mesh/polygon.c \
	src/mesh/polygon.h \
	src/mesh/sharp_edges.c \
	src/mesh/sharp_edges.h \
	src/mesh/weld.c \
	src/mesh/weld.h

check_PROGRAMS += tests/check-adjacency
tests_check_adjacency_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/check-creases
tests_check_creases_LDADD = $(TEST_LIBS)
