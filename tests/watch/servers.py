"""A real RTSP server and a webhook, both on loopback alone."""

import json
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

PASSWORD = "s3cret@Zq#7"
_OFF = ("api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def missing_programs():
    return [name for name in ("mediamtx", "ffmpeg") if not shutil.which(name)]


class RtspServer:
    """MediaMTX, which asks readers for a password, and an ffmpeg for each of its streams."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._processes = []
        self._settings, self._log = folder / "mediamtx.yml", folder / "mediamtx.log"
        settings = dict.fromkeys(_OFF, False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "guard", "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        self._settings.write_text(json.dumps(settings))

    def address(self, path="yard", password=PASSWORD):
        return f"rtsp://guard:{quote(password, safe='')}@127.0.0.1:{self.port}/{path}"

    def start(self):
        with self._log.open("w") as log:
            self._processes.append(subprocess.Popen(["mediamtx", self._settings], stdout=log))
        until(lambda: "listener opened" in self._log.read_text(), 30)
        assert self._log.read_text().count("listener opened") == 1

    def feed(self, video, path="yard"):
        """Play a file in real time, over and over. Returns the process."""
        reading = ["-nostdin", "-v", "quiet", "-re", "-stream_loop", "-1", "-i", video]
        target = ["-f", "rtsp", "-rtsp_transport", "tcp", f"rtsp://127.0.0.1:{self.port}/{path}"]
        self._processes.append(subprocess.Popen(["ffmpeg", *reading, "-c", "copy", *target]))
        until(lambda: f"is publishing to path '{path}'" in self._log.read_text(), 30)
        return self._processes[-1]

    def kill(self):
        while self._processes:
            process = self._processes.pop(0)
            process.kill()
            process.wait()


class Receiver(HTTPServer):
    """Answers with each of `statuses` in turn, and then with 200."""

    def __init__(self, *statuses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses, self.posts = list(statuses), []
        self.url = f"http://127.0.0.1:{self.server_port}/hook?token=t0ken"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.posts.append((status, self.path, self.headers["Idempotency-Key"], body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass
