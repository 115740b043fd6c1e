libcore_la_SOURCES += \
	src/lines/contour/chain.c \
	src/lines/contour/cone_tree.c \
	src/lines/contour/finder.c \
	src/lines/contour/finder.h \
	src/lines/contour/search.c \
	src/lines/contour/search.h \
	src/lines/contour/stored.c \
	src/lines/contour/stored.h \
	src/lines/contour/surround.c \
	src/lines/contour/surround.h \
	src/lines/contour/topology.c \
	src/lines/contour/topology.h \
	src/lines/contour/walk.h
