"""The caps on memory and disk."""

import asyncio
import os
import time
from pathlib import Path

import gradio as gr
import pytest
from PIL import Image

from facecore.server import memory_budget, uploads
from facecore.server.disk_cap import ENTRY_BYTES, DiskCap
from facecore.server.folders import new_folder
from facecore.server.memory_budget import MemoryBudget, MemoryNeed
from facecore.server.owners import Owner, Owners
from facecore.server.photo_cache import PhotoCache, Selection
from tests.server.visits import PATH, sizes_in
from tests.ui.wire import RefusedError, Wire
from tests.waiting import run, until


def blank_upload(megapixels):
    (folder := new_folder()).mkdir()
    Image.new("1", (1000, 1000 * megapixels)).save(folder / "blank photo.png")
    return folder / "blank photo.png"


def test_a_job_needs_room_for_all_its_photos_and_for_one_of_a_batch(server):
    small, large = blank_upload(1), blank_upload(12)
    assert MemoryNeed.of([None, "text", str(new_folder() / "gone.jpg")]).nbytes == 0
    alone = MemoryNeed.of([Selection("a", large)]).nbytes
    assert alone == MemoryNeed.of([f"17 {large}", {"path": str(large)}]).nbytes > MemoryNeed.of([str(small)]).nbytes
    assert MemoryNeed.of([[str(small), str(large)]]).nbytes == alone + 3 * 10**6
    assert MemoryNeed.of([], {"files": [{"upload": str(small)}, {"upload": str(large)}]}).nbytes == alone


def test_too_many_pixels_in_one_job_are_refused_before_any_is_decoded(server):
    visitor, content = Wire(server.url), blank_upload(60).read_bytes()
    visitor.values |= {
        visitor.event("age", "A full-resolution JPEG")["inputs"][n]: visitor.upload(content) for n in (9, 12)
    }
    with pytest.raises(RefusedError, match="more than 160 megapixels"):
        visitor.call("age", visitor.upload(content), 70)


def test_large_jobs_take_turns_in_order_and_small_ones_run_together():
    async def jobs(*sizes):
        shared, running, seen = MemoryBudget(PhotoCache(), capacity_bytes=100), set(), []

        async def job(number, size):
            async with shared.reserved(MemoryNeed(frozenset(), size)):
                running.add(number)
                await asyncio.sleep(0.01)
                seen.append(set(running))
                running.remove(number)

        await asyncio.gather(*(job(*each) for each in enumerate(sizes)))
        return seen

    assert run(jobs(40, 40, 500, 10)) == [{0, 1}, {1}, {2}, {3}]


def test_a_job_that_waits_too_long_is_told_why(monkeypatch):
    async def two_jobs():
        shared, need = MemoryBudget(PhotoCache(), capacity_bytes=100), MemoryNeed(frozenset(), 60)
        async with shared.reserved(need), shared.reserved(need):
            pass

    monkeypatch.setattr(memory_budget, "WAIT_SECONDS", 0.01)
    with pytest.raises(gr.Error, match="busy with other large photos"):
        run(two_jobs())


def test_a_job_pushes_out_the_oldest_photos_but_not_its_own():
    photo_cache, selections = PhotoCache(), [Selection("a", PATH) for _ in range(3)]
    own, oldest, newest = map(photo_cache.of, selections)

    async def job():
        async with MemoryBudget(photo_cache, newest.nbytes + 10).reserved(MemoryNeed(frozenset(selections[:1]), 10)):
            pass

    run(job())
    assert [photo_cache.of(s) is held for s, held in zip(selections, (own, oldest, newest), strict=True)] == [1, 0, 1]


def test_a_full_disk_loses_the_oldest_files_of_whoever_holds_the_most(tmp_path):
    owners = Owners()
    for age, name in enumerate(["flood4", "flood3", "flood2", "flood1", "quiet"]):
        (path := tmp_path / name / "photo.jpg").parent.mkdir()
        path.write_bytes(bytes(10_000 - ENTRY_BYTES))
        os.utime(path, (time.time() - age,) * 2)
        owners.claim(name, Owner(name[:5], True))
    run(DiskCap(tmp_path, owners, capacity_bytes=50_000).sweep())
    assert len(list(tmp_path.iterdir())) == 5
    run(DiskCap(tmp_path, owners, capacity_bytes=40_000).sweep())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["flood3", "flood4", "quiet"]


def bytes_in(folder):
    return sum(size + ENTRY_BYTES for size in sizes_in(folder).values())


def test_a_flood_of_uploads_stays_within_the_cap(server, monkeypatch):
    quiet, flood = Wire(server.url), Wire(server.url)
    kept, capacity = quiet.upload(PATH.read_bytes()), bytes_in(server.cache) + 30 * 10**6
    monkeypatch.setattr(server.app.disk_cap, "capacity_bytes", capacity)
    monkeypatch.setattr("facecore.server.disk_cap.EVICT_TO", 1)
    sent = [flood.upload(bytes(10**7)) for _ in range(6)]
    until(lambda: bytes_in(server.cache) <= capacity)
    assert Path(kept["path"]).exists() and not Path(sent[0]["path"]).exists()


def test_too_much_at_once_is_refused_and_leaves_no_file(server, monkeypatch):
    visitor, files = Wire(server.url), set(server.cache.rglob("*"))
    monkeypatch.setattr(uploads, "ARRIVING_BYTES", 10**6)
    assert "too much at once" in visitor.http.post("gradio_api/upload", files={"files": bytes(2 * 10**6)}).text
    assert set(server.cache.rglob("*")) <= files
    visitor.upload(bytes(10**6 // 2))
