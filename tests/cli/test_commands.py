import importlib.metadata
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facecore
from facecore.captions import strip
from facecore.cli import batch
from facecore.photo import load_photo, save_photo


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--method ages", {"method": "ages"}),
        ("--grey-hair 0 --wrinkles 1.5 --variation 4", {"grey_hair": 0, "wrinkles": 1.5, "variation": 4}),
        ("--hairline 0.8 --hair-colour 2b1d14", {"hairline": 0.8, "hair_colour": "#2b1d14"}),
    ],
)
def test_age_writes_what_the_library_makes(run, put, astronaut, flags, options):
    put("me [1].png")
    assert run("age", "me [1].png", "--to", "70", "-o", "old.png", *flags.split()) == (0, "old.png\n")
    np.testing.assert_array_equal(
        load_photo("old.png"), facecore.reage(facecore.find_faces(astronaut)[0], 70, **options)
    )


def test_a_face_is_chosen_by_number_and_corrected(run, astronaut, tmp_path):
    pair = np.hstack([astronaut, astronaut[:, ::-1]])
    save_photo(pair, tmp_path / "pair.png")
    run("age", "pair.png", "--to", "60", "--face", "2", "--from-age", "20", "--sex", "male", "-o", "old.png")
    face = facecore.find_faces(pair)[1].replace(age=20, sex="male")
    np.testing.assert_array_equal(load_photo("old.png"), facecore.reage(face, 60))


def test_parents_more_photos_and_a_sketch_reach_the_engine(run, put, astronaut, example_paths, example_face):
    put("me.png")
    drawing, strokes, family = astronaut.copy(), np.zeros((512, 512), np.float32), str(example_paths[-1])
    drawing[80:83, 205:245], strokes[80:83, 205:245] = (255, 0, 0), 1
    save_photo(drawing, "lines.png")
    flags = "--father-age 50 --mother-face 2 --influence 0.9 --parents-mode training --other-age 60 --sketch lines.png"
    photos = ["--father", family, "--mother", family, "--other", str(example_paths[0])]
    assert run("age", "me.png", "--to", "70", "-o", "old.png", *photos, *flags.split())[0] == 0
    father, mother = facecore.find_faces(family)
    options = {"father": father.replace(age=50), "mother": mother, "influence": 0.9, "parents_mode": "training"}
    options |= {"others": [example_face("woman").replace(age=60)], "sketch": strokes}
    wanted = facecore.reage(facecore.find_faces(astronaut)[0], 70, **options)
    np.testing.assert_array_equal(load_photo("old.png"), wanted)


