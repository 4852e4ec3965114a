"""Data set readers and one builder per trained file."""
