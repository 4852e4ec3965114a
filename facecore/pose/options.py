"""What may be asked of a turn. It imports nothing, so that the command line's help is quick."""

YAW_RANGE = (-67.5, 67.5)
PITCH_RANGE = (-25.0, 25.0)
VIEW_YAWS = (-67.5, -45.0, -22.5, 22.5, 45.0, 67.5)
SIZE_PX, SIZE_RANGE = 512, (128, 1536)
METHODS = ("head", "paper")
FITTERS = ("network", "aam")
