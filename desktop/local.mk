## What makes file managers show pictures of models.

mimedir = $(datadir)/mime/packages
dist_mime_DATA = desktop/edgewise.xml

thumbnailerdir = $(datadir)/thumbnailers
thumbnailer_DATA = desktop/edgewise.thumbnailer
EXTRA_DIST += desktop/edgewise.thumbnailer.in
CLEANFILES += desktop/edgewise.thumbnailer

desktop/edgewise.thumbnailer: desktop/edgewise.thumbnailer.in Makefile
	@$(MKDIR_P) desktop
	$(AM_V_GEN)sed 's|[@]bindir@|$(bindir)|' $(srcdir)/desktop/edgewise.thumbnailer.in >$@

TESTS += tests/desktop.sh
EXTRA_DIST += tests/desktop.sh
