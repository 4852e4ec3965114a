"""The Age tab, its panels and its endpoint."""
