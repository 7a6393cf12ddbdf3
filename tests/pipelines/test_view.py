"""The server behind --view, and its page in a real browser."""

import json
import os
import shutil
import signal
import socket
import time

import numpy as np
import pytest
from live import LOOPBACK, eventually, needs_view, running
from support import CONFIGS, SANITIZED, noise

pytestmark = needs_view
MARKUP = "<img src=x onerror=alert(1)>"
TONE = {
    "params": {"shift": 0, "fixed": 1},
    "live": [{"shift": [-3000, 3000]}],
    "inputs": {"x": {"generate": "exp(2j*pi * 1000 * coord(-1))", "shape": [8000 * 600], "rate": 8000}},
    "stages": [
        {"mix": "$shift", "as": "mixed"},
        {"spectrogram": {"nperseg": 200, "noverlap": 0, "detrend": False}, "as": "band"},
    ],
    "outputs": {"band": {}, MARKUP: {"from": "mixed"}},
}


def viewing(command, config, *arguments):
    return running(command, config, "--view", *arguments, opened=0)


def test_a_request_needs_the_token_the_host_and_the_origin(wavefuse):
    with viewing(wavefuse, TONE) as run:
        page = run.page()
        own = f"http://{LOOPBACK}:{page.port}"
        assert page.address.startswith(own + "/?token=") and len(page.query) == len("token=") + 32
        body = json.dumps({"name": "shift", "value": 5})
        for path, sent in [("/", None), ("/news", None), ("/set", body), ("/other", None)]:
            for query in ["", "token=", "token=" + "0" * 32, page.query + "0", page.query[:-1], "x" + page.query]:
                assert page.ask(path, sent, query)[0] == 403
            for host in ["other.test", f"other.test:{page.port}", f"{LOOPBACK}.test", "localhost:1@other.test"]:
                assert page.ask(path, sent, Host=host)[0] == 403
            for origin in ["null", "http://other.test", own + "0", own.replace("http", "https")]:
                assert page.ask(path, sent, Origin=origin)[0] == 403
        assert page.news()[0]["parameters"][0]["value"] == 0
        assert page.ask("/other")[0] == 404
        status, text = page.ask("/", Origin=own)
        assert status == 200 and b"://" not in text
        with open("/proc/net/tcp") as table:
            listening = [line.split()[1] for line in table if line.split()[3] == "0A"]
        assert [each for each in listening if each.endswith(f":{page.port:04X}")] == [f"0100007F:{page.port:04X}"]


def test_a_control_takes_only_a_number_in_range_and_not_too_often(wavefuse):
    with viewing(wavefuse, TONE) as run:
        page = run.page()
        eventually(lambda: page.news()[1])
        for name, value in [
            ("fixed", 2),
            ("shift", "1 + 1"),
            ("shift", 3001),
            ("shift", [1]),
            ("shift", np.nan),
            (1, 1),
        ]:
            assert page.set(name, value)[0] == 400
        assert page.ask("/set", "{" * 500)[0] == 400
        assert page.ask("/set", "", **{"Content-Length": str(10**12)})[0] == 413
        assert page.set("shift", 12.5)[0] == 200
        assert page.news()[0]["parameters"] == [{"name": "shift", "value": 12.5, "range": [-3000, 3000]}]
        assert any(page.set("fixed", 2)[0] == 429 for _ in range(5000))


def test_previews_hold_the_true_values_on_true_axes(on_device):
    x = noise((2, 100_003), np.float64)
    z = noise((3, 4100), np.complex64)
    config = {
        "inputs": {"x": x, "z": z},
        "stages": [{"fft": {"in": "z", "axes": [-1]}, "as": "f"}, {"find_peaks": {"in": "p"}, "as": "peaks"}],
        "outputs": {"x": {}, "f": {}, "z": {}, "peaks": {}},
    }
    config["inputs"]["p"] = {"values": [0, 1, 0, 0, 2, 0]}
    with viewing(on_device, config) as run:
        page = run.page()
        run.wait_for("stays until Ctrl-C")
        state, previews = page.news()
    shown = {each["output"]: each for each in previews}
    assert state["ended"] and shown["peaks"]["numbers"] == [1, 4]

    starts = np.arange(0, x.shape[1], int(shown["x"]["along"]["step"]))
    envelope = np.stack([np.minimum.reduceat(x.T, starts), np.maximum.reduceat(x.T, starts)], axis=-1)
    assert len(starts) < 20_000 and np.array_equal(shown["x"]["values"], envelope.astype(np.float32).ravel())
    assert np.array_equal(shown["z"]["values"].view(np.complex64), z.T[:: int(shown["z"]["along"]["step"])].ravel())

    levels = 20 * np.log10(abs(np.fft.fftshift(np.fft.fft(z), -1))).reshape(3, 1025, 4).max(-1)
    np.testing.assert_allclose(shown["f"]["values"].reshape(3, -1), levels, atol=1e-3)
    assert shown["f"]["across"]["origin"] == pytest.approx(-0.5 + 1.5 / 4100) and shown["f"]["decibels"]


