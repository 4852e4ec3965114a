"""Hosting: who may fetch what, how long it is kept, and what visitors may cost."""
