libcore_la_SOURCES += \
	src/read/brep/brep.c \
	src/read/brep/exchange_text.c \
	src/read/brep/exchange_text.h \
	src/read/brep/occt.h

if OCCT
module_LTLIBRARIES += edgewise-occt.la
edgewise_occt_la_SOURCES = \
	src/read/brep/document.cpp \
	src/read/brep/document.hpp \
	src/read/brep/face_mesh.cpp \
	src/read/brep/face_mesh.hpp \
	src/read/brep/iges.cpp \
	src/read/brep/module.cpp \
	src/read/brep/repair.cpp \
	src/read/brep/repair.hpp \
	src/read/brep/step.cpp \
	src/read/brep/step.hpp \
	src/read/brep/step_frames.cpp \
	src/read/brep/step_items.cpp \
	src/read/brep/step_references.cpp \
	src/read/brep/step_styles.cpp \
	src/read/brep/tessellate.cpp \
	src/read/brep/transfer.hpp
edgewise_occt_la_CPPFLAGS = $(AM_CPPFLAGS) $(OCCT_CFLAGS)
edgewise_occt_la_LDFLAGS = $(MODULE_LDFLAGS)
edgewise_occt_la_LIBADD = $(OCCT_LIBS)

check_PROGRAMS += tests/check-brep
tests_check_brep_LDADD = $(TEST_LIBS)
endif

TESTS += tests/brep.sh
EXTRA_DIST += tests/brep.sh tests/brep
