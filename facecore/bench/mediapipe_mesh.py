"""Time MediaPipe's Face Mesh on each photo but the first, and print the times as JSON.

MediaPipe 0.10.21 needs NumPy 1, so `peers.py` runs this file as a script in an environment of its own,
and it imports nothing from facecore. Usage: mediapipe_mesh.py PHOTO...
"""

import json
import sys
import time

import cv2
import mediapipe as mp

if __name__ == "__main__":
    milliseconds = []
    with mp.solutions.face_mesh.FaceMesh(static_image_mode=True) as mesher:
        for index, path in enumerate(sys.argv[1:]):
            rgb = cv2.imread(path, cv2.IMREAD_COLOR_RGB)
            start = time.perf_counter()
            found = mesher.process(rgb).multi_face_landmarks
            if index and found:  # where it finds no face, it has skipped the mesh
                milliseconds.append(1000 * (time.perf_counter() - start))
    if not milliseconds:
        sys.exit("MediaPipe found no face in these photos.")
    print(json.dumps({"version": mp.__version__, "milliseconds": milliseconds}))
