"""Shape and texture PCA, and the fitter that places it on a photo."""