def test_a_file_plays_at_its_rate_and_a_retuned_mix_does_not_jump(wavefuse):
    config = {**TONE, "outputs": {"mixed": {"file": "y.npy"}}}
    started = time.monotonic()
    with viewing(wavefuse, config, "--duration", 2) as run:
        page = run.page()
        eventually(lambda: page.news()[1])
        assert page.set("shift", 333.3)[0] == 200
        run.finish()
    assert time.monotonic() - started >= 1.9
    y = run.result()
    hertz = np.angle(y[1:] / y[:-1]) / (2 * np.pi) * 8000
    change = np.argmax(hertz > 1100)
    assert len(y) == 16000 and change > 0
    np.testing.assert_allclose(hertz, np.where(np.arange(len(hertz)) < change, 1000, 1333.3), atol=0.01)


def test_a_browser_that_never_reads_holds_nothing_up(wavefuse, default_signals):
    with viewing(wavefuse, TONE) as run:
        page = run.page()
        with socket.socket() as stalled:
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            stalled.connect((LOOPBACK, page.port))
            eventually(lambda: page.news()[0]["seconds"] > 0.5)
            stalled.sendall(f"GET /news?{page.query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 100)
            before = page.news()[0]["seconds"]
            assert eventually(lambda: page.news()[0]["seconds"] > before + 1, seconds=4.5)
        run.process.send_signal(signal.SIGINT)
        run.finish(-signal.SIGINT)


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
    if SANITIZED or not shutil.which("chromedriver"):
        pytest.skip("the page is the same in a sanitized build" if SANITIZED else "chromedriver is not installed")
    options = webdriver.ChromeOptions()
    # No name resolves, so the browser reaches nothing but the page.
    for argument in "headless=new", "window-size=1400,1050", f"host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}":
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("no-sandbox")  # Chromium has none for root, and does not start without this
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(
        options=options, service=webdriver.chrome.service.Service(shutil.which("chromedriver"))
    ) as driver:
        yield driver


def brightest(browser):
    """Where the waterfall's top line is brightest, as a share of its width and in pixels. Only pixels are read."""
    return browser.execute_script("""
        const canvas = document.querySelector("canvas.waterfall");
        if (!canvas) return [0, 0];
        const line = canvas.getContext("2d").getImageData(0, 9, canvas.width, 1).data;
        const opaque = (x) => line[4 * x + 3] === 255, light = (x) => line[4 * x] + line[4 * x + 1] + line[4 * x + 2];
        let [left, right] = [Math.floor(canvas.width / 2), Math.floor(canvas.width / 2)];
        while (opaque(left - 1)) --left;
        while (opaque(right)) ++right;
        let best = left;
        for (let x = left; x < right; ++x) if (light(x) > light(best)) best = x;
        return [(best + 0.5 - left) / (right - left), best - canvas.width / 2];""")


def test_a_browser_sees_a_tone_moves_a_control_and_sees_the_tone_move(wavefuse, browser):
    from selenium.webdriver import ActionChains, Keys

    def sees(hertz):
        eventually(lambda: abs(brightest(browser)[0] - (hertz + 4020) / 8000) < 0.005)
        canvas = browser.find_element("css selector", "canvas.waterfall")
        ActionChains(browser).move_to_element_with_offset(
            canvas, int(brightest(browser)[1]), 10 - canvas.size["height"] // 2
        ).perform()
        readout = browser.find_element("css selector", ".spectrum output")
        eventually(lambda: readout.text.replace("\u2212", "-").startswith(f"{hertz / 1000:.2f} kHz"))

    with viewing(wavefuse, TONE) as run:
        browser.get(run.page().address)
        sees(1000)
        browser.find_element("css selector", "input[type=range]").send_keys(Keys.HOME)
        sees(-2000)
        browser.find_element("css selector", "input[type=number]").send_keys(Keys.CONTROL, "a", Keys.NULL, "2000\n")
        sees(3000)
        assert MARKUP in [each.text for each in browser.find_elements("tag name", "h2")]
        assert not browser.find_elements("tag name", "img")
        assert browser.find_element("id", "lost").text == "0" and "%" in browser.find_element("id", "margin").text
        # Reading the pixels above earns a remark about speed.
        assert not [entry for entry in browser.get_log("browser") if "getImageData" not in entry["message"]]
        browser.get("about:blank")


def test_the_cookbooks_receiver_is_tuned_with_no_radio(wavefuse):
    def pitch():
        audio = [each["values"][::2] for each in page.news()[1] if each["output"] == "audio"]
        return audio and np.argmax(abs(np.fft.rfft(audio[-1] - audio[-1].mean()))) * 48000 / len(audio[-1])

    with viewing(wavefuse, CONFIGS / "fm_live.yaml", "--set", "seconds=3600") as run:
        page = run.page()
        eventually(lambda: pitch() == 1000)
        assert page.set("station", 98.2)[0] == 200
        eventually(lambda: pitch() in (440, 660))
