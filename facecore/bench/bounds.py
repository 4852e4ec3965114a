"""The bounds that the project sets itself, warm, on two cores. Times are in milliseconds and memory in megabytes."""

NEW_PHOTO, ANOTHER_AGE, FIND, TURN = 130, 50, 16, 30
SLIDER, FILE_TO_FILE, FIRST_SEARCH = 300, 800, 2000
DRAGGED_PICTURES = 20  # a second
IMPORT, AGE_COMMAND, START_TO_PAGE = 400, 1500, 6000
IDLE_MEMORY, PEAK_MEMORY = 500, 1500
TENFOLD_PIXELS = 10  # times the time
NEW_PHOTO_SPEED_UP, ANOTHER_AGE_SPEED_UP = 15, 70  # over the convolution baseline
VIDEO_FRAME_SPEED_UP = 25
FIRST_TURN_SPEED_UP, ANOTHER_TURN_SPEED_UP = 15, 60
MEDIAPIPE_TIMES = 2
