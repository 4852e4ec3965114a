"""The parts that tabs share."""
