## Benchmarks: `make bench [ONLY=bake,info] [BENCH_FLAGS=...]`. See bench/README.md.

EXTRA_DIST += \
    bench/README.md \
    bench/__init__.py \
    bench/__main__.py \
    bench/command.py \
    bench/context.py \
    bench/data.py \
    bench/figure.py \
    bench/library.py \
    bench/memory.py \
    bench/meshes.py \
    bench/models.py \
    bench/peers \
    bench/pictures.py \
    bench/sheets.py \
    bench/suites \
    bench/timing.py

EXTRA_PROGRAMS += bench/fill
bench_fill_LDADD = libcore.la
CLEANFILES += bench/fill$(EXEEXT)

## -B keeps __pycache__ out of the source tree, and so out of the tarball.
.PHONY: bench
bench: edgewise$(EXEEXT) bench/fill$(EXEEXT) bench/silhouettes$(EXEEXT)
	@$(MKDIR_P) $(top_builddir)/out
	@PYTHONPATH='$(abs_top_srcdir)' python3 -B -m bench --edgewise $(top_builddir)/edgewise \
	    --scratch $(top_builddir)/out --only '$(ONLY)' $(BENCH_FLAGS)
