libcore_la_SOURCES += \
	src/base/parallel.c \
	src/base/parallel.h \
	src/base/sort.c \
	src/base/sort.h \
	src/base/wide.h \
	src/contour/chain.c \
	src/contour/cone_tree.c \
	src/contour/finder.c \
	src/contour/finder.h \
	src/contour/search.c \
	src/contour/search.h \
	src/contour/stored.c \
	src/contour/stored.h \
	src/contour/surround.c \
	src/contour/surround.h \
	src/contour/topology.c \
	src/contour/topology.h \
	src/contour/walk.h \
	src/draw/api.h \
	src/base/box_tree.c \
	src/base/box_tree.h \
	src/base/slanted.c \
	src/base/slanted.h \
	src/draw/dashes.c \
	src/draw/drafter.c \
	src/draw/faces.c \
	src/draw/faces.h \
	src/draw/occlusion.c \
	src/draw/occlusion.h \
	src/draw/overlap.c \
	src/draw/paint.c \
	src/draw/pen.c \
	src/draw/pen.h \
	src/draw/pieces.c \
	src/draw/pieces.h \
	src/draw/scene.c \
	src/draw/scene.h \
	src/draw/sheet.c \
	src/draw/spans.h \
	src/draw/strokes.c \
	src/draw/visibility.c \
	src/write/drawing_json.c \
	src/write/svg.c

edgewise_SOURCES += \
	src/cli/contour_bake.c \
	src/cli/contour_bake.h \
	src/cli/draw.c \
	src/cli/hidden_lines.c \
	src/cli/hidden_lines.h

FIGURES = tests/support/figures.c tests/support/figures.h

check_PROGRAMS += tests/check-contours tests/check-drawing
tests_check_contours_SOURCES = tests/check-contours.c $(FIGURES)
tests_check_contours_LDADD = $(TEST_LIBS)
tests_check_drawing_SOURCES = tests/check-drawing.c $(FIGURES)
tests_check_drawing_LDADD = $(TEST_LIBS)
TESTS += tests/draw.sh
EXTRA_DIST += tests/draw.sh tests/drawing_check.py

if HAVE_EMBREE
check_PROGRAMS += tests/check-visibility
tests_check_visibility_SOURCES = tests/check-visibility.c $(FIGURES)
tests_check_visibility_LDADD = $(TEST_LIBS) $(EMBREE_LIBS)
endif

EXTRA_PROGRAMS += bench/silhouettes
bench_silhouettes_LDADD = libcore.la
CLEANFILES += bench/silhouettes$(EXEEXT)
