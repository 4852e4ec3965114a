"""The browser app: one folder per tab, and the parts that tabs share."""
