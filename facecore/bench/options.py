"""What may be asked of the bench. It imports nothing, so that the command line's help is quick."""

# Each part is the function of that name in the module of that name. Beside it are the packages that it needs.
PARTS = {
    "library": ("psutil",),
    "peers": ("psutil", "onnx"),
    "video": ("psutil", "onnx"),
    "sizes": ("psutil",),
    "galleries": ("psutil",),
    "command": ("psutil",),
    "api": ("psutil",),
    "browser": ("psutil", "playwright"),
}
REPEATS, REPEATS_RANGE = 12, (1, 100)
