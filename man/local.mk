dist_man_MANS += man/edgewise-cache.5
