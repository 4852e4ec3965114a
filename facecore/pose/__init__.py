"""Turn a head: the whole-head renderer, and the regression of Asthana et al."""
