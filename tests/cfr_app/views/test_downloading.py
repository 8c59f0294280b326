"""The Data page's downloads, from a publisher acted out on loopback."""

import threading
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from driving import assert_healthy

from cfr_core.datasets import PUBLIC_DATA, downloads

TABLE = b"name,Tc\n" + b"".join(b"Nb%dSn,%d\n" % (count, count % 17 + 1) for count in range(1, 31))


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        mood = self.server.mood
        if mood == "refuses":
            return self.send_error(403)
        if mood == "is silent":
            return self.server.released.wait(20)
        self.send_response(200)
        self.send_header("Content-Length", str(len(TABLE)))
        self.end_headers()
        self.wfile.write({"serves": TABLE, "alters": TABLE.replace(b"Sn", b"Ge")}.get(mood, TABLE[:40]))
        return mood == "stalls" and self.server.released.wait(20)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.released = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        data = PUBLIC_DATA["supercon"]
        url = f"http://127.0.0.1:{server.server_port}/table.csv"
        remote = replace(data.remote, url=url, sha256=sha256(TABLE).hexdigest())
        monkeypatch.setitem(PUBLIC_DATA, "supercon", replace(data, remote=remote))
        monkeypatch.setenv("TC_EXPLORER_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.released.set()
        server.shutdown()


def download(app):
    return next(button for button in app.button if button.label.startswith("Download Super")).click().run()


@pytest.mark.parametrize(
    ("mood", "cause"),
    [
        ("refuses", "HTTP 403"),
        ("is silent", "cannot be reached"),
        ("stalls", "connection broke"),
        ("hangs up", "connection broke"),
        ("alters", "wrong checksum"),
    ],
)
def test_a_failed_download_says_why_leaves_nothing_and_can_be_repeated(
    open_page, publisher, tmp_path, monkeypatch, mood, cause
):
    app = open_page("data")
    app.get_by_key("data.source").set_value("supercon").run()
    publisher.mood = mood
    with monkeypatch.context() as impatient:
        impatient.setattr(downloads, "_PATIENCE_SECONDS", 0.3 if mood in ("is silent", "stalls") else 30)
        message = download(app).error[0].value
    assert cause in message
    assert "by hand" in message
    assert list(tmp_path.iterdir()) == []

    publisher.mood = "serves"
    assert assert_healthy(download(app)).metric[0].value == "30"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [TABLE]
