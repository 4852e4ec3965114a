"""What may be asked of a turn. It imports nothing slow, so that the command line's help is quick."""

from facecore.errors import FacecoreError

YAW_RANGE = (-67.5, 67.5)
PITCH_RANGE = (-25.0, 25.0)
VIEW_YAWS = (-67.5, -45.0, -22.5, 22.5, 45.0, 67.5)
SATURATED_YAW = 55.0  # degrees; the teacher's points turn no further, so wider views take the rest from depth
SIZE_PX, SIZE_RANGE = 512, (128, 1536)
METHODS = ("head", "paper")
FITTERS = ("network", "aam")
# What can be made, and the suffix that it must have if it is not a plain picture.
PRODUCTS = {"picture": None, "sheet": None, "zip": ".zip", "animation": ".webp", "glb": ".glb"}


def check_together(product: str, yaw: float, pitch: float, method: str, mesh: bool) -> None:
    """Refuse options that would be ignored."""
    if yaw and product != "picture":
        raise FacecoreError(f"--make {product} covers many angles, so it does not go with --yaw.")
    if product == "glb" and (pitch or mesh or method != "head"):
        raise FacecoreError("--make glb is the whole head in 3-D, so it does not go with --pitch, --mesh or --method.")


def product_tag(product: str, yaw: float) -> str:
    """Return what a result adds to its photo's name."""
    tags = {"picture": f"yaw{yaw:g}", "sheet": "sheet", "zip": "views", "animation": "turning", "glb": "head"}
    return tags[product]
