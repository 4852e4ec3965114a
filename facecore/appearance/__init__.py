"""Shape and texture PCA."""
