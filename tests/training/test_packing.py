import numpy as np

from facecore.training.packing import decoded, joined, read_textures, split_files, webp


def test_files_come_back_as_they_went_in_even_empty_ones():
    files = [b"", b"abc", b"", b"de"]
    assert [part.tobytes() for part in split_files(joined("files", files), "files")] == files


def test_sets_read_as_one_keep_their_pictures_and_order(tmp_path, rng):
    (tmp_path / "textures").mkdir()
    pictures = rng.integers(0, 256, (3, 8, 6, 3), np.uint8)
    for name, part in (("a", pictures[:2]), ("b", pictures[2:])):
        files = [webp(picture, lossless=True) for picture in part]
        np.savez(tmp_path / "textures" / name, **joined("rgb", files), **joined("visible", files))
    np.savez(tmp_path / "textures" / "glasses", a=[False, False], b=[True])
    columns = read_textures(tmp_path, ["a", "b"])
    np.testing.assert_array_equal(list(decoded(columns)), pictures)
    assert columns["glasses"].tolist() == [False, False, True]
