"""Mesh regions, alignment and the piecewise-affine warp."""
