"""What may be asked of a turn. It imports nothing slow, so that the command line's help is quick."""

from facecore.errors import FacecoreError

YAW_RANGE = (-67.5, 67.5)
PITCH_RANGE = (-25.0, 25.0)
VIEW_YAWS = (-67.5, -45.0, -22.5, 22.5, 45.0, 67.5)
SATURATED_YAW = 55.0  # degrees; the teacher's points turn no further, so wider views take the rest from depth
ONE_SIDED_YAW = 15.0  # degrees; a photo turned further shows one side of the face much better than the other
HALF_HIDDEN_YAW = 38.0  # degrees; in a photo turned further, the far half of the face is too thin to be stretched
SIZE_PX, SIZE_RANGE = 512, (128, 1536)
METHODS = ("head", "paper")
FRAMES = ("portrait", "photo")
FITTERS = ("network", "aam")
# What can be made, and the suffix that it must have if it is not a plain picture.
PRODUCTS = {"picture": None, "sheet": None, "zip": ".zip", "animation": ".webp", "mp4": ".mp4", "glb": ".glb"}
IN_PHOTO = ("picture", "animation", "mp4")  # the products that can show the whole photo


def check_together(product: str, yaw: float, pitch: float, method: str, mesh: bool, frame: str) -> None:
    """Refuse options that would be ignored."""
    if yaw and product != "picture":
        raise FacecoreError(f"--make {product} covers many angles, so it does not go with --yaw.")
    if product == "glb" and (pitch or mesh or method != "head"):
        raise FacecoreError("--make glb is the whole head in 3-D, so it does not go with --pitch, --mesh or --method.")
    if frame == "photo" and product not in IN_PHOTO:
        raise FacecoreError(f"--make {product} shows the head alone, so it does not go with --frame photo.")


def product_tag(product: str, yaw: float, pitch: float) -> str:
    """Return what a result adds to its photo's name."""
    tags = {"picture": f"yaw{yaw:g}", "sheet": "sheet", "zip": "views", "glb": "head"}
    return tags.get(product, "turning") + (f"-pitch{pitch:g}" if pitch and product != "glb" else "")
