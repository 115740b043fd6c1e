libcore_la_SOURCES += \
	src/lines/stroke/chain.c \
	src/lines/stroke/dashes.c \
	src/lines/stroke/paint.c \
	src/lines/stroke/pen.h \
	src/lines/stroke/stroker.c \
	src/lines/stroke/stroker.h \
	src/lines/stroke/tessellate.h
