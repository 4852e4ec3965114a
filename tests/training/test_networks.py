"""A few steps of each trainer, on the example portraits. A clock that ticks once a step stands in for time."""

import copy
import shutil
from itertools import count

import joblib
import numpy as np
import pytest
from skimage import data as pictures

from facecore import FacecoreError, find_faces
from facecore.bundle import Bundle, default_bundle
from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.geometry.align import Frame, Window
from facecore.geometry.regions import five_points
from facecore.photo import save_photo
from facecore.training import identities, pipeline, samples, textures
from facecore.training.packing import joined, webp
from facecore.training.parsing import collage, heads
from facecore.training.skin import portraits

torch = pytest.importorskip("torch")

from facecore.training.networks import (  # noqa: E402
    attributes,
    build,
    critics,
    detector,
    disguise,
    finisher,
    identity_teacher,
    landmarks,
    layers,
    loop,
    pairs,
    parser,
    quantise,
    recogniser,
    renderer,
    skins,
    warm_start,
)

TRAINERS = {
    "detector": detector,
    "landmarks": landmarks,
    "attributes": attributes,
    "parser": parser,
    "renderer": renderer,
    "finisher": finisher,
    "recogniser": recogniser,
}
SET = "utkface"


def write_labels(path, files, faces):
    rows = [[*f.box[:2], *np.subtract(f.box[2:], f.box[:2]), *five_points(f.landmarks)[:, :2].flat, 1] for f in faces]
    windows, meshes = [[0, 0, *f.photo.shape[1::-1]] for f in faces], [f.landmarks for f in faces]
    np.savez(path, photo=files, row=rows, mesh=meshes, window=windows, alone=[True] * len(faces))


def write_teacher(path):
    """A thin MobileFaceNet of random weights."""
    kernels = {"conv1.{}": (8, 3, 3, 3), "dw_conv1.{}": (8, 1, 3, 3), "conv2.{}": (8, 128, 1, 1)}
    kernels |= {"linear7.{}": (8, 1, 7, 6), "linear1.{}": (128, 8, 1, 1)}
    named = {(name.format("conv"), name.format("bn")): shape for name, shape in kernels.items()}
    widths = [8, *[64] * 5, *[128] * 10]
    for block in range(identity_teacher.BLOCKS):
        shapes = {0: (8, widths[block], 1, 1), 3: (8, 1, 3, 3), 6: (widths[block + 1], 8, 1, 1)}
        named |= {(f"blocks.{block}.conv.{i}", f"blocks.{block}.conv.{i + 1}"): shape for i, shape in shapes.items()}
    tensors, random = {}, torch.Generator().manual_seed(0)
    for (conv, norm), shape in named.items():
        tensors[f"{conv}.weight"] = torch.randn(shape, generator=random) / (2 * np.prod(shape[1:])) ** 0.5
        tensors |= torch.nn.BatchNorm2d(shape[0]).state_dict(prefix=f"{norm}.")
    torch.save({"net_state_dict": tensors}, path)


def parsed_head(face):
    """The packaged parser stands in for people's labels, with a hat across the top."""
    parsing = Parsing.of(face, default_bundle())
    labels = np.argmax([parsing.seen_through(Frame(0, 1), face.photo.shape, part) for part in Part], 0).astype(np.uint8)
    labels[:20] = Part.HEADWEAR
    return heads.LabelledHead(face.photo, labels, face.frame, face.frame.inward(face.landmarks)[:, :2], [], 30, True)


@pytest.fixture(scope="module")
def data(tmp_path_factory, example_paths, mesh):
    """A data folder of one set, with a work folder inside in which the packaged finder has been the teacher."""
    data = tmp_path_factory.mktemp("data")
    (work := data / "work").joinpath("labels").mkdir(parents=True)
    files = [f"{SET}/{20 + 4 * i}_{i % 2}_0_.jpg" for i in range(6)]
    for file, path in zip(files, example_paths, strict=False):
        save_photo(Window(2, 256).crop((face := find_faces(path)[0]).photo, face.frame), data / file)
    faces = [find_faces(data / file)[0] for file in files]
    for name in ("coffee", "cat"):
        save_photo(getattr(pictures, name)(), data / "scenes" / f"{name}.jpg")
    (data / "faceless_scenes.csv").write_text("file,split\ncoffee.jpg,train\ncat.jpg,train\n")
    write_labels(work / "labels" / f"{SET}-0.npz", files, faces)
    write_labels(work / "labels" / "scenes-0.npz", ["scenes/cat.jpg"], faces[:1])
    with pytest.MonkeyPatch.context() as patch, joblib.parallel_config("sequential"):
        patch.setattr(samples, "FACE_SETS", [SET])
        patch.setattr(textures, "TEXTURE_SETS", [SET])
        samples.pack_samples(data, work, mesh)
        patch.setattr(portraits, "SETS", [SET])
        portraits.pack_portraits(data, work, default_bundle())
        textures.unwrap_sets(data, work, default_bundle())
        patch.setattr(identities, "SETS", [SET])
        patch.setattr(identities, "CENTRED_FACE_SHARES", {SET: 0.5})
        write_teacher(data / identities.TEACHER)
        identities.pack_identities(data, data, work, default_bundle())
    heads.write_heads(work, "celebamask.taught", [parsed_head(face) for face in faces])
    np.savez(work / "heads" / "hands.npz", **joined("rgba", [webp(np.full((32, 32, 4), 200, np.uint8))]))
    return data


