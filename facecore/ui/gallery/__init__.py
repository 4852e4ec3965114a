"""The Gallery tab and its endpoints."""
