"""What each network sees. Training and use share these."""

from facecore.geometry.align import Window

LANDMARK_WINDOW = Window(1.4, 128)
ATTRIBUTE_WINDOW = Window(1.1, 112)  # tight, as the photos with known ages are
DETECTOR_STRIDE_PX = 8
OLDEST_AGE = 100
