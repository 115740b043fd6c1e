## The sample library and models. `make samples` bakes and renders them.

EXTRA_DIST += samples/README.md samples/ldraw samples/models

sample_library = $(srcdir)/samples/ldraw
sample_output = $(abs_top_builddir)/out/samples

.PHONY: samples
samples: edgewise$(EXEEXT)
	@$(MKDIR_P) '$(sample_output)/parts'
	$(top_builddir)/edgewise bake -L '$(sample_library)' '$(srcdir)/samples/models' \
	    -o '$(sample_output)/models.ewc'
	$(top_builddir)/edgewise render '$(sample_output)/models.ewc' --size 1200 \
	    --out-dir '$(sample_output)'
	$(top_builddir)/edgewise bake -L '$(sample_library)' '$(sample_library)/parts' \
	    -o '$(sample_output)/parts.ewc'
	$(top_builddir)/edgewise render '$(sample_output)/parts.ewc' --size 256 --color 25 \
	    --out-dir '$(sample_output)/parts'
	$(top_builddir)/edgewise render '$(srcdir)/samples/meshes/page.mesh.json' --view front \
	    --size 700 -o '$(sample_output)/page.png'
	$(top_builddir)/edgewise render '$(srcdir)/samples/meshes/ribbon.mesh.json' --view 20,15 \
	    --size 900x360 -o '$(sample_output)/ribbon.png'
	$(top_builddir)/edgewise render -L '$(sample_library)' '$(srcdir)/samples/meshes/tower.ldr' \
	    --warp twist:axis=y,rate=0.4 --size 360x700 -o '$(sample_output)/tower.png'
	@echo 'The pictures are here:'
	@ls -d '$(sample_output)'/*.png '$(sample_output)/parts/' | sed 's/^/  /'
