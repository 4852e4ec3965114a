"""What may be asked of a gallery. It imports nothing, so that the command line's help is quick."""

METHOD_NAMES = {"sface": "SFace", "learnt": "Learnt metric", "mrh": "Multi-Region Histograms", "pca": "PCA"}
METHODS = tuple(METHOD_NAMES)
OFFLINE_METHOD = "learnt"
HELPED_BY_VIEWS = ("mrh", "pca")  # the others see past a turn by themselves
MOST_PEOPLE = 10_000
MOST_PHOTOS = 30_000
MOST_NAME_CHARACTERS = 80
