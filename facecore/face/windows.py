"""What each network sees. Training and use share these."""

from facecore.geometry.align import Window

LANDMARK_WINDOW = Window(1.4, 128)
ATTRIBUTE_WINDOW = Window(1.1, 112)  # tight, as the photos with known ages are
MASK_WINDOW = Window(3.2, 256, drop=0.3)
DETECTOR_STRIDE_PX = 8
MASK_CLASSES = OTHER, FACE_SKIN, BODY_SKIN, HAIR = range(4)
OLDEST_AGE = 100
