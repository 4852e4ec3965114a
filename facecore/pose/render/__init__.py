"""Draw a whole head from another side: a textured shell over a backdrop."""
