"""What may be asked of a gallery. It imports nothing, so that the command line's help is quick."""

METHOD_NAMES = {"sface": "SFace", "learnt": "Built-in network", "mrh": "Multi-Region Histograms", "pca": "PCA"}
METHODS = tuple(METHOD_NAMES)
OFFLINE_METHOD = "learnt"
HELPED_BY_VIEWS = ("mrh", "pca")  # the others see past a turn by themselves
# The shares of strangers whose score may reach a name, and "possibly" a name, in the hardest population. A promise
# of twice as many leaves room for the error of the fit.
STRANGER_RATES = {"strict": (0.001, 0.01), "normal": (0.01, 0.04), "lenient": (0.04, 0.15)}
STRICTNESSES, USUAL_STRICTNESS = tuple(STRANGER_RATES), "normal"
MOST_PEOPLE = 10_000
MOST_PHOTOS = 30_000
MOST_NAME_CHARACTERS = 80
