"""The aging method of Tsai, Liao and Lin (2013), and its rendering."""
