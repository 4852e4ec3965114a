"""What the parser learns from: labelled heads, and collages of them."""
