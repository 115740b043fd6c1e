## The sample library and models.
