"""Predict a face's shape and texture at every age (Tsai et al., section 3)."""
