"""The protocols behind every published figure."""
