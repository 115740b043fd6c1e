libcore_la_SOURCES += \
	src/frames/camera_file.c \
	src/frames/fill.c \
	src/frames/frames.c \
	src/frames/layout.c \
	src/frames/submodels.c \
	src/frames/warp.c

check_PROGRAMS += tests/check-frames
tests_check_frames_LDADD = $(TEST_LIBS)
