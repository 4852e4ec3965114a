"""The browser app: one module per tab, and the parts that tabs share."""
