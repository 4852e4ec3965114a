"""Start the app, as `facecore serve` does. A Hugging Face Space runs this file."""

from facecore.ui.app import build_app, launch_app

demo = build_app()

if __name__ == "__main__":
    launch_app(demo)
