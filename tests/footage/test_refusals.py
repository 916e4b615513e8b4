import random
import select
import socket

import pytest

from affray.core.errors import AffrayError
from affray.footage.index import Overrides, read_index
from tests.videos import write_video


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (random.Random(0).randbytes(50_000), "encrypted or vendor-only"),
        (b"Notes on the case\n", "text"),
        (b"MZ\x90\0" + bytes(5000), "program"),
        (bytes(5000), "zeros"),
    ],
    ids=["noise", "text", "program", "zeros"],
)
def test_what_is_not_video_is_named(tmp_path, content, cause):
    (path := tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(AffrayError, match=cause):
        read_index(path)


def test_scrambled_pictures_in_a_sound_container(tmp_path):
    path = write_video(tmp_path / "a.mp4", 30)
    data, rows = path.read_bytes(), read_index(path).rows
    start, length = rows["position"][0], int(rows["size"].sum())
    path.write_bytes(data[:start] + random.Random(0).randbytes(length) + data[start + length :])
    with pytest.raises(AffrayError, match="encrypted"):
        read_index(path)


@pytest.mark.parametrize(
    "template",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}'\n",
    ],
)
def test_a_playlist_leads_nowhere(tmp_path, monkeypatch, template):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "other.ts", 20)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            (path := tmp_path / "list.m3u8").write_text(template.format(target), encoding="utf-8")
            with pytest.raises(AffrayError, match="playlist"):
                read_index(path)
        assert not select.select([server], [], [], 0)[0]


def test_the_limit_on_picture_size(tmp_path):
    with pytest.raises(AffrayError, match="8192 pixels a side"):
        read_index(write_video(tmp_path / "a.mp4", 1, size=(8208, 16)))


def test_the_limit_on_length(recorder_files, monkeypatch):
    monkeypatch.setattr("affray.footage.table.MAX_FRAMES", 100)
    with pytest.raises(AffrayError, match="limit of 100 frames"):
        read_index(recorder_files / "plain.mp4")


@pytest.mark.parametrize("wrong", [{"aspect": 0}, {"rotation": 45}, {"rate": float("nan")}])
def test_senseless_overrides(wrong):
    with pytest.raises(AffrayError, match="must be"):
        Overrides(**wrong)
