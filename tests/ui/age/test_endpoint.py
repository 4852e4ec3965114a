import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

import facecore
from facecore.photo import load_photo, save_photo
from facecore.server.limits import UPLOAD_BYTES


@pytest.fixture(scope="module")
def client(server, tmp_path_factory):
    client = Client(server.url, download_files=tmp_path_factory.mktemp("downloads"), analytics_enabled=False)
    yield client
    client.close()


@pytest.fixture
def photo(tmp_path, pair):
    save_photo(pair, tmp_path / "pair.png")
    return tmp_path / "pair.png"


def test_only_the_documented_endpoints_are_public(client):
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == [
        "/age",
        "/age_video",
        "/turn",
        "/enrol",
        "/identify",
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "guided"},
        {"grey_hair": 0.0, "wrinkles": 1.5, "variation": 3, "hairline": 0.8, "hair_colour": "dark brown"},
    ],
)
def test_age_returns_what_the_library_makes(client, photo, pair, options, tmp_path):
    returned = client.predict(handle_file(photo), 75, from_age=28, sex="male", face=2, api_name="/age", **options)
    face = facecore.find_faces(pair)[1].replace(age=28, sex="male")
    save_photo(facecore.reage(face, 75, **options), tmp_path / "wanted.jpg")
    np.testing.assert_array_equal(load_photo(returned), load_photo(tmp_path / "wanted.jpg"))


def test_age_takes_parents_more_photos_and_a_sketch(client, photo, pair, example_paths, example_face, tmp_path):
    sheet, strokes = np.full_like(pair, 255), np.zeros(pair.shape[:2], np.float32)
    sheet[80:83, 205:245], strokes[80:83, 205:245] = 0, 1
    save_photo(sheet, tmp_path / "lines.png")
    woman, man = map(handle_file, example_paths[:2])
    files = {"father": man, "others": [woman], "sketch": handle_file(tmp_path / "lines.png")}
    returned = client.predict(handle_file(photo), 75, father_age=50, other_ages=[60], api_name="/age", **files)
    faces = {"father": example_face("man").replace(age=50), "others": [example_face("woman").replace(age=60)]}
    save_photo(facecore.reage(facecore.find_faces(pair)[0], 75, sketch=strokes, **faces), tmp_path / "wanted.jpg")
    np.testing.assert_array_equal(load_photo(returned), load_photo(tmp_path / "wanted.jpg"))
    with pytest.raises(AppError, match="Mother's photo: No human face"):
        client.predict(handle_file(photo), 75, mother=files["sketch"], api_name="/age")


def test_age_takes_a_mask(client, photo, pair, tmp_path):
    mask = np.zeros(pair.shape[:2], np.uint8)
    mask[:100] = 255
    save_photo(mask, tmp_path / "mask.png")
    returned = client.predict(handle_file(photo), 75, protect=handle_file(tmp_path / "mask.png"), api_name="/age")
    save_photo(facecore.reage(facecore.find_faces(pair)[0], 75, protect=mask), tmp_path / "wanted.jpg")
    np.testing.assert_array_equal(load_photo(returned), load_photo(tmp_path / "wanted.jpg"))
    with pytest.raises(AppError, match="Protected area: It is in colour"):
        client.predict(handle_file(photo), 75, protect=handle_file(photo), api_name="/age")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"age": 70, "face": 3}, "no face 3"),
        ({"age": 500}, "100"),
        ({"age": None}, "target age"),
        ({"age": 70, "face": "a"}, "no face"),
        ({"age": 70, "variation": "a"}, "variation"),
        ({"age": 20, "hair_colour": "mousy"}, "hair colour"),
    ],
)
def test_a_bad_argument_is_named(client, photo, arguments, cause):
    with pytest.raises(AppError, match=cause):
        client.predict(handle_file(photo), api_name="/age", **arguments)


def test_a_broken_file_is_named(client, photo):
    photo.write_bytes(photo.read_bytes()[:999])
    with pytest.raises(AppError, match="cut short"):
        client.predict(handle_file(photo), 70, api_name="/age")


def test_the_server_is_private_by_default(server, client):
    assert server.url.startswith("http://127.0.0.1:")
    assert client.config["analytics_enabled"] is False
    assert client.config["run_history"] is False
    assert httpx.get(f"{server.url}monitoring").status_code == 403
    assert httpx.post(f"{server.url}gradio_api/upload", files={"files": bytes(UPLOAD_BYTES + 1)}).status_code == 413


def test_the_page_cannot_name_a_file_that_was_not_uploaded(server, client, photo):
    index = next(event["id"] for event in client.config["dependencies"] if "on_arrival" in event["api_name"])
    session = {"session_hash": "stranger"}
    request = {"fn_index": index, "data": [f"0 {photo}", None, None, None], **session}
    httpx.post(f"{server.url}gradio_api/queue/join", json=request).raise_for_status()
    assert "was not uploaded" in httpx.get(f"{server.url}gradio_api/queue/data", params=session, timeout=60).text
