edgewise_SOURCES += \
	src/cli/backend_options.c \
	src/cli/backend_options.h \
	src/cli/bake.c \
	src/cli/batch.c \
	src/cli/batch.h \
	src/cli/bytes.c \
	src/cli/bytes.h \
	src/cli/command.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/contour_bake.c \
	src/cli/contour_bake.h \
	src/cli/cpus.c \
	src/cli/cpus.h \
	src/cli/depfile.c \
	src/cli/depfile.h \
	src/cli/dice.c \
	src/cli/draw.c \
	src/cli/export.c \
	src/cli/export.h \
	src/cli/feedback.c \
	src/cli/feedback.h \
	src/cli/gallery.c \
	src/cli/gallery.h \
	src/cli/guard.c \
	src/cli/guard.h \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/hidden_lines.c \
	src/cli/hidden_lines.h \
	src/cli/info.c \
	src/cli/job.c \
	src/cli/job.h \
	src/cli/joined.c \
	src/cli/joined.h \
	src/cli/kept_models.c \
	src/cli/kept_models.h \
	src/cli/leftovers.c \
	src/cli/leftovers.h \
	src/cli/main.c \
	src/cli/messages.c \
	src/cli/messages.h \
	src/cli/names.c \
	src/cli/names.h \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output.c \
	src/cli/output.h \
	src/cli/own_files.c \
	src/cli/own_files.h \
	src/cli/refraction.c \
	src/cli/refraction.h \
	src/cli/render.c \
	src/cli/result.c \
	src/cli/result.h \
	src/cli/settings.c \
	src/cli/settings.h \
	src/cli/state.c \
	src/cli/state.h \
	src/cli/submodels.c \
	src/cli/submodels.h \
	src/cli/suggest.c \
	src/cli/suggest.h \
	src/cli/tasks.c \
	src/cli/tasks.h \
	src/cli/verify.c \
	src/cli/view_options.c \
	src/cli/view_options.h \
	src/cli/warp_options.c \
	src/cli/warp_options.h \
	src/cli/workers.c \
	src/cli/workers.h

BUILT_SOURCES += src/cli/gallery.inc
CLEANFILES += src/cli/gallery.inc
EXTRA_DIST += src/cli/gallery.html
$(srcdir)/src/cli/gallery.c: | src/cli/gallery.inc
src/cli/gallery.inc: src/cli/gallery.html
	$(AM_V_GEN)$(MKDIR_P) src/cli && \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $(srcdir)/src/cli/gallery.html >$@

# The program with faults built in, for the tests of batches.
EXTRA_PROGRAMS += tests/faulty-edgewise
tests_faulty_edgewise_SOURCES = tests/support/faults.c
tests_faulty_edgewise_LDADD = $(edgewise_OBJECTS) $(edgewise_LDADD)
EXTRA_tests_faulty_edgewise_DEPENDENCIES = $(edgewise_OBJECTS) libcore.la
tests_faulty_edgewise_LDFLAGS = -Wl,--wrap=ew_inputs_load,--wrap=ew_version,--wrap=open,--wrap=open64
CLEANFILES += tests/faulty-edgewise$(EXEEXT)
tests/faults.log tests/incremental.log: tests/faulty-edgewise$(EXEEXT)

check_PROGRAMS += tests/check-workers
tests_check_workers_LDADD = src/cli/bytes.$(OBJEXT) src/cli/messages.$(OBJEXT) \
	src/cli/result.$(OBJEXT) src/cli/workers.$(OBJEXT) $(TEST_LIBS)

check_PROGRAMS += tests/check-cpus
tests_check_cpus_LDADD = src/cli/cpus.$(OBJEXT) src/cli/messages.$(OBJEXT) $(TEST_LIBS)

CLI_TESTS = \
	tests/batches.sh \
	tests/depfile.sh \
	tests/faults.sh \
	tests/gallery.sh \
	tests/incremental.sh \
	tests/usage.sh
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/support/batch.sh
