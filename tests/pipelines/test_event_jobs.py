"""The jobs in configs/ that find events: as they stand, and on real recordings."""

import json

import numpy as np
import pytest
from scipy import signal
from support import CONFIGS, assert_close
from test_jobs import job


def test_they_run_as_they_stand(on_device):
    assert job(on_device, "heart_rate", ["rate"])[0] == pytest.approx(72, abs=0.05)
    starts = 51200 + 64000 * np.arange(5)
    assert abs(job(on_device, "bursts", ["burst"])[0] - [starts, starts + 12800]).max() <= 17
    assert job(on_device, "adsb", ["messages"])[0].tolist() == [[0]] * 14


def test_the_heart_rate_of_a_real_ecg(on_device, data):
    path = data / "series/ecg_1000hz.txt"
    beats, rate = job(on_device, "heart_rate", ["beats", "rate"], ecg=path)
    filtered = signal.sosfiltfilt(signal.butter(2, [5, 20], "band", fs=1000, output="sos"), np.loadtxt(path))
    assert_close(beats, signal.find_peaks(filtered, filtered.max() / 2, distance=300)[0] / 1000)
    assert (len(beats), round(beats[0] * 1000), round(float(rate), 1)) == (15, 283, 60.5)


def test_the_bursts_of_a_real_capture_are_those_that_it_marks(on_device, data):
    path = data / "radio/nbiot_uplink.sigmf-meta"
    on_device.run(CONFIGS / "bursts.yaml", "-i", f"iq={path}", "-o", "marked=marked.sigmf-meta")
    own, found = on_device.read(*({"file": str(each), "select": "annotations"} for each in (path, "marked.sigmf-meta")))
    assert own[0].tolist() == [each["core:sample_start"] for each in json.loads(path.read_text())["annotations"]]
    # It marks each of several transmissions that touch, and leaves out the first.
    joined = np.array([np.setdiff1d(own[0], own[1]), np.setdiff1d(own[1], own[0])])
    assert (joined.shape, found.shape) == ((2, 9), (2, 10))
    assert abs(found[:, 1:] - joined).max() <= 32


def remainder(message):
    bits = int.from_bytes(message, "big")
    for place in range(87, -1, -1):
        bits ^= (bits >> (place + 24) & 1) * 0x1FFF409 << place
    return bits


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
def test_the_messages_of_a_real_capture(on_device, data, piped):
    path = data / "radio/adsb_1090mhz_2msps.cu8"
    source = ["-i", "iq=-" if piped else f"iq={path}"]
    on_device.run(CONFIGS / "adsb.yaml", *source, "-o", "messages.csv", stdin=path.read_bytes() if piped else None)
    messages = [bytes(row) for row in np.loadtxt(on_device.folder / "messages.csv", np.uint8, delimiter=",")]
    assert messages[0].hex().upper() == "8F4D2023587F345E35837E2218B2"
    assert len(messages) > 130
    assert not any(remainder(message) for message in messages)
