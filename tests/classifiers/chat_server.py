"""A stand-in for a chat endpoint, on loopback. It names the class of an image's strongest channel."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

from classifiers.chat import endpoint

KEY = "sk-stand-in-0123456789"


def completion(text, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.server.script and (scripted := self.server.script.pop(0)):
            status, headers, body = scripted
        elif (self.path, self.headers["Authorization"]) != ("/v1/chat/completions", f"Bearer {KEY}"):
            status, headers, body = 401, {}, "Wrong key"
        else:
            png = base64.b64decode(request["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2])
            means = np.asarray(Image.open(io.BytesIO(png))).mean(axis=(0, 1))
            text = f"It is **{self.server.names[means.argmax()].title()}**." if np.ptp(means) else "I cannot tell."
            status, headers, body = 200, {}, completion(text)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server(monkeypatch, names=("red", "green", "blue")):
    """Its `script` is a list of (status, headers, body) to send first. None in it stands for a proper reply."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.names = [], [], names
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(endpoint.URL, f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv(endpoint.KEY, KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(endpoint, "BACKOFF", 0)
        try:
            yield server
        finally:
            server.shutdown()