@pytest.mark.parametrize(
    ("name", "paper", "paint", "side", "flag"),
    [
        ("mask.png", (0,), (255,), 512, "--to"),
        ("mask.jpg", (0, 0, 0), (255, 255, 255), 1024, "--to"),
        ("layer.png", (0, 0, 0, 0), (200, 0, 0, 255), 256, "--years"),
    ],
)
def test_a_mask_picture_protects_its_area(run, put, astronaut, name, paper, paint, side, flag):
    put("me.png")
    sheet = np.full((side, side, len(paper)), paper, np.uint8)
    sheet[: side * 100 // 512] = paint
    save_photo(sheet.squeeze(), name)
    assert run("age", "me.png", flag, "70", "--protect", name, "-o", "old.png") == (0, "old.png\n")
    changed_rows = np.flatnonzero((load_photo("old.png") != astronaut).any(axis=(1, 2)))
    assert 100 <= changed_rows[0] < 106


@pytest.mark.parametrize(
    ("flags", "name", "make"),
    [
        ("--years 25", "me-years+25.png", lambda face: facecore.reage_group([face], 25)),
        ("--make strip --span 48 52", "me-decades.png", lambda face: facecore.timeline(face, 48, 52).strip()),
        ("--make compare --to 60 --real me.png", "me-compare60.png", lambda f: facecore.compare(f, 60, real=f).strip()),
        ("--make stages --to 60", "me-stages60.png", lambda face: strip(facecore.age_study(face, 60).stages.items())),
    ],
)
def test_each_product_is_the_librarys(run, put, astronaut, flags, name, make):
    put("me.png")
    assert run("age", "me.png", "-o", "out", *flags.split())[0] == 0
    np.testing.assert_array_equal(load_photo(Path("out", name)), make(facecore.find_faces(astronaut)[0]))


def test_each_face_of_a_group_has_its_own_target_and_corrections_or_is_left_out(run, pair):
    save_photo(pair, "us.png")
    first, second = facecore.find_faces(pair)
    man = second.replace(age=30, sex="male")
    for flags, wanted in [
        ("--years 20 --target 2=80 --correct 2=30 --correct 2=male", ([first, man], 20, {man: 80})),
        ("--years 20 --leave-out 1", ([second], 20, {})),
        ("--target 1=60", ([first], 0, {first: 60})),
    ]:
        assert run("age", "us.png", "-o", "out.png", "--overwrite", *flags.split())[0] == 0
        np.testing.assert_array_equal(load_photo("out.png"), facecore.reage_group(*wanted[:2], targets=wanted[2]))


@pytest.mark.parametrize(("product", "name"), [("animation", "me-life.webp"), ("gif", "me-life.gif")])
def test_a_life_is_animated(run, put, product, name):
    put("me.png")
    assert run("age", "me.png", "--make", product, "--span", "50", "55", "-o", ".")[0] == 0
    with Image.open(name) as animation:
        assert animation.n_frames >= 6


def test_a_batch_carries_on_past_failures_and_lists_them(run, put):
    put("album/a.jpg", "album/B.PNG", "album/祖母.heic", "album/.hidden.jpg")
    Path("album/notes.txt").write_text("not a photo, and not named as one")
    Path("album/cut.jpg").write_bytes(Path("album/a.jpg").read_bytes()[:2000])
    Image.new("RGB", (200, 200), "grey").save("album/wall.bmp")
    status, printed = run("age", "album", "missing.jpg", "--to", "70", "-o", "out")
    assert status == 1
    assert names_in("out") == ["B-age70.png", "a-age70.jpg", "祖母-age70.jpg"]
    assert "3 of 6 failed" in printed
    for name, cause in [("cut.jpg", "cut short"), ("wall.bmp", "face"), ("missing.jpg", "Check the path")]:
        assert any(name in line and cause in line for line in printed.splitlines())


def test_photos_of_one_name_get_a_result_each_and_repeats_get_one(run, put):
    put("2019/me.jpg", "2020/summer/ME.jpg")
    assert run("age", "2019", "2020/summer", "2019/me.jpg", "--to", "70", "-o", "out")[0] == 0
    assert names_in("out") == ["ME-age70-2.jpg", "me-age70.jpg"]


def test_a_pattern_keeps_its_subfolders_so_that_a_second_run_does_only_the_new_photo(run, put):
    arguments = "age", "trip [1]/**/*.jpg", "--to", "70", "-o", "out"
    put("trip [1]/y/me.jpg", "trip [1]/z/me.jpg")
    assert run(*arguments)[0] == 0
    put("trip [1]/x/me.jpg")
    status, printed = run(*arguments)
    assert status == 1 and printed.splitlines()[0] == str(Path("out/x/me-age70.jpg"))
    assert "and 1 more already exist" in printed and "failed" not in printed


def test_ctrl_c_finishes_the_photos_under_way_and_says_what_is_left(run, put, monkeypatch):
    put(*(f"in/{number}.jpg" for number in range(40)))
    monkeypatch.setattr(batch, "read_photo_file", lambda path: signal.raise_signal(signal.SIGINT) or path.read_bytes())
    status, printed = run("age", "in", "--to", "70", "-o", "out")
    written = names_in("out")
    assert status == 130 and f"Interrupted with {40 - len(written)} of 40 to go" in printed
    assert written and all(name in printed for name in written)


def test_nothing_is_overwritten_unasked(run, put, astronaut):
    put("me.png")
    status, printed = run("age", "me.png", "--to", "70", "-o", "me.png")
    assert status == 1 and "--overwrite" in printed
    np.testing.assert_array_equal(load_photo("me.png"), astronaut)
    assert run("age", "me.png", "--to", "70", "-o", "me.png", "--overwrite")[0] == 0
    assert not np.array_equal(load_photo("me.png"), astronaut)


def test_a_second_run_in_place_does_not_age_its_own_results(run, put, astronaut):
    put("me.jpg")
    Image.fromarray(astronaut).save("me-too.jpg")
    for age in ("70", "70", "60"):
        assert run("age", ".", "--to", age, "-o", ".", "--overwrite")[0] == 0
    assert names_in(".") == sorted(f"{name}{tag}.jpg" for name in ("me", "me-too") for tag in ("", "-age60", "-age70"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.jpg --to 101 -o out", "--to"),
        ("a.jpg --to nan -o out", "age"),
        ("a.jpg --to 70 --wrinkles 9 -o out", "--wrinkles"),
        ("a.jpg --to 70 --method magic -o out", "guided"),
        ("a.jpg --to 70 --face 5 -o out", "no face 5"),
        ("a.jpg --to 70 -o out.gif", ".png"),
        ("a.jpg b.jpg --to 70 -o out.jpg", "folder"),
        ("a.jpg --to 70 -o b.jpg/out.jpg", "Cannot write"),
        ("a.jpg -o out", "--to"),
        ("a.jpg --years 9 --to 70 -o out", "does not go with --to"),
        ("a.jpg --to 70 --leave-out 1 -o out", "needs --years or --target"),
        ("a.jpg --target 70 -o out", "such as 2=40"),
        ("a.jpg --target 2=70 -o out", "There is no face 2"),
        ("a.jpg --target 1=8 -o out", "under 18"),
        ("a.jpg --years 9 --correct 1=tall -o out", "female or male"),
        ("a.jpg --years 9 --leave-out 1 -o out", "nobody to age"),
        ("a.jpg --make gif --to 70 -o out", "--span"),
        ("a.jpg --make gif -o out.webp", ".gif"),
        ("a.jpg --make strip --span 60 30 -o out", "below its last"),
        ("a.jpg --to 70 --real b.jpg -o out", "--make compare"),
        ("a.jpg --to 70 --father-age 40 -o out", "needs --father"),
        ("a.jpg --to 70 --mother b.jpg --mother-face 2 -o out", "Mother's photo: There is no face 2"),
        ("a.jpg --to 70 --other b.jpg --other c.jpg -o out", "Extra photo 2: Cannot read"),
        ("a.jpg --to 70 --other b.jpg --other b.jpg --other-age 9 -o out", "an age for each"),
        ("a.jpg --to 70 --sketch b.jpg -o out", "Sketch: No strokes"),
        ("*.png --to 70 -o out", "No photos"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, put, arguments, cause):
    put("a.jpg", "b.jpg")
    status, printed = run("age", *arguments.split())
    assert status != 0 and cause in printed
    assert names_in(".") == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--only everything", "They are library"),
        ("--repeats 0", "--repeats"),
        ("*.png", "No photos"),
        ("--results a.jpg", "not a results file"),
        ("--mediapipe nowhere", "--mediapipe"),
    ],
)
def test_the_bench_names_a_mistake_before_it_times_anything(run, put, arguments, cause):
    put("a.jpg")
    status, printed = run("bench", *arguments.split())
    assert status != 0 and cause in printed and "==" not in printed
    assert names_in(".") == ["a.jpg"]


def test_aging_a_photo_loads_neither_the_app_nor_the_trainers(put, tmp_path):
    put("me.jpg")
    command = [sys.executable, "-X", "importtime", "-c", "from facecore.cli import main; main()"]
    arguments = ["age", tmp_path / "me.jpg", "--to", "70", "-o", tmp_path / "old.jpg"]
    log = subprocess.run(command + arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "facecore.cli" in imported
    assert not imported & {"gradio", "torch", "facecore.training", "facecore.evaluation"}


def test_the_version_is_the_installed_one(run):
    assert run("--version") == (0, f"facecore {importlib.metadata.version('facecore')}\n")