@pytest.fixture
def work(data, tmp_path, monkeypatch):
    for module in (detector, landmarks, attributes, pairs, skins):
        monkeypatch.setattr(module, "SETS", {SET: 1})
    monkeypatch.setattr(identities, "SETS", [SET])
    monkeypatch.setattr(disguise, "FITTED_FACES", 20)
    monkeypatch.setattr(quantise, "CALIBRATION_SETS", [SET])
    monkeypatch.setattr(quantise, "PHOTOS_PER_SET", 2)
    monkeypatch.setattr(collage, "SET_SHARES", {"celebamask": 1})
    monkeypatch.setattr(parser, "CROPS", [(96, 16)])
    monkeypatch.setattr(parser, "start_from_imagenet", lambda resnet: None)  # it is on the Hub
    monkeypatch.setattr(critics, "start_from_imagenet", lambda resnet: None)
    monkeypatch.setattr(pairs, "JOURNEYS", [((0, 100), (5, 80), 1)])
    monkeypatch.setattr(finisher, "MEASURED_BATCHES", 1)
    monkeypatch.setattr(landmarks, "MODE_SAMPLES", 200)
    monkeypatch.setattr(warm_start, "MEASURED_BATCHES", 1)
    monkeypatch.setattr(recogniser, "DISGUISED_SHARE", 0.5)
    monkeypatch.setattr(loop, "BATCH", 8)
    monkeypatch.setattr(loop, "monotonic", count(step=60).__next__)
    monkeypatch.setenv("FACECORE_BUNDLE", "")
    return shutil.copytree(data / "work", tmp_path / "work")


@pytest.fixture(scope="module")
def asked(data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quantise, "CALIBRATION_SETS", [SET])
        patch.setattr(quantise, "PHOTOS_PER_SET", 1)
        return {name: calls[0] for name, calls in quantise.calibration_inputs(data, default_bundle()).items()}


def first_output(network, inputs):
    output = network(*map(torch.tensor, inputs))
    return (output[0] if isinstance(output, tuple) else output).detach().numpy()


def departure(output, reference):
    return np.abs(output - reference).mean() / reference.std()


@pytest.mark.parametrize("name", TRAINERS)
def test_a_network_trains_resumes_and_exports_what_it_learnt(name, work, asked):
    states = []
    for minutes in (2, 2, 3):
        build.train_network(name, work, default_bundle(), minutes)
        states.append(torch.load(work / f"{name}.pt"))
    first, same, longer = (torch.cat([t.flatten() for k, t in s["network"].items() if "weight" in k]) for s in states)
    assert [state["spent"] for state in states] == [120, 120, 180]
    assert torch.equal(first, same)
    assert 0 < (longer - first).abs().max() < 0.01

    (bundle := Bundle(work / "bundle")).write(f"{name}.onnx", build.export_network(name, work), [])
    (network := TRAINERS[name].Network().eval()).load_state_dict(states[-1]["network"])
    assert departure(bundle.run(name, *asked[name])[0], first_output(network, asked[name])) < 0.01
    warm_start.load_exported(reloaded := TRAINERS[name].Network().eval(), bundle.read(f"{name}.onnx"))
    assert departure(first_output(reloaded, asked[name]), first_output(network, asked[name])) < 0.01


def test_an_interrupted_run_takes_up_its_schedule_where_it_stopped(work):
    network, calls, steps_done = torch.nn.Linear(1, 1), count(), []

    def losses(done):
        if next(calls) == 2:
            raise KeyboardInterrupt
        steps_done.append(done)
        return {"size": network.weight.sum()}

    with pytest.raises(KeyboardInterrupt):
        loop.fit(network, losses, work / "tiny.pt", 5, 0.1, 0)
    loop.fit(network, losses, work / "tiny.pt", 5, 0.1, 0)
    assert steps_done == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])


@pytest.mark.parametrize("name", TRAINERS)
def test_fine_tuning_starts_from_the_packaged_network_and_changes_no_other_file(name, data, work, asked):
    packaged = default_bundle()
    pipeline.train(data, data, work, None, [name, "quantise"], 2, fine_tune=True)
    tuned = Bundle(work / "bundle")
    changed = [f.name for f in tuned.checked_files() if f.read_bytes() != (packaged.folder / f.name).read_bytes()]
    assert changed == ["manifest.json", f"{name}.onnx"]
    assert b"DequantizeLinear" in tuned.read(f"{name}.onnx")
    assert departure(tuned.run(name, *asked[name])[0], packaged.run(name, *asked[name])[0]) < 0.15


def test_unfolded_batch_norms_compute_in_training_what_the_file_does():
    torch.manual_seed(0)
    batch = torch.randn(16, 3, 8, 8) * 3 + 1
    trained = torch.nn.Sequential(layers.conv(3, 8), layers.Residual(8), layers.conv(8, 8), torch.nn.Conv2d(8, 2, 1))
    blank = copy.deepcopy(trained)
    for parameter in trained.parameters():
        torch.nn.init.normal_(parameter)
    trained(batch * 2)  # moves the running statistics, and not to the batch's own
    warm_start.load_exported(blank, build.exported(trained, [batch.shape]))
    warm_start.unfold_batch_norms(blank, lambda: blank(batch))
    expected = first_output(trained.eval(), [batch.numpy()])
    assert blank.training
    assert departure(first_output(blank, [batch.numpy()]), expected) < 0.01
    assert departure(first_output(blank.eval(), [batch.numpy()]), expected) < 0.01


def test_a_file_of_other_layers_is_refused():
    with pytest.raises(FacecoreError, match="other layers"):
        warm_start.load_exported(detector.Network(), default_bundle().read("attributes.onnx"))


def test_quantising_with_no_checkpoint_is_refused(data, work):
    with pytest.raises(FacecoreError, match="no checkpoint"):
        pipeline.train(data, data, work, None, ["quantise"], None)
