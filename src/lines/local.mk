libcore_la_SOURCES += \
	src/lines/contour/chain.c \
	src/lines/contour/cone_tree.c \
	src/lines/contour/feature_edges.c \
	src/lines/contour/feature_edges.h \
	src/lines/contour/finder.c \
	src/lines/contour/finder.h \
	src/lines/contour/neighbourhood.c \
	src/lines/contour/neighbourhood.h \
	src/lines/contour/polyline.h \
	src/lines/contour/search.c \
	src/lines/contour/search.h \
	src/lines/contour/stored.c \
	src/lines/contour/stored.h \
	src/lines/draw.c \
	src/lines/hidden/line_set.c \
	src/lines/hidden/line_set.h \
	src/lines/hidden/occlusion.c \
	src/lines/hidden/occlusion.h \
	src/lines/hidden/overlap.c \
	src/lines/hidden/pieces.c \
	src/lines/hidden/pieces.h \
	src/lines/hidden/spans.h \
	src/lines/hidden/visibility.c \
	src/lines/stroke/chain.c \
	src/lines/stroke/dashes.c \
	src/lines/stroke/paint.c \
	src/lines/stroke/stroker.c \
	src/lines/stroke/stroker.h \
	src/lines/stroke/tessellate.h

check_PROGRAMS += tests/check-contours tests/check-drawing
tests_check_contours_SOURCES = tests/check-contours.c $(FIGURES)
tests_check_contours_LDADD = $(TEST_LIBS)
tests_check_drawing_SOURCES = tests/check-drawing.c $(FIGURES)
tests_check_drawing_LDADD = $(TEST_LIBS)
TESTS += tests/draw.sh
EXTRA_DIST += tests/draw.sh tests/drawing_check.py

check_PROGRAMS += tests/check-visibility
tests_check_visibility_SOURCES = tests/check-visibility.c $(FIGURES)
tests_check_visibility_LDADD = $(TEST_LIBS) $(EMBREE_LIBS)

EXTRA_PROGRAMS += bench/silhouettes
bench_silhouettes_LDADD = libcore.la
CLEANFILES += bench/silhouettes$(EXEEXT)

check_PROGRAMS += tests/check-stroker
tests_check_stroker_LDADD = $(TEST_LIBS)
